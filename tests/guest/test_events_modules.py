# SPDX-License-Identifier: GPL-2.0
"""The run-time route, on an out-of-tree module that knows nothing of ktrail."""

import re

import pytest
from trace_events import enable, having, raw_bytes

from harness import catalogue

PARAMETERS = "/sys/module/sample/parameters"


@pytest.fixture
def sample(guest):
    yield guest.module("sample")
    guest.run("rmmod sample", check=False)


def recorded_numbers(trace):
    return [event["number"] for event in trace.named("sample_number")]


def test_every_kind_of_field(guest, sample):
    guest.run(f"insmod {sample}")
    trace = guest.record(enable("sample_*"), f"printf 'some text' >{PARAMETERS}/others")
    full, empty = trace.named("sample_kinds")
    long = guest.kernel.architecture.widths[0]
    assert full.fields == {
        "small": -5,
        "large": 2**64 - 1,
        "flag": 1,
        "pointer": 0xABC0,
        "port": 8080,
        "label": "ab",
        "mac": [2, 0, 0, 0, 0, 7],
        "volume": [0] * 15 + [3],
        "pair": [-1, 2],
        "uuid": [9] * 16,
        "text": "some text",
        "_words_length": 3,
        "words": [1, 70000, 2**32 - 1],
        "_words_length_2": 77,
        "_blob_length": 3,
        "blob": [1, 0, 2],
        "_mask_length": 64 // long,
        "mask": [0x0101010101010101 >> (64 - long)] * (64 // long),
        "event": 42,
    }
    assert empty.fields == full.fields | {"text": "", "_words_length": 0, "words": []}
    assert f"pointer:u{long}x" in catalogue.fields(trace.classes["sample_kinds"])
    if "sample_relative" in guest.run("ls /sys/kernel/tracing/events/sample"):
        having(trace, "sample_relative", values=[513], after=1)

    having(trace, "sample_symbols", state=-2, flags=4)
    symbols = trace.classes["sample_symbols"]
    assert catalogue.fields(symbols) == [
        *["state:enum(s32)" if trace.ctf == 2 else "state:s32", "flags:enum(u8)"],
        *["unresolved:s32", "masked:s32", "conditional:s32", "twice:s32"],
    ]
    if trace.ctf == 2:
        assert set(catalogue.labels(symbols["state"].field_class)) == {"busy=7", '"broken"=-2'}
    else:
        assert r'_state; /* mappings { "busy" = 7, "\"broken\"" = -2 } */' in trace.metadata
    assert set(catalogue.labels(symbols["flags"].field_class)) == {"A=1", "C=4"}


def test_text_or_bytes_by_the_fields_own_conversion(guest, sample):
    guest.run(f"insmod {sample}")
    trace = guest.record(enable("sample_arrays"), f"echo >{PARAMETERS}/others")
    assert [event.fields for event in trace.events] == [
        {
            "addr": [10, 0, 0, 7],
            "raw": [1, 0, 2],
            "ifname": "eth0",
            "id": [0] * 16,
            "short_name": "lo",
            "mac": [0] * 6,
            "parts": [0, 5],
            "ssid": "home",
        }
    ]
    assert b"OLD" not in raw_bytes(trace)


def test_a_module_that_goes_and_comes_while_its_session_is_stopped(guest, sample):
    trace = guest.record(
        f"insmod {sample}; {enable('sample_number')}",
        f"""
        lttng stop; rmmod sample; lttng start; lttng stop; insmod {sample} first=1; lttng start
        echo 2 >{PARAMETERS}/number
        lttng stop; lttng start; echo 3 >{PARAMETERS}/number
        """,
    )
    assert recorded_numbers(trace) == [2, 3]


def test_no_stale_byte_reaches_the_trace(guest, sample):
    guest.run(f"insmod {sample}")
    trace = guest.record(enable("sample_*"), f"echo | taskset -c 0 tee {PARAMETERS}/others")
    assert [event["bytes"] for event in trace.named("sample_unset")] == [[0xEE] * 32, [0] * 32]
    assert b"ab" + bytes(9) in raw_bytes(trace)
    assert b"LEFTOVER" not in raw_bytes(trace)


def test_a_record_that_points_outside_itself_is_counted(guest, sample):
    guest.run(f"insmod {sample}")
    trace = guest.record(
        enable("sample_astray", "sample_number"),
        f"""
        taskset -pc 0 $BASHPID
        echo 1 >{PARAMETERS}/number
        lttng stop; lttng start
        echo >{PARAMETERS}/others
        echo 2 >{PARAMETERS}/number
        """,
    )
    assert [event.name for event in trace.events] == ["sample_number"] * 2
    assert trace.discarded == 1


def test_module_comes_goes_and_returns(guest, sample):
    trace = guest.record(
        enable("sample_number"),
        f"""
        for first in 10 20 30; do
            insmod {sample} first=$first
            echo $((first + 1)) >{PARAMETERS}/number
            rmmod sample
        done
        """,
    )
    assert recorded_numbers(trace) == [10, 11, -10, 20, 21, -20, 30, 31, -30]
    assert len(trace.declarations("sample_number")) == 1
    assert "sample_number" not in guest.run("lttng list -k")


def test_module_returns_changed(guest, sample):
    changed = guest.module("sample_changed")
    both = f"insmod {sample} first=1; rmmod sample; insmod {changed}; rmmod sample_changed"
    trace = guest.record(enable("sample_number"), f"{both}\n{both}")
    assert recorded_numbers(trace) == [1, -1, 2**32 - 1] * 2
    assert len(trace.declarations("sample_number")) == 2


def test_module_leaves_while_its_event_fires(guest, sample):
    trace = guest.record(
        enable("sample_number"),
        f"""
        while :; do echo 7 >{PARAMETERS}/number || :; done 2>/dev/null &
        for _ in 1 2 3 4 5; do insmod {sample} first=1; sleep 0.1; rmmod sample; done
        kill $!
        """,
    )
    recorded = recorded_numbers(trace)
    assert set(recorded) == {1, 7, -1}
    assert recorded.count(1) == recorded.count(-1) == 5


def test_a_cpu_that_returns_records_again(guest, sample):
    guest.run(f"insmod {sample}")
    online = "/sys/devices/system/cpu/cpu1/online"
    trace = guest.record(
        enable("sample_number"),
        f"""
        for number in 1 2 3; do
            echo $number | taskset -c 1 tee {PARAMETERS}/number
            echo 0 >{online}
            echo -$number >{PARAMETERS}/number
            echo 1 >{online}
            sleep 0.2
        done
        """,
    )
    seen = [(event.cpu, event["number"]) for event in trace.named("sample_number")]
    assert seen == [(1, 1), (0, -1), (1, 2), (0, -2), (1, 3), (0, -3)]


def test_ftrace_and_ktrail_share_an_event(guest, sample):
    guest.run(f"insmod {sample}")
    trace = guest.record(
        enable("sample_number"),
        f"""
        cd /sys/kernel/tracing
        echo 1 >events/sample/sample_number/enable
        echo 5 >{PARAMETERS}/number
        echo 0 >events/sample/sample_number/enable
        echo 6 >{PARAMETERS}/number
        cat trace
        """,
    )
    assert re.findall(r"sample_number: (\d+)", trace.output) == ["5"]
    assert recorded_numbers(trace) == [5, 6]


def test_a_loader_that_may_not_use_perf(guest, sample):
    """Its module brings the first wanted event of the run-time route."""
    trace = guest.record(
        "lttng enable-event -k 'sample_*'",
        f"""
        setpriv --bounding-set=-all,+sys_module,+dac_override insmod {sample}
        echo 41 >{PARAMETERS}/number
        """,
    )
    assert 41 in recorded_numbers(trace)


def test_perf_opens_our_own_event_and_gets_none_of_our_records(guest, sample):
    ids = " ".join(
        f"$(cat /sys/kernel/tracing/events/{e}/id)" for e in ("ktrail/*", "sample/*_number")
    )
    fire = f"taskset -c 0 sh -c 'echo 7 >{PARAMETERS}/number'"
    trace = guest.record(
        f"insmod {sample}; {enable('sample_number')}", f'perf_count "{fire}" {ids}'
    )
    assert (trace.output.split(), recorded_numbers(trace)) == (["0", "1"], [7])
