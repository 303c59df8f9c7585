# SPDX-License-Identifier: GPL-2.0
"""What QEMU needs to boot a kernel on top of the host's root."""

import dataclasses
import functools
import os
import shlex
import shutil
import subprocess
from pathlib import Path

from harness import debian, launchers, tools
from harness.architectures import AMD64, ARM64, ARM64_16K, ARMHF, PPC64EL, RISCV64, S390X
from harness.host import CACHE, DIE_WITH_PARENT, ROOT, HarnessError, cached, progress, run
from harness.kernel import HOST

FIND_FIRMWARE = 'set -- -L "$root/usr/share/qemu" -L "$root/usr/share/seabios" "$@"'
BARE = ["-nodefaults", "-display", "none", "-nic", "none", "-no-reboot"]
KVM = ["-accel", "kvm", "-cpu", "host"]
# Without rdrand, programs wait for entropy. The other two let the guest run KVM.
TCG = ["-accel", "tcg", "-cpu", "qemu64,+rdrand,+svm,+npt"]

# The second line keeps the TSC as the clock under emulation and shortens the boot. With
# norandmaps, QEMU need not translate a program anew each time it runs.
CMDLINE = (
    "console=ttyS0 loglevel=5 panic=-1 oops=panic "
    "mitigations=off tsc=reliable no_timer_check cryptomgr.notests norandmaps"
)
PROBE_TIMEOUT = 5
DECOMPRESS = {".ko": "cat", ".gz": "zcat", ".xz": "xzcat", ".zst": "zstdcat"}


@dataclasses.dataclass(frozen=True)
class Board:
    """What differs between architectures."""

    program: str
    options: tuple
    console: str
    memory_start: int = 0
    # QEMU's arguments for the jobs' serial port, and the guest's name for it.
    job_port: tuple = ("-device", "virtio-serial", "-device", "virtconsole,chardev=jobs")
    job_tty: str = "hvc0"

    @property
    def cache_entry(self):
        return self.program.replace("-system", "").removesuffix("-x86_64")

    def fetch(self, folder):
        package = PACKAGES.get(self.program, self.program)
        progress(f"Fetching {package} from Debian 13 (once)")
        launchers.unpack(debian.DEBIAN_13, [package], [self.program], FIND_FIRMWARE, folder)


PACKAGES = {
    "qemu-system-x86_64": "qemu-system-x86",
    "qemu-system-aarch64": "qemu-system-arm",
    "qemu-system-ppc64": "qemu-system-ppc",
    "qemu-system-riscv64": "qemu-system-riscv",
}

BOARDS = {
    AMD64: Board("qemu-system-x86_64", (), "ttyS0", 0, ("-serial", "chardev:jobs"), "ttyS1"),
    # A plain CPU emulates far faster than "max", and these two also run 32-bit programs.
    ARM64: Board("qemu-system-aarch64", ("-M", "virt", "-cpu", "cortex-a72"), "ttyAMA0", 1 << 30),
    ARM64_16K: Board(
        "qemu-system-aarch64", ("-M", "virt", "-cpu", "cortex-a76"), "ttyAMA0", 1 << 30
    ),
    ARMHF: Board(
        "qemu-system-arm", ("-M", "virt,highmem=off", "-cpu", "cortex-a15"), "ttyAMA0", 1 << 30
    ),
    # Without a variable, QEMU leaves the NVRAM unformatted, and the kernel warns.
    PPC64EL: Board(
        "qemu-system-ppc64",
        ("-M", "pseries,x-vof=on", "-cpu", "power9", "-prom-env", "any=thing"),
        "hvc0",
        job_tty="hvc1",
    ),
    RISCV64: Board("qemu-system-riscv64", ("-M", "virt"), "ttyS0", 2 << 30),
    S390X: Board("qemu-system-s390x", (), "ttysclp0"),
}


def board(kernel):
    return BOARDS[kernel.architecture]


def cmdline(kernel):
    return CMDLINE.replace("ttyS0", board(kernel).console)


