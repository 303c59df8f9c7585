# SPDX-License-Identifier: GPL-2.0
"""Timers, the counts that lttng shows, and the clock."""

import re

import pytest
from support import AWAIT, LOGGER, check_marks, headers, is_rising, logger_channel, numbers

from harness.readers import babeltrace_1
from harness.trace import Trace


def test_the_switch_timer_hands_over_a_partial_packet(guest):
    trace = guest.record(
        logger_channel("--switch-timer=50000", size=1 << 20),
        f"""{AWAIT}
        taskset -c 1 numbered 1 0 handed
        await 'grep -qa handed /tmp/trace-*/kernel/c_1'
        sleep 1
        """,
    )
    # The first, and the one that marks the stop: idle ticks make none.
    assert len(list(headers(trace.path / "kernel/c_0"))) == 2


@pytest.mark.parametrize("period", [0, 200000])
def test_a_full_packet_reaches_the_reader_whatever_the_read_timer(guest, period):
    trace = guest.record(
        logger_channel(f"--read-timer={period}"),
        f"{AWAIT}\ntaskset -c 1 numbered 300\nawait 'grep -qa \"n 100\" /tmp/trace-*/kernel/c_1'",
    )
    assert numbers(trace) == list(range(300))


def test_the_monitor_timer_sees_a_buffer_fill(guest):
    """The events fill more than half of one packet, which stays open."""
    output = guest.run(f"""
        exec 3>&1 >&2
        lttng create watched --output=/tmp/watched
        {logger_channel("--monitor-timer=100000", size=65536, count=2)}
        lttng start
        timeout 60 buffer_usage watched c 0.25 'taskset -c 0 numbered 2500 >&2' >&3
    """)
    assert 32768 <= int(output) < 65536


@pytest.mark.parametrize("mode", ["discard", "overwrite"])
def test_lttng_list_shows_the_losses(guest, mode):
    trace = guest.record(
        logger_channel(f"--{mode}"),
        f"""{AWAIT}
        exec 3>&1 >&2
        taskset -c 0 numbered 300 0 before
        await 'grep -qa before /tmp/trace-*/kernel/c_0'
        pkill -STOP lttng-consumerd; taskset -c 0 numbered 5000; pkill -CONT lttng-consumerd
        lttng stop; lttng status >&3; lttng start
        """,
    )
    assert is_rising(numbers(trace))
    if mode == "discard":
        shown = int(re.search(r"Discarded event(?:s| records): (\d+)", trace.output)[1])
        assert shown == trace.discarded == 5300 - len(trace.events) > 0
    else:
        shown = int(re.search(r"(?:Lost|Discarded) packets: +(\d+)", trace.output)[1])
        assert shown == trace.lost_packets > 0
        assert numbers(trace)[-1] == 4999


@pytest.mark.parametrize("date", ["2040-01-01", "1970-01-02"])
def test_regenerating_metadata_follows_the_date(guest, date):
    trace = guest.record(
        LOGGER,
        f"""
        today=$(date +%s); trap 'date -s @$((today + 10)) >&2' EXIT
        date -s {date} >&2; lttng regenerate metadata >&2; clock_marks 0 10
        """,
    )
    check_marks(trace, trace.output)
    assert len(re.findall(r'\nclock {|"clock-class"', trace.metadata)) == 1


def test_merges_with_a_user_space_trace(guest):
    guest.run(f"""
        lttng create --output=/tmp/merged
        {LOGGER}; lttng enable-event -u 'lttng_ust_tracef:*'
        lttng start; LTTNG_UST_REGISTER_TIMEOUT=-1 both_domains 200; lttng destroy
    """)
    trace = Trace(guest.fetch("/tmp/merged"))
    expected = [f"{domain} {n}" for n in range(200) for domain in ("kernel", "user")]
    assert [event["msg"] for event in trace.events] == expected
    if trace.ctf == 1:
        assert [line.split('"')[1] for line in babeltrace_1(trace.path)] == expected
