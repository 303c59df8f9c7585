# SPDX-License-Identifier: GPL-2.0
"""A Debian system of the tests' own, in which packages can be built and installed.

It is kept in the cache and never changed: a chroot writes to an overlay, and a guest to another
on top of that.
"""

import os
import shlex
import shutil
import subprocess
import zlib

from harness import build, debian
from harness import kernel as kernels
from harness.host import (
    BUILD,
    JOBS,
    ROOT,
    HarnessError,
    cached,
    progress,
    project_files,
    run,
)
from harness.machine import Machine

PACKAGES = """
    dkms lttng-tools procps git ccache
    debhelper dh-dkms lintian libkdumpfile-dev libelf-dev zlib1g-dev bash-completion
    libbabeltrace2-dev libdw-dev libglib2.0-dev libjansson-dev liburcu-dev libprotobuf-c-dev
    protobuf-c-compiler pkgconf libinih-dev systemd
    clang lld llvm flex bison bc libssl-dev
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
# as /mnt, and the command.
ENTER = f"""
cd "$2"
ln -sfn "$1" lower
mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=scratch overlay root
mkdir -p root{COMPILER_CACHE}
mount --rbind /dev root/dev
mount -t proc proc root/proc
mount --bind work root{WORK}
mount --bind "$3" root{COMPILER_CACHE}
mount --bind "$4" root/mnt
shift 4
exec chroot root "$@"
"""

ROOT_IN_GUEST = "/tmp/system"
MOUNT_IN_GUEST = f"""
mkdir changes pristine upper scratch {ROOT_IN_GUEST}
for tag in changes pristine; do
    mount -t 9p -o ro,trans=virtio,msize=512000,cache=loose $tag $tag
done
mount -t overlay -o lowerdir=changes:pristine,upperdir=upper,workdir=scratch system {ROOT_IN_GUEST}
for folder in dev proc sys; do mount --rbind /$folder {ROOT_IN_GUEST}/$folder; done
"""


def root(kernel):
    """The system, with the headers of `kernel`, which is Debian 12's."""

    def fill(folder):
        progress("Installing a Debian system into the cache (once; some minutes)")
        packages = [*PACKAGES.split(), f"linux-headers-{kernel.release}"]
        install = [
            *("mmdebstrap", "--quiet", "--variant=apt", f"--include={','.join(packages)}"),
            "--hook-dir=/usr/share/mmdebstrap/hooks/merged-usr",
            *(debian.DEBIAN_12, "-", *debian.sources(debian.DEBIAN_12).splitlines()),
        ]
        unpack = '"$@" | tar -x --no-same-owner --exclude="./dev/*"'
        run("bash", "-o", "pipefail", "-c", unpack, "bash", *install, cwd=folder)

        # The kernel's own package would cost minutes in a guest's depmod, which needs only these.
        for name in ("order", "builtin", "builtin.modinfo"):
            shutil.copy(kernel.modules / f"modules.{name}", folder / "lib/modules" / kernel.release)
        run("depmod", "-b", folder, kernel.release)

    return cached(f"systems/{kernel.release}-{zlib.crc32(PACKAGES.encode()):08x}", fill)


class Chroot:
    """The system, with changes of its own in `folder`.

    Scripts see `work` as their folder, and the folder `mnt` as /mnt.
    """

    compiler_cache = BUILD / "ccache"

    def __init__(self, folder, mnt=None):
        self.kernel = kernels.get(kernels.DEFAULT)
        self.system = root(self.kernel)
        self.folder = folder
        self.work = folder / "work"
        self.mnt = mnt or self.work
        for name in ("upper", "scratch", "root", "work"):
            (folder / name).mkdir(parents=True)
        self.compiler_cache.mkdir(parents=True, exist_ok=True)

    def run(self, script):
        """Run `script` as root in bash, with -e and pipefail. Return all that it printed."""
        unshare = ["unshare", "--mount", "--pid", "--fork", "--kill-child"]
        unshare += ["--map-root-user"] if os.geteuid() else []
        folders = [self.system, self.folder, self.compiler_cache, self.mnt]
        script = f"export MAKEFLAGS=-j{JOBS}\n{script}"
        command = [*unshare, "sh", "-ec", ENTER, "sh", *folders, *SHELL, script]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if done.returncode:
            raise HarnessError(f"exit status {done.returncode} from:\n{script}\n---\n{done.stdout}")
        return done.stdout

    def clone_project(self):
        """Put a fresh clone of the project as it is now, committed or not, in `ktrail`."""
        built = (".o", ".ko", ".cmd", ".d")
        files = [path for path in project_files("*") if path.suffix not in built]
        # In a work tree, this is a file.
        files = [path for path in files if path.name != ".git"]
        build.mirror(ROOT, files, self.work / "origin")
        self.run("""
            rm origin/.mirrored
            git -C origin init -q
            git -C origin add .
            git -C origin -c user.name=test -c user.email=test@localhost commit -qm test
            git clone -q file://$PWD/origin ktrail
        """)


class Booted(Machine):
    """A guest whose scripts run in the system as `chroot` has left it, without `work`."""

    def __init__(self, chroot, folder):
        export = "local,security_model=none,multidevs=remap,readonly=on,mount_tag={},path={}".format
        exports = ["-virtfs", export("pristine", chroot.system)]
        exports += ["-virtfs", export("changes", chroot.folder / "upper")]
        super().__init__(chroot.kernel, chroot.kernel.root, folder, cpus=1, qemu_args=exports)
        self.run(MOUNT_IN_GUEST)

    def inside(self, script):
        return self.run(shlex.join(["chroot", ROOT_IN_GUEST, *SHELL, script]))

    def start_systemd(self):
        """As process 1 of a namespace. Returns what runs a script beside it."""
        init = "/lib/systemd/systemd --unit=multi-user.target"
        self.run(f"""
            mount -t cgroup2 none {ROOT_IN_GUEST}/sys/fs/cgroup
            chroot {ROOT_IN_GUEST} systemctl mask getty.target systemd-logind lttng-sessiond
            unshare --pid --fork --mount --root={ROOT_IN_GUEST} --mount-proc \\
                env container=test {init} >/tmp/systemd.log 2>&1 &
            until pgrep -x systemd; do kill -0 $!; sleep 1; done
        """)
        enter = "nsenter --target $(pgrep -o -x systemd) --pid --mount --root"

        def beside(script):
            return self.run(f"{enter} {shlex.join([*SHELL, script])}")

        beside("""
            until systemctl is-system-running --wait | grep -E 'running|degraded' ||
                [ "$(systemctl is-system-running)" = degraded ]; do sleep 1; done
        """)
        return beside

    def fetch(self, guest_path):
        return super().fetch(ROOT_IN_GUEST + guest_path)
