# SPDX-License-Identifier: GPL-2.0
"""The architectures that the tests compile for, under Debian's names."""

from harness import debian, toolchain
from harness.debian import DEBIAN_12, DEBIAN_13
from harness.host import BUILD, cached, progress

ALL_SANITIZERS = "address,undefined"


class Amd64:
    name = in_debian = "amd64"
    triplet = "x86_64-linux-gnu"
    # Of its own programs, and of the others that it runs.
    widths = (64, 32)
    suite = DEBIAN_12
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
    suite = DEBIAN_12
    libraries = "liburcu-dev libmsgpack-dev liblttng-ctl-dev libxml2 libubsan1"
    # Unpacked without what they depend on.
    headers = ""
    compilers = ""

    def fetch(self, folder):
        progress(f"Fetching what it takes to compile for {self.name} (once)")
        with debian.archive(self.suite, self.in_debian) as archive:
            archive.unpack(archive.closure(self.libraries.split()) + self.headers.split(), folder)
        if self.compilers:
            # These come second, to replace any program that came with a library.
            with debian.archive(self.suite) as archive:
                toolchain.unpack(archive, self.compilers.split(), folder)

    @property
    def in_debian(self):
        return self.name

    @property
    def root(self):
        return cached(f"toolchains/{self.name}", self.fetch)

    def gcc(self, with_libraries=False):
        return [*toolchain.enter(self.root), f"{self.triplet}-gcc"]


class Cross(Foreign):
    """One that the module is built for too. `arch` is the kernel's name for it."""

    libraries = "liblttng-ctl-dev libkdumpfile-dev libelf-dev zlib1g-dev libinih-dev"
    headers = "systemtap-sdt-dev"

    def __init__(self, name, triplet, arch, suite=DEBIAN_12, widths=(64,)):
        self.name, self.triplet, self.suite, self.widths = name, triplet, suite, widths
        self.settings = (f"ARCH={arch}", f"CROSS_COMPILE={triplet}-")
        self.programs = BUILD / name / "bin"

    @property
    def compilers(self):
        """With what kbuild's programs need, and a kernel's build."""
        for_kbuild = "libelf-dev libssl-dev libdw-dev pahole bc bison flex gzip perl-base"
        return f"gcc-{self.triplet} libc6-dev-{self.in_debian}-cross {for_kbuild}"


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


class S390x(Cross):
    libraries = f"{Foreign.libraries} {Cross.libraries}"
    byte_order = "big"
    # QEMU cannot give AddressSanitizer its shadow memory.
    sanitizers = "undefined"

    def runner(self):
        def fetch(folder):
            progress("Fetching qemu-user from Debian 13 (once)")
            with debian.archive(DEBIAN_13) as archive:
                archive.unpack(["qemu-user"], folder)

        return [cached("qemu-user", fetch) / "usr/bin/qemu-s390x", "-L", self.root]


class Arm64(Cross):
    in_debian = "arm64"
    triplet32 = "arm-linux-gnueabihf"

    @property
    def compilers(self):
        return f"{super().compilers} gcc-{self.triplet32} libc6-dev-armhf-cross"

    def gcc32(self):
        return [*toolchain.enter(self.root), f"{self.triplet32}-gcc"]


AMD64, I386 = Amd64(), X86On32Bits()
ARM64 = Arm64("arm64", "aarch64-linux-gnu", "arm64", widths=(64, 32))
ARM64_16K = Arm64("arm64-16k", "aarch64-linux-gnu", "arm64", DEBIAN_13, widths=(64, 32))
ARMHF = Cross("armhf", "arm-linux-gnueabihf", "arm", widths=(32,))
PPC64EL = Cross("ppc64el", "powerpc64le-linux-gnu", "powerpc")
RISCV64 = Cross("riscv64", "riscv64-linux-gnu", "riscv", DEBIAN_13)
S390X = S390x("s390x", "s390x-linux-gnu", "s390")

# Each has a kernel of the same name.
CROSS = {each.name: each for each in (ARM64, ARM64_16K, ARMHF, PPC64EL, RISCV64, S390X)}
