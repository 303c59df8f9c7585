# SPDX-License-Identifier: GPL-2.0
"""The Debian kernels that guests boot, unpacked in the cache."""

import functools
import os
import re
import tempfile
from pathlib import Path

from harness import debian, debug_kernel, in_tree, toolchain
from harness.architectures import AMD64, CROSS
from harness.host import CACHE, JOBS, HarnessError, cached, progress, run

DEFAULT = "6.1"

# The host's own kernel and lttng-tools, which the demo boots where Debian's are out of reach.
HOST = "host"

# Built from Debian's source, with the kernel's own checks on.
DEBUG = "debug"

# Name: Debian release, and what follows "linux-image-" in its metapackage's name.
KERNELS = {
    "6.1": (debian.DEBIAN_12, "amd64"),
    "5.10": ("bullseye", "amd64"),
    "6.1-rt": (debian.DEBIAN_12, "rt-amd64"),
    "6.12": (debian.DEBIAN_12, "6.12-amd64"),
    "6.12-cloud": (debian.DEBIAN_12, "6.12-cloud-amd64"),
    "testing": ("testing", "amd64"),
    "arm64": (debian.DEBIAN_12, "arm64"),
    "arm64-16k": (debian.DEBIAN_13, "arm64-16k"),
    "armhf": (debian.DEBIAN_12, "armmp"),
    "ppc64el": (debian.DEBIAN_12, "powerpc64le"),
    "riscv64": (debian.DEBIAN_13, "riscv64"),
    "s390x": (debian.DEBIAN_12, "s390x"),
}


def architecture_of(name):
    return in_tree.KERNELS[name].architecture if name in in_tree.KERNELS else CROSS.get(name, AMD64)


class Kernel:
    """A kernel's image, modules and headers, all under `root`."""

    def __init__(self, name, root, toolchain=None, release=None):
        self.name = name
        self.architecture = architecture_of(name)
        self.root = root
        self.toolchain = toolchain
        self.release = release or min(root.glob("lib/modules/*")).name
        self.modules = root / "lib/modules" / self.release
        self.image = next(root.glob(f"boot/vmlinu[xz]-{self.release}"), self.modules / "vmlinuz")
        self.headers = next(root.glob(f"usr/src/*-headers-{self.release}"), self.modules / "build")

    @functools.cached_property
    def config(self):
        """The options that are set, such as {"CONFIG_SMP": "y"}."""
        text = (self.headers / ".config").read_text()
        return dict(re.findall(r'^(CONFIG_\w+)="?(.*?)"?$', text, re.MULTILINE))

    @property
    def has_ktrail(self):
        return "CONFIG_KTRAIL" in self.config

    def command(self, *command, cwd):
        """The words that run `command` in `cwd` with this kernel's compiler at hand."""
        start = toolchain.enter(self.toolchain, cwd) if self.toolchain else ["env", "-C", cwd]
        return [*start, *command]


def kernel_packages(archive, flavour):
    """The packages behind a flavour's two metapackages."""
    packages = [f"linux-image-{flavour}", f"linux-headers-{flavour}"]
    for package in packages:
        wanted = archive.depends(package, "linux-(?:image|binary|modules|base-|headers|kbuild)")
        packages += [name for name in wanted if name not in packages]
    return packages[2:]


def add_9p(kernel, archive):
    """Build the 9p modules, through which a guest gets its root, for a kernel without them."""
    source = "linux-source-" + ".".join(kernel.release.split(".")[:2])
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        archive.unpack([source], Path(scratch))
        parts = [f"{source}/net/9p", f"{source}/fs/9p"]
        run("tar", "-xf", f"usr/src/{source}.tar.xz", *parts, cwd=scratch)
        tree = Path(scratch, source)
        (tree / "Kbuild").write_text("obj-m := net/9p/ fs/9p/\n")
        options = ["CONFIG_NET_9P=m", "CONFIG_NET_9P_VIRTIO=m", "CONFIG_9P_FS=m"]
        options += [*kernel.architecture.settings, f"M={tree}", "modules"]
        run(*kernel.command("make", f"-j{JOBS}", "-C", kernel.headers, *options, cwd=tree))
        for module in tree.rglob("*.ko"):
            stripped = kernel.modules / "kernel" / module.name
            strip = f"{kernel.architecture.triplet}-strip"
            run(*kernel.command(strip, "--strip-debug", "-o", stripped, module, cwd=tree))


def move_headers(root, old, new):
    """The headers name their common half by its full path."""
    for config in root.glob("usr/src/linux-headers-*/.config"):
        makefile = config.with_name("Makefile")
        makefile.write_text(makefile.read_text().replace(f"{old}/usr/src/", f"{new}/usr/src/"))


def fetch_kernel(name, folder):
    suite, flavour = KERNELS[name]
    progress(f"Fetching Debian's kernel {name} into {CACHE} (once)")
    # First, since it may need the archive too.
    compilers = CROSS[name].root if name in CROSS else None
    with debian.archive(suite, architecture_of(name).in_debian) as archive:
        packages = kernel_packages(archive, flavour)
        kbuild = [package for package in packages if package.startswith("linux-kbuild")]
        archive.unpack([package for package in packages if package not in kbuild], folder)
    with debian.archive(suite) as archive:
        # Kbuild's programs run on the host.
        archive.unpack(kbuild, folder)
        move_headers(folder, "", folder)
        kernel = Kernel(name, folder, compilers)
        if "CONFIG_9P_FS" not in kernel.config:
            add_9p(kernel, archive)
    move_headers(folder, folder, CACHE / "kernels" / name)
    run("depmod", "-b", folder, kernel.release)


def fetch_toolchain(name, folder):
    suite, flavour = KERNELS[name]
    progress(f"Fetching the compiler of Debian {suite} (once)")
    with debian.archive(suite) as archive:
        toolchain.unpack(archive, [f"linux-headers-{flavour}"], folder)


def host_kernel():
    kernel = Kernel(HOST, Path("/"), release=os.uname().release)
    if not os.access(kernel.image, os.R_OK):
        raise HarnessError(f"the guest boots this machine's kernel; make {kernel.image} readable")
    return kernel


@functools.cache
def get(name):
    if name == HOST:
        return host_kernel()
    if name == DEBUG:
        return Kernel(name, cached(f"kernels/{name}", debug_kernel.build))
    if name in in_tree.KERNELS:
        return Kernel(name, in_tree.KERNELS[name].lay_out())
    if name not in KERNELS:
        names = ", ".join([*KERNELS, DEBUG, *in_tree.KERNELS])
        raise HarnessError(f"no kernel is called {name}; there are {names}")
    root = cached(f"kernels/{name}", functools.partial(fetch_kernel, name))
    if name in CROSS:
        return Kernel(name, root, CROSS[name].root)
    if KERNELS[name][0] == debian.DEBIAN_12:
        return Kernel(name, root)
    return Kernel(
        name, root, cached(f"toolchains/{name}", functools.partial(fetch_toolchain, name))
    )


def selected_name():
    return os.environ.get("KERNEL") or DEFAULT


def selected():
    return get(selected_name())
