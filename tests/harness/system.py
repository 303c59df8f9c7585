# SPDX-License-Identifier: GPL-2.0
"""A Debian system of the tests' own, in which packages can be built and installed.

It is kept in the cache and never changed: a chroot writes to an overlay.
"""

import os
import subprocess

from harness import build, debian
from harness.host import (
    BUILD,
    CACHE,
    JOBS,
    ROOT,
    HarnessError,
    cached,
    progress,
    project_files,
    run,
)

PACKAGES = """
    dkms lttng-tools procps git ccache
    debhelper dh-dkms lintian libkdumpfile-dev libelf-dev zlib1g-dev bash-completion
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross clang lld llvm flex bison bc libssl-dev
"""

# Scripts start here. It is the only folder that outlives a Chroot's overlay.
WORK = "/srv"
COMPILER_CACHE = "/var/cache/ccache"

ENVIRONMENT = [
    "HOME=/root",
    "LC_ALL=C.UTF-8",
    "PATH=/usr/lib/ccache:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin",
    f"CCACHE_DIR={COMPILER_CACHE}",
    "CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime,time_macros",
]
SHELL = ["env", "-i", "-C", WORK, *ENVIRONMENT, "bash", "-e", "-o", "pipefail", "-c"]

# Arguments: the system, the Chroot's folder, the compiler's cache, a folder to show
# under its own name, and the command.
ENTER = f"""
cd "$2"
ln -sfn "$1" lower
mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=scratch overlay root
mkdir -p root{COMPILER_CACHE} "root$4"
mount --rbind /dev root/dev
mount -t proc proc root/proc
mount --bind work root{WORK}
mount --bind "$3" root{COMPILER_CACHE}
mount --bind -o ro "$4" "root$4"
shift 4
exec chroot root "$@"
"""


def root(kernel):
    """The system, with the headers of `kernel`, which is Debian 12's."""

    def fill(folder):
        progress("Installing a Debian system into the cache (once; some minutes)")
        packages = [*PACKAGES.split(), f"linux-headers-{kernel.release}"]
        install = [
            *("mmdebstrap", "--quiet", "--variant=apt", f"--include={','.join(packages)}"),
            "--hook-dir=/usr/share/mmdebstrap/hooks/merged-usr",
            # As the kernel's own package would.
            f'--customize-hook=chroot "$1" depmod {kernel.release}',
            *(debian.HOST_SUITE, "-", *debian.sources(debian.HOST_SUITE).splitlines()),
        ]
        unpack = '"$@" | tar -x --no-same-owner --exclude="./dev/*"'
        run("bash", "-o", "pipefail", "-c", unpack, "bash", *install, cwd=folder)

    return cached(f"systems/{kernel.release}", fill)


def copy_project(target):
    """Copy the project as it is now, committed or not."""
    files = [path for path in project_files("*") if path.suffix not in (".o", ".ko", ".cmd", ".d")]
    build.mirror(ROOT, files, target)
    (target / ".mirrored").unlink()


class Chroot:
    """The system, with changes of its own in `folder`. Scripts see `work` as their folder."""

    compiler_cache = BUILD / "ccache"

    def __init__(self, kernel, folder):
        self.system = root(kernel)
        self.folder = folder
        self.work = folder / "work"
        for name in ("upper", "scratch", "root", "work"):
            (folder / name).mkdir(parents=True)
        self.compiler_cache.mkdir(parents=True, exist_ok=True)

    def run(self, script):
        """Run `script` as root in bash, with -e and pipefail. Return all that it printed."""
        unshare = ["unshare", "--mount", "--pid", "--fork", "--kill-child"]
        unshare += ["--map-root-user"] if os.geteuid() else []
        folders = [self.system, self.folder, self.compiler_cache, CACHE]
        script = f"export MAKEFLAGS=-j{JOBS}\n{script}"
        command = [*unshare, "sh", "-ec", ENTER, "sh", *folders, *SHELL, script]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if done.returncode:
            raise HarnessError(f"exit status {done.returncode} from:\n{script}\n---\n{done.stdout}")
        return done.stdout
