# SPDX-License-Identifier: GPL-2.0
"""Runs the commands of the how-to pages, exactly as they are written."""

import re

import pytest
from support import STOP_DAEMON

from harness.host import ROOT

# What the commands under each heading must show.
SECTIONS = {
    "Why is it slow?": r"(?m)^ +1\.\d+ s +\d+% +sleep +\d+ +sleep ",
    "Which call fails?": r'openat\(AT_FDCWD, "/no/such", O_RDONLY\) = -1 ENOENT <',
    "Functions": r'filename="/etc/passwd".* {\n.*  vfs_open\(.* = 0 <.*\n.*} do_sys_openat2 = 3 <',
    "Events made through tracefs": 'mine:opening .*name="/etc/passwd"',
    "Where does it compute, and where does it wait?": "(?s)cksum.*blocked.*do_nanosleep",
    "Flight recorder": 'msg = "about to fail"',
    "Streaming": 'msg = "sent to the relay"',
    "Live reading": 'msg = "seen live"',
    "Rotation": 'msg = "in the first chunk"',
    "Triggers": "signal_deliver: .* sig = 11,",
    "Dynamic probes": "(?s) syncing: .* chdir_entry: .* chdir_exit: .* sleeping: ",
}
BOOT, MAPS = "Tracing the boot", "Maps"
# In the order in which test_fleet.py runs them.
FLEET = [
    *("The collector listens", "Each machine streams to it"),
    *("Each machine ends its stream", "The collector reads one time line"),
]


def scripts():
    """Yields (heading, script) for each section of the manual that has sh blocks."""
    for page in sorted(ROOT.glob("docs/*.md")):
        for section in re.split(r"(?m)^## ", page.read_text()):
            if blocks := re.findall(r"(?ms)^```sh\n(.*?)^```", section):
                yield section.partition("\n")[0], "".join(blocks)


def run_section(guest, heading):
    return guest.run(dict(scripts())[heading])


@pytest.mark.one_kernel
def test_every_section_is_run():
    assert sorted(heading for heading, _ in scripts()) == sorted([*SECTIONS, BOOT, MAPS, *FLEET])


@pytest.mark.one_kernel
@pytest.mark.parametrize("heading", SECTIONS)
def test_section(guest, heading):
    try:
        assert re.search(SECTIONS[heading], run_section(guest, heading))
    finally:
        guest.run("pkill -x lttng-relayd || true")


@pytest.mark.one_kernel
def test_boot_tracing(guest):
    guest.run(f"{STOP_DAEMON}; rmmod ktrail")
    assert 'msg = "with no daemon"' in run_section(guest, BOOT)


def test_maps(guest):
    if guest.tools.version < (2, 16):
        pytest.skip("maps need lttng-tools 2.16")
    assert re.search(r"syscall_entry_sync\W+1\b", run_section(guest, MAPS))
