# SPDX-License-Identifier: GPL-2.0
"""Clocks that modules supply, in both formats."""

import re

import pytest
from both_formats import record_both
from support import AWAIT, LOGGER, check_marks, check_time

SECOND = 10**9
HOUR = 3600 * SECOND
FROZEN = "lttng-clock-plugin-test"
LOG = "printf x >/proc/lttng-logger"


@pytest.fixture
def board(guest):
    """The path of the module board_clock, once the streams of earlier tests are closed."""
    guest.run(f"{AWAIT}\nawait modprobe {FROZEN}; rmmod {FROZEN}; dmesg --clear")
    yield guest.module("board_clock")
    if not guest.closed:
        guest.run(
            f"""{AWAIT}
            for module in board_clock {FROZEN.replace("-", "_")}; do
                await "test ! -d /sys/module/$module || rmmod $module"
            done
            """
        )


def marks(trace):
    """Each event, and the kernel's clocks before and after it: monotonic, then real."""
    lines = [tuple(map(int, line.split())) for line in trace.output.splitlines()]
    assert lines
    return zip(trace.events, lines, strict=True)


def test_a_clock_stamps_events_until_it_is_removed(guest, board):
    guest.run(f"insmod {board}")
    for trace in record_both(guest, "lttng_logger", "clock_marks 0 20"):
        check_time(trace)
        for event, (before, after, real_before, real_after) in marks(trace):
            assert before // 1000 <= event.time - HOUR // 1000 <= after // 1000
            # The offset is measured, and a guest may be held up meanwhile.
            assert real_before - SECOND < event.wall < real_after + SECOND

    guest.run("rmmod board_clock")
    for trace in record_both(guest, "lttng_logger", "clock_marks 0 20"):
        check_marks(trace, trace.output)


@pytest.mark.one_kernel
def test_a_given_offset_is_kept(guest, board):
    offset = -2_250_000_000
    guest.run(f"insmod {board} offset={offset}")
    for trace in record_both(guest, "lttng_logger", LOG):
        (event,) = trace.events
        assert event.wall == pytest.approx(event.time * 1000 + offset, abs=2)


def test_sessions_pin_a_clock_and_outlive_it(guest, board):
    guest.run(f"insmod {board}")
    script = f"""
        rmmod board_clock 2>&1 || true
        {LOG}; echo 1 >/sys/module/board_clock/parameters/withdraw
        {LOG}; rmmod board_clock; {LOG}
        insmod {board} 2>&1 || true
    """
    for trace in record_both(guest, "lttng_logger", script):
        first, second, third = (event.time for event in trace.events)
        assert HOUR // 1000 < first < second == third
    assert re.findall("in use|busy", trace.output) == ["in use", "busy"]
    assert "clock board is gone" in guest.dmesg()
    assert "clock board is refused: sessions exist" in guest.dmesg()


@pytest.mark.one_kernel
def test_bad_clocks_are_refused(guest, board):
    cases = {
        "name=a-b": "not a C identifier",
        "name=struct": "keyword",
        "name=" + "n" * 64: "name is longer than 63",
        "description=" + "d" * 256: "description is longer than 255",
        "frequency=0": "frequency",
        "frequency=10000000001": "frequency",
        "unreadable": "no read function",
    }
    guest.run("".join(f"if insmod {board} {case}; then exit 1; fi\n" for case in cases))
    guest.run(f"modprobe {FROZEN}; if insmod {board}; then exit 1; fi")
    reasons = re.findall("is refused: (.*)", guest.dmesg())
    for reason, words in zip(reasons, [*cases.values(), "another clock"], strict=True):
        assert words in reason


@pytest.mark.one_kernel
@pytest.mark.usefixtures("board")
def test_the_frozen_clock(guest):
    guest.run(f"modprobe {FROZEN}")
    old, new = record_both(guest, "lttng_logger", "numbered 2000")
    through_tools = guest.record(LOGGER, "numbered 2000")
    for trace in old, new, through_tools:
        assert [event.time for event in trace.events] == [0] * 2000

    name, uuid = "lttng_test_clock_override", "83c63deb-7aa4-48fb-abda-946f400d76e6"
    description = "Freeze time with 1KHz for regression test"
    block = re.search(r"(?s)clock {(.*?)};", old.metadata)[1]
    assert re.findall(r'.*(name|uuid|description|freq).* = "?(.*?)"?;', block) == [
        *[("name", name), ("uuid", uuid)],
        *[("description", description), ("freq", "1000")],
    ]
    (clock,) = new.fragments("clock-class")
    assert (clock["name"], clock["uid"]) == (name, uuid)
    assert (clock["description"], clock["frequency"]) == (description, 1000)


def test_steps_leave_the_daemons_traces_their_date(guest):
    """Those of lttng-ust keep theirs too. The event passes trackers."""
    trace = guest.record(
        "lttng enable-event -k ktrail_clock_step; lttng track -k --pid=1",
        "date +%s; date -s '+1 hour' >&2; date -s '-1 hour' >&2",
    )
    assert [round(event["step"] / 60e9) for event in trace.events] == [60, -60]
    first = trace.events[0]
    assert first.wall - first.time == first["offset"] - first["step"]
    assert abs(first.wall / 1e9 - int(trace.output)) < 60
