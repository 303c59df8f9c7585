# SPDX-License-Identifier: GPL-2.0
"""The two releases of babeltrace2 that read traces on the host.

Debian 12 has 2.0, which knows CTF 1.8 only. Debian 13's 2.1 reads CTF 2 as well. Its bindings
need Debian 13's Python, so that is what runs the tests.
"""

import re

from harness import debian, launchers
from harness.host import cached, progress, run

PACKAGES = ["babeltrace2", "python3-bt2"]
PROGRAMS = ["babeltrace2", "python3"]
SETUP = (
    'export BABELTRACE_PLUGIN_PATH="$lib/babeltrace2/plugins" '
    "LIBBABELTRACE2_DISABLE_PYTHON_PLUGINS=1"
)

# Keeps 2.1's plugins, which the tests inherit from the launcher, from a program of the host.
ON_HOST = ["env", "-u", "BABELTRACE_PLUGIN_PATH"]


def fetch(folder):
    progress("Fetching babeltrace2 2.1 and its Python from Debian 13 (once)")
    launchers.unpack(debian.DEBIAN_13, [*PACKAGES, "python3-pytest"], PROGRAMS, SETUP, folder)


def fetch_2_0(folder):
    progress("Fetching babeltrace2 2.0 and its Python from Debian 12 (once)")
    launchers.unpack(debian.DEBIAN_12, PACKAGES, PROGRAMS, SETUP, folder)


def program(name, version):
    if version == "2.1":
        return [str(cached("babeltrace2", fetch) / "usr/launch" / name)]
    if debian.host_suite() == debian.DEBIAN_12:
        return [*ON_HOST, f"/usr/bin/{name}"]
    return [str(cached("babeltrace2-2.0", fetch_2_0) / "usr/launch" / name)]


def command(version="2.1"):
    """The words that start the command line of babeltrace2 "2.0" or "2.1"."""
    return program("babeltrace2", version)


def python(version="2.1"):
    """The words that start a Python whose bt2 is that of babeltrace2 "2.0" or "2.1"."""
    return program("python3", version)


def with_2_1():
    """The words that start a program of the host with that release's library."""
    lib = cached("babeltrace2", fetch) / "usr/lib/x86_64-linux-gnu"
    plugins = f"BABELTRACE_PLUGIN_PATH={lib}/babeltrace2/plugins"
    return ["env", plugins, lib / "ld-linux-x86-64.so.2", "--library-path", lib]


def count_messages(trace):
    """The events in a trace, and its reports of discarded ones. Far faster than a Trace."""
    counts = run(*command(), trace, "-c", "sink.utils.counter", "-p", "step=+0")
    kinds = ("Event", "Discarded event")
    return [int(re.search(rf"(\d+) {kind} messages?", counts)[1]) for kind in kinds]
