# SPDX-License-Identifier: GPL-2.0
"""What an event costs: usually, at worst, and beside sessions that do not want it."""

import statistics

from bench.cases import CASES, SIGNAL, STEPS, check_recorded, step_cost
from bench.tracers import DRIVERS, OURS, PEER, Lttng, boot
from harness.architectures import AMD64
from harness.host import HarnessError

INSTRUCTIONS = "Instructions added per event"

# Enough signals to close ten packets of 1 MiB.
WORST_BATCHES = 1500

# Sessions, rules and MiB of buffers.
CROWDS = [(2, 100, 128), (10, 500, 512), (20, 1000, 1024)]


def added_cost(driver, case, untraced):
    """The instructions that tracing adds to an event, and how many were recorded."""
    driver.start(case)
    traced = step_cost(driver.machine, case)
    recorded = driver.finish()
    check_recorded(case, recorded)
    return (traced - untraced) / case.per_step, recorded


def usual(linux, tracer):
    cases = [case for case in CASES if case.is_in_peer or tracer != PEER]
    is_x86 = linux.architecture is AMD64
    cases = cases if is_x86 else cases[:4]
    with boot(linux, tracer, has_disk=is_x86) as machine:
        driver = DRIVERS[tracer](machine)
        untraced = {case: step_cost(machine, case) for case in cases}
        for case in cases:
            cost, recorded = added_cost(driver, case, untraced[case])
            yield INSTRUCTIONS, case.title, cost
            if isinstance(driver, Lttng) and not case.witness:
                yield "Bytes per event", case.title, driver.recorded_bytes / recorded


def longest_steps(machine, batches):
    times = machine.run(f"workload {SIGNAL.workload} {batches} {STEPS} longest").split()
    if len(times) < batches * 3 / 4:
        raise HarnessError(f"only {len(times)} of {batches} batches were undisturbed")
    return list(map(int, times))


def worst(linux, tracer):
    with boot(linux, tracer) as machine:
        driver = Lttng(machine)
        untraced = statistics.median(longest_steps(machine, 100))
        for packets, kib in (4, 16), (256, 1024):
            driver.start(SIGNAL, packets, f"{kib}k")
            longest = max(longest_steps(machine, WORST_BATCHES))
            recorded = driver.finish()
            if recorded < WORST_BATCHES * STEPS and driver.recorded_bytes < 2 * kib * 1024:
                raise HarnessError(f"only {recorded} events were recorded")
            row = f"{packets} packets of {kib} KiB"
            yield "Instructions added to the worst event", row, longest - untraced


def crowded(linux, _tracer):
    with boot(linux, OURS, memory=2048) as machine:
        driver = Lttng(machine)
        untraced = step_cost(machine, SIGNAL)
        machine.run(r"""
            lttng list --kernel |
                awk '/loglevel/ && !/signal|sys_|syscall|sched_stat/ { print $1 }' >others
            mkfifo told
        """)
        cost_table = f"Instructions added to {SIGNAL.title}, beside other sessions"
        yield cost_table, "none", added_cost(driver, SIGNAL, untraced)[0]
        for sessions, rules, mib in CROWDS:
            row = f"{sessions} sessions, {rules} rules, {mib} MiB"
            set_up = machine.run(f"""
                sessions {sessions} {rules} {mib} <others >told &
                echo $! >holder
                head -1 told
            """)
            yield "Milliseconds to set up and start", row, int(set_up) / 1e6
            yield cost_table, row, added_cost(driver, SIGNAL, untraced)[0]
            machine.run("kill $(<holder); tail -f --pid=$(<holder) /dev/null")
