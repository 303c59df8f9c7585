# SPDX-License-Identifier: GPL-2.0
"""Compilers that the host cannot install, unpacked in the cache and run in a chroot."""

import os

from harness.host import CACHE, ROOT

# What Kbuild and ktrail's build run, besides the compiler that the headers ask for.
BUILD_TOOLS = "bash coreutils dash diffutils findutils gcc grep kmod libc6-dev make mawk sed"

# Arguments: the root, two folders to show in it, the working folder, and the command.
ENTER_ROOT = """
root=$1
for folder in /dev /proc "$2" "$3"; do
    mkdir -p "$root$folder"
    mount --rbind "$folder" "$root$folder"
done
folder=$4
shift 4
exec chroot "$root" env -C "$folder" PATH=/usr/bin:/usr/sbin LC_ALL=C TMPDIR=/tmp "$@"
"""


def unpack(archive, packages, root):
    """Unpack the build tools, `packages` and all that they need, but nothing of a kernel."""
    needed = archive.closure([*packages, *BUILD_TOOLS.split()])
    own = ("linux-image", "linux-binary", "linux-modules", "linux-headers", "linux-kbuild")
    archive.unpack([package for package in needed if not package.startswith(own)], root)

    # No maintainer script has run, so this is left to do.
    (root / "usr/bin/awk").symlink_to("mawk")
    (root / "tmp").mkdir(exist_ok=True)


def enter(root, cwd=ROOT):
    """The words that run a command in `root`, where it sees the project and the cache."""
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    return [*unshare, "sh", "-ec", ENTER_ROOT, "sh", root, ROOT, CACHE, cwd]
