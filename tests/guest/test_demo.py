# SPDX-License-Identifier: GPL-2.0
"""What a newcomer sees."""

import re

import pytest

from harness import demo
from harness.host import ROOT, run
from harness.trace import Trace


@pytest.mark.one_kernel
def test_demo_leaves_the_trace_that_it_describes(kernel, tmp_path):
    printed = run("make", "demo", f"KERNEL={kernel.name}", f"DEMO_OUTPUT={tmp_path}", cwd=ROOT)

    trace = Trace(re.search(r"The trace is in (.*)", printed)[1])
    assert trace.path.is_relative_to(tmp_path)
    assert f"ktrail record: {len(trace.events)} events, 0 lost" in printed
    started = {event["filename"] for event in trace.named("sched_process_exec")}
    assert {"/usr/bin/tar", "/usr/bin/gzip", "/usr/bin/sleep"} <= started
    assert re.search(r"1\.\d+ s +\d+% +sleep +\d+ +sleep +clock_nanosleep", printed)
    assert '"/etc/slow.conf", O_RDONLY) = -1 ENOENT' in printed
    for step in demo.STEPS[:2]:
        assert step in (ROOT / "README.md").read_text()
