# SPDX-License-Identifier: GPL-2.0
"""One workload, recorded as CTF 1.8 and as CTF 2 at once, reads back the same."""

import collections
import re

import pytest
from both_formats import record_both
from bt2 import field_class as kinds
from support import check_time, every_event

from harness import catalogue, readers

WORKLOAD = """
loopback 4 7000; loopback 6 7000; echo 3 >/proc/lttng-test-filter-event; ls /usr
echo 'a line of the log' >/dev/kmsg; sync
"""
MODULES = "ext4 sunrpc scsi_mod kvm"


def values(trace):
    """Without order, as an interrupt can come between a hit's two records."""
    events = (e for e in trace.events if not e.name.startswith("lttng_statedump"))
    return collections.Counter((e.name, e.cpu, repr(e.fields), repr(e.context)) for e in events)


def shape(kind):
    """All that a field class tells. In CTF 1.8, a tag's labels start with an underscore."""
    if isinstance(kind, kinds._StructureFieldClassConst | kinds._VariantFieldClassConst):
        return [(part.name, shape(part.field_class)) for part in kind.values()]
    if isinstance(kind, kinds._ArrayFieldClassConst):
        return getattr(kind, "length", None), shape(kind.element_field_class)
    if not isinstance(kind, kinds._IntegerFieldClassConst):
        return type(kind)
    mappings = kind.values() if isinstance(kind, kinds._EnumerationFieldClassConst) else []
    labels = {(m.label.lstrip("_"), r.lower, r.upper) for m in mappings for r in m.ranges}
    labels = {label for label in labels if label[0] != readers.UNLABELLED}
    # What CTF 1.8 declares of them.
    declared = {(name, first, last) for name, first, last in labels if first >= 0 and last < 2**63}
    labels = declared if 2 * len(declared) > len(labels) else set()
    is_signed = isinstance(kind, kinds._SignedIntegerFieldClassConst)
    return is_signed, kind.field_value_range, kind.preferred_display_base, labels


@pytest.fixture(scope="module")
def both(new_guest):
    with new_guest() as guest:
        guest.begin_test()
        # Not every kernel has them all.
        guest.run(f"modprobe lttng-test; modprobe --all {MODULES} || :")
        traces = record_both(guest, every_event(guest.kernel), WORKLOAD)
        guest.end_test()
    return traces


def test_all_events_are_equal(both):
    old, new = both
    assert (old.ctf, new.ctf) == (1, 2)
    assert (old.discarded, new.discarded) == (0, 0)
    assert values(old) == values(new)
    check_time(new)

    recorded = {event.name for event in new.events}
    assert {"sched_switch", "net_dev_queue", "syscall_entry_connect"} <= recorded
    assert len(recorded) > 100
    assert any(event.context["callstack_user"] for event in new.events)

    fixture = new.named("lttng_test_filter_event")
    assert [(e["netintfield"], e["seqfield2"], e["arrfield3"]) for e in fixture] == [
        (i, "test", [1, 2, 3]) for i in range(3)
    ]
    assert {(e.context["procname"], e.context["gid"]) for e in fixture} == {("sh", 4242)}
    for first, second in zip(old.named("lttng_test_filter_event"), fixture, strict=True):
        assert abs(first.wall - second.wall) < 10**9

    # The events that the workload did not hit are at least declared alike.
    assert len(new.classes) > 1500
    assert old.classes.keys() == new.classes.keys()
    assert [
        name for name in new.classes if shape(old.classes[name]) != shape(new.classes[name])
    ] == []


def test_the_metadata_suits_other_readers(both):
    assert [readers.faults(trace.metadata) for trace in both] == [[], []]


def test_texts_are_of_lttngs_kind(both):
    ours = readers.text_kinds(both[0].metadata)
    theirs = {
        place: kind for kind, places in catalogue.load("text-kinds.tsv").items() for place in places
    }
    shared = ours.keys() & theirs.keys()
    assert len(shared) > 100
    assert {place: ours[place] for place in shared} == {place: theirs[place] for place in shared}
    # KDAB's ctf2ctf takes that length for granted.
    assert re.search(r'"lttng_statedump_process_state".* utf8 _name\[16\];', both[0].metadata)


def test_texts_that_change_their_kind_keep_their_value(both):
    trace = both[0]
    assert "a line of the log" in trace.named("printk_console")[-1]["msg"]
    assert "ls" in {event["comm"] for event in trace.named("sched_stat_runtime")}
    assert "sh" in {event["comm"] for event in trace.named("sched_process_wait")}
    assert all(re.fullmatch(r"[\w:-]+", e["name"]) for e in trace.named("writeback_queue"))


@pytest.mark.one_kernel
def test_names_of_session_and_host_may_hold_any_bytes(guest):
    odd = r"""$'"\\\x1e\x7f caf\xc3\xa9 \xe9'"""
    host = guest.run(f"hostname; printf %s {odd} >/proc/sys/kernel/hostname").strip()
    try:
        old, new = record_both(guest, "lttng_logger", "printf x >/proc/lttng-logger", name=odd)
    finally:
        guest.run(f"printf %s '{host}' >/proc/sys/kernel/hostname")

    assert [event["msg"] for event in old.events + new.events] == ["x", "x"]
    env = new.fragments("trace-class")[0]["environment"]
    assert env["trace_name"] == env["hostname"] == '"\\\x1e\x7f café _xe9'
    assert r'trace_name = "\"\\\036\177 caf\303\251 \351";' in old.metadata
