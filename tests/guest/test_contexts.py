# SPDX-License-Identifier: GPL-2.0
"""Context fields, in records and in filters."""

import bisect
import json

import pytest
from support import AWAIT, LOGGER, is_rising, numbers, opaque_trampoline

from harness.architectures import AMD64
from harness.trace import Trace

IDS = [f"{v}{role}{kind}" for v in ("", "v") for kind in ("uid", "gid") for role in ("", "e", "s")]
PIDS = ["pid", "tid", "ppid", "vpid", "vtid", "vppid"]
PROXY_NAMESPACES = ["cgroup_ns", "ipc_ns", "mnt_ns", "net_ns", "time_ns", "uts_ns"]
FLAGS = ["interruptible", "preemptible", "migratable", "need_reschedule"]
STACKS = ["callstack-kernel", "callstack-user"]
SCALARS = [
    *(IDS + PIDS + PROXY_NAMESPACES + FLAGS),
    *("pid_ns", "user_ns", "procname", "hostname", "prio", "nice"),
]
SCENE = "taskset -c 1 context_scene"
CUT = 2**64 - 1

# The states of the module `sites`, in order.
PLAIN, PREEMPTION_OFF, INTERRUPTS_OFF, MIGRATION_OFF, RESCHEDULE_DUE, STALE_NAME, DEEP = range(7)


def add_contexts(*names, channel=None):
    types = " ".join(f"-t {name}" for name in names)
    return f"lttng add-context -k {types} {f'-c {channel}' if channel else ''}"


def known(kernel, names):
    """Those of these contexts that the kernel and its lttng have."""
    lacking = [] if "CONFIG_TIME_NS" in kernel.config else ["time_ns"]
    lacking += [] if kernel.architecture is AMD64 else ["callstack-user"]
    return [name for name in names if name not in lacking]


def described(event):
    """What a task of the program `context_scene` said of itself."""
    pairs = (item.split("=") for item in event["msg"].split(";"))
    return {name: json.loads(value) for name, value in pairs}


def pick(values, names):
    return {name: values[name] for name in names}


def counts_preemption(guest):
    return "CONFIG_PREEMPT_COUNT" in guest.kernel.config


def symbol_finder(guest):
    """A function that gives the name and the module of the code that an address is in."""
    guest.run("cat /proc/kallsyms >/tmp/symbols")
    lines = (line.split() for line in guest.fetch("/tmp/symbols").read_text().splitlines())
    symbols = sorted((int(w[0], 16), w[2], "".join(w[3:])) for w in lines if w[1] in "tTwW")
    guest.run("rm /tmp/symbols")
    return lambda address: symbols[bisect.bisect(symbols, (address + 1,)) - 1][1:]


def test_each_context_alone(guest):
    guest.run(f"context_channels /tmp/alone '{SCENE}'")
    trace = Trace(guest.fetch("/tmp/alone"))
    messages = {event["msg"] for event in trace.events}
    assert len(messages) == 4

    for message in messages:
        events = [event for event in trace.events if event["msg"] == message]
        (counters,) = (event.context for event in events if len(event.context) > 2)
        assert list(counters)[:4] == ["_9_______", "struct", "tid", "c3"] and len(counters) == 32
        assert all(counters.values())

        alone = [event.context for event in events if event.context is not counters]
        found = {name: value for context in alone for name, value in context.items()}
        expected = described(events[0])
        assert len(alone) == 38
        assert pick(found, expected) == expected
        assert found["preemptible"] == counts_preemption(guest)
        assert found["clock"] and found["callstack_kernel"] and found["callstack_user"]

    assert "a channel's context cannot be named tid" in guest.dmesg()
    assert "at most 32 perf counters" in guest.dmesg()


def test_all_contexts_together(guest):
    """For tasks in a container, for the same as they exit, and in an interrupt and an NMI."""
    nested = guest.module("nested")
    trace = guest.record(
        f"""
        lttng enable-event -k lttng_logger,nested_step
        lttng enable-event -k sched_switch --filter 'prev_comm == "scene-*"'
        {add_contexts(*STACKS, "perf:cpu:task-clock", *SCALARS)}
        """,
        f"{SCENE}; insmod {nested} count=3 & echo $!; wait $!; rmmod nested",
    )
    assert trace.discarded == 0
    first, child, thread, outside = tasks = trace.named("lttng_logger")
    assert list(first.context)[-len(SCALARS) :] == SCALARS
    for task in tasks:
        expected = described(task)
        assert task.cpu == expected.pop("cpu_id")
        assert pick(task.context, expected) == expected
    assert [task.context["vtid"] for task in (first, child, thread)] == [1, 2, 3]
    for name in (*PROXY_NAMESPACES, "pid_ns", "user_ns"):
        assert first.context[name] != outside.context[name]

    # A process is a zombie at its last switch. A thread has already reaped itself.
    for task, lost in (child, []), (thread, ["vpid", "vtid", "ppid", "vppid", "pid_ns"]):
        *_, last = (e for e in trace.named("sched_switch") if e["prev_tid"] == task.context["tid"])
        expected = pick(task.context, [*IDS, *PIDS, "pid_ns", "user_ns", "procname"])
        expected |= dict.fromkeys([*PROXY_NAMESPACES, *lost, "interruptible", "preemptible"], 0)
        expected |= {"hostname": "", "callstack_user": []}
        assert pick(last.context, expected) == expected

    steps = trace.named("nested_step")
    assert sorted(step["depth"] for step in steps) == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    for step in steps:
        expected = {"vtid": int(trace.output), "procname": "insmod", "hostname": "guest"}
        expected["interruptible"] = step["depth"] == 0
        assert pick(step.context, expected) == expected
        assert step.context["callstack_kernel"] and step.context["callstack_user"]