def command(kernel):
    """The words that start a bare machine for `kernel`.

    Debian 12's QEMU 7.2 can keep its translation of code that another CPU has just changed. When
    that is the breakpoint with which the kernel turns a tracepoint on or off, the guest hangs.
    """
    machine = board(kernel)
    program = machine.program
    if kernel.name != HOST:
        program = cached(machine.cache_entry, machine.fetch) / "usr/launch" / program
    return [*DIE_WITH_PARENT, program, *BARE, *machine.options]


@functools.cache
def accelerator(kernel, may_use_kvm=True):
    """KVM if a kernel really boots with it, which /dev/kvm does not promise; else TCG."""
    if kernel.architecture is not AMD64:
        return ["-accel", "tcg"]
    if not may_use_kvm or not os.access("/dev/kvm", os.R_OK | os.W_OK):
        return TCG
    boot_id = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    verdict = CACHE / "kvm-failed"
    if verdict.exists() and verdict.read_text() == boot_id:
        return TCG

    probe = [*command(kernel), *KVM, "-m", "256", "-serial", "stdio", "-kernel", kernel.image]
    try:
        console = run(*probe, "-append", CMDLINE, stdin=subprocess.DEVNULL, timeout=PROBE_TIMEOUT)
    except (subprocess.TimeoutExpired, HarnessError):
        console = ""
    if "Unable to mount root" in console:
        return KVM
    verdict.write_text(boot_id)
    return TCG


def boot_modules(kernel, names):
    """The files of these modules and of those they need, in loading order."""
    lookup = ["modprobe", "-C", "/dev/null", "-d", kernel.root, "-S", kernel.release]
    lines = run(*lookup, "--show-depends", "--all", *names).splitlines()
    files = [line.removeprefix("insmod ").strip() for line in lines if line.startswith("insmod ")]
    return [Path(name) for name in dict.fromkeys(files)]


def starts_cpus_late(kernel, cpus, cmdline):
    """Whether the kernel boots on one CPU, and init starts the others.

    While one CPU sizes a PCI device's memory, QEMU 10.0 can hand another's write to its APIC to
    the wrong device. That CPU then loses its timer, or QEMU aborts.
    """
    return kernel.architecture is AMD64 and cpus > 1 and "maxcpus=" not in cmdline


def initramfs(kernel, stage, folder, late_cpus):
    tree = folder / "initramfs"
    (tree / "bin").mkdir(parents=True)
    (tree / "modules").mkdir()
    own = None if kernel.architecture is AMD64 else tools.selected(kernel).root / "bin"
    shutil.copy(shutil.which("busybox", path=own), tree / "bin")
    shutil.copy(Path(__file__).with_name("init.sh"), tree / "init")

    needed = ["virtio_pci", "9pnet_virtio", "9p", "overlay"]
    needed += [] if kernel.architecture is AMD64 else ["virtio_console"]
    modules = [] if kernel.has_ktrail else boot_modules(kernel, needed)
    for order, module in enumerate(modules):
        code = subprocess.check_output([DECOMPRESS[module.suffix], module])
        (tree / f"modules/{order:02}.ko").write_bytes(code)

    programs = kernel.architecture.programs
    settings = {"project": ROOT, "cache": CACHE, "stage": stage, "programs": programs}
    settings |= {"job_tty": board(kernel).job_tty, "late_cpus": int(late_cpus)}
    lines = [f"{name}={shlex.quote(str(value))}\n" for name, value in settings.items()]
    (tree / "settings").write_text("".join(lines))

    image = folder / "initramfs.cpio"
    names = "\n".join(str(path.relative_to(tree)) for path in sorted(tree.rglob("*")))
    run("cpio", "-o", "-H", "newc", "-R", "0:0", "-O", image, cwd=tree, input=names)
    shutil.rmtree(tree)
    return image


def export_folders(share, lttng):
    """QEMU's arguments that offer the guest the host's root, its tools and the shared folder."""
    common = "local,security_model=none,multidevs=remap"
    exports = ["host,path=/,readonly=on", f"share,path={share}"]
    if lttng:
        exports.append(f"tools,path={lttng.root},readonly=on")
    return [word for export in exports for word in ("-virtfs", f"{common},mount_tag={export}")]
