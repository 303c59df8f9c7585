# SPDX-License-Identifier: GPL-2.0
"""Boots through an initramfs that Debian's mkinitramfs made with ktrail's hook."""

import shutil
import subprocess

import pytest

from harness import build, debian, qemu
from harness.host import BUILD, cached, progress, run
from harness.kernel import Kernel
from harness.machine import KERNEL_TROUBLE, TIMEOUT
from harness.toolchain import BUILD_TOOLS
from harness.trace import Trace

MAKE_INITRAMFS = """
mount -t tmpfs modules /lib/modules
ln -s "$1/lib/modules/$2" /lib/modules
mount --bind "$3/boot" /boot
mkinitramfs -d conf -o initrd "$2"
"""

INIT = f"""#!/bin/sh
share=${{0%/*}}/share
/bin/mount -t 9p -o trans=virtio share "$share" && "{BUILD}/bin/ktrail" save -o "$share/trace"
exec /bin/busybox poweroff -f
"""


def fetch_initramfs_tools(folder):
    progress("Fetching initramfs-tools (once)")
    with debian.archive(debian.DEBIAN_12) as archive:
        wanted = ["initramfs-tools-core", "mount", "util-linux", "libc-bin", "gzip"]
        basics = set(BUILD_TOOLS.split()) - {"gcc", "libc6-dev", "make"}
        archive.unpack(archive.closure([*wanted, *basics]), folder)
    (folder / "usr/bin/awk").symlink_to("mawk")
    for empty in ("boot", "lib/modules", "tmp", "var/tmp"):
        (folder / empty).mkdir(parents=True, exist_ok=True)


def make_initramfs(kernel, folder):
    stage = build.ktrail(kernel)
    root = cached("initramfs-tools", fetch_initramfs_tools)
    shutil.copytree(stage / "usr/share/initramfs-tools", folder / "conf")
    (folder / "conf/initramfs.conf").write_text("MODULES=list\nCOMPRESS=gzip\nCOMPRESSLEVEL=1\n")
    (folder / "conf/modules").write_text("virtio_pci\n9pnet_virtio\n9p\n")
    inside = Kernel(kernel.name, kernel.root, toolchain=root)
    arguments = [stage, kernel.release, kernel.root]
    run(*inside.command("sh", "-ec", MAKE_INITRAMFS, "sh", *arguments, cwd=folder))
    return folder / "initrd"


@pytest.mark.slow
def test_the_trace_starts_before_the_root_is_mounted(kernel):
    folder = BUILD / kernel.name / "initramfs"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "share").mkdir(parents=True)
    (folder / "init").write_text(INIT)
    (folder / "init").chmod(0o755)

    cmdline = (
        f"{qemu.CMDLINE} root=host rootfstype=9p rootflags=trans=virtio ro init={folder}/init "
        "ktrail.boot=module_load,sched_process_exec ktrail.boot_syscalls=mount"
    )
    console = run(
        *qemu.command(kernel),
        *qemu.accelerator(kernel),
        *("-m", 512, "-serial", "stdio", "-kernel", kernel.image, "-append", cmdline),
        *("-initrd", make_initramfs(kernel, folder)),
        *qemu.export_folders(folder / "share", None),
        stdin=subprocess.DEVNULL,
        timeout=TIMEOUT,
    )
    assert not KERNEL_TROUBLE.search(console), console
    assert "The boot session has ended" in console, console

    telling = {
        "module_load": "name",
        "syscall_entry_mount": "dir_name",
        "sched_process_exec": "filename",
    }
    trace = Trace(folder / "share/trace")
    story = [event[telling[event.name]] for event in trace.named(*telling)]
    steps = [story.index(step) for step in ("virtio_pci", "9p", "/root", f"{folder}/init")]
    assert steps == sorted(steps)
    assert trace.discarded == 0