def test_filters_see_every_context(guest):
    """One channel takes the tasks that are like the thread in all, another those that differ."""
    usual = ["procname", "nice", "tid", "pid"]
    trace = guest.record(
        f"""
        lttng enable-channel -k same; {add_contexts("vtid", channel="same")}
        lttng enable-channel -k other; {add_contexts(*usual, channel="other")}
        """,
        rf"""
        coproc {SCENE} pause
        scene=$!
        read -r facts <&${{COPROC[0]}}
        same=$(sed -E 's/(\w+)=/$ctx.\1 == /g; s/;/ \&\& /g' <<<"$facts")
        {LOGGER} -c same --filter "$same"
        {LOGGER} -c other --filter "!($same)"
        echo >&${{COPROC[1]}}
        wait $scene
        """,
    )
    same, other = trace.events
    assert (described(same)["procname"], same.context) == ("scene-thread-15", {"vtid": 3})
    assert described(other)["procname"] == "outside"
    assert other.context == pick(described(other), usual)


def test_one_container_is_traced_by_its_cgroup(guest):
    groups = "/tmp/cgroups"
    try:
        trace = guest.record(
            f"""
            mkdir {groups}; mount -t cgroup2 none {groups}; mkdir -p {groups}/{{box/below,other}}
            {LOGGER} --filter "\\$ctx.cgroup_id == $(stat -c %i {groups}/box)"
            """,
            f"""
            for group in other box box/below .; do
                (echo 0 >{groups}/$group/cgroup.procs; exec unshare -CUpf numbered 3 0 $group)
            done
            """,
        )
    finally:
        guest.run(f"rmdir {groups}/{{box/below,box,other}}; umount {groups}; rmdir {groups}")
    assert numbers(trace, "box") == [0, 1, 2] and len(trace.events) == 3


def test_contexts_describe_the_traced_site(guest):
    """On each route to the tracer. The label is a breakpoint at first, and then a jump."""
    fire = "echo >/sys/module/sites/parameters/fire"
    optimise = ">/proc/sys/debug/kprobes-optimization"
    guest.run(f"insmod {guest.module('sites')}; echo 0 {optimise}")
    try:
        trace = guest.record(
            f"""
            lttng enable-event -k sites_mark,lttng_logger
            lttng enable-event -k kmem_kfree --filter 'call_site == 1'
            lttng enable-event -k --syscall sync
            lttng enable-event -k --probe sites_label label
            lttng enable-event -k --function sites_probed probed
            {add_contexts("procname", "callstack-kernel", *FLAGS)}
            """,
            f"""{AWAIT}
            {fire}; echo 1 {optimise}
            await grep -q sites_label.*OPTIMIZED /sys/kernel/debug/kprobes/list
            {fire}; sync; numbered 1
            """,
        )
        find = symbol_finder(guest)
    finally:
        guest.run(f"echo 1 {optimise}; rmmod sites")

    def callers(event):
        return [find(address)[0] for address in event.context["callstack_kernel"][:128]]

    def states(events, flag, value):
        return {i for i, event in enumerate(events) if event.context[flag] == value}

    atomic = {PREEMPTION_OFF, INTERRUPTS_OFF, RESCHEDULE_DUE}
    can_preempt = counts_preemption(guest)
    is_opaque = opaque_trampoline(guest)
    needs_frames = "CONFIG_UNWINDER_FRAME_POINTER" in guest.kernel.config
    for name, inner in {
        "kmem_kfree": [],
        "sites_mark": [],
        "label": ["sites_label"],
        "probed_entry": ["sites_probed"],
        "probed_exit": [],
    }.items():
        both = trace.named(name)
        assert len(both) == 14, name
        for events in both[:7], both[7:]:
            assert states(events, "interruptible", 0) == {INTERRUPTS_OFF}, name
            assert states(events, "preemptible", 0) == (atomic if can_preempt else set(range(7)))
            # Without a count, migrate_disable() leaves no mark.
            assert states(events, "migratable", 0) == ({MIGRATION_OFF} if can_preempt else set())
            assert RESCHEDULE_DUE in states(events, "need_reschedule", 1), name
            assert events[STALE_NAME].context["procname"] == "ab"

            if name == "label" and is_opaque:
                assert callers(events[PLAIN]) == ["sites_label", "kretprobe_trampoline"]
                continue
            hides_caller = needs_frames and name == "probed_entry"
            inner_most = inner if hides_caller else [*inner, "sites_pass"]
            plain = [*inner_most, "sites_fire"]
            assert callers(events[PLAIN])[: len(plain)] == plain, name
            assert "do_syscall_64" in callers(events[PLAIN]), name
            assert callers(events[DEEP]) == (inner_most + ["sites_descend"] * 128)[:128], name
            assert events[DEEP].context["callstack_kernel"][128:] == [CUT]

    assert {event.context["need_reschedule"] for event in trace.events} == {0, 1}
    calls = trace.named("syscall_entry_sync", "syscall_exit_sync", "lttng_logger")
    assert len(calls) == 3
    for event in calls:
        assert event.context["preemptible"] == can_preempt
        assert "entry_SYSCALL_64_after_hwframe" in callers(event)
        assert "[ktrail]" not in {find(address)[1] for address in event.context["callstack_kernel"]}
    assert not any(b"STALE" in file.read_bytes() for file in trace.path.rglob("channel0_*"))


