# SPDX-License-Identifier: GPL-2.0
"""Every trace event of the kernel and its modules, and LTTng's names and fields for them."""

import re
from types import SimpleNamespace

import pytest
from bt2 import field_class
from support import LIST, LOCKDEP_EVENTS, every_event

from harness import catalogue, readers

MODULES = "ext4 xfs kvm sunrpc scsi_mod snd_soc_core nvme_core libata bridge"
ENABLE_BY_GLOBS = "lttng enable-event -k '{}'; lttng enable-event -k --syscall --all"

# The fields of events.tsv that a release's own events do not have. An entry holds until the next.
FIELDS_THAT_LINUX_LACKS = {
    (5, 10): {"skb_kfree": "reason:enum(u8)", "timer_hrtimer_start": "was_armed:u8"},
    (6, 1): {},
    (6, 12): {"mm_vmscan_lru_isolate": "isolate_mode:u32", "sched_stat_runtime": "vruntime:u64"},
}


@pytest.fixture(scope="module")
def everything(new_guest):
    """What tracefs has, what lttng lists, and a trace with every event enabled."""
    with new_guest() as guest:
        guest.begin_test()
        # Not every kernel has them all.
        guest.run(f"modprobe --all {MODULES} || :")
        globs = every_event(guest.kernel)
        trace = guest.record(
            "lttng enable-event -k -a" if globs == "*" else ENABLE_BY_GLOBS.format(globs),
            "modprobe fuse; modprobe nbd; loopback 4 7000",
            timeout=900,
        )
        tracefs = guest.run("cat /sys/kernel/tracing/available_events").split()
        listed = re.findall(r"^ +(\S+) .*type: tracepoint", guest.run(LIST), re.M)
        log = guest.dmesg()
        guest.end_test()
    events = [line.split(":") for line in tracefs]
    kernel_names = {name for system, name in events if system not in ("syscalls", "ktrail")}
    return SimpleNamespace(trace=trace, kernel_names=kernel_names, listed=set(listed), log=log)


@pytest.fixture(scope="module")
def lttng_names():
    """LTTng's name for an event, by the kernel's."""
    names = {kernel: lttng for lttng, (kernel,) in catalogue.load("event-names.tsv").items()}
    names["hrtimer_setup"] = "timer_hrtimer_init"
    return names | {f"x86_platform_ipi_{e}": f"x86_irq_vectors_ipi_{e}" for e in ("entry", "exit")}


def test_every_trace_event_is_listed(everything, lttng_names):
    expected = {lttng_names.get(name, name) for name in everything.kernel_names}
    assert len(expected) > 1200
    assert expected - everything.listed == set()
    assert "cannot offer" not in everything.log


ON_REQUEST = {
    *("latency_wakeup", "latency_syscall", "trace_marker"),
    *("ktrail_cgroup", "ktrail_mapping", "ktrail_mapping_fork"),
}


def test_star_leaves_out_only_what_must_be_named(everything, kernel):
    left_out = everything.listed - set(everything.trace.classes)
    assert left_out >= ON_REQUEST
    left_out -= ON_REQUEST
    if every_event(kernel) == "*":
        assert left_out == {"sys_enter", "sys_exit"}
    else:
        assert all(name.startswith(LOCKDEP_EVENTS) for name in left_out)


def test_a_trace_of_everything_reads_back(everything):
    recorded = {event.name for event in everything.trace.events}
    assert {"sched_switch", "tcp_probe", "module_load", "syscall_entry_connect"} <= recorded
    assert len(recorded) > 150


def test_both_releases_of_babeltrace2_read_the_same(everything):
    if everything.trace.ctf == 2:
        pytest.skip("babeltrace2 2.0 does not read CTF 2")
    assert everything.trace.events_by_2_0() == everything.trace.events


def test_babeltrace_1_reads_it_without_a_warning(everything):
    if everything.trace.ctf == 2:
        pytest.skip("babeltrace 1 does not read CTF 2")
    assert len(readers.babeltrace_1(everything.trace.path)) == len(everything.trace.events)


