# SPDX-License-Identifier: GPL-2.0
"""ktrail built into a kernel. Only the lists of harness/in_tree.py's kernels have this file."""

import json
import re

import pytest
from recorder import opened, record
from support import LOGGER, numbers
from test_black_box import RESERVE, box, previous  # noqa: F401
from test_contexts import symbol_finder

from harness import in_tree
from harness.crash import CrashingGuest
from harness.host import run
from harness.trace import Trace
from recover.command import recover

EARLY = "ktrail.boot=kmem_kmalloc ktrail.boot=sched_process_exec ktrail.boot_syscalls=mount"


def test_it_records_before_the_initramfs_and_the_drivers(boot):
    guest = boot(daemon=False, cpus=1, cmdline=EARLY)
    guest.run("ktrail save -o /tmp/boot")
    trace, find = Trace(guest.fetch("/tmp/boot")), symbol_finder(guest)
    callers = [find(event["call_site"])[0] for event in trace.named("kmem_kmalloc")]
    assert {"unpack_to_rootfs", "virtio_pci_probe"} <= set(callers)
    assert trace.named("sched_process_exec")[0]["filename"] == "/init"
    assert "devtmpfs" in [event["type"] for event in trace.named("syscall_entry_mount")]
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
    assert "built into" in report["checks"]["module"]["cause"]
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


@pytest.mark.parametrize("feature", in_tree.FEATURES)
def test_it_compiles_without(feature):
    variant = in_tree.without(feature)
    variant.build("kernel/trace/ktrail/")
    assert f"CONFIG_{feature}=" not in (variant.objects / ".config").read_text()
    assert "sched_switch" in run("grep", "-rh", "^kept", variant.objects / "kernel/trace/ktrail")
