# SPDX-License-Identifier: GPL-2.0
"""What the tests of 'ktrail record' and of the commands that read its traces share."""

from harness.trace import Trace

MILLISECOND = 1_000_000


def record(guest, words, before=""):
    """The trace of 'ktrail record WORDS', with all that was printed as its output."""
    here, there = guest.exchange_folder()
    output = guest.run(f"""
        cd /tmp; {before}
        ktrail record -o /tmp/recorded {words} 2>&1
        mv /tmp/recorded {there}
    """)
    return Trace(here / "recorded", output)


def told(trace):
    """The 'NAME NUMBER' lines that the program 'planted' has printed."""
    pairs = [line.split() for line in trace.output.splitlines()]
    return {pair[0]: int(pair[1]) for pair in pairs if len(pair) == 2 and pair[1].isdigit()}


def opened(trace):
    """The names under /marks that threads have tried to open."""
    names = (event["filename"] for event in trace.named("syscall_entry_openat"))
    return sorted(name.removeprefix("/marks/") for name in names if name.startswith("/marks/"))
