# SPDX-License-Identifier: GPL-2.0
"""What is Arm's own. Only those kernels' lists in harness/matrix.py have this file."""

import errno
import re
import select

import pytest
from recorder import record
from support import numbers
from test_black_box import LAST, LOAD, NUMBERED, RESETS, box, previous, status  # noqa: F401
from test_stacks import SOURCE, folded, weight
from test_statedump import ENABLE, dumped
from test_syscalls import SWITCHES, pick, play, programs
from trace_events import enable, having

from harness import build, qemu
from harness.host import BUILD, HarnessError, run
from harness.reading import show
from harness.trace import Trace

TRACING = "/sys/kernel/tracing"
COUNT_TRAPS = "grep ^System: /proc/cpu/alignment"
OFFSET = 0x123456789


def test_a_kernel_whose_atomics_take_locks_is_refused(kernel):
    tree = BUILD / kernel.name / "refused"
    build.copy_sources(tree)
    with pytest.raises(HarnessError, match="ktrail needs 64-bit atomic instructions"):
        build.make(kernel, tree, f"KERNELDIR={kernel.headers}", "CONFIG_GENERIC_ATOMIC64=y")


def test_calls_that_arm_passes_in_its_own_way(guest):
    calls = "removexattr,personality,pread64,ftruncate*,fallocate,epoll_*,mmap2"
    scenes = play(guest, ["arm"], f"{SWITCHES}\nlttng enable-event -k --syscall '{calls}'")
    for bits in programs(guest):
        scene = scenes["arm", bits]
        assert scene.entries("personality") == [{"personality": 2**32 - 1}]
        assert pick(scene.exits("pread64"), "ret") == [(-errno.EBADF,)]
        # Unlike x86's, these structures have padding.
        (ready,) = scene.exits("epoll_pwait")
        assert pick(ready["fds"], "data_union", "raw_events") == [
            ({"u64": OFFSET + fd, "fd": OFFSET % 2**32 + fd}, events)
            for fd, events in [(20, select.EPOLLIN), (21, select.EPOLLOUT)]
        ]

    shown = [line for line in show(scene.trace.path, "-e", "pread64") if "(70" in line]
    assert len(shown) == len(scenes) and all(f", 3, {OFFSET}) = -1 EBADF" in x for x in shown)

    narrow = scenes["arm", 32]
    high, low = divmod(OFFSET, 2**32)
    assert narrow.entries("pread64") == [{"fd": 70, "count": 3, "pos_lo": low, "pos_hi": high}]
    assert narrow.entries("ftruncate64") == [{"fd": 71, "length_lo": low, "length_hi": high}]
    assert [list(fields.values()) for fields in narrow.entries("fallocate")] == [
        [72, 1, low, high, 5, 0]
    ]
    # An address in the upper half is no negative number.
    assert narrow.exits("mmap2")[-1] == {"ret": 0xA0000000}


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
    machine = guest.run("uname -m").strip()
    assert cpus == [(0, machine), (1, machine)]


def test_user_stacks_get_names(machine, kernel, tmp_path):
    burner = kernel.architecture.programs / "burner"
    flags = ["-O2", "-fno-optimize-sibling-calls", "-mno-omit-leaf-frame-pointer"]
    run(*kernel.architecture.gcc(), *flags, "-o", burner, SOURCE)
    stacks = folded(record(machine, f"--stacks -- {burner} split"), tmp_path)
    assert weight(stacks, "main;outer;heavy") > 0.5 * stacks.total() > 0


def with_reserved_memory(kernel, tree):
    """Write QEMU's own device tree, with a node for us and one that a device uses."""
    run(*qemu.command(kernel), "-smp", 2, "-m", 512, "-M", f"dumpdtb={tree}")
    top = "/reserved-memory"
    for name, address in ("box", 0x58000000), ("taken", 0x5C000000):
        node = f"{top}/{name}@{address:x}"
        run("fdtput", "-p", tree, node, "reg", 0, address, 0, 32 << 20)
        run("fdtput", tree, node, "no-map")
    run("fdtput", tree, node, "phandle", 77)
    run("fdtput", tree, "/timer", "memory-region", 77)
    for cells in "#address-cells", "#size-cells":
        run("fdtput", tree, top, cells, 2)
    run("fdtput", tree, top, "ranges")
    return ("-dtb", tree)


def test_the_black_box_in_a_device_tree(box, kernel, tmp_path):  # noqa: F811
    arguments = with_reserved_memory(kernel, tmp_path / "dtb")
    guest = box("ktrail.boot=lttng_logger ktrail.reserve=box", qemu_args=arguments)
    guest.run("modprobe ktrail reserve=taken")
    assert "a device's" in status(guest)["refusal"]
    guest.reset_by(f"rmmod ktrail; modprobe ktrail\n{LOAD}\n{NUMBERED}\n{RESETS['panic']}", True)
    assert status(guest)["previous"] == "panic"
    trace = previous(guest)
    assert numbers(trace) == list(range(LAST + 1)) and any(
        "last words" in x for x in show(trace.path)
    )


def test_no_access_is_unaligned(guest):
    """The kernel would mend such an access in a trap, which this probe names."""
    probe = "p:t/unaligned do_alignment at=+60(%r2):symbol"
    contexts = "-t tid -t procname -t callstack-kernel -t perf:cpu:task-clock"
    guest.run(f"cd {TRACING}; echo '{probe}' >kprobe_events; echo 1 >events/t/enable")
    before = guest.run(COUNT_TRAPS)
    trace = guest.record(
        f"""lttng enable-event -k -a; lttng add-context -k {contexts}
        lttng enable-event -k 'latency:*' --filter 'duration > 1'""",
        "syscalls sockets; syscalls sets; ls -R /etc/apt >/dev/null; sync",
    )
    assert len({event.name for event in trace.events}) > 100
    traps = guest.run(f"cd {TRACING}; echo 0 >events/t/enable; cat trace; : >kprobe_events")
    places = re.findall("at=(.*)", traps)
    assert len(places) == int(guest.run(COUNT_TRAPS).split()[1]) - int(before.split()[1])
    # The kernel's own code for some events has them, whoever listens.
    assert all(place.startswith(("perf_trace_", "tp_probe_tcp_")) for place in places)


def test_high_memory_and_little_address_space(boot):
    guest = boot(memory=3072, cmdline="ktrail.boot=lttng_logger ktrail.boot_size=128M")
    assert int(guest.run("sed -n 's/HighTotal: *\\([0-9]*\\).*/\\1/p' /proc/meminfo")) > 2 << 20
    guest.run("""
        numbered 3; ktrail save --keep -o /tmp/early
        lttng create large --snapshot; lttng enable-channel -k c --subbuf-size=32M && exit 1
        lttng destroy
    """)
    assert numbers(Trace(guest.fetch("/tmp/early"))) == [0, 1, 2]
    assert "boot_size is lowered" in guest.console.read_text() and "vmap" not in guest.dmesg()
