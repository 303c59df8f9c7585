# SPDX-License-Identifier: GPL-2.0
"""Sustained streaming through a default channel: the rate without loss, and the CPU time."""

import dataclasses
import re

from harness import babeltrace
from harness.guest import RELAY_PORTS
from harness.host import HarnessError, run

BATCHES, CALLS = 500, 2000
EVENTS = BATCHES * CALLS * 2

# Microseconds after each batch: the load eases until nothing is discarded.
PAUSES = [0, *(round(100 * 1.5**step) for step in range(14))]

FOLDER = "/tmp/stream"
DESTINATIONS = {"file": f"--output={FOLDER}", "relay": "--set-url=net://127.0.0.1"}
START_RELAY = f"lttng-relayd --daemonize {RELAY_PORTS} --output={FOLDER}"


@dataclasses.dataclass
class Result:
    per_second: float
    nanoseconds: float  # of CPU time for each event, in the tracer and the consumer


def stream(machine, destination, pause):
    """Run the load once. Return its time, its and the consumer's CPU time, and the discards."""
    output = machine.run(f"""
        exec 3>&1 >&2
        consumer() {{
            cat /proc/$(pgrep -x lttng-consumerd)/task/*/schedstat |
                awk '{{ sum += $1 }} END {{ printf "%.0f\\n", sum }}'
        }}
        rm -rf {FOLDER}/*
        lttng create bench {destination}
        lttng enable-event --kernel --syscall close
        lttng start
        {{ consumer; sustain {BATCHES} {CALLS} {pause}; lttng stop >&2; consumer; }} >&3
        lttng status | sed -n 's/.*Discarded events: //p' >&3
        lttng destroy
    """)
    before, elapsed, used, after, discarded = map(int, output.split())
    return elapsed, used + after - before, discarded


def check_delivered(machine):
    counter = ["-c", "sink.utils.counter", "-p", "step=+0"]
    counts = run(*babeltrace.command(), machine.fetch(FOLDER), *counter)
    events, discards = (
        int(re.search(rf"(\d+) {kind} messages?", counts)[1])
        for kind in ("Event", "Discarded event")
    )
    if discards or events < EVENTS:
        raise HarnessError(f"{events} of {EVENTS} events arrived")


def sustain(machine, destination, untraced):
    for pause in PAUSES:
        elapsed, used, discarded = stream(machine, destination, pause)
        if not discarded:
            check_delivered(machine)
            return Result(EVENTS / elapsed * 1e9, (used - untraced) / EVENTS)
    raise HarnessError("events were discarded at every rate")


def measure(machine):
    """By destination. The machine has a session daemon and no session."""
    machine.run(START_RELAY)
    untraced = int(machine.run(f"sustain {BATCHES} {CALLS} 0").split()[1])
    return {name: sustain(machine, options, untraced) for name, options in DESTINATIONS.items()}


def print_table(results):
    print(f"\nSustained streaming of {EVENTS} events\n")
    print(f"{'':<30}{'events/s, no loss':>20}{'CPU ns per event':>20}")
    for destination in DESTINATIONS:
        for name, by_destination in results.items():
            result = by_destination[destination]
            title = f"{name} to a {destination}"
            print(f"{title:<30}{result.per_second:>20,.0f}{result.nanoseconds:>20.0f}")
