# SPDX-License-Identifier: GPL-2.0
"""What is arm64's own. Only that kernel's list in harness/matrix.py has this file."""

import errno
import re
import select

import pytest
from support import LOGGER
from test_contexts import SCALARS, SCENE, add_contexts, described, symbol_finder
from test_statedump import ENABLE, dumped
from test_syscalls import PROGRAMS, SWITCHES, pick, play
from trace_events import enable, having

from harness import build
from harness.host import BUILD, HarnessError, run

OFFSET = 0x123456789


def test_the_cross_build_is_whole(guest, kernel):
    tree = BUILD / kernel.name / "ktrail"
    summary = (tree / "generated/tracepoints/summary").read_text()
    assert int(re.search(r"(\d+) event classes compiled", summary)[1]) > 50, summary
    assert "AArch64" in run("readelf", "--file-header", tree / "ktrail.ko")
    assert "libkdumpfile" in run("readelf", "--dynamic", tree / "tools/build/ktrail")
    assert "prev_comm" in guest.run("ktrail events sched_switch")


def test_a_kernel_whose_atomics_take_locks_is_refused(kernel):
    tree = BUILD / kernel.name / "refused"
    build.copy_sources(tree)
    with pytest.raises(HarnessError, match="ktrail needs 64-bit atomic instructions"):
        build.make(kernel, tree, f"KERNELDIR={kernel.headers}", "CONFIG_GENERIC_ATOMIC64=y")


def test_calls_that_arm_passes_in_its_own_way(guest):
    calls = "removexattr,personality,pread64,ftruncate*,fallocate,epoll_*,mmap2"
    scenes = play(guest, ["arm"], f"{SWITCHES}\nlttng enable-event -k --syscall '{calls}'")
    for bits in PROGRAMS:
        scene = scenes["arm", bits]
        assert scene.entries("personality") == [{"personality": 2**32 - 1}]
        assert pick(scene.exits("pread64"), "ret") == [(-errno.EBADF,)]
        # Unlike x86's, these structures have padding.
        (ready,) = scene.exits("epoll_pwait")
        assert pick(ready["fds"], "data_union", "raw_events") == [
            ({"u64": OFFSET + fd, "fd": OFFSET % 2**32 + fd}, events)
            for fd, events in [(20, select.EPOLLIN), (21, select.EPOLLOUT)]
        ]

    wide, narrow = scenes["arm", 64], scenes["arm", 32]
    high, low = divmod(OFFSET, 2**32)
    assert wide.entries("pread64") == [{"fd": 70, "count": 3, "pos": OFFSET}]
    assert narrow.entries("pread64") == [{"fd": 70, "count": 3, "pos_lo": low, "pos_hi": high}]
    assert narrow.entries("ftruncate64") == [{"fd": 71, "length_lo": low, "length_hi": high}]
    assert [list(fields.values()) for fields in narrow.entries("fallocate")] == [
        [72, 1, low, high, 5, 0]
    ]
    # An address in the upper half is no negative number.
    assert narrow.exits("mmap2")[-1] == {"ret": 0xD0000000}


def test_an_exec_into_the_other_width_is_no_other_call(guest):
    """The numbers of one ABI's execve and execveat are these calls' in the other."""
    trace = guest.record(
        "lttng enable-event -k --syscall execve,listxattr,fcntl64,socket",
        """
        NEXT=$(type -P syscalls32) syscalls exec_next
        NEXT=$(type -P syscalls) syscalls32 exec_plainly
        """,
    )
    exits = [event for event in trace.events if "_exit_" in event.name]
    names = [event.name for event in exits if event["ret"] == 0]
    assert set(names) == {"syscall_exit_execve", "compat_syscall_exit_execve"}
    assert names.count("compat_syscall_exit_execve") == 1


def test_contexts(guest):
    trace = guest.record(
        f"""
        {LOGGER}
        if {add_contexts("callstack-user")}; then exit 1; fi
        {add_contexts("callstack-kernel", *SCALARS)}
        """,
        SCENE,
    )
    find = symbol_finder(guest)
    assert len(trace.events) == 4
    for event in trace.events:
        expected = described(event)
        assert event.cpu == expected.pop("cpu_id")
        assert expected.items() <= event.context.items()
        names, modules = zip(*map(find, event.context["callstack_kernel"]), strict=True)
        assert "el0t_64_sync" in names and "[ktrail]" not in modules


def test_interrupts_and_cpus(guest):
    trace = guest.record(
        f"{ENABLE}\n{enable('irq_handler_*', 'ipi_*')} -c c",
        "for cpu in 0 1 0 1; do taskset -c $cpu sleep 0.05; done",
    )
    (timer,) = dumped(trace, "interrupt", action="arch_timer")
    having(trace, "irq_handler_entry", irq=timer["irq"], name="arch_timer")
    assert trace.named("ipi_raise")
    reasons = {event["reason"] for event in trace.named("ipi_entry")}
    assert reasons & {"Function call interrupts", "Rescheduling interrupts"}
    cpus = pick(dumped(trace, "cpu_topology"), "cpu_id", "architecture")
    assert cpus == [(0, "aarch64"), (1, "aarch64")]
