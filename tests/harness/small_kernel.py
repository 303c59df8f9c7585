# SPDX-License-Identifier: GPL-2.0
"""A kernel as embedded systems have them: few options, one CPU, built with O= and LLVM=1."""

import tempfile
from pathlib import Path

from harness import debian, system
from harness.host import cached, progress
from harness.kernel import Kernel

# What a guest and lttng-tools need, and the least that ktrail does. There is no IP, so
# "ip link" needs a packet socket.
OPTIONS = """
    64BIT EXPERT CC_OPTIMIZE_FOR_SIZE PROCESSOR_SELECT CPU_SUP_AMD RANDOM_TRUST_CPU
    PRINTK BUG TTY SERIAL_8250 SERIAL_8250_CONSOLE UNIX98_PTYS
    BLK_DEV_INITRD BINFMT_ELF BINFMT_SCRIPT IKCONFIG IKCONFIG_PROC
    PCI VIRTIO_MENU VIRTIO_PCI NET UNIX PACKET NET_9P NET_9P_VIRTIO NETWORK_FILESYSTEMS 9P_FS
    SYSFS DEVTMPFS SHMEM TMPFS TMPFS_XATTR OVERLAY_FS DEBUG_FS PROC_SYSCTL
    MULTIUSER FUTEX EPOLL EVENTFD POSIX_TIMERS FILE_LOCKING ADVISE_SYSCALLS
    MODULES MODULE_UNLOAD PROC_FS FTRACE ENABLE_DEFAULT_TRACERS
"""

# Where a Chroot has the kernel's source and objects, given the kernel's root as `mnt`.
SOURCE = "/mnt/source"
OBJECTS = "/mnt/objects"
MAKE = f"make -s -C {SOURCE} LLVM=1"

BUILD = f"""
export CCACHE_DISABLE=1
mkdir {SOURCE} /mnt/boot
tar -xf usr/src/linux-source-*.tar.xz -C {SOURCE} --strip-components=1
# 9p over virtio uses no IP, which would take minutes to build.
sed -i 's/depends on INET && /depends on /' {SOURCE}/fs/9p/Kconfig
printf 'CONFIG_%s=y\\n' {" ".join(OPTIONS.split())} >options
{MAKE} O={OBJECTS} KCONFIG_ALLCONFIG=$PWD/options allnoconfig
# Kconfig drops an option in silence if one that it depends on is off.
grep -vxFf {OBJECTS}/.config options && exit 1
{MAKE} O={OBJECTS} bzImage modules
{MAKE} O={OBJECTS} INSTALL_MOD_PATH=/mnt modules_install
cp {OBJECTS}/arch/x86/boot/bzImage /mnt/boot/vmlinuz-$(ls /mnt/lib/modules)
"""


def build(folder):
    progress("Building a small kernel (once; about 15 minutes of one core)")
    with tempfile.TemporaryDirectory() as scratch:
        chroot = system.Chroot(Path(scratch), mnt=folder)
        with debian.archive(debian.DEBIAN_12) as archive:
            archive.unpack(["linux-source-6.1"], chroot.work)
        chroot.run(BUILD)


def get():
    small = Kernel("small", cached("kernels/small", build))
    # Its "build" link holds only inside a Chroot.
    small.headers = small.root / Path(OBJECTS).name
    return small
