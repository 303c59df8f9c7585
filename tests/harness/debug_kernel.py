# SPDX-License-Identifier: GPL-2.0
"""Builds a kernel that checks itself, from Debian's source and debug.config."""

import re
import shutil
from pathlib import Path

from harness import debian
from harness.host import JOBS, HarnessError, progress, run

CONFIG = Path(__file__).with_name("debug.config")
# The newest release has the most ways to go wrong, such as tprobes and probes that may sleep.
SUITE = "testing"


def check_options(tree):
    """Kconfig drops an option in silence if one that it depends on is off."""
    wanted, got = (
        set(re.findall(r"^CONFIG_.*", path.read_text(), re.MULTILINE))
        for path in (CONFIG, tree / ".config")
    )
    if wanted - got:
        raise HarnessError(f"the debug kernel would lack {' '.join(sorted(wanted - got))}")


def build(folder):
    """Lay the kernel out in `folder` as Debian's packages would."""
    progress("Building the debug kernel (once; about 11 minutes of two cores)")
    with debian.archive(SUITE) as archive:
        (source,) = archive.depends("linux-source", "linux-source")
        archive.unpack([source], folder)
    tree = folder / "usr/src" / source
    run("tar", "-xf", f"{tree}.tar.xz", cwd=tree.parent)

    run("make", f"KCONFIG_ALLCONFIG={CONFIG}", "alldefconfig", cwd=tree)
    check_options(tree)
    run("make", f"-j{JOBS}", "UBSAN_SANITIZE=n", "bzImage", "modules", cwd=tree)
    run("make", f"INSTALL_MOD_PATH={folder}", "modules_install", cwd=tree)

    release = run("make", "-s", "kernelrelease", cwd=tree).strip()
    (folder / "boot").mkdir()
    shutil.copy(tree / "arch/x86/boot/bzImage", folder / f"boot/vmlinuz-{release}")
    tree.rename(tree.with_name(f"linux-headers-{release}"))
