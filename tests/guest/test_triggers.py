# SPDX-License-Identifier: GPL-2.0
"""Triggers on kernel events: notifications, captures, actions and errors."""

import json
import re

import pytest
from support import AWAIT, LOGGER, numbers, snapshots

FIXTURE = "/proc/lttng-test-filter-event"


class Triggers:
    def __init__(self, guest):
        self.guest = guest
        self.names = []

    def add(self, name, rule, action="notify", captures=""):
        options = " ".join(f"--capture='{field}'" for field in captures.split())
        self.guest.run(f"""
            lttng add-trigger --name={name} --condition=event-rule-matches {rule} {options} \\
                --action={action}
        """)
        self.names.append(name)

    def notifications(self, workload):
        """All that `workload` causes, in order."""
        self.add("last", "--type=kernel --name=lttng_logger --filter='msg == \"last\"'")
        script = f"{workload}; printf last >/proc/lttng-logger"
        lines = self.guest.run(f"notified last '{script}'", timeout=120).splitlines()
        return [json.loads(line) for line in lines[:-1]]


@pytest.fixture
def triggers(guest):
    added = Triggers(guest)
    yield added
    if not guest.closed:
        guest.run("".join(f"lttng remove-trigger {name}\n" for name in added.names))
        guest.run("modprobe --remove lttng-test")


def test_filters_and_captures(triggers):
    """The fixture's module comes after its trigger."""
    captured = {
        "intfield": 2,
        "signedfield": -1,
        "netintfield": 2,
        "arrfield1": [1, 2, 3],
        "arrfield3[1]": 2,
        "arrfield2": "test",
        "seqfield1": list(b"test"),
        "seqfield4[3]": None,
        "stringfield": "test",
        "nosuch": None,
        "enum23": {"enum": 23},
        "enumnegative": {"enum": -1},
        "$ctx.procname": "sh",
        "$ctx.uid": 0,
    }
    fixture = "--type=kernel --name='lttng_test_*' --filter='intfield == 2'"
    triggers.add("fixture", fixture, captures=" ".join(captured))
    opened = "--name=openat --filter='filename == \"/no/*\"'"
    triggers.add("entry", f"--type=kernel:syscall:entry {opened}", captures="filename")
    failed = "--name=chdir --filter='ret < 0'"
    triggers.add("exit", f"--type=kernel:syscall:exit {failed}", captures="ret")
    triggers.add("probe", "--type=kernel:kprobe --location=ksys_sync")
    triggers.add("user", "--type=kernel:uprobe --location=$(command -v marked):marked_function")

    workload = f"""modprobe lttng-test; echo 5 >{FIXTURE}; cat /no/file 2>&-; cd /no 2>&-; sync
        marked 2 >/dev/null"""
    assert triggers.notifications(workload) == [
        ["fixture", *captured.values()],
        ["entry", "/no/file"],
        ["exit", -2],
        ["probe"],
        ["user"],
        ["user"],
    ]


def test_order_holds_across_cpus_and_each_trigger_is_told(triggers):
    rule = "--type=kernel --name=lttng_logger --filter='msg == \"{}\"'"
    triggers.add("all", rule.format("c*"), captures="msg")
    triggers.add("one", rule.format("c1 1"))
    workload = "for c in 0 1 0; do taskset -c $c numbered 2 0 c$c >/dev/null; done"
    told = triggers.notifications(workload)
    assert [words[1] for words in told if words[0] == "all"] == [
        f"c{cpu} {number}" for cpu in (0, 1, 0) for number in (0, 1)
    ]
    assert told.count(["one"]) == 1


def test_a_snapshot_holds_the_event_that_caused_it(guest, triggers):
    guest.run(f"lttng create recorder --snapshot --output=/tmp/caused; {LOGGER}; lttng start")
    rule = "--type=kernel --name=lttng_logger --filter='msg == \"n 499\"'"
    triggers.add("save", rule, action="snapshot-session recorder")
    guest.run(f"""{AWAIT}
        numbered 500
        await 'ls /tmp/caused/snapshot-*/kernel/metadata'
        lttng destroy recorder
    """)
    (snapshot,) = snapshots(guest.fetch("/tmp/caused"))
    assert numbers(snapshot) == list(range(500))


def test_a_flood_is_dropped_and_counted(guest):
    received, errors = map(int, guest.run("notifier_client flood 20000").split())
    assert received == 256 * 1024 // 56
    assert received + errors == 20000


def test_the_daemon_shows_the_count(guest, triggers):
    triggers.add("flooded", "--type=kernel --name=lttng_logger")
    listing = guest.run("""
        pkill -STOP -x lttng-sessiond; sleep 0.2; numbered 4800; pkill -CONT -x lttng-sessiond
        lttng list-triggers
    """)
    dropped = re.search(r"(?i)discarded tracer messages: ([\d,]+)", listing)
    assert int(dropped[1]) == 4800 - 256 * 1024 // 56


def test_hits_that_the_kernel_misses_are_in_that_count(guest, triggers):
    guest.run(f"insmod {guest.module('probed')}")
    triggers.add("leaf", "--type=kernel:kprobe --location=probed_leaf")
    listing = guest.run("""
        cd /sys/module/probed/parameters; echo 30 >hidden; echo 2 >calls
        lttng list-triggers; rmmod probed
    """)
    assert re.search(r"(?i)discarded tracer messages: (\d+)", listing)[1] == "30"


def test_the_wake_up_does_not_feed_a_trigger(guest):
    events = "x86_irq_vectors_irq_work_entry x86_irq_vectors_irq_work_exit"
    output = guest.run(f"notifier_client echo {events}")
    for line in output.splitlines():
        assert 1 <= int(line.split()[1]) < 100, output
