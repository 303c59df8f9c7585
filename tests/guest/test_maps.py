# SPDX-License-Identifier: GPL-2.0
"""Maps, as lttng-tools 2.16 drives them."""

import collections
import sqlite3

import pytest

from harness import tools

FIXTURE = "/proc/lttng-test-filter-event"


@pytest.fixture(autouse=True)
def tools_with_maps(kernel):
    if tools.selected(kernel).version < (2, 16):
        pytest.skip("maps need lttng-tools 2.16")


@pytest.fixture
def counted(guest):
    """Runs a script in a new session, and gives the rows (map, key, CPU, value) it exports."""

    def run(script):
        exported = guest.run(f"""
            count() {{
                lttng add-trigger --name=$1 --condition=event-rule-matches "${{@:4}}" \\
                    --action=incr-map-value --session=s --channel=$2 --type=kernel --key=$3
                echo $1 >>/tmp/triggers
            }}
            {{ lttng create s --no-output; modprobe lttng-test\n{script}\n}} >&2
            lttng export-maps
        """)
        database = sqlite3.connect(":memory:")
        database.executescript(exported)
        query = "SELECT channel_name, key, part_id, value FROM vmap WHERE group_type LIKE 'kernel%'"
        return database.execute(query).fetchall()

    yield run
    if not guest.closed:
        guest.run("""
            for name in $(cat /tmp/triggers); do lttng remove-trigger $name || true; done
            rm -f /tmp/triggers; modprobe --remove lttng-test
        """)


def totals(rows):
    sums = collections.Counter()
    for channel, key, _, value in rows:
        sums[channel, key] += value
    return dict(sums)


def test_totals_are_exact_under_load(counted):
    rule = "--type=kernel --name=lttng_test_filter_event"
    rows = counted(f"""
        lttng add-map-channel --type=kernel events
        lttng add-map-channel --type=kernel --update-policy=per-rule-match \\
            --value-type=signed-int-32 rules
        for map in events rules; do
            count all-$map $map '{{event_name}}!' {rule}
            count low-$map $map '{{event_name}}!' {rule} --filter='intfield < 100'
        done
        count odd events odd {rule} --filter='intfield & 1'
        echo 7 >{FIXTURE}
        lttng start
        for cpu in 0 0 0 1 1; do taskset -c $cpu sh -c 'echo 20000 >{FIXTURE}' & done; wait
        lttng stop
        echo 7 >{FIXTURE}
    """)
    key = "lttng_test_filter_event!"
    assert totals(rows) == {
        ("events", key): 100000,
        ("events", "odd"): 50000,
        ("rules", key): 100500,
    }
    assert {row[2:] for row in rows if row[:2] == ("events", key)} == {(0, 60000), (1, 40000)}


def test_changes_while_running(guest, counted):
    long_key = "k" * 200
    rows = counted(f"""
        lttng add-map-channel --type=kernel first
        lttng add-map-channel --type=kernel --max-key-count=2 small; lttng start
        count log first {long_key} --type=kernel --name=lttng_logger
        count calls small '{{event_name}}' --type=kernel:syscall:entry --name=sync
        count full small none --type=kernel --name=lttng_logger
        count probe first probe --type=kernel:kprobe --location=ksys_sync
        numbered 3; sync
        lttng clear
        numbered 5; sync; sync
        lttng track -k --uid=7; numbered 100; lttng track -k --all --uid
        lttng remove-trigger log; numbered 100
    """)
    assert totals(rows) == {
        ("first", long_key): 5,
        ("first", "probe"): 2,
        ("small", "syscall_entry_sync"): 2,
        ("small", "compat_syscall_entry_sync"): 0,
    }
    assert 'a map is full at 2 keys: "none"' in guest.dmesg()


def test_hits_that_the_kernel_misses_count_too(guest, counted):
    rows = counted(f"""
        insmod {guest.module("probed")}
        lttng add-map-channel --type=kernel probes; lttng start
        count leaf probes leaf --type=kernel:kprobe --location=probed_leaf
        cd /sys/module/probed/parameters; echo 30 >hidden; echo 2 >calls
        lttng stop; lttng remove-trigger leaf; rmmod probed
    """)
    assert totals(rows) == {("probes", "leaf"): 32}


def test_a_call_whose_path_comes_late_counts_once(counted):
    """Its entry and its late event would each pass the first two filters."""
    rule = "--type=kernel:syscall:entry --name=openat"
    rows = counted(f"""
        lttng add-map-channel --type=kernel m
        count any m any {rule} --filter='flags == 0'
        count other m other {rule} --filter='flags == 0 && filename != "/proc"'
        count same m same {rule} --filter='filename == "/etc/app/*"'
        lttng untrack -k --all --pid
        lttng start; sh -c 'lttng track -k --pid=$$; exec late_page late'; lttng stop
    """)
    assert totals(rows) == {("m", "any"): 1, ("m", "other"): 1, ("m", "same"): 1}
