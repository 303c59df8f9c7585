# SPDX-License-Identifier: GPL-2.0
"""Rotation, clearing and bounded trace files."""

import pytest
from support import (
    AWAIT,
    check_time,
    chunks,
    is_contiguous,
    logger_channel,
    numbers,
    relay,
    snapshots,
)

from harness.trace import Trace

ROOMY = logger_channel(size=16384, count=64)
LOAD = "numbered 100000000 20000 >&3 &"


def check_chunks(folder, total):
    """Each chunk reads alone, and together they have each event once."""
    found = chunks(folder)
    for chunk in found:
        check_time(chunk)
    assert sorted(n for chunk in found for n in numbers(chunk)) == list(range(total))

    together = Trace(folder)
    assert numbers(together) == list(range(total))
    assert (together.discarded, together.lost_packets) == (0, 0)
    return found


@pytest.mark.parametrize(
    "how",
    [
        "for i in 1 2 3 4; do lttng rotate; done",
        "lttng enable-rotation --timer=1s",
        "lttng enable-rotation --size=32k",
    ],
    ids=["by hand", "by timer", "by size"],
)
def test_rotation_under_load(guest, how):
    total = guest.run(f"""{AWAIT}
        exec 3>&1 >&2
        rm -rf /tmp/chunks; lttng create --output=/tmp/chunks
        {ROOMY}
        lttng start; {LOAD}
        {how}
        await '[ $(ls /tmp/chunks/archives | wc -l) -ge 3 ]'
        kill $!; wait; lttng destroy
    """)
    assert len(check_chunks(guest.fetch("/tmp/chunks"), int(total))) >= 4


def test_rotation_at_a_relay_with_stops(guest):
    with relay(guest) as folder:
        guest.run(f"""
            lttng create --set-url=net://127.0.0.1
            {ROOMY}
            lttng start; numbered 100 0 a; lttng rotate
            numbered 100 0 b; lttng stop; lttng rotate; numbered 100 0 stopped
            lttng start; numbered 100 0 c; lttng destroy
        """)
    for chunk, tag in zip(chunks(guest.fetch(folder)), "abc", strict=True):
        assert [event["msg"] for event in chunk.events] == [f"{tag} {n}" for n in range(100)]


def test_rotation_that_finds_metadata_unread(guest):
    """The consumer wakes to new metadata and a rotation at once."""
    guest.run(f"""
        lttng create --output=/tmp/unread
        {ROOMY}
        lttng start
        pkill -STOP lttng-consumerd
        lttng enable-event -k -c c 'lttng_test_*'
        modprobe lttng-test; echo 2 >/proc/lttng-test-filter-event; rmmod lttng-test
        (sleep 1; pkill -CONT lttng-consumerd) &
        timeout 60 lttng rotate
        numbered 3; lttng destroy
    """)
    first, second = chunks(guest.fetch("/tmp/unread"))
    assert [event["intfield"] for event in first.named("lttng_test_filter_event")] == [0, 1]
    assert numbers(second) == [0, 1, 2]


def test_bounded_trace_files(guest):
    channel = logger_channel("--tracefile-size=8192 --tracefile-count={}", count=256)
    whole = guest.record(channel.format(0), "taskset -c 0 numbered 5000")
    assert numbers(whole) == list(range(5000))
    sizes = [file.stat().st_size for file in whole.path.glob("kernel/c_0_*")]
    assert len(sizes) > 10 and max(sizes) <= 8192

    newest = guest.record(channel.format(3), "taskset -c 0 numbered 5000")
    assert len(list(newest.path.glob("kernel/c_0_*"))) == 3
    assert is_contiguous(numbers(newest)) and 0 < numbers(newest)[0] < numbers(newest)[-1] == 4999


def test_nothing_older_survives_a_clear(guest):
    trace = guest.record(ROOMY, "numbered 3000 0 old; lttng clear; numbered 100 0 new")
    assert [event["msg"] for event in trace.events] == [f"new {n}" for n in range(100)]
    assert not any(b"old 1" in file.read_bytes() for file in trace.path.rglob("c_*"))


def test_nothing_is_written_after_stop(guest):
    sums = guest.run(f"""
        exec 3>&1 >&2
        lttng create --output=/tmp/stopped
        {logger_channel("--switch-timer=10000")}
        lttng start; numbered 10; lttng stop
        cat /tmp/stopped/kernel/c_? | cksum >&3
        numbered 1000; sleep 1; lttng destroy
        cat /tmp/stopped/kernel/c_? | cksum >&3
    """).splitlines()
    assert sums[0] == sums[1]
    assert numbers(Trace(guest.fetch("/tmp/stopped"))) == list(range(10))


@pytest.mark.parametrize("rounds", [3, pytest.param(20, marks=pytest.mark.slow)])
def test_rotate_clear_and_snapshot_in_a_loop(guest, rounds):
    """One load, three sessions, each changed by a loop of its own."""
    total = guest.run(f"""
        exec 3>&1 >&2
        rm -rf /tmp/loop
        lttng create rotated --output=/tmp/loop/rotated; {ROOMY}; lttng start
        lttng create cleared --output=/tmp/loop/cleared; {ROOMY}; lttng start
        lttng create flight --snapshot --output=/tmp/loop/flight; {ROOMY}; lttng start
        taskset -c 1 {LOAD} load=$!
        for action in 'rotate rotated' 'clear cleared' 'snapshot record -s flight'; do
            for i in $(seq {rounds}); do lttng $action; done & loops="$loops $!"
        done
        for loop in $loops; do wait $loop; done
        sleep 0.5; kill $load; wait; lttng destroy --all
    """)
    folder = guest.fetch("/tmp/loop")
    assert len(check_chunks(folder / "rotated", int(total))) == rounds + 1
    cleared = numbers(Trace(folder / "cleared"))
    assert is_contiguous(cleared) and 0 < cleared[0] < cleared[-1] == int(total) - 1
    flights = [numbers(trace) for trace in snapshots(folder / "flight")]
    assert len(flights) == rounds and all(map(is_contiguous, filter(None, flights))) and flights[-1]


def test_a_chunk_waits_for_its_metadata(guest):
    """The consumer's threads that use epoll, the metadata's among them, stand still."""
    guest.run(f"""{AWAIT}
        lttng create stalled --output=/tmp/stalled_metadata
        lttng enable-event -k signal_generate; lttng start
        consumer=$(pgrep -x lttng-consumerd)
        timeout 10 strace -f -o /dev/null -p $consumer 2>/tmp/attached \\
            -e inject=epoll_wait,epoll_pwait:delay_exit=100s &
        await grep attached /tmp/attached
        lttng enable-event -k lttng_logger; numbered 3
        lttng rotate; wait; lttng destroy
    """)
    assert numbers(chunks(guest.fetch("/tmp/stalled_metadata"))[0]) == [0, 1, 2]