def test_the_metadata_suits_other_readers(everything):
    assert readers.faults(everything.trace.metadata) == []


def series(release):
    return tuple(map(int, re.match(r"(\d+)\.(\d+)", release).groups()))


def test_lttngs_events_are_whole(everything, lttng_names, kernel):
    listed = catalogue.load("events.tsv")
    if kernel.name != "6.1":
        # The list is of 6.1. Other kernels and flavours lack some of its events.
        present = {lttng_names.get(name, name) for name in everything.kernel_names}
        listed = {name: fields for name, fields in listed.items() if name in present}
    assert len(listed) > 150
    known = max(each for each in FIELDS_THAT_LINUX_LACKS if each <= series(kernel.release))
    expected = {
        name: fields.split()
        for name, fields in FIELDS_THAT_LINUX_LACKS[known].items()
        if name in listed
    }
    assert catalogue.shortfalls(everything.trace.classes, listed) == expected


def test_enumerations_have_lttngs_labels(everything):
    for place, wanted in catalogue.load("enums.tsv").items():
        event, *path = place.split(".")
        if "syscall" in event:
            continue
        kind = everything.trace.classes[event]
        if place == "skb_kfree.reason":
            # The kernel numbers these, and older ones have none.
            assert "reason" not in kind or "NO_SOCKET" in kind["reason"].field_class
            continue
        for name in path:
            (kind,) = (member.field_class for member in kind.values() if member.name == name)
        if everything.trace.ctf == 2 and place.endswith("_header_type"):
            # A tag: the underscore is how TSDL spells the name of a variant's option.
            wanted = [label.removeprefix("_") for label in wanted]
        assert sorted(catalogue.labels(kind)) == sorted(wanted), place


@pytest.mark.parametrize(
    ("event", "field", "label"),
    [
        pytest.param("tick_stop", "dependency", "POSIX_TIMER=1", id="compiled"),
        pytest.param("inet_sock_set_state", "newstate", "TCP_LISTEN=10", id="run-time"),
        pytest.param("rpc_socket_connect", "sock_state", "ESTABLISHED=1", id="module"),
    ],
)
def test_print_formats_give_labels(everything, event, field, label):
    assert label in catalogue.labels(everything.trace.classes[event][field].field_class)


def test_lttngs_plain_integers_get_no_labels(everything):
    labelled = {
        (event, name)
        for event, payload in everything.trace.classes.items()
        for name, member in (payload or {}).items()
        if isinstance(member.field_class, field_class._EnumerationFieldClassConst)
    }
    plain = {
        (event, field.partition(":")[0])
        for event, fields in catalogue.load("events.tsv").items()
        for field in fields
        if re.match(r"\w+:[su]\d", field)
    }
    plain |= {
        (event, field)
        for field, events in catalogue.load("plain-integers.tsv").items()
        for event in events
    }
    assert len(labelled) > 250
    assert labelled & plain == set()


def test_viewers_find_events_that_a_guest_cannot_cause(everything, kernel):
    """The guest has no frequency scaling and no failing hardware."""
    vectors = "reschedule spurious_apic error_apic ipi irq_work call_function threshold_apic"
    vectors += " deferred_error_apic" if "CONFIG_X86_MCE_AMD" in kernel.config else ""
    vectors += " thermal_apic" if "CONFIG_X86_THERMAL_VECTOR" in kernel.config else ""
    if "CONFIG_X86_MCE_THRESHOLD" not in kernel.config:
        vectors = vectors.replace("threshold_apic", "")
    classes = everything.trace.classes
    for vector in vectors.split():
        for edge in ("entry", "exit"):
            assert catalogue.fields(classes[f"x86_irq_vectors_{vector}_{edge}"]) == ["vector:s32"]
    assert catalogue.fields(classes["power_cpu_frequency"]) == ["state:u32", "cpu_id:u32"]
