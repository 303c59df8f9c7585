# SPDX-License-Identifier: GPL-2.0
"""Panics real guests under load, and recovers their sessions from real dumps."""

import re
import subprocess

import pytest
from support import LOGGER, check_time, is_contiguous, logger_channel, numbers

from harness import qemu
from harness.crash import CrashingGuest, dump_tools, makedumpfile
from recover.command import FAILED, PARTIAL, Recovery, recover

SYSRQ = "echo c >/proc/sysrq-trigger"
BOOT_SESSION = "ktrail.boot=lttng_logger ktrail.boot_size=64K ktrail.boot_mode=overwrite"
LAST = 2999

# CPU 0 is recording at full speed when CPU 1 panics.
LOAD = "taskset -c 0 numbered 1000000000 0 load &"
NUMBERED = f"taskset -c 1 numbered {LAST + 1} 20000"

# The consumer has the streaming session's rings mapped.
RECORDING = f"""
lttng create flight --snapshot
{logger_channel()}
lttng enable-channel -k busy --subbuf-size=4096
lttng enable-event -k -c busy 'sched_*,irq_*,timer_*'
lttng start
lttng regenerate metadata
lttng create streaming
{logger_channel("--output=mmap", count=32)}
lttng start
"""

# lttng 2.13 remembers the current session's name only up to a space.
NOT_RECORDING = f"""
for name in 'stopped é' cleared destroyed; do
    lttng create "$name"; lttng enable-channel -k c -s "$name" --subbuf-size=4096
    lttng enable-event -k lttng_logger -c c -s "$name"; lttng start "$name"
done
numbered 5 0 early
lttng stop 'stopped é'; lttng stop cleared; lttng clear cleared; lttng destroy destroyed
lttng create unstarted; {logger_channel()}
"""


@pytest.fixture
def doomed(kernel, new_guest, tmp_path):
    """Boots a guest that may panic, with its daemon. `new_guest` has built what it needs."""
    guests = []

    def boot_guest(**options):
        guests.append(CrashingGuest(kernel, tmp_path / "guest", **options))
        guests[-1].start_daemon()
        return guests[-1]

    yield boot_guest
    for guest in guests:
        guest.close()
    for dump in tmp_path.glob("*.dump"):
        dump.unlink()


def check_last_events(found, *names):
    for name in names:
        trace = found.trace(name)
        check_time(trace)
        assert numbers(trace)[-1] == LAST and is_contiguous(numbers(trace))
        assert len(numbers(trace)) > 500 and numbers(trace, "load")


