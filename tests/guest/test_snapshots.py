# SPDX-License-Identifier: GPL-2.0
"""The flight recorder."""

import bt2
import pytest
from support import check_time, is_contiguous, is_rising, logger_channel, numbers, relay, snapshots

from harness import babeltrace
from harness.host import run
from harness.trace import Trace


def test_snapshots_while_recording_goes_on(guest):
    """CPU 1 logs all the time, and CPU 0 never does."""
    total = guest.run(f"""
        exec 3>&1 >&2
        lttng create --snapshot --output=/tmp/flight
        {logger_channel("--overwrite", count=8)}
        lttng start
        taskset -c 1 numbered 5000
        taskset -c 1 numbered 100000000 20000 on >&3 &
        sleep 2
        for i in 1 2 3; do lttng snapshot record; done
        kill $!; wait
        lttng snapshot record
        lttng snapshot record --max-size=16k
        lttng destroy
    """)
    traces = snapshots(guest.fetch("/tmp/flight"))
    *running, last, small = (numbers(trace, "on") for trace in traces)

    assert len(running) == 3 and all(map(is_contiguous, [*running, last, small]))
    assert running[0][-1] < running[1][-1] < running[2][-1] <= last[-1] == int(total) - 1
    assert small == last[-len(small) :] and len(small) < len(last)
    assert sum(file.stat().st_size for file in traces[-1].path.rglob("c_*")) <= 16384
    for trace in traces:
        check_time(trace)
        assert {packet.cpu for packet in trace.packets if not packet.events} >= {0}

    # The idle CPU's empty packets span the busy one's events.
    first = traces[0]
    cut = bt2.TraceCollectionMessageIterator(str(first.path), stream_intersection_mode=True)
    kept = [m.default_clock_snapshot.value for m in cut if isinstance(m, bt2._EventMessageConst)]
    idle_end = max(packet.end for packet in first.packets if packet.cpu == 0)
    assert kept == [event.time for event in first.events if event.time <= idle_end] != []


@pytest.mark.parametrize("mode", ["--overwrite", "--discard"])
def test_snapshots_leave_an_idle_cpu_its_events(guest, mode):
    """And its room. Snapshots and stops together outnumber the sub-buffers."""
    guest.run(f"""
        rm -rf /tmp/idle; lttng create --snapshot --output=/tmp/idle
        {logger_channel(mode)}
        lttng start; taskset -c 1 numbered 10
        for i in 1 2 3; do lttng snapshot record; lttng stop; lttng start; done
        taskset -c 1 numbered 1 0 last; lttng snapshot record
        lttng destroy
    """)
    folder = guest.fetch("/tmp/idle")
    traces = snapshots(folder)
    assert [numbers(trace) for trace in traces] == [list(range(10))] * 4
    assert numbers(traces[-1], "last") == [0]

    # Read together, they are one trace.
    for version in ["2.1", "2.0"] if guest.tools.ctf == 1 else ["2.1"]:
        assert len(run(*babeltrace.command(version), folder).splitlines()) == 11
    ends = [max(packet.end for packet in trace.packets if packet.cpu == 1) for trace in traces]
    assert is_rising(ends)
    for trace in traces:
        check_time(trace)
        assert (trace.discarded, trace.lost_packets) == (0, 0)


def test_the_end_packet_stays_last(guest):
    """Packets close between the requests of a snapshot, and then take the whole ring."""
    assert guest.run("taskset -c 0 end_packet").splitlines() == [
        "open: populated 0, packets 0 to 1",
        "idle: populated 1, number 1, packets 0 to 1",
        "overtaken: populated 1, number 1, packets 0 to 1",
        "overwritten: populated 1, number 2, packets 2 to 2",
        "bad address: EFAULT",
        # To rotate, a consumer counts on from the last packet that it read.
        "streamed: populated 0, packets 0 to 11",
    ]


def test_a_discarding_snapshot_has_the_oldest_and_counts_the_rest(guest):
    guest.run(f"""
        lttng create --snapshot --output=/tmp/oldest
        {logger_channel("--discard")}
        lttng start; taskset -c 0 numbered 3000; lttng snapshot record
        taskset -c 0 numbered 500; lttng stop; lttng snapshot record; lttng destroy
    """)
    first, second = snapshots(guest.fetch("/tmp/oldest"))
    assert numbers(first) == numbers(second) == list(range(3000 - first.discarded))
    assert 0 < first.discarded == second.discarded - 500


def test_clear_empties_a_flight_recorder(guest):
    guest.run(f"""
        lttng create --snapshot --output=/tmp/cleared
        {logger_channel("--overwrite")}
        lttng start; numbered 2000 0 old; lttng clear; lttng snapshot record
        numbered 20 0 new; lttng snapshot record; lttng destroy
    """)
    empty, later = snapshots(guest.fetch("/tmp/cleared"))
    assert empty.packets and not empty.events
    assert [event["msg"] for event in later.events] == [f"new {n}" for n in range(20)]


def test_a_snapshot_sent_to_a_relay(guest):
    with relay(guest) as folder:
        guest.run(f"""
            lttng create --snapshot --set-url=net://127.0.0.1
            {logger_channel("--overwrite")}
            lttng start; taskset -c 0 numbered 3000; lttng snapshot record; lttng destroy
        """)
    found = numbers(Trace(guest.fetch(folder)))
    assert is_contiguous(found) and 0 < found[0] < found[-1] == 2999


def test_missed_hits_show_in_a_snapshot(guest):
    """Those of a module's own event, and those that the kernel counts for a probe."""
    guest.run(f"""
        insmod {guest.module("unwatched")}; insmod {guest.module("probed")}
        trap 'rmmod unwatched probed' EXIT
        lttng create --snapshot --output=/tmp/missed
        lttng enable-event -k unwatched; lttng enable-event -k leaf --probe=probed_leaf
        lttng start
        for state in 0 1; do echo $state >/sys/devices/system/cpu/cpu1/online; done
        lttng snapshot record
        echo 30 >/sys/module/probed/parameters/hidden; lttng snapshot record
        lttng destroy
    """)
    assert [trace.discarded for trace in snapshots(guest.fetch("/tmp/missed"))] == [1, 31]
