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
from harness.architectures import AMD64, ARM64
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
    """What differs between architectures. The jobs' serial port is ttyS1 on each."""

    package: str
    program: str
    cache_entry: str
    options: tuple
    console: str
    job_port: tuple
    memory_start: int

    def fetch(self, folder):
        progress(f"Fetching {self.package} from Debian 13 (once)")
        launchers.unpack(debian.DEBIAN_13, [self.package], [self.program], FIND_FIRMWARE, folder)


BOARDS = {
    AMD64: Board(
        package="qemu-system-x86",
        program="qemu-system-x86_64",
        cache_entry="qemu",
        options=(),
        console="ttyS0",
        job_port=("-serial", "chardev:jobs"),
        memory_start=0,
    ),
    # A plain CPU emulates far faster than "max", and this one also runs 32-bit programs.
    ARM64: Board(
        package="qemu-system-arm",
        program="qemu-system-aarch64",
        cache_entry="qemu-arm64",
        options=("-machine", "virt", "-cpu", "cortex-a72"),
        console="ttyAMA0",
        job_port=("-device", "pci-serial-2x,chardev2=jobs"),
        memory_start=1 << 30,
    ),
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
def accelerator(kernel):
    """KVM if a kernel really boots with it, which /dev/kvm does not promise; else TCG."""
    if kernel.architecture is not AMD64:
        return ["-accel", "tcg"]
    if not os.access("/dev/kvm", os.R_OK | os.W_OK):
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


def initramfs(kernel, stage, folder):
    tree = folder / "initramfs"
    (tree / "bin").mkdir(parents=True)
    (tree / "modules").mkdir()
    own = None if kernel.architecture is AMD64 else tools.selected(kernel).root / "bin"
    shutil.copy(shutil.which("busybox", path=own), tree / "bin")
    shutil.copy(Path(__file__).with_name("init.sh"), tree / "init")

    modules = boot_modules(kernel, ["virtio_pci", "9pnet_virtio", "9p", "overlay"])
    for order, module in enumerate(modules):
        code = subprocess.check_output([DECOMPRESS[module.suffix], module])
        (tree / f"modules/{order:02}.ko").write_bytes(code)

    programs = kernel.architecture.programs
    settings = {"project": ROOT, "cache": CACHE, "stage": stage, "programs": programs}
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
