# SPDX-License-Identifier: GPL-2.0
"""Everything at once, on four CPUs."""

import collections
from pathlib import Path

import pytest
from support import check_time, every_event, is_rising
from test_contexts import SCALARS, STACKS, known

from harness import babeltrace
from harness.architectures import AMD64, ARMHF
from harness.trace import Trace

SCRIPT = Path(__file__).with_name("storm.sh")
CONTEXTS = [*SCALARS, *STACKS, "perf:cpu:task-clock", "perf:cpu:page-fault"]
CPUS = 4
IN_TASK, IN_SOFTIRQ, IN_INTERRUPT, IN_NMI = KINDS = range(4)
LOGGED_IN_A_ROUND = 100
ASKED_FOR = {
    *("func_entry_ksys_sync", "func_exit_ksys_sync", "storm:opening", "trace_marker"),
    *("latency_wakeup", "latency_syscall", "cpu_sample", "ktrail_mapping", "ktrail_cgroup"),
}


def series(trace, name="storm_step"):
    """The numbers of the module's events, by CPU and by the context that emitted them."""
    found = collections.defaultdict(list)
    for event in trace.named(name):
        assert event["number"] ^ event["inverse"] == 0xFFFFFFFF
        found[event.cpu, event["context"]].append(event["number"])
    return found


def check_numbered(trace, counts, kinds):
    """Over all its chunks, each event is there once and in order, or is counted."""
    for steps in series(trace), series(trace, "storm_traced"):
        assert {kind for _, kind in steps} == kinds
        assert {cpu for cpu, kind in steps if kind == max(kinds)} == set(range(CPUS))
        assert all(map(is_rising, steps.values()))
    logged = [tuple(map(int, event["msg"].split())) for event in trace.named("lttng_logger")]
    assert logged and is_rising(logged)

    emitted = counts["steps"] + counts["logging"] * LOGGED_IN_A_ROUND
    assert len(trace.events) + trace.discarded == emitted
    assert trace.discarded < emitted / 2 and trace.lost_packets == 0
    check_time(trace)


def check_cleared(trace, first_step, kinds):
    """It has lost its beginning, and has gone on recording in every context."""
    steps = series(trace)
    assert {kind for _, kind in steps} == kinds
    assert all(map(is_rising, steps.values()))
    assert first_step["number"] not in steps[first_step.cpu, first_step["context"]]


@pytest.mark.parametrize(
    "seconds",
    [
        pytest.param(5, marks=pytest.mark.one_kernel),
        pytest.param(60, marks=pytest.mark.armhf_kernel),
        pytest.param(180, marks=pytest.mark.rt_kernel),
        # It makes fewer rounds in this time than the other does in its own.
        pytest.param(600, marks=pytest.mark.debug_kernel),
    ],
)
def test_storm(boot, kernel, seconds):
    # With Arm's unwinder and a stack for every event, an emulated tick outlasts a tick.
    contexts = [x for x in CONTEXTS if kernel.architecture is not ARMHF or x not in STACKS]
    guest = boot(cpus=CPUS, memory=2048)
    folder, there = guest.exchange_folder()
    output = guest.run(
        f"""
        # The kernel reports a slow NMI from inside it, which warns if printk is being traced.
        [ ! -d /sys/kernel/debug/x86 ] || echo {10**12} >/sys/kernel/debug/x86/nmi_longest_ns
        insmod {guest.module("storm")}
        # Not in the share: over 9p, the consumer's opens can fail while a chunk is renamed.
        {SCRIPT} {seconds} /tmp/storm {guest.module("sample")} \\
            '{every_event(guest.kernel)}' {" ".join(known(kernel, contexts))}
        rmmod storm
        cp -r /tmp/storm/. {there}
        """,
        timeout=seconds + 900,
    )
    counts = {name: int(count) for name, count in map(str.split, output.splitlines())}

    numbered = Trace(folder / "numbered")
    kinds = set(KINDS) - (set() if kernel.architecture is AMD64 else {IN_NMI})
    check_numbered(numbered, counts, kinds)
    check_cleared(Trace(folder / "cleared"), numbered.named("storm_step")[0], kinds)

    followed = [Trace(path) for path in folder.glob("followed-*")]
    assert len(followed) == counts["following"]
    for trace in followed:
        assert trace.discarded or len(trace.named("syscall_entry_exit_group")) == 11

    for number in range(counts["asking"]):
        trace = Trace(folder / f"asked-{number}")
        assert trace.discarded or {event.name for event in trace.contents.events} >= ASKED_FOR
        check_time(trace)

    snapshots, passing = list(folder.glob("everything/*")), list(folder.glob("passing-*"))
    assert (len(snapshots), len(passing)) == (counts["snapshots"], counts["sessions"])
    assert all(babeltrace.count_messages(trace)[0] for trace in [folder / "stopped", *passing])
    # On a slow host the writers can lap a ring before the consumer has read a packet of it.
    counted = [babeltrace.count_messages(trace)[0] for trace in snapshots]
    assert sum(map(bool, counted)) >= len(counted) / 2
    print(counts, len(numbered.events), "recorded,", numbered.discarded, "discarded")
