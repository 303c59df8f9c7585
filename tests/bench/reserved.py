# SPDX-License-Identifier: GPL-2.0
"""What an event costs in reserved memory, beside the same boot session in ordinary memory."""

import statistics

from bench.cases import CASES, STEPS
from bench.tracers import boot
from harness.babeltrace import count_messages
from harness.host import HarnessError

ON_THE_PATH = "Instructions added per event, in the median batch"
IN_ALL = "Instructions added per event, with the checksums and all else"

MEMORY = "32M@0x10000000"
PLACES = {"ordinary memory": "", "reserved memory": f"reserve={MEMORY}"}

# Enough for many packets to close.
BATCHES = 500


def step_costs(machine, case):
    times = list(map(int, machine.run(f"workload {case.workload} {BATCHES} {STEPS}").split()))
    return statistics.median(times) / STEPS, statistics.mean(times) / STEPS


def measure(linux, tracer):
    with boot(linux, tracer, cmdline=f"memmap={MEMORY.replace('@', '$')}") as machine:
        for case in CASES[:3]:
            untraced = step_costs(machine, case)
            for place, parameter in PLACES.items():
                session = f"boot={case.trace_event} boot_mode=overwrite boot_size=8M"
                machine.run(f"modprobe ktrail {session} {parameter}")
                if place not in machine.run("ktrail status"):
                    raise HarnessError(f"the session is not in {place}")
                traced = step_costs(machine, case)
                machine.run("rm -rf out; ktrail save -o out; rm -f out/state; rmmod ktrail")
                if count_messages(machine.fetch("out"))[0] < BATCHES * STEPS:
                    raise HarnessError(f"too little of {case.title} was recorded")
                for table, a, b in zip((ON_THE_PATH, IN_ALL), traced, untraced, strict=True):
                    yield table, f"{case.title}, {place}", (a - b) / case.per_step
