# SPDX-License-Identifier: GPL-2.0
"""Records in CTF 1.8 and CTF 2 at once, whichever lttng-tools the guest has."""

import shlex

from harness.trace import Trace


def record_both(guest, glob, script, name="both"):
    """The two traces of `script`, CTF 1.8 first. `name` is a word for bash."""
    output = guest.run(
        f"""
        rm -rf /tmp/both; mkdir /tmp/both
        both_formats /tmp/both {name} {shlex.quote(glob)} {shlex.quote(script)}
        """
    )
    folder = guest.fetch("/tmp/both")
    guest.run("rm -r /tmp/both")
    return Trace(folder / "1", output), Trace(folder / "2", output)
