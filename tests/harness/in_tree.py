# SPDX-License-Identifier: GPL-2.0
"""Kernels that have ktrail in their own source tree, built from Debian's Linux 6.1."""

import contextlib
import dataclasses
import fcntl
import re
import shutil

from harness import debian, toolchain
from harness.architectures import AMD64, ARMHF
from harness.host import BUILD, JOBS, ROOT, HarnessError, cached, digest, locked, progress, run

SOURCES = ("Kbuild", "Kconfig", "include/**/*", "lib/**/*", "probes/**/*", "src/**/*")
DRIVER = ROOT / "tests/guest/data/early_driver.c"

# What a guest and lttng-tools need, and the least that ktrail does.
FOR_A_GUEST = """
    EXPERT CC_OPTIMIZE_FOR_SIZE PRINTK BUG TTY KALLSYMS BLK_DEV_INITRD BINFMT_ELF BINFMT_SCRIPT
    IKCONFIG IKCONFIG_PROC PCI VIRTIO_MENU VIRTIO_PCI NET UNIX PACKET NET_9P NET_9P_VIRTIO
    NETWORK_FILESYSTEMS 9P_FS SYSFS DEVTMPFS SHMEM TMPFS TMPFS_XATTR OVERLAY_FS DEBUG_FS
    PROC_FS PROC_SYSCTL MULTIUSER FUTEX EPOLL EVENTFD SIGNALFD POSIX_TIMERS FILE_LOCKING
    ADVISE_SYSCALLS FTRACE FTRACE_SYSCALLS KTRAIL UNIX98_PTYS
"""
ARM_BOARD = """
    MMU ARCH_MULTIPLATFORM ARCH_MULTI_V7 ARCH_VIRT AEABI ARM_THUMB VFP NEON KUSER_HELPERS
    COMPAT_32BIT_TIME PCI_HOST_GENERIC SERIAL_AMBA_PL011 SERIAL_AMBA_PL011_CONSOLE VIRTIO_CONSOLE
    KERNEL_GZIP
"""
X86_BOARD = "64BIT PROCESSOR_SELECT CPU_SUP_AMD RANDOM_TRUST_CPU SERIAL_8250 SERIAL_8250_CONSOLE"

# The options that ktrail can do without, each with those that need it.
FEATURES = {
    "MODULES": "MODULE_UNLOAD KPROBES KPROBE_EVENTS BPF_EVENTS",
    "SMP": "",
    "KPROBES": "KPROBE_EVENTS BPF_EVENTS",
    "PERF_EVENTS": "BPF_EVENTS",
    "BPF_SYSCALL": "BPF_EVENTS",
}
ALL_FEATURES = " ".join([*FEATURES, *FEATURES.values()])


def source():
    def fetch(folder):
        progress("Fetching the source of Linux 6.1 (once)")
        with debian.archive(debian.DEBIAN_12) as archive:
            archive.unpack(["linux-source-6.1"], folder / "package")
        packed = folder / "package/usr/src/linux-source-6.1.tar.xz"
        run("tar", "-xf", packed, "-C", folder, "--strip-components=1")
        shutil.rmtree(folder / "package")
        # 9p over virtio uses no IP, which would take minutes to build.
        run("sed", "-i", "s/depends on INET && /depends on /", folder / "fs/9p/Kconfig")

    return cached("linux-source", fetch)


@contextlib.contextmanager
def ktrail_in_the_source(state):
    """Other builds, and other clones of the project, share the kernel's source."""
    stamp = source() / ".ktrail"
    while True:
        with locked(stamp, fcntl.LOCK_SH):
            if stamp.exists() and stamp.read_text() == state:
                yield
                return
        with locked(stamp):
            run("make", "add-to-kernel", f"KERNELDIR={source()}", cwd=ROOT)
            shutil.copy2(DRIVER, source() / "kernel/trace/ktrail/src")
            stamp.write_text(state)


def clang():
    def fetch(folder):
        progress("Fetching a clang that has kCFI (once)")
        packages = "clang-16 lld-16 llvm-16 bc bison flex gzip libelf-dev libssl-dev perl-base"
        with debian.archive(debian.DEBIAN_12) as archive:
            toolchain.unpack(archive, packages.split(), folder)

    return cached("toolchains/clang", fetch)


