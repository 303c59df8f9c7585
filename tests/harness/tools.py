# SPDX-License-Identifier: GPL-2.0
"""The releases of lttng-tools that guests run, unpacked in the cache."""

import dataclasses
import functools
import os
import re
from pathlib import Path

from harness import debian
from harness.architectures import AMD64
from harness.host import HarnessError, cached, progress
from harness.kernel import HOST

DEFAULT = "debian12"

# Name: Debian release.
SUITES = {DEFAULT: debian.DEBIAN_12, "debian13": debian.DEBIAN_13, "testing": "testing"}

# The kernels that go with other tools than the default.
FOR_KERNEL = dict.fromkeys(["6.12", "arm64-16k", "riscv64"], "debian13") | {"testing": "testing"}

# A guest of another architecture can run none of the host's programs.
FOREIGN_PACKAGES = """
    babeltrace2 bash busybox-static coreutils dash diffutils findutils grep hostname iproute2
    gzip kmod libinih1 lttng-tools mawk mount perl-base procps sed strace tar util-linux
"""


@dataclasses.dataclass(frozen=True)
class Tools:
    """A tree that a guest lays over the host's root."""

    name: str
    root: Path

    @functools.cached_property
    def release(self):
        """Such as "2.13.9"."""
        return (self.root / "release").read_text()

    @property
    def version(self):
        """Such as (2, 13, 9)."""
        return tuple(map(int, self.release.split(".")))

    @property
    def ctf(self):
        """The major version of CTF in a session that asks for none."""
        return 2 if self.version >= (2, 15) else 1


def fetch(name, architecture, folder):
    suite = SUITES[name]
    progress(f"Fetching the lttng-tools of Debian {suite} for the guest (once)")
    with debian.archive(suite, architecture.in_debian) as archive:
        if architecture is not AMD64:
            dump_readers = archive.depends("libkdumpfile-dev", "libkdumpfile")
            dump_readers += archive.depends("libelf-dev", "libelf")
            packages = archive.closure([*FOREIGN_PACKAGES.split(), *dump_readers])
        elif suite == debian.DEBIAN_12:
            packages = ["lttng-tools", "liblttng-ctl0"]
        else:
            # Down to the C library, with which the host's programs run just as well.
            tracer = archive.depends("liblttng-ust-dev", r"liblttng-ust\d")
            packages = archive.closure(["lttng-tools", "babeltrace2", *tracer])
        archive.unpack(packages, folder)
        (folder / "release").write_text(re.match(r"[\d.]*\d", archive.version("lttng-tools"))[0])


def name_for(kernel_name):
    """What $TOOLS says, or else the name of the tools that go with this kernel."""
    return os.environ.get("TOOLS") or FOR_KERNEL.get(kernel_name, DEFAULT)


@functools.cache
def selected(kernel):
    """The tools for a guest of `kernel`. None stands for those installed on the host."""
    if kernel.name == HOST:
        return None
    name = name_for(kernel.name)
    if name not in SUITES:
        raise HarnessError(f"no tools are called {name}; there are {', '.join(SUITES)}")
    entry = f"tools/{name}-{kernel.architecture.name}".removesuffix("-amd64")
    return Tools(name, cached(entry, functools.partial(fetch, name, kernel.architecture)))