def test_user_stacks_follow_frame_pointers(guest):
    """The fault of a bad pointer is an event too, which must not walk the stack again."""
    fault = "x86_exceptions_page_fault_kernel"
    trace = guest.record(
        f"""
        {LOGGER}
        lttng enable-event -k {fault} --filter '$ctx.procname == "call_chain*"'
        {add_contexts("callstack-user")}
        """,
        "call_chain; call_chain32",
    )
    lines = [line.split() for line in trace.output.splitlines()]
    assert len(lines) == 8 and trace.discarded == 0
    assert [event.context["callstack_user"] for event in trace.named(fault)].count([]) >= 2
    for event, (text, *words) in zip(trace.named("lttng_logger"), lines, strict=True):
        function, *returns = (int(word, 16) for word in words)
        address, *found = event.context["callstack_user"]
        assert event["msg"] == text and function < address < function + 256
        if text == "short":
            assert found[:4] == returns
        else:
            assert found == (returns[:127] + [CUT] if text == "deep" else returns)


def test_perf_counters_count_on_across_hotplug(guest):
    """CPU 1 is offline when the counters are added, and goes away once more."""
    online = "/sys/devices/system/cpu/cpu1/online"
    counters = add_contexts("perf:cpu:cpu-clock", "perf:cpu:context-switches")
    trace = guest.record(
        f"trap 'echo 1 >{online}' EXIT; echo 0 >{online}; {LOGGER}; {counters}",
        f"""
        sleep 0.5; taskset -c 1 numbered 151 100000
        echo 0 >{online}; echo 1 >{online}
        sleep 0.5; taskset -c 1 numbered 151 100000
        """,
    )
    # The program sleeps between any two of these.
    marks = [event for event in trace.events if int(event["msg"].split()[1]) % 50 == 0]
    assert len(marks) == 8
    assert is_rising([mark.context["perf_cpu_context_switches"] for mark in marks])
    clock = [mark.context["perf_cpu_cpu_clock"] for mark in marks]
    assert is_rising(clock)
    assert clock[3] - clock[0] > 0.29e9 and clock[7] - clock[4] > 0.29e9


def test_a_counter_that_the_cpu_lacks_is_refused(guest):
    if "cpu" in guest.run("ls /sys/bus/event_source/devices"):
        pytest.skip("this guest has hardware counters")
    trace = guest.record(
        f"""
        {LOGGER}
        if {add_contexts("perf:cpu:instructions")} 2>/tmp/refusal; then exit 1; fi
        {add_contexts("procname")}
        """,
        "numbered 1 >&2; cat /tmp/refusal",
    )
    assert "unavailable" in trace.output
    assert "cannot count perf_cpu_instructions on CPU 0: it has no such counter" in guest.dmesg()
    assert [event.context for event in trace.events] == [{"procname": "numbered"}]


def test_need_reschedule_before_each_preemption_by_the_tick(guest):
    """A kernel may only ask lazily, with a flag of its own."""
    trace = guest.record(
        """
        lttng enable-event -k sched_switch,x86_irq_vectors_local_timer_exit
        lttng add-context -k -t need_reschedule
        """,
        """
        cp /bin/sh /tmp/spinner
        for i in 1 2; do taskset -c 1 timeout 2 /tmp/spinner -c 'while :; do :; done' & done; wait
        """,
    )
    events = [event for event in trace.events if event.cpu == 1]
    asked = [
        tick.context["need_reschedule"]
        for tick, switch in zip(events, events[1:], strict=False)
        if (tick.name, switch.name) == ("x86_irq_vectors_local_timer_exit", "sched_switch")
        and switch["prev_comm"] == switch["next_comm"] == "spinner"
    ]
    assert len(asked) > 10 and sum(asked) > 0.8 * len(asked)
