# SPDX-License-Identifier: GPL-2.0
"""ktrail in a kernel's tree. Only the lists of harness/in_tree.py's kernels have this file."""

import errno
import json
import re

from recorder import opened, record
from support import LOGGER, numbers
from test_black_box import RESERVE, box, previous  # noqa: F401
from test_contexts import symbol_finder

from harness.crash import CrashingGuest
from harness.trace import Trace
from recover.command import recover

EARLY = "ktrail.boot=kmem_kmalloc,sched_process_exec,driver_started ktrail.boot_syscalls=mount"


def test_it_records_before_the_initramfs_and_the_drivers(boot):
    guest = boot(daemon=False, cpus=1, cmdline=EARLY)
    guest.run("ktrail save -o /tmp/boot")
    trace, find = Trace(guest.fetch("/tmp/boot")), symbol_finder(guest)
    callers = [find(event["call_site"])[0] for event in trace.named("kmem_kmalloc")]
    assert {"unpack_to_rootfs", "virtio_pci_probe"} <= set(callers)
    assert trace.named("sched_process_exec")[0]["filename"] == "/init"
    assert "devtmpfs" in [event["type"] for event in trace.named("syscall_entry_mount")]
    assert [event["early_error"] for event in trace.named("driver_started")] == [-errno.ENODEV]
    assert guest.run("cat /proc/sys/kernel/random/boot_id").strip() in trace.metadata


def test_the_defaults_on_one_cpu_and_128_mib(boot):
    guest = boot(cpus=1, memory=128, cmdline="ktrail.boot=lttng_logger")
    trace = guest.record("lttng enable-event -k -a", "numbered 100")
    assert numbers(trace) == list(range(100)) and trace.named("sched_switch")
    assert trace.discarded == 0

    assert opened(record(guest, "-- sh -c 'cat /marks/a; true'")) == ["a"]
    guest.run("ktrail save -o /tmp/boot")
    assert numbers(Trace(guest.fetch("/tmp/boot"))) == list(range(100))


def test_a_stack_leaves_out_the_tracer(guest):
    trace = guest.record(f"{LOGGER}; lttng add-context -k -t callstack-kernel", "numbered 1")
    names = [symbol_finder(guest)(at)[0] for at in trace.events[0].context["callstack_kernel"]]
    assert "vfs_write" in names[:3] and not any(
        name.startswith(("kt_", "ktrail")) for name in names
    )


def test_a_dump_has_the_later_host_name(kernel, new_guest, tmp_path):
    with CrashingGuest(kernel, tmp_path / "guest", cpus=1, cmdline=EARLY) as guest:
        guest.run("hostname renamed; sleep 1")
        found = recover(guest.dump(tmp_path / "dump", "elf"))
    assert 'hostname = "renamed"' in found.trace("boot").metadata


def lacking(guest):
    report = json.loads(guest.run("ktrail doctor --json"))
    is_built_in = "built into" in report["checks"]["module"]["cause"]
    assert is_built_in == (guest.kernel.config["CONFIG_KTRAIL"] == "y")
    return re.findall(r"CONFIG_(\w+)", report["checks"]["kernel-options"]["cause"]), report


def test_the_doctor_names_what_is_lacking(guest):
    options, report = lacking(guest)
    assert options == [
        *("MODULES", "SMP", "PERF_EVENTS", "BPF_EVENTS", "KPROBES", "UPROBES"),
        *("DYNAMIC_FTRACE", "DEBUG_INFO_BTF"),
    ]
    assert report["routes"]["compiled"] > 100 and report["routes"]["run-time"] == 0


def test_each_source_passes_the_checks_of_kcfi(guest):
    """A probe of the wrong type would stop the kernel."""
    assert "fallback" in lacking(guest)[1]["checks"]["events"]["cause"]
    trace = guest.record(
        """
        lttng enable-event -k -a; lttng enable-event -k --function=ksys_sync syncing
        for each in func:ksys_sync 'latency:*' sample:cpu-clock@99 trace_marker; do
            lttng enable-event -k $each
        done
        lttng add-context -k -t callstack-user -t perf:cpu:task-clock
        """,
        "sync; echo -n new >/proc/self/comm; echo mark >/sys/kernel/tracing/trace_marker; sleep 1",
    )
    assert {event.name for event in trace.contents.events} >= {
        *("sched_switch", "task_rename", "syscall_entry_sync", "syncing_entry", "cpu_sample"),
        *("func_exit_ksys_sync", "latency_wakeup", "trace_marker", "ktrail_mapping"),
    }


def test_the_black_box(box):  # noqa: F811
    guest = box(f"{RESERVE} ktrail.boot=lttng_logger")
    guest.reset_by("numbered 500; busybox reboot -nf")
    assert numbers(previous(guest)) == list(range(500))


# What each lacks beside user-space probes, the function tracer and BTF.
LACKS = {
    "bare": {"MODULES", "SMP", "PERF_EVENTS", "BPF_EVENTS", "KPROBES"},
    "no-modules": {"MODULES", "BPF_EVENTS", "KPROBES"},
    "no-smp": {"SMP"},
    "no-kprobes": {"BPF_EVENTS", "KPROBES"},
    "no-perf": {"PERF_EVENTS", "BPF_EVENTS"},
    "no-bpf": {"BPF_EVENTS"},
}
# A rule, its event, and the options that it needs.
RULES = [
    ("sched_switch", "sched_switch", set()),
    ("--syscall sync", "syscall_entry_sync", set()),
    ("latency:wakeup", "latency_wakeup", set()),
    ("task_rename", "task_rename", {"PERF_EVENTS"}),
    ("sample:cpu-clock@99", "cpu_sample", {"PERF_EVENTS"}),
    ("--function=ksys_sync syncing", "syncing_entry", {"KPROBES"}),
    ("mine:made", "mine:made", {"KPROBES", "PERF_EVENTS"}),
]


def test_it_loses_only_what_the_kernel_lacks(kernel, guest):
    lacks = LACKS[kernel.name]
    assert set(lacking(guest)[0]) == lacks | {"UPROBES", "DYNAMIC_FTRACE", "DEBUG_INFO_BTF"}
    reads_back = guest.run("cat /sys/module/ktrail/parameters/read_back || true") == "Y\n"
    assert reads_back == ("BPF_EVENTS" not in lacks)

    guest.run("echo 'p:mine/made ksys_sync' >/sys/kernel/tracing/kprobe_events || true")
    trace = guest.record(
        "".join(f"lttng enable-event -k {rule} || true\n" for rule, _, _ in RULES)
        + "lttng add-context -k -t preemptible" * ("CONFIG_PREEMPT" in kernel.config),
        "sync; echo -n new >/proc/self/comm; timeout 1 cat /dev/zero >/dev/null || true",
    )
    recorded = {event for _, event, _ in RULES if trace.named(event)}
    assert recorded == {event for _, event, needs in RULES if not needs & lacks}
    for name in "syscall_entry_sync", "syncing_entry", "syncing_exit":
        assert all(event.context.get("preemptible", 1) == 1 for event in trace.named(name)), name
