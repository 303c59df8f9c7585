# SPDX-License-Identifier: GPL-2.0
"""The architectures that the tests compile for, under Debian's names."""

from harness import debian, toolchain
from harness.host import BUILD, cached, progress

ALL_SANITIZERS = "address,undefined"


class Amd64:
    name = "amd64"
    sanitizers = ALL_SANITIZERS
    # For make.
    settings = ()
    # The folder that guests have on their PATH.
    programs = BUILD / "bin"

    def gcc(self, with_libraries=False):
        """The words that start the compiler, for a program with "Libraries:" or without."""
        return ["gcc"]

    def gcc32(self):
        """The same for the static 32-bit programs that this architecture runs."""
        return ["gcc", "-m32"]

    def runner(self):
        """The words before a program's own, to run it on the host."""
        return []


class Foreign:
    """One whose libraries, and cross compilers if any, share a root in the cache."""

    byte_order = "little"
    libraries = "liburcu-dev libmsgpack-dev liblttng-ctl-dev libxml2 libubsan1"
    # Unpacked without what they depend on.
    headers = ""
    compilers = ""

    def fetch(self, folder):
        progress(f"Fetching what it takes to compile for {self.name} (once)")
        with debian.archive(debian.DEBIAN_12, self.name) as archive:
            archive.unpack(archive.closure(self.libraries.split()) + self.headers.split(), folder)
        if self.compilers:
            # These come second, to replace any program that came with a library.
            with debian.archive(debian.DEBIAN_12) as archive:
                toolchain.unpack(archive, self.compilers.split(), folder)

    @property
    def root(self):
        return cached(f"toolchains/{self.name}", self.fetch)

    def gcc(self, with_libraries=False):
        return [*toolchain.enter(self.root), f"{self.triplet}-gcc"]


class X86On32Bits(Foreign):
    name = "i386"
    sanitizers = ALL_SANITIZERS

    def gcc(self, with_libraries=False):
        # The headers of the host's libraries serve both widths.
        words = ["gcc", "-m32", "-idirafter/usr/include/x86_64-linux-gnu"]
        if with_libraries:
            # The C library stays the host's, which its loader and sanitizers go with.
            for folder in ("/usr/lib32", self.root / "usr/lib/i386-linux-gnu"):
                words += [f"-L{folder}", f"-Wl,--disable-new-dtags,-rpath,{folder}"]
        return words

    def runner(self):
        return []


class S390x(Foreign):
    name = "s390x"
    triplet = "s390x-linux-gnu"
    compilers = f"gcc-{triplet} libc6-dev-s390x-cross"
    byte_order = "big"
    # QEMU cannot give AddressSanitizer its shadow memory.
    sanitizers = "undefined"

    def runner(self):
        def fetch(folder):
            progress("Fetching qemu-user from Debian 13 (once)")
            with debian.archive(debian.DEBIAN_13) as archive:
                archive.unpack(["qemu-user"], folder)

        return [cached("qemu-user", fetch) / "usr/bin/qemu-s390x", "-L", self.root]


class Arm64(Foreign):
    name = "arm64"
    triplet = "aarch64-linux-gnu"
    compilers = f"""
        gcc-{triplet} libc6-dev-arm64-cross gcc-arm-linux-gnueabihf libc6-dev-armhf-cross
        linux-kbuild-6.1
    """
    libraries = "liblttng-ctl-dev libkdumpfile-dev libelf-dev zlib1g-dev"
    headers = "systemtap-sdt-dev"
    settings = ("ARCH=arm64", f"CROSS_COMPILE={triplet}-")
    programs = BUILD / "arm64/bin"

    def gcc32(self):
        return [*toolchain.enter(self.root), "arm-linux-gnueabihf-gcc"]


AMD64, I386, S390X, ARM64 = Amd64(), X86On32Bits(), S390x(), Arm64()
