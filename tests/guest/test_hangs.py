# SPDX-License-Identifier: GPL-2.0
"""Nothing that another user, tracer or device can delay holds up the machine."""

import pytest
from support import AWAIT

from harness.trace import Trace

TRACING = "/sys/kernel/tracing"


def test_modules_and_sessions_beside_a_tprobe(guest):
    """A tprobe takes event_mutex, and then the list of modules under which we are called."""
    if "CONFIG_FPROBE_EVENTS" not in guest.kernel.config:
        pytest.skip("this kernel has no tprobes")
    sample = guest.module("sample")
    guest.run(
        f"""
        echo 't:beside kfree' >{TRACING}/dynamic_events
        trap 'rm -f /tmp/go; wait; echo >{TRACING}/dynamic_events' EXIT
        touch /tmp/go
        while [ -e /tmp/go ]; do
            for state in 1 0; do echo $state >{TRACING}/events/tracepoints/beside/enable; done
        done &

        lttng create tprobe --output=/tmp/tprobe; lttng enable-event -k sample_number; lttng start
        for i in $(seq 10); do insmod {sample} first=$i; rmmod sample; done
        lttng destroy

        while [ -e /tmp/go ]; do insmod {sample}; rmmod sample; done &
        for i in 1 2 3; do
            lttng create --no-output; lttng enable-event -k oom_score_adj_update
            lttng start; lttng destroy
        done
        """,
        timeout=120,
    )
    recorded = [event["number"] for event in Trace(guest.fetch("/tmp/tprobe")).events]
    assert recorded == [number for i in range(1, 11) for number in (i, -i)]


def test_a_path_that_never_arrives(guest):
    sample = guest.module("sample")
    trace = guest.record(
        "lttng enable-event -k --syscall openat; lttng enable-event -k sample_number",
        f"""{AWAIT}
        exec >&2
        late_page never >/tmp/never & trap "kill -KILL $!" EXIT
        await grep stalled /tmp/never
        insmod {sample} first=5; rmmod sample
        lttng create other --no-output
        lttng enable-event -k oom_score_adj_update
        lttng enable-event -k user --userspace-probe=$(command -v marked):marked_function
        lttng start; lttng destroy
        """,
        timeout=90,
    )
    assert [event["number"] for event in trace.named("sample_number")] == [5, -5]
    assert "<unreadable>" in [event["filename"] for event in trace.named("syscall_entry_openat")]


def test_a_probed_file_that_cannot_be_read_for_now(guest):
    guest.run("modprobe fuse; mkdir -p /tmp/stalled")
    output = guest.run("trap 'umount -l /tmp/stalled' EXIT; stalled_file /tmp/stalled", timeout=120)
    requests = ("site", "start", "enable rule", "enable channel")
    assert output.splitlines() == [f"{request}: ok" for request in requests]
