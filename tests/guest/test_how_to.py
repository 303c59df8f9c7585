# SPDX-License-Identifier: GPL-2.0
"""Runs the commands of the how-to pages, exactly as they are written."""

import re

import pytest
from support import STOP_DAEMON

from harness.host import ROOT

# What each page's commands must show.
PAGES = {
    "flight-recorder": 'msg = "about to fail"',
    "streaming": 'msg = "sent to the relay"',
    "live": 'msg = "seen live"',
    "rotation": 'msg = "in the first chunk"',
    "triggers": "signal_deliver: .* sig = 11,",
    "dynamic-probes": "(?s) syncing: .* chdir_entry: .* chdir_exit: .* sleeping: ",
}


def run_page(guest, page):
    text = (ROOT / f"docs/{page}.md").read_text()
    return guest.run("".join(re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL)))


@pytest.mark.one_kernel
@pytest.mark.parametrize("page", PAGES)
def test_page(guest, page):
    try:
        assert re.search(PAGES[page], run_page(guest, page))
    finally:
        guest.run("pkill -x lttng-relayd || true")


@pytest.mark.one_kernel
def test_boot_tracing_page(guest):
    guest.run(f"{STOP_DAEMON}; rmmod ktrail")
    assert 'msg = "with no daemon"' in run_page(guest, "boot-tracing")


def test_maps_page(guest):
    if guest.tools.version < (2, 16):
        pytest.skip("maps need lttng-tools 2.16")
    assert re.search(r"syscall_entry_sync\W+1\b", run_page(guest, "maps"))
