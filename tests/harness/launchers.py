# SPDX-License-Identifier: GPL-2.0
"""Programs of one Debian release that the host runs, whichever release it has itself.

They are unpacked in the cache, and started through their own dynamic loader, which takes no
privilege.
"""

from harness import debian

# Python finds its library from argv[0], and takes that for sys.executable.
LAUNCHER = """#!/bin/sh
root=${{0%/usr/launch/*}}
lib=$root/usr/lib/x86_64-linux-gnu
{setup}
exec "$lib/ld-linux-x86-64.so.2" --library-path "$lib" --argv0 "$0" "$root/usr/bin/{name}" "$@"
"""


def unpack(suite, packages, programs, setup, folder):
    """Make folder/usr/launch/PROGRAM for each program. It runs the shell line `setup` first."""
    with debian.archive(suite) as archive:
        archive.unpack(archive.closure(packages), folder)
    (folder / "usr/launch").mkdir()
    for name in programs:
        launcher = folder / "usr/launch" / name
        launcher.write_text(LAUNCHER.format(name=name, setup=setup))
        launcher.chmod(0o755)
