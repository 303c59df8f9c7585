# SPDX-License-Identifier: GPL-2.0
"""Names as the users of perf, trace-cmd and strace type them, through stock lttng."""

import re
import shlex

import pytest
from support import LOGGER

ENABLE = "lttng enable-event -k"
NO_MATCH = re.compile(r'matches "(.*)" so far; the nearest name is (\w+)')


def declared(guest, *rules):
    """For each rule, the native events that a channel with that rule alone declares."""
    setup = "\n".join(
        f"lttng enable-channel -k c{n} --subbuf-size=4096; {ENABLE} -c c{n} {rule}"
        for n, rule in enumerate(rules)
    )
    trace = guest.record(setup, "")
    if trace.ctf == 2:
        fragments = trace.fragments("event-record-class")
        pairs = [(each["name"], each["data-stream-class-id"]) for each in fragments]
    else:
        pairs = re.findall(r'name = "(\w+)"; id = \d+; stream_id = (\d+)', trace.metadata)
    return [
        {
            name
            for name, stream in pairs
            if int(stream) == n and not re.match("compat|.*_late_", name)
        }
        for n in range(len(rules))
    ]


def sides(*calls):
    return {f"syscall_{side}_{call}" for call in calls for side in ("entry", "exit")}


def test_spellings(guest):
    expected = {
        "sched:sched_switch": {"sched_switch"},
        "sched/sched_switch": {"sched_switch"},
        "irq:softirq_entry": {"irq_softirq_entry"},
        "'softirq_e*'": {"irq_softirq_entry", "irq_softirq_exit"},
        "'SCHED_SWITCH, tcp:TCP_PROBE '": {"sched_switch", "tcp_probe"},
        "'signal:*'": {"signal_generate", "signal_deliver"},
        "signal": {"signal_generate", "signal_deliver"},
        "syscalls:sys_enter_openat": {"syscall_entry_openat"},
        "sys_exit_openat,syscall_entry_close": {"syscall_exit_openat", "syscall_entry_close"},
        "'sys_*'": {"sys_enter", "sys_exit"},
        "--syscall stat,fstat,lstat,sendfile": sides(
            "newstat", "newfstat", "newlstat", "sendfile64"
        ),
        "--syscall sys_openat,__x64_sys_close,__NR_dup": sides("openat", "close", "dup"),
    }
    assert dict(zip(expected, declared(guest, *expected), strict=True)) == expected
    assert not NO_MATCH.search(guest.dmesg())


def test_many_spellings_record_an_event_once(guest):
    trace = guest.record(
        f"""
        {LOGGER},LTTNG_LOGGER,sys_enter_chdir,syscalls:sys_enter_chdir,syscall_entry_chdir
        {ENABLE} --syscall chdir,sys_chdir; {ENABLE} signal:signal_generate,signal/signal_generate
        lttng add-context -k -t pid
        """,
        "printf x >/proc/lttng-logger; cd /tmp; kill -URG $$; echo $BASHPID",
    )
    pid = int(trace.output.split()[-1])
    assert [event.name for event in trace.events if event.context["pid"] == pid][:4] == [
        *["lttng_logger", "syscall_entry_chdir", "syscall_exit_chdir", "signal_generate"]
    ]


@pytest.mark.one_kernel
def test_a_group_takes_in_a_module_that_comes_later(guest):
    trace = guest.record(
        f"{ENABLE} sample",
        f"insmod {guest.module('sample')}; echo 41 >/sys/module/sample/parameters/number;"
        "rmmod sample",
    )
    assert "sample_kinds" in trace.classes and trace.events


@pytest.mark.one_kernel
def test_what_matches_nothing_is_logged_with_the_nearest_name(guest):
    tracepoints = {
        "sched_swich": "sched_switch",
        "irq:sched_switch": "sched_switch",
        "hrtimer_strat": "timer_hrtimer_start",
        "openat": "syscall_entry_openat",
    }
    names = shlex.quote(",".join(tracepoints))
    guest.record(f"{ENABLE} {names}; {ENABLE} --syscall opnat", "")
    assert dict(NO_MATCH.findall(guest.dmesg())) == tracepoints | {"opnat": "openat"}