@dataclasses.dataclass(frozen=True)
class Build:
    """Each of `options` is y, or its last value. Others are n. Objects stay in build/NAME/linux."""

    name: str
    architecture: object
    options: str

    @property
    def objects(self):
        return BUILD / self.name / "linux"

    @property
    def compilers(self):
        return clang() if self.architecture is AMD64 else self.architecture.root

    def make(self, *arguments):
        settings = self.architecture.settings or ("LLVM=-16",)
        command = ["make", "-sk", f"-j{JOBS}", f"O={self.objects}", *settings, *arguments]
        return run(
            *toolchain.enter(self.compilers, source()), "sh", "-c", '"$@" 2>&1', "sh", *command
        )

    def configure(self):
        values = dict(option.partition("=")[::2] for option in self.options.split())
        wanted = {f"CONFIG_{name}={value or 'y'}" for name, value in values.items()}
        self.objects.mkdir(parents=True, exist_ok=True)
        (self.objects / "options").write_text("".join(f"{line}\n" for line in sorted(wanted)))
        self.make(f"KCONFIG_ALLCONFIG={self.objects}/options", "allnoconfig")
        # Kconfig drops an option in silence if one that it depends on is off.
        if dropped := wanted - set((self.objects / ".config").read_text().splitlines()):
            raise HarnessError(f"the kernel {self.name} would lack {' '.join(sorted(dropped))}")

    def build(self, *targets):
        """Unless that is done for these sources. A warning about them raises."""
        files = [path for each in SOURCES for path in ROOT.glob(each) if path.is_file()]
        files.append(DRIVER)
        stamp, state = self.objects / ".built", digest(files, self.options, targets)
        with locked(self.objects):
            if stamp.exists() and stamp.read_text() == state:
                return
            progress(f"Building the kernel {self.name}, with ktrail in its tree")
            with ktrail_in_the_source(digest(files)):
                self.configure()
                printed = self.make(*targets)
            if re.search(r"ktrail.*(warning|error)|(warning|error).*ktrail", printed, re.I):
                raise HarnessError(f"the build of {self.name} warned:\n{printed}")
            stamp.write_text(state)

    def lay_out(self):
        """Build the kernel, and return a folder that has it as Debian's packages would."""
        image = "arch/x86/boot/bzImage" if self.architecture is AMD64 else "arch/arm/boot/zImage"
        self.build(image.rpartition("/")[2], *(["modules"] if "=m" in self.options else []))
        release = (self.objects / "include/config/kernel.release").read_text().strip()
        root = BUILD / self.name / "root"
        links = {f"boot/vmlinuz-{release}": image, f"lib/modules/{release}/build": "."}
        for name, target in links.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            if not (root / name).is_symlink():
                (root / name).symlink_to(self.objects / target)
        return root


def without(feature, *changes):
    """With all the other FEATURES, and preemptible, which Debian's kernel for Arm is not."""
    others = set(ALL_FEATURES.split()) - {feature, *FEATURES[feature].split()}
    options = " ".join([FOR_A_GUEST, ARM_BOARD, "PREEMPT", *sorted(others), *changes])
    return Build(f"no-{feature.lower().partition('_')[0]}", ARMHF, options)


VARIANTS = [
    *map(without, ["MODULES", "SMP", "KPROBES", "PERF_EVENTS"]),
    # This one also shows that a tree can build ktrail as a module.
    without("BPF_SYSCALL", "KTRAIL=m"),
]

# None has BTF.
KERNELS = {
    # With none of FEATURES. x86 cannot do without perf events.
    "bare": Build("bare", ARMHF, f"{FOR_A_GUEST} {ARM_BOARD}"),
    "cfi": Build(
        "cfi",
        AMD64,
        f"{FOR_A_GUEST} {X86_BOARD} {ALL_FEATURES} CFI_CLANG FUNCTION_TRACER DYNAMIC_FTRACE",
    ),
    **{variant.name: variant for variant in VARIANTS},
}
