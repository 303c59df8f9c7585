# SPDX-License-Identifier: GPL-2.0
"""Dynamic probes: on instructions, on functions, and in programs."""

import collections

import pytest
from support import LOGGER, numbers, opaque_trampoline

from harness.architectures import ARMHF

PARAMETERS = "/sys/module/probed/parameters"
TRACING = "/sys/kernel/tracing"
ENABLE = "lttng enable-event -k"


class Symbols(dict):
    """The addresses of the test module's symbols, by name."""

    def holding(self, address):
        return max((start, name) for name, start in self.items() if start <= address)[1]


@pytest.fixture
def symbols(guest):
    if guest.kernel.architecture is ARMHF:
        # That kernel can warn when a module returns that had an optimised kprobe of its own.
        guest.run("sysctl -q debug.kprobes-optimization=0")
    listing = guest.run(f"insmod {guest.module('probed')}; grep -F '[probed]' /proc/kallsyms")
    yield Symbols({line.split()[2]: int(line.split()[0], 16) for line in listing.splitlines()})
    if not guest.closed:
        guest.run("rmmod probed || true")


def counts(trace):
    return collections.Counter(event.name for event in trace.events)


def test_counts_addresses_and_callers(guest, symbols):
    """Two probes share the leaf, and a third is on a function that jumps to it."""
    leaf = symbols["probed_leaf"]
    trace = guest.record(
        f"""
        {ENABLE} by_name --probe=probed_leaf
        {ENABLE} by_address --probe={leaf:#x}
        {ENABLE} leaf --function=probed_leaf
        {ENABLE} again --function={leaf:#x}
        {ENABLE} jumper --function=probed_jumper
        echo 5 >{PARAMETERS}/calls
        """,
        f"""
        exec >&2
        echo 1000 >{PARAMETERS}/calls
        lttng disable-event -k by_name; echo 10 >{PARAMETERS}/calls
        lttng stop; echo 100 >{PARAMETERS}/calls; lttng start
        echo 1 >{PARAMETERS}/calls
        rmmod probed
        """,
    )
    pairs = [f"{name}_{site}" for name in ("leaf", "again", "jumper") for site in ("entry", "exit")]
    assert counts(trace) == {"by_name": 1000, **dict.fromkeys(["by_address", *pairs], 1011)}
    assert trace.discarded == 0

    # Before the function's own code there may be a landing pad for indirect calls.
    for name, ip in {(event.name, event["ip"]) for event in trace.events}:
        assert ip - symbols["probed_jumper" if "jumper" in name else "probed_leaf"] in (0, 4)

    callers = {(event.name, event["parent_ip"]) for event in trace.named(*pairs)}
    assert len(callers) == len(pairs)
    trampoline = opaque_trampoline(guest)
    for name, caller in callers:
        if trampoline and name in ("leaf_entry", "again_entry"):
            assert caller == trampoline
        else:
            assert symbols.holding(caller) == "probed_caller", name


def test_contexts_describe_the_probed_site(guest, symbols):
    trace = guest.record(
        f"""
        {ENABLE} instruction --probe=probed_leaf
        {ENABLE} function --function=probed_leaf
        lttng add-context -k -t preemptible -t interruptible -t callstack-kernel
        """,
        f"echo 1 >{PARAMETERS}/calls; echo 1 >{PARAMETERS}/atomic",
    )
    can_preempt = int("CONFIG_PREEMPT_COUNT" in guest.kernel.config)
    for name in ("instruction", "function_entry", "function_exit"):
        sites = [event.context for event in trace.named(name)]
        states = [(site["preemptible"], site["interruptible"]) for site in sites]
        assert states == [(can_preempt, 1), (0, 1), (0, 0)], name
        first = symbols.holding(sites[0]["callstack_kernel"][0])
        assert first == ("probed_caller" if name == "function_exit" else "probed_leaf")


