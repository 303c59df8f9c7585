# SPDX-License-Identifier: GPL-2.0
"""Filters, from the lttng command to the trace. tests/unit/test_filter.py has the language."""

import re
import shlex

import pytest

FIXTURE = "lttng_test_filter_event"
PARAMETERS = "/sys/module/sample/parameters"

TRUE = [
    "signedfield == -1 && netintfield == longfield && enum202 == 202 && enumnegative < 0",
    "arrfield1[2] == 3 && arrfield3[1] == 2 && seqfield1[3] == 116",
    "seqfield3[0] && seqfield4[2] == 3",
    'arrfield2 == "test" && seqfield2 == stringfield',
    r'stringfield == "t*s*" && stringfield2 == "\\\*"',
    "bitfield_seq[{1}] && !bitfield_seq[{0}] && bitfield_array[{2}] && _seqfield1_length == 4",
    '$ctx.uid == 0 && $ctx.procname == "ba*"',
    "1 || seqfield4[3]",
]
FALSE = [
    'stringfield == "tes" || signedfield == 0xffffffff || $ctx.uid != 0',
    "seqfield4[3] || 1",
    "1 || nosuch",
    "1 || intfield == 1.5",
]


def rule(event, expression, options=""):
    return (
        f"lttng enable-event -k {options} {shlex.quote(event)} --filter {shlex.quote(expression)}\n"
    )


def fire(count):
    return f"echo {count} >/proc/lttng-test-filter-event\n"


def values(trace, event, field):
    return [found[field] for found in trace.named(event)]


@pytest.fixture
def modules(guest):
    """Loads lttng-test, and gives the sample module for the test to load."""
    guest.run("modprobe lttng-test")
    yield guest.module("sample")
    guest.run("lttng destroy --all; rmmod sample; rmmod lttng-test", check=False)


def test_every_source_is_filtered(guest, modules):
    # Each rule judges one occurrence of the fixture's event.
    long = guest.kernel.architecture.widths[0]
    bits = long, long + 1, 2 * long + 1
    setup = "".join(
        rule(FIXTURE, f"intfield == {number} && ({expression.format(*bits)})")
        for number, expression in enumerate(TRUE + FALSE)
    )
    setup += rule("signal_generate", 'sig == 23 && comm == "ba*"')
    seek, offset = ("lseek", "offset") if long == 64 else ("llseek", "offset_low")
    setup += rule(seek, f"fd == 3 && ({offset} & 1) && {offset} > 9000", "--syscall")
    setup += rule("lttng_logger", '$ctx.uid == 1234 && msg == "*kept*"')
    # The module is not there yet, and only one of its events has each set of fields.
    # The pattern keeps clear of the kernel's own sample_threshold.
    setup += rule("sample_*n*", "number > 10")
    setup += rule("sample_*n*", 'port == 8080 && label == "ab" && words[1] == 70000 && event == 42')
    trace = guest.record(
        setup,
        f"""
        {fire(20)}
        echo $$; kill -URG $$; kill -WINCH $$
        sleep 60 & until [ "$(cat /proc/$!/comm)" = sleep ]; do :; done; kill -URG $!; kill $!
        perl -e 'for (1, 2) {{ open $f[$_], "/dev/null"; }}
                 for $f (@f[1, 2]) {{ sysseek $f, $_, 0 for 9001 .. 9004 }}' 3<&- 4<&-
        echo kept by root >/proc/lttng-logger
        setpriv --reuid=1234 sh -c 'for w in dropped kept; do echo is $w >/proc/lttng-logger; done'
        insmod {modules} first=11
        for n in 10 12; do echo $n >{PARAMETERS}/number; done
        printf text >{PARAMETERS}/others
        """,
    )
    assert values(trace, FIXTURE, "intfield") == list(range(len(TRUE)))
    assert [(e["sig"], e["pid"]) for e in trace.named("signal_generate")] == [
        (23, int(trace.output))
    ]
    assert [(e["fd"], e[offset]) for e in trace.named(f"syscall_entry_{seek}")] == [
        (3, 9001),
        (3, 9003),
    ]
    assert not trace.named("syscall_exit_lseek")
    assert values(trace, "lttng_logger", "msg") == ["is kept\n"]
    assert values(trace, "sample_number", "number") == [11, 12]
    assert values(trace, "sample_kinds", "text") == ["text"]
    assert not trace.named("sample_unset")
    assert not trace.discarded

    assert re.findall(r"no event that (.*)", guest.dmesg()) == [
        f'"{FIXTURE}" matches can pass its filter: nosuch: there is no such field',
        f'"{FIXTURE}" matches can pass its filter: the expression: '
        "floating-point numbers are not supported",
    ]


def test_rules_change_while_the_session_runs(guest, modules):
    low, odd = rule(FIXTURE, "intfield < 3"), rule("lttng_test_*", "intfield & 1")
    steps = [
        (odd, [0, 1, 2, 3, 5]),
        (f"lttng disable-event -k {FIXTURE}\n", [1, 3, 5]),
        ("lttng enable-event -k 'lttng_test_f*'\n", [0, 1, 2, 3, 4, 5]),
        ("lttng disable-event -k --all-events\n", []),
        (low, [0, 1, 2]),
    ]
    trace = guest.record(low, fire(6) + "".join(change + fire(6) for change, _ in steps))
    assert values(trace, FIXTURE, "intfield") == [0, 1, 2, *(n for _, kept in steps for n in kept)]


def test_the_log_tells_of_fields_that_are_in_different_events(guest):
    enable = "lttng enable-event -k --syscall"
    setup = f"""
        {enable} openat --filter 'filename == "x" && ret < 0'
        {enable} chdir --filter 'filename == "x" && ret < 0 && nosuch == 1'
    """
    assert not guest.record(setup, "cat x || :").events
    assert re.findall(r"no .*event that .*", guest.dmesg()) == [
        'no single event that "openat" matches has all the fields of its filter, which sees one '
        "event at a time: filename is in syscall_entry_openat, and ret in syscall_exit_openat",
        'no event that "chdir" matches can pass its filter: nosuch: none of them has it',
    ]


def test_the_log_names_the_field_that_no_event_has(guest):
    setup = rule("signal_*", "sig == 9 && comn == 1") + rule("sched_process_*", "child_tid == -5")
    # Most of these events lack the first field too, but one has it.
    setup += rule("sched_*", "child_tid == 1 && nosuch == 2")
    assert not guest.record(setup, "kill -URG $$; /bin/true").events
    assert re.findall(r"no event that .*", guest.dmesg()) == [
        'no event that "signal_*" matches can pass its filter: comn: there is no such field',
        'no event that "sched_*" matches can pass its filter: nosuch: there is no such field',
    ]


def all_of(operands):
    """A balanced tree, since lttng-tools 2.16 refuses a deep one."""
    half = len(operands) // 2
    return f"({all_of(operands[:half])} && {all_of(operands[half:])})" if half else operands[0]


def test_limits(guest, modules):
    # The first is the most that lttng-tools 2.13 can send. 2.16 refuses that itself.
    count = 5456 if guest.tools.version < (2, 16) else 2000
    longest = rule(FIXTURE, all_of(["intfield", *["1"] * count]))
    too_deep = rule(FIXTURE, "1 | (" * 16 + "1" + ")" * 16)
    trace = guest.record(f"{longest}if {too_deep}then exit 1; fi", fire(3))
    assert values(trace, FIXTURE, "intfield") == [1, 2]
    assert "refusing a filter: operands nest more than 16 deep" in guest.dmesg()
