# SPDX-License-Identifier: GPL-2.0
"""Events that were made through tracefs, and what programs write to trace_marker."""

import pytest
from recorder import record

from harness.reading import show

TRACING = "/sys/kernel/tracing"
ENABLE = "lttng enable-event -k"


@pytest.fixture
def define(guest):
    """Afterwards, nothing may keep the events from being deleted."""
    yield lambda *lines: guest.run(
        "\n".join(f"echo '{x}' >>{TRACING}/dynamic_events" for x in lines)
    )
    if not guest.closed:
        guest.run(f"lttng destroy --all; echo >{TRACING}/dynamic_events")


def test_kprobes_with_their_fields(guest, define):
    define(
        "p:mine/opening do_sys_openat2 dfd=$arg1:s32 name=+0($arg2):ustring"
        " how=+0($arg3):x64[2] who=$comm",
        "r:mine/opened do_sys_openat2 fd=$retval:s32",
        "p:other/syncing ksys_sync",
    )
    trace = guest.record(
        f"""{ENABLE} 'mine:*' --filter='$ctx.procname == "planted"'""", "planted mark here; sync"
    )
    opening, opened = trace.events[-2:]
    assert (opening.name, opened.name) == ("mine:opening", "mine:opened")
    assert [opening[name] for name in ("dfd", "name", "who")] == [-100, "/marks/here", "planted"]
    assert len(opening["how"]) == 2 and opened["fd"] == -2
    assert set(trace.classes) == {"mine:opening", "mine:opened"} and trace.discarded == 0


def test_an_event_is_held_only_while_its_session_runs(guest, define):
    define("p:mine/call ksys_sync first=$comm")
    trace = guest.record(
        f"{ENABLE} mine:call",
        f"""
        exec >&2; cd {TRACING}; sync
        if echo -:mine/call >>dynamic_events; then exit 1; fi
        lttng stop; echo -:mine/call >>dynamic_events
        echo 'p:mine/call ksys_sync second=\\7:u8' >>dynamic_events
        lttng start; sync
        """,
    )
    assert [list(event.fields.items())[-1] for event in trace.events] == [
        *(("first", "sync"), ("second", 7))
    ]


def test_a_uprobe_that_perf_probe_would_make(guest, define):
    offset = guest.run("nm $(command -v marked) | awk '/ marked_function$/ { print $1 }'").strip()
    path = guest.run("cp $(command -v marked) /tmp/marked; echo /tmp/marked").strip()
    base = guest.run("readelf -lW /tmp/marked | awk '/LOAD/ { print $3; exit }'")
    define(f"p:probe_marked/step {path}:{int(offset, 16) - int(base, 16):#x} who=$comm")
    trace = record(guest, "-e probe_marked:step -- /tmp/marked 25")
    assert [event["who"] for event in trace.events] == ["marked"] * 25


def test_fprobes(guest, define):
    if "CONFIG_FPROBE_EVENTS" not in guest.kernel.config:
        pytest.skip("the kernel has no fprobe events")
    define(
        "f:mine/writing vfs_write size=$arg3:u64", "f:mine/written vfs_write%return n=$retval:s64"
    )
    trace = record(guest, "-e 'mine:*' -- dd if=/dev/zero of=/dev/null bs=321 count=2 status=none")
    assert [list(event.fields.values())[-1] for event in trace.events] == [321] * 4


def test_a_synthetic_event(guest, define):
    if "CONFIG_HIST_TRIGGERS" not in guest.kernel.config or guest.kernel.name == "5.10":
        pytest.skip("the kernel does not hand over synthetic events")
    action = "hist:keys=pid:s=sig:c=comm:onmatch(signal.signal_generate).sent($s,$c) if sig == 28"
    trigger = f"{TRACING}/events/signal/signal_generate/trigger"
    define("s:sent int number; char name[16]")
    guest.run(f"echo '{action}' >>{trigger}")
    trace = guest.record(f"{ENABLE} synthetic:sent", "kill -WINCH $BASHPID; kill -WINCH $BASHPID")
    guest.run(f"echo '!{action}' >>{trigger}")
    assert [event.fields for event in trace.events] == [{"number": 28, "name": "bash"}] * 2


def test_hotplug(guest, define):
    define("p:mine/call ksys_sync")
    online = "/sys/devices/system/cpu/cpu1/online"
    trace = guest.record(
        f"echo 0 >{online}; {ENABLE} mine:call",
        f"for i in 1 2; do echo 0 >{online}; echo 1 >{online}; taskset -c 1 sync; done",
    )
    assert [event.cpu for event in trace.events] == [1, 1]


def test_trace_marker(guest):
    trace = guest.record(
        f"{ENABLE} trace_marker --filter='msg != \"skip\"'",
        f"""
        for text in 'B|1|frame' skip $'two\\nlines\\e[2J'; do
            printf %s "$text" | dd of={TRACING}/trace_marker status=none bs=99 iflag=fullblock
        done
        """,
    )
    assert [event["msg"] for event in trace.events] == ["B|1|frame", "two\nlines\x1b[2J"]
    assert "\x1b" not in "".join(show(trace.path))
