# SPDX-License-Identifier: GPL-2.0
"""The session that module parameters start, and 'ktrail save'."""

import re

import pytest
from support import LOGGER, STOP_DAEMON, check_time, is_contiguous, numbers

from harness.trace import Trace


def test_from_the_command_line_beside_a_daemon(boot):
    guest = boot(
        daemon=False,
        cmdline="ktrail.boot=lttng_logger,sample_*,lttng_statedump_end ktrail.boot_syscalls=chdir",
    )
    guest.run(f"modprobe ktrail; numbered 3; insmod {guest.module('sample')}; cd /tmp/../tmp")
    guest.run("echo 41 >/sys/module/sample/parameters/number; hostname renamed")
    guest.start_daemon()
    beside = guest.record(LOGGER, "numbered 2 0 both; ktrail save --keep -o /tmp/kept/early")
    assert numbers(beside, "both") == [0, 1]
    assert "goes on" in beside.output

    # A folder in use, a full disk and a killed command all leave the session as it was.
    errors = guest.run("""
        exec 2>&1
        mkdir /tmp/small; mount -t tmpfs -o size=4k small /tmp/small
        if ktrail save -o /tmp/kept; then exit 1; fi
        if ktrail save -o /tmp/small/trace; then exit 1; fi
        ls -A /tmp/small
        if setpriv --reuid=1000 ktrail save -o /tmp/user; then exit 1; fi
        strace -o /dev/null -e inject=write:signal=KILL:when=2 ktrail save -o /tmp/killed || true
    """)
    assert errors.count("nothing was saved") == 2
    assert "No space left" in errors
    assert "only root" in errors

    report = guest.run("numbered 4 0 late; ktrail save -o '/tmp/kept/the end'")
    assert "has ended" in report
    assert "no boot session" in guest.run("ktrail save -o /tmp/again 2>&1", check=False)
    assert numbers(guest.record(LOGGER, "numbered 3")) == [0, 1, 2]

    folder = guest.fetch("/tmp/kept")
    early, whole = Trace(folder / "early"), Trace(folder / "the end")
    assert (numbers(early), numbers(early, "both"), numbers(early, "late")) == (
        [0, 1, 2],
        [0, 1],
        [],
    )
    assert (numbers(whole), numbers(whole, "late")) == ([0, 1, 2], [0, 1, 2, 3])
    assert [e.time for e in whole.events[: len(early.events)]] == [e.time for e in early.events]
    assert whole.events[0].name == "lttng_statedump_end"
    assert 41 in [event["number"] for event in whole.named("sample_number")]
    assert "/tmp" in [event["filename"] for event in whole.named("syscall_entry_chdir")]
    assert (whole.discarded, whole.lost_packets) == (0, 0)
    assert 'hostname = "renamed"' in whole.metadata
    assert 'trace_name = "boot"' in whole.metadata


@pytest.fixture
def load(guest):
    """Loads the module anew with some parameters, and gives what it logged."""
    guest.run(STOP_DAEMON)

    def reload(parameters):
        return guest.run(f"rmmod ktrail; dmesg --clear; modprobe ktrail {parameters}; dmesg")

    yield reload
    if not guest.closed:
        guest.run("rmmod ktrail")


def test_full_buffers(guest, load):
    def overflow(mode):
        load(f"boot=lttng_logger boot_size=64K boot_mode={mode}")
        report = guest.run(f"taskset -c 1 numbered 9000; ktrail save -o /tmp/{mode}")
        return Trace(guest.fetch(f"/tmp/{mode}")), report

    trace, report = overflow("discard")
    kept = numbers(trace)
    assert kept == list(range(9000 - trace.discarded))
    assert 3000 < len(kept) < 4000
    assert f"{trace.discarded} events were discarded" in report

    trace, report = overflow("overwrite")
    kept = numbers(trace)
    assert is_contiguous(kept)
    assert kept[-1] == 8999
    assert 2500 < len(kept) < 4000
    assert "older packets were overwritten" in report


