# SPDX-License-Identifier: GPL-2.0
"""Memory that runs out: an allocation that fails, and callers that ask for ever more."""

import collections
import re

import pytest
from support import EXPEDITE, LOGGER, numbers

from harness import build
from harness.host import run
from harness.trace import Trace

# Only these caches fail, which leaves out the objects of the kernel's own checks.
CACHES = "kmalloc-*,radix_tree_node,filp,vmap_area,perf_event"

PREPARE = f"""
{EXPEDITE}
cd /sys/kernel/debug
for kind in failslab fail_page_alloc; do
    echo N >$kind/ignore-gfp-wait; echo Y >$kind/task-filter
    echo 100 >$kind/probability; echo -1 >$kind/times; echo 0 >$kind/verbose
done
echo Y >failslab/cache-filter; echo 0 >fail_usercopy/verbose
echo 0 >fail_page_alloc/min-order; echo N >fail_page_alloc/ignore-gfp-highmem
"""

# vmalloc() reports each failure with a call trace. The rest of the log is judged as usual.
VMALLOC_REPORT = re.compile(r"vmalloc error.*\n(.*\n){1,3}?.*Call Trace:")

GROUPS = """lists session rules enabling run_time asked_for starting stopping state_dump reading
    maps triggers"""

Outcome = collections.namedtuple("Outcome", "points injected refused logged errors")

MESSAGE = ("lttng_logger", {"msg": "n 7"})
UMASK = ("syscall_entry_umask", {"mask": 0o27})
# The one event of that name in each trace that a call leaves.
RECORDED = {
    **dict.fromkeys(["context", "start", "enable_channel", "regenerate", "stop"], MESSAGE),
    "enable_compiled": ("signal_generate", {"sig": 28}),
    "enable_run_time": ("oom_score_adj_update", {"oom_score_adj": 7}),
    "enable_system_call": UMASK,
    "enable_all_system_calls": UMASK,
    "enable_latency": ("latency_syscall", {"name": "umask"}),
    "enable_kprobe": ("kernel", {}),
    "enable_uprobe": ("user", {}),
    "hotplug": MESSAGE,
    "sample": ("sample_number", {"number": 7}),
    "author": ("author_count", {"count": 1}),
}


@pytest.fixture(scope="module")
def failing(new_guest):
    with new_guest(cmdline=f"slub_debug=A,{CACHES}") as guest:
        guest.run(PREPARE)
        yield guest


def check_traces(archive, outcomes):
    run("tar", "-C", archive.parent, "-xf", archive)
    for name in outcomes.keys() & RECORDED.keys():
        folders = list(archive.parent.glob(f"{name}.*"))
        assert len(folders) > outcomes[name].refused, name
        event_name, values = RECORDED[name]
        for folder in folders:
            events = Trace(folder).named(event_name)
            found = [values.items() <= e.fields.items() for e in events]
            assert found == [True] or name == "enable_latency" and sum(found) == 1, folder
            assert name != "context" or "faults" in events[0].context
            assert name != "hotplug" or events[0].cpu == 1


def fail_allocations(guest, arguments):
    """What became of each call, once its traces and the kernel's log are found in order."""
    here, there = guest.exchange_folder()
    output = guest.run(
        f"""
        {"modprobe --remove" if arguments.startswith("load") else "modprobe"} ktrail
        rm -rf /tmp/traces; mkdir /tmp/traces; cd /tmp/traces
        dmesg --clear; dmesg --console-level 1
        trap 'dmesg --read-clear >{there}/log; dmesg --console-level 5' EXIT
        fail_allocations {arguments}
        tar -cf {there}/traces.tar .
        """,
        timeout=900,
    )
    print(output)
    guest.check_log(VMALLOC_REPORT.sub("", (here / "log").read_text()))
    rows = map(str.split, output.splitlines())
    outcomes = {row[0]: Outcome(*map(int, row[1:5]), set(row[5:])) for row in rows}
    check_traces(here / "traces.tar", outcomes)
    return outcomes


@pytest.mark.debug_kernel
@pytest.mark.parametrize("group", GROUPS.split())
def test_each_allocation_of_each_request(failing, group):
    outcomes = fail_allocations(failing, group)
    assert outcomes
    for name, outcome in outcomes.items():
        assert outcome.injected and not outcome.logged, name
        assert bool(outcome.refused) == (name != "stop"), name
        assert outcome.errors <= {"ENOMEM", "EFAULT", "EAGAIN" if name == "splice" else ""}, name


@pytest.mark.debug_kernel
def test_a_cpu_comes_online_without_memory(failing):
    assert fail_allocations(failing, "hotplug")["hotplug"].logged


@pytest.mark.debug_kernel
@pytest.mark.parametrize("name", ["sample", "author"])
def test_a_module_arrives_without_memory(failing, name):
    outcome = fail_allocations(failing, f"arrival {name} {failing.module(name)} 18")[name]
    assert outcome.refused


@pytest.mark.debug_kernel
@pytest.mark.parametrize("parameters", ["", "boot=lttng_logger boot_size=16K"])
def test_ktrail_loads_without_memory(failing, parameters):
    module = next(build.ktrail(failing.kernel).rglob("ktrail.ko"))
    (outcome,) = fail_allocations(failing, f"load '{parameters}' {module} 3").values()
    assert outcome.refused or outcome.logged


@pytest.mark.debug_kernel
def test_tracing_and_hotplug_still_work(failing):
    failing.start_daemon()
    trace = failing.record(
        LOGGER,
        "for state in 0 1; do echo $state >/sys/devices/system/cpu/cpu1/online; done\n"
        "taskset -c 1 numbered 100",
    )
    assert numbers(trace) == list(range(100))
    assert {event.cpu for event in trace.events} == {1}


@pytest.mark.slow
def test_no_hoard_wakes_the_oom_killer(boot):
    guest = boot(memory=512, daemon=False)
    rows = [line.split() for line in guest.run("modprobe ktrail; hoard").splitlines()]
    print(rows)
    assert rows.pop() == ["ids:", "ENOSPC", "65536"]
    assert [error for _, error, _ in rows] == ["ENOMEM"] * 7
    assert {what for what, _, count in rows if count == "0"} <= {"metadata:", "captures:"}
    guest.start_daemon()
    assert numbers(guest.record(LOGGER, "numbered 3")) == [0, 1, 2]