@pytest.mark.parametrize("is_graph_first", [True, False])
def test_callers_beside_function_graph(guest, symbols, is_graph_first):
    """The jumper's hooks are on the leaf's return too."""
    graph = f"""
        echo :mod:probed >{TRACING}/set_ftrace_filter; echo function_graph >{TRACING}/current_tracer
    """
    trace = guest.record(
        f"""
        {graph if is_graph_first else ""}
        {ENABLE} leaf --function=probed_leaf; {ENABLE} jumper --function=probed_jumper
        lttng add-context -k -t callstack-kernel
        """,
        f"""
        trap 'echo nop >{TRACING}/current_tracer; echo >{TRACING}/set_ftrace_filter' EXIT
        {"" if is_graph_first else graph}
        echo 1 >{PARAMETERS}/calls; grep -c probed_leaf {TRACING}/trace
        """,
    )
    assert int(trace.output) and len(trace.events) == 4
    for event in (
        trace.named("jumper_entry", "jumper_exit") if opaque_trampoline(guest) else trace.events
    ):
        assert symbols.holding(event["parent_ip"]) == "probed_caller", event.name
        stack = event.context["callstack_kernel"]
        assert len(stack) > 4, event.name
        assert "repeat" in map(
            symbols.holding, [a for a in stack[:3] if a >= min(symbols.values())]
        )


def test_every_function_of_a_name_is_probed(guest):
    listing = guest.run(f"insmod {guest.module('namesakes')}; grep -w 't s_next' /proc/kallsyms")
    ours = {int(line.split()[0], 16) for line in listing.splitlines() if "namesakes" in line}
    trace = guest.record(
        f"{ENABLE} any --probe=s_next; {ENABLE} own --function=namesakes:s_next",
        """
        cd /sys/module/namesakes/parameters; echo >first; echo >second
        head -c 100 /proc/kallsyms; rmmod namesakes
        """,
    )

    def places(name):
        return {event["ip"] & ~7 for event in trace.named(name)}

    assert places("own_entry") == places("own_exit") == ours < places("any")
    assert len(ours) == 2 and "2 functions are named namesakes:s_next" in guest.dmesg()


def test_what_could_not_fire_is_refused(guest, symbols):
    lock = "--userspace-probe=$(command -v marked):marked_with_lock"
    # A start that fails would cost the user of lttng-tools 2.16 the session.
    failing_start = "if lttng start; then exit 1; fi; lttng disable-event -k gone"
    if guest.tools.version >= (2, 16):
        failing_start = ""
    trace = guest.record(
        f"""
        if {ENABLE} locked {lock}; then exit 1; fi
        {ENABLE} gone --probe=probed_leaf; rmmod probed
        {failing_start}
        {LOGGER}
        """,
        "numbered 1",
    )
    assert counts(trace) == {"lttng_logger": 1}
    causes = refusals(guest)
    assert "cannot step" in causes['"locked"'] and "has been removed" in causes['"gone"']


def test_a_probe_whose_module_has_gone_does_not_end_its_session(guest, symbols):
    trace = guest.record(
        f"{LOGGER}; {ENABLE} gone --probe=probed_leaf", "rmmod probed; lttng clear; numbered 2"
    )
    assert numbers(trace) == [0, 1]


def test_hits_that_the_kernel_misses_count_as_discarded(guest, symbols):
    trace = guest.record(
        f"{ENABLE} leaf --probe=probed_leaf",
        f"cd {PARAMETERS}; echo 30 >hidden; echo 2 >calls; echo 7 >hidden",
    )
    assert (counts(trace), trace.discarded) == ({"leaf": 2}, 37)


@pytest.mark.one_kernel
def test_calls_beyond_the_limit_count_as_discarded(guest):
    trace = guest.record(
        f"{ENABLE} waiting --function=__x64_sys_pause",
        "sysctl kernel.threads-max=10000; waiters 4200",
    )
    assert counts(trace) == {"waiting_entry": 4096, "waiting_exit": 4096}
    assert trace.discarded == 2 * (4200 - 4096)