@pytest.mark.parametrize("mode", ["discard", "overwrite"])
def test_saves_use_up_no_room(guest, load, mode):
    """There are four packets."""
    load(f"boot=lttng_logger boot_size=64K boot_mode={mode}")
    guest.run(f"""
        mkdir -p /tmp/full; mount -t tmpfs -o size=4k full /tmp/full; trap 'umount /tmp/full' EXIT
        taskset -pc 0 $$
        for i in $(seq 0 5); do
            printf "n $i" >/proc/lttng-logger
            if ktrail save -o /tmp/full/trace; then exit 1; fi
            ktrail save --keep -o /tmp/saves-{mode}/$i
        done
    """)
    folder = guest.fetch(f"/tmp/saves-{mode}")
    traces = [Trace(folder / str(i)) for i in range(6)]
    assert [numbers(trace) for trace in traces] == [list(range(i + 1)) for i in range(6)]
    assert len({trace.uuid for trace in traces}) == 6
    for trace in traces:
        check_time(trace)


def test_the_module_unloads_under_a_session_of_run_time_events(guest, load):
    load("boot=module_load,oom_*")
    assert guest.run("cat /sys/module/ktrail/refcnt") == "0\n"
    guest.run("echo 5 >/proc/self/oom_score_adj; ktrail save --keep -o /tmp/run_time")
    assert Trace(guest.fetch("/tmp/run_time")).named("oom_score_adj_update")
    load("")


def test_a_step_of_the_date_is_recorded(guest, load):
    load("boot=lttng_logger")
    output = guest.run("""
        date -s '+1 year' >/dev/null; trap "date -s '-1 year'" EXIT
        numbered 1 >/dev/null; ktrail save -o /tmp/stepped >&2; date +%s
    """)
    step, message = Trace(guest.fetch("/tmp/stepped")).events
    assert 364 < step["step"] / 1e9 / 86400 < 367 and step["asleep"] == 0
    assert step["offset"] == message.wall - message.time
    assert abs(message.wall / 1e9 - int(output.split()[0])) < 60


@pytest.mark.one_kernel
def test_values_as_typed(guest, load):
    sizes = {"1M": 1024, "1mb": 1024, "1MiB": 1024, "0100k": 128, "65536": 64, "3M": 4096}
    sizes |= {"1.5M": 2048, ".5m": 512, """'"2 MB"'""": 2048}
    for typed, kib in sizes.items():
        log = load(f"boot=lttng_logger boot_size={typed} boot_mode=Overwrite")
        assert f"{kib} KiB on each CPU, in overwrite mode" in log
        assert "ignoring" not in log

    load("""'boot="no_such_event, ,lttng_logger,"' boot=signal_generate""")
    guest.run("numbered 1; kill -WINCH $$; ktrail save -o /tmp/typed")
    names = {event.name for event in Trace(guest.fetch("/tmp/typed")).events}
    assert names == {"lttng_logger", "signal_generate"}


@pytest.mark.one_kernel
@pytest.mark.parametrize("typed", ["4G", "18446744073709551617G"])
def test_a_size_beyond_the_memory_is_lowered(guest, load, typed):
    free = int(guest.run("awk '/MemAvailable/ { print $2 }' /proc/meminfo"))
    log = load(f"boot=SCHED:sched_process_exec,sys_enter_chdir boot_size={typed}")
    kib = int(re.search(r"lowered from \d+ to (\d+) KiB", log)[1])
    assert f"recording into {kib} KiB on each CPU" in log
    assert free / 4 < kib * int(guest.run("nproc")) < free * 2 / 3

    guest.run("cd /tmp; rm -rf lowered; ktrail save -o=lowered")
    names = {event.name for event in Trace(guest.fetch("/tmp/lowered")).events}
    assert names == {"sched_process_exec", "syscall_entry_chdir"}


@pytest.mark.one_kernel
def test_bad_values_are_logged(guest, load):
    default = "8192 KiB on each CPU, in discard mode"
    messages = {
        "boot=x boot_size=1,5M boot_mode=ring": f"no number with.*neither discard.*{default}",
        "boot=x boot_size=16": f"give a unit.*{default}",
        f"boot={'x' * 1500},y": f'more than 255 bytes.*matches "y".*{default}',
        "boot_size=1M": "no boot session: boot= or",
        "boot": "no boot session: give a pattern",
    }
    for parameters, message in messages.items():
        assert re.search(message, load(parameters), re.DOTALL), parameters

    assert "no boot session" in guest.run("ktrail save -o /tmp/none 2>&1", check=False)
    guest.start_daemon()
    assert numbers(guest.record(LOGGER, "numbered 3")) == [0, 1, 2]
    guest.run(STOP_DAEMON)
