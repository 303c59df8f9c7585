# SPDX-License-Identifier: GPL-2.0
"""All trace events, under a load of files, sockets, processes and timers.

System calls are left out: the tracers record different things of those.
"""

import collections
import itertools
import re
import statistics

from bench.cases import BATCHES, Case
from bench.tracers import OURS, Ftrace, Lttng, boot
from harness import babeltrace
from harness.host import HarnessError, run

TABLE = "All trace events, under a mixed load"
STEPS = 2

# A run-time event is shown by name if it is at least this share of all.
FREQUENT = 0.005


def step_cost(machine):
    times = machine.run(f"workload mix {BATCHES} {STEPS}")
    return statistics.median(map(int, times.split())) / STEPS


def with_ktrail(machine):
    driver = Lttng(machine)
    driver.start(Case("", "mix", 1, tracepoint="*"), packets=32)
    cost = step_cost(machine)
    driver.finish()
    text = run(*babeltrace.command(), "--no-delta", driver.trace)
    return cost, re.findall(r"^\[\S+ \S+ (\w+):", text, re.MULTILINE)


def with_ftrace(machine):
    driver = Ftrace(machine)
    driver.control("""
        echo 32768 >buffer_size_kb; echo 0 >options/record-cmd
        echo 1 >events/enable; echo 0 | tee events/{raw_,}syscalls/enable; : >trace
    """)
    cost = step_cost(machine)
    text = driver.control("echo 0 >tracing_on; echo 0 >options/context-info; cat trace")
    return cost, re.findall(r"^(\w+):", text, re.MULTILINE)


def by_route(machine, counts):
    lines = machine.run("ktrail events --short").splitlines()
    run_time = {line.split()[0] for line in lines if "run-time" in line}
    share = sum(counts[name] for name in run_time) / counts.total()
    yield TABLE, "events on the run-time route, %", share * 100
    for name, count in counts.most_common():
        if name in run_time and count >= FREQUENT * counts.total():
            yield "Frequent on the run-time route, %", name, count / counts.total() * 100


def measure(linux, tracer):
    with boot(linux, tracer, has_disk=True) as machine:
        step_cost(machine)  # fills the caches
        untraced = step_cost(machine)
        traced, names = (with_ktrail if tracer == OURS else with_ftrace)(machine)

        # One step lies between two exits, so this leaves out the start and the end.
        exits = [i for i, name in enumerate(names) if name == "sched_process_exit"]
        if len(exits) < BATCHES * STEPS:
            raise HarnessError(f"only {len(exits)} steps were recorded")
        gaps = [names[a:b] for a, b in itertools.pairwise(exits)]
        step = sorted(gaps, key=len)[len(gaps) // 2]

        yield TABLE, "instructions in a step, untraced", untraced
        yield TABLE, "instructions added to a step", traced - untraced
        yield TABLE, "events recorded in a step", len(step)
        yield TABLE, "instructions added per event", (traced - untraced) / len(step)
        if tracer == OURS:
            yield from by_route(machine, collections.Counter(step))
