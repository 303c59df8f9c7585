# SPDX-License-Identifier: GPL-2.0
"""On the run-time route, every hit is recorded or counted, and holds only its own bytes."""

import collections
import re

import pytest
from support import AWAIT, STOP_DAEMON
from trace_events import enable, numbers

from harness.machine import KERNEL_TROUBLE

PARAMETERS = "/sys/module/hits/parameters"
TRACING = "/sys/kernel/tracing"
PIN = "taskset -pc 0 $BASHPID >&2"
CONTEXTS = range(4)

# A hit goes straight into the ring, unless something makes it go through scratch memory.
WAYS = {"direct": "", "staged": "lttng add-context -k -t tid"}
either_way = pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)


@pytest.fixture
def hits(guest):
    guest.run(f"insmod {guest.module('hits')}")
    yield
    guest.run("rmmod hits", check=False)


def fire(*commands):
    return "; ".join(f"echo {command} >{PARAMETERS}/fire" for command in commands)


def beside(users, event, command):
    folder = f"{TRACING}/events/{event}"
    first_field = f"grep -v common_ {folder}/format | grep -oPm1 'offset:\\K\\d+'"
    return f"onlooker {users} $(<{folder}/id) $({first_field}) '{command}'"


def test_records_are_read_back(guest):
    assert guest.run("cat /sys/module/ktrail/parameters/read_back") == "Y\n"


def test_twelve_arguments_of_mixed_sizes(guest, hits):
    (event,) = guest.record(enable("hits_wide"), fire("wide 0")).events
    assert event["values"] == [1, 2 << 40, -3, 1, 5, -6, 7 << 40, -8, 9, 10 << 40, 11, -12]


@either_way
def test_hits_of_four_contexts_that_interrupt_each_other(guest, hits, way):
    trace = guest.record(
        f"""
        lttng enable-channel -k c --subbuf-size=256k --num-subbuf=8
        {way}
        lttng enable-event -k -c c hits_step,hits_texts
        """,
        f"taskset -pc 1 $BASHPID >&2; {fire('crowd 300')}; tr , ' ' <{PARAMETERS}/counts",
    )
    series = collections.defaultdict(list)
    for event in trace.events:
        context, number = event["context"], event["number"]
        series[event.name, context].append(number)
        if event.name == "hits_step":
            assert event["inverse"] == [number ^ 0xFFFFFFFF] * 9
        else:
            assert (event["first"], event["second"]) == ("abcd"[context] * (number % 40), "ok")
    assert {context for _, context in series} == set(CONTEXTS)
    assert all(each == sorted(set(each)) for each in series.values())
    assert len(trace.events) + trace.discarded == 2 * sum(numbers(trace))


@either_way
def test_a_hit_inside_anothers_record_is_counted(guest, hits, way):
    trace = guest.record(
        f"{enable('hits_outer', 'hits_step')}; {way}",
        f"{PIN}; {fire('step 1', 'outer 2', 'outer 3', 'step 4')}",
    )
    assert [e.fields.get("number") or (e["before"], e["after"]) for e in trace.events] == [
        *[1, (2, 2), (3, 3), 4]
    ]
    assert trace.discarded == 2


def test_a_hit_inside_a_record_of_perfs_is_counted_and_leaves_it_whole(guest, hits):
    outer = beside("perf", "hits/hits_outer", fire("step 1", "outer 2", "step 3", "outer 4"))
    trace = guest.record(enable("hits_step"), f"{PIN}; {outer}")
    assert ([event["number"] for event in trace.events], trace.discarded) == ([1, 3], 2)
    assert numbers(trace) == [0, 2, 4]


def test_a_record_too_large_for_perf_is_counted(boot):
    """The kernel itself warns of that, once. So it stays off the console here."""
    guest = boot(cmdline="loglevel=1")
    trace = guest.record(
        f"insmod {guest.module('hits')}; {enable('hits_sized')}",
        f"{PIN}; {fire('sized 1', 'sized 9000', 'sized 9000', 'sized 2000')}; dmesg --read-clear",
    )
    assert ([len(event["bytes"]) for event in trace.events], trace.discarded) == ([1, 2000], 2)
    assert KERNEL_TROUBLE.findall(trace.output) and trace.output.count("WARNING:") == 1
    assert re.search(r"WARNING:.*perf_trace_buf_alloc", trace.output)