def test_sysrq_under_load(doomed, tmp_path):
    guest = doomed(cmdline=BOOT_SESSION)
    guest.run(NOT_RECORDING + RECORDING)
    guest.crash(f"{LOAD}\n{NUMBERED}\n{SYSRQ}", "sysrq")

    found = recover(guest.dump(tmp_path / "elf.dump", "elf"))
    assert found.names == {"boot", "flight", "streaming", "stopped é", "cleared"}
    check_last_events(found, "boot", "flight", "streaming")
    assert found.trace("flight").ctf == guest.tools.ctf
    assert found.trace("flight").named("sched_switch")
    assert numbers(found.trace("stopped é"), "early") == list(range(5))
    assert f"cleared: no events, CTF {guest.tools.ctf}" in found.summary
    assert "no metadata to name it" in found.summary

    assert recover(guest.dump(tmp_path / "raw.dump", "raw")).files == found.files

    flat, whole = guest.dump(tmp_path / "flat.dump", "kdump-zlib"), tmp_path / "whole.dump"
    assert recover(flat).files == found.files
    with flat.open("rb") as source:
        subprocess.run([makedumpfile(), "-R", whole], stdin=source, check=True)
    assert recover(whole).files == found.files

    with whole.open("r+b") as file:
        file.truncate(whole.stat().st_size // 2)
    assert "cut short" in recover(whole, status=(PARTIAL, FAILED)).complaints


@pytest.mark.one_kernel
def test_panic_inside_a_probe(doomed, tmp_path):
    guest = doomed()
    module = guest.module("crashing")
    guest.run(f"""
        lttng create probe --snapshot
        {logger_channel(count=16)}
        lttng enable-event -k -c c crashing_step
        lttng start
    """)
    guest.crash(f"{LOAD}\nsleep 0.5\ntaskset -c 1 insmod {module}", "inside a probe")

    found = recover(guest.dump(tmp_path / "elf.dump", "elf"))
    trace = found.trace("probe")
    steps = [(step["number"], step["is_nested"]) for step in trace.named("crashing_step")]
    torn = len(steps) - 1000
    assert torn >= 1000
    assert steps == [(n, n > torn) for n in range(torn + 1001) if n != torn]
    assert is_contiguous(numbers(trace, "load"))
    check_time(trace)
    assert re.search(r"CPU 1: left out \d+ bytes of unfinished records", found.complaints)


def test_the_date_and_the_name_are_those_of_the_crash(doomed, tmp_path):
    guest = doomed(cmdline=BOOT_SESSION, qemu_args=("-rtc", "base=2001-01-01"))
    guest.run(f"""
        insmod {guest.module("unwatched")}
        lttng create flight --snapshot; {LOGGER},unwatched; lttng start
        date -s @1900000000; hostname renamed
        for state in 0 1; do echo $state >/sys/devices/system/cpu/cpu1/online; done
    """)
    guest.crash(f"numbered 1\n{SYSRQ}", "sysrq")

    found = recover(guest.dump(tmp_path / "elf.dump", "elf"))
    for name in "boot", "flight":
        trace = found.trace(name)
        assert 0 < trace.events[-1].wall / 1e9 - 1900000000 < 300
        assert "renamed" in trace.metadata and '"guest"' not in trace.metadata
    assert "2030-03-17" in found.summary
    assert "1 event discarded" in found.summary


@pytest.mark.slow
def test_the_date_after_a_suspend(doomed, tmp_path):
    """The guest's files do not survive it, so the rest of the script is in the shell."""
    guest = doomed(cmdline=BOOT_SESSION)
    guest.run(f"lttng create stopped --snapshot; {LOGGER}; lttng start; numbered 1; lttng stop")
    log = "printf $EPOCHREALTIME >/proc/lttng-logger"
    guest.crash(
        f"""{{
        {log}; echo +8 >/sys/class/rtc/rtc0/wakealarm; echo mem >/sys/power/state; {log}
        {SYSRQ}
        }}""",
        "sysrq",
    )

    found = recover(guest.dump(tmp_path / "elf.dump", "elf"))
    *_, before, step, after = found.trace("boot").events
    assert step["asleep"] == step["step"] > 4e9
    assert abs(after.wall / 1e9 - float(after["msg"])) < 1
    assert 0 < float(before["msg"]) - found.trace("stopped").events[-1].wall / 1e9 < 4


@pytest.mark.slow
def test_sessions_of_an_earlier_boot_stay_away(doomed, tmp_path):
    """The second boot never loads ktrail, so it leaves no newer mark to compare with."""
    guest = doomed()
    for number in range(4):
        guest.run(f"lttng create earlier{number} --snapshot; {LOGGER}; lttng start")
    guest.crash(f"numbered 5\n{SYSRQ}", "sysrq")
    guest.reboot()
    guest.crash(SYSRQ, "sysrq")

    found = recover(guest.dump(tmp_path / "elf.dump", "elf"), status=FAILED)
    assert "of another boot" in found.complaints


@pytest.mark.slow
def test_kexec_kdump_and_makedumpfile(doomed):
    tools = dump_tools() / "usr"
    guest = doomed(memory=768, cmdline=f"crashkernel=256M {BOOT_SESSION}")
    initramfs = guest.send(guest.share.with_name("initramfs.cpio"))
    guest.run(f"""
        LD_LIBRARY_PATH={tools}/lib/x86_64-linux-gnu {tools}/sbin/kexec --load-panic \
            {guest.kernel.image} --initrd={initramfs} \
            --append='{qemu.CMDLINE} {BOOT_SESSION} nr_cpus=1 irqpoll reset_devices'
        {RECORDING}
    """)
    guest.crash_into_kdump(f"{LOAD}\n{NUMBERED}\n{SYSRQ}", "sysrq")

    assert "this kernel is to save a crash dump" in guest.run("modprobe ktrail; dmesg")
    assert "no boot session" in guest.run("ktrail save -o /tmp/none 2>&1", check=False)

    here, there = guest.exchange_folder()
    guest.run(f"""
        ktrail recover /proc/vmcore -o {there}/direct
        {makedumpfile()} -l -d 31 /proc/vmcore {there}/compressed
        {makedumpfile()} -E -d 31 /proc/vmcore {there}/filtered
        {makedumpfile()} -F -l -d 31 /proc/vmcore >{there}/flattened
        {makedumpfile()} -F -E -d 31 /proc/vmcore >{there}/flattened-elf
        {makedumpfile()} -l -d 31 --split --splitblock-size 65536 /proc/vmcore \
            {there}/part-{{1,2,3}}
    """)
    found = recover(here / "compressed")
    check_last_events(found, "boot", "flight", "streaming")
    assert recover(here / "filtered").files == found.files
    assert recover(here / "flattened").files == found.files
    assert recover(here / "flattened-elf", piped=True).files == found.files
    assert recover(here / "part-3", here / "part-1", here / "part-2").files == found.files
    assert "only one part" in recover(here / "part-2", status=(PARTIAL, FAILED)).complaints
    assert Recovery(here / "direct", "", "").files == found.files
