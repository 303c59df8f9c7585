# SPDX-License-Identifier: GPL-2.0
"""latency:wakeup and latency:syscall."""

import re

import pytest
from recorder import MILLISECOND, record, told
from support import AWAIT, snapshots

TRACING = "/sys/kernel/tracing"
ENABLE = "lttng enable-event -k"

# ftrace's own measure of the same wait, kept as a histogram of its nanoseconds.
HISTOGRAM = f"""
cd {TRACING}
echo 'waited u64 time' >>synthetic_events
note='began=common_timestamp:clock=mono if comm == "victim"'
tell='time=common_timestamp-$began:clock=mono:onmatch(sched.sched_waking).waited($time)'
echo "hist:keys=pid:$note" >>events/sched/sched_waking/trigger
echo "hist:keys=next_pid:$tell" >>events/sched/sched_switch/trigger
echo 'hist:keys=time' >>events/synthetic/waited/trigger
"""


def test_a_long_wait_names_who_ran_before(guest):
    trace = guest.record(
        f"{ENABLE} latency:wakeup --filter='prio < 0 && duration > {250 * MILLISECOND}'",
        "planted hog",
    )
    (wait,) = (event for event in trace.events if event["comm"] == "victim")
    assert (wait.name, wait["prio"]) == ("latency_wakeup", -51)
    assert (wait["prev_comm"], wait["prev_prio"]) == ("hog", -61)
    assert 299 * MILLISECOND <= wait["duration"] <= told(trace)["waited"]
    assert trace.discarded == 0


def test_wakeups_agree_with_ftraces_histogram(boot, kernel):
    if "CONFIG_HIST_TRIGGERS" not in kernel.config:
        pytest.skip("the kernel has no histograms")
    trace = boot().record(
        f"{HISTOGRAM}\n{ENABLE} latency:wakeup --filter='comm == \"victim\"'",
        f"planted hog >&2; cat {TRACING}/events/synthetic/waited/hist",
    )
    theirs = max(map(int, re.findall(r"time: +(\d+)", trace.output)))
    assert max(event["duration"] for event in trace.events) == pytest.approx(theirs, rel=0.03)


def test_each_wakeup_lies_between_the_schedulers_events(guest):
    trace = record(guest, "-e latency:wakeup,sched_waking,sched_switch -- planted chain")
    waits = trace.named("latency_wakeup")
    assert {"reader", "sleeper"} <= {wait["comm"] for wait in waits}
    for wait in waits:
        wakings = [e for e in trace.named("sched_waking") if e["tid"] == wait["tid"]]
        if wait["comm"] == "sleeper" and wakings[-1].time < wait.time:
            assert abs(wait.time - wait["duration"] - wakings[-1].time) < 20 * MILLISECOND


def test_slow_system_calls(guest):
    trace = record(
        guest, f"-e latency:syscall --filter='duration > {1400 * MILLISECOND}' -- planted chain"
    )
    calls = {event["comm"]: event for event in trace.events}
    assert {comm: call["name"] for comm, call in calls.items()} == {
        "sleeper": "clock_nanosleep",
        "reader": "read",
        "planted": "wait4",
    }
    assert 1500 * MILLISECOND <= calls["sleeper"]["duration"] <= told(trace)["slept"]
    assert (calls["sleeper"]["ret"], calls["reader"]["ret"]) == (0, 1)


def test_every_call_that_returns_has_one_event(guest):
    trace = record(guest, "-e latency:syscall,close,openat -- planted mark x")
    results = [(e["name"], e["ret"]) for e in trace.named("latency_syscall")]
    exits = trace.named("syscall_exit_close", "syscall_exit_openat")
    assert [pair for pair in results if pair[0] in ("close", "openat")] == [
        (event.name.removeprefix("syscall_exit_"), event["ret"]) for event in exits
    ]


def test_a_long_wait_takes_a_snapshot(guest):
    guest.run(f"""
        {AWAIT}
        lttng create flight --snapshot --output=/tmp/flight
        {ENABLE} sched_switch; lttng start
        lttng add-trigger --name=late --condition=event-rule-matches --type=kernel \\
            --name=latency:wakeup --filter='prio == -51 && duration > 250000000' \\
            --action=snapshot-session flight
        trap 'lttng remove-trigger late' EXIT
        planted hog; await 'ls /tmp/flight/*/kernel/metadata'; lttng destroy
    """)
    (snapshot,) = snapshots(guest.fetch("/tmp/flight"))
    pairs = [(event["prev_comm"], event["next_comm"]) for event in snapshot.events]
    assert ("hog", "victim") in pairs