@pytest.mark.parametrize("kind", ["probe", "function"])
def test_a_probe_on_the_tracers_clock_does_not_recurse(guest, kind):
    trace = guest.record(
        f"{LOGGER}; {ENABLE} clock --{kind}=ktime_get_mono_fast_ns", "numbered 2000"
    )
    assert numbers(trace) == list(range(2000))
    assert 2000 <= trace.discarded < 20000
    assert len(trace.events) < 3000


def test_programs_and_markers(guest):
    """The guest's root is an overlay. One copy is in its lower layer, one in its upper."""
    trace = guest.record(
        f"""
        lower=$(command -v marked); cp $lower /upper; cp $lower /tmp/plain
        {ENABLE} lower --userspace-probe=elf:$lower:marked_function
        {ENABLE} upper --userspace-probe=/upper:marked_function
        {ENABLE} marker --userspace-probe=sdt:/tmp/plain:marked:step
        lttng add-context -k -t procname -t preemptible
        /upper 9
        """,
        """
        marked 300; /upper 20 & /upper 30; wait; /tmp/plain 7
        lttng stop >&2; /upper 1000; lttng start >&2; /upper 1
        rm /upper /tmp/plain
        """,
    )
    assert counts(trace) == {"lower": 300, "upper": 51, "marker": 14}
    assert {event["ip"] for event in trace.named("lower")} == {int(trace.output.split()[0], 16)}
    assert len({event["ip"] for event in trace.named("marker")}) == 2
    can_preempt = int("CONFIG_PREEMPT_COUNT" in guest.kernel.config)
    assert {(e.name, *e.context.values()) for e in trace.events} == {
        ("lower", "marked", can_preempt),
        ("upper", "upper", can_preempt),
        ("marker", "plain", can_preempt),
    }


def refusals(guest):
    lines = [line.partition("refusing probe ")[2] for line in guest.dmesg().splitlines()]
    return dict(line.split(": ") for line in lines if line)


def test_a_refusal_names_its_cause(guest, symbols):
    places = {
        "unknown": ("--probe=no_such_function", "no such symbol"),
        "unknown_function": ("--function=no_such_function", "no such symbol"),
        "data": (f"--probe={symbols['nr_calls']:#x}", "not kernel code"),
        "forbidden": ("--probe=kprobe_int3_handler", "forbids probing it"),
        "inside": (f"--probe={symbols['probed_leaf'] + 7:#x}", "no instruction starts there"),
    }
    commands = [f"if {ENABLE} {name} {how}; then exit 1; fi" for name, (how, _) in places.items()]
    trace = guest.record("\n".join([LOGGER, *commands]), "numbered 3")
    assert set(trace.classes) == {"lttng_logger"}
    causes = refusals(guest)
    for name, (_, cause) in places.items():
        assert cause in causes[f'"{name}"']


@pytest.mark.one_kernel
def test_lockdown(boot):
    guest = boot()
    trace = guest.record(
        f"""
        mount -t securityfs securityfs /sys/kernel/security
        echo confidentiality >/sys/kernel/security/lockdown
        if {ENABLE} kernel --probe=do_exit; then exit 1; fi
        if {ENABLE} function --function=ksys_write; then exit 1; fi
        if {ENABLE} user --userspace-probe=$(command -v marked):marked_function; then exit 1; fi
        {LOGGER}
        """,
        "numbered 1; marked 1",
    )
    assert counts(trace) == {"lttng_logger": 1}
    causes = refusals(guest)
    assert list(causes) == ['"kernel"', '"function"', '"user"']
    assert all("locked down" in cause for cause in causes.values())


def test_a_hit_on_a_cpu_that_is_starting_is_counted(guest):
    online = "/sys/devices/system/cpu/cpu1/online"
    trace = guest.record(
        "lttng enable-event -k --probe=sched_cpu_starting starting",
        f"echo 0 >{online}; echo 1 >{online}",
    )
    assert (trace.events, trace.discarded) == ([], 1)