def test_every_hit_over_hotplug(guest):
    assert "run-time" in guest.run("ktrail events --short cpuhp_enter")
    switch = f"{TRACING}/events/cpuhp/cpuhp_enter/enable"
    trace = guest.record(
        enable("cpuhp_enter"),
        f"""
        : >{TRACING}/trace; echo 1 >{switch}
        for state in 0 1 0 1 0 1; do echo $state >/sys/devices/system/cpu/cpu1/online; done
        echo 0 >{switch}; cat {TRACING}/trace
        """,
    )
    by_ftrace = re.findall(r"\[(\d+)\].* cpuhp_enter:.* step: +(\d+)", trace.output)
    assert len(by_ftrace) > 100
    assert sorted((event.cpu, event["idx"]) for event in trace.events) == sorted(
        (int(cpu), int(step)) for cpu, step in by_ftrace
    )


@either_way
def test_perf_and_bpf_share_an_event_with_us(guest, hits, way):
    sent = range(1, 41)
    secrets = beside("both", "hits/hits_secret", fire(*(f"secret {number}" for number in sent)))
    trace = guest.record(f"{enable('hits_secret')}; {way}", f"{PIN}; {secrets}")
    assert numbers(trace) == [sum(sent), *sent]
    assert [event.fields for event in trace.events] == [
        {"number": number, "bytes": [0xEE] * 400} for number in sent
    ]


@either_way
def test_no_record_holds_another_users_bytes(guest, hits, way):
    unset = fire("unset 0", "sized 600")
    turns = f"{unset}; {fire('secret 7')}; {unset}; {fire('secret 7', 'sized 600', 'unset 0')}"
    others = [
        beside("perf", "hits/hits_secret", turns),
        beside("bpf", "hits/hits_secret", turns),
        # This one leaves the first word of the buffer alone.
        beside("bpf", "syscalls/sys_enter_write", turns),
    ]
    trace = guest.record(f"{enable('hits_unset', 'hits_sized')}; {way}", "; ".join([PIN, *others]))
    assert len(trace.events) == 18
    assert {byte for event in trace.events for byte in event["bytes"]} == {0}


@either_way
def test_texts_that_are_not_as_long_as_their_room(guest, hits, way):
    grown = [each for excess in (0, 3, 28, 100) for each in (f"grown {excess}", "sized 600")]
    trace = guest.record(
        f"{enable('hits_texts', 'hits_grown', 'hits_sized')}; {way}",
        f"{PIN}; {fire('short 4', 'short 5', 'short 30', *grown)}",
    )
    assert [(e["first"], e["second"]) for e in trace.named("hits_texts")] == [("abc", "ok")] * 3
    assert [event["text"] for event in trace.named("hits_grown")] == ["GGGG"] * 4
    assert [set(event["bytes"]) for event in trace.named("hits_sized")] == [{0}] * 4


def test_a_probe_that_lingers_records_nothing_and_then_goes(guest, hits):
    has_probe = f"{PARAMETERS}/has_probe"
    trace = guest.record(
        enable("hits_step"),
        f"""
        {fire("step 1")}; lttng stop >&2; {fire("step 2")}; lttng start >&2; {fire("step 3")}
        sleep 6; {fire("step 4")}
        """,
    )
    assert ([event["number"] for event in trace.events], trace.discarded) == ([1, 3, 4], 0)
    # Perf has no buffers any more.
    guest.run(f"{AWAIT}\n{fire('step 5')}; await grep -q 0 {has_probe}")


def test_unloading_takes_off_the_probes_that_linger(guest, hits):
    left = guest.run(f"""
        (lttng create --no-output; {enable("hits_step", "sched_switch")}; lttng start
        {STOP_DAEMON}) >&2
        rmmod ktrail; {fire("step 1")}; cat {PARAMETERS}/has_probe
    """)
    assert left == "0\n"
