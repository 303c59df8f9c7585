# SPDX-License-Identifier: GPL-2.0
"""Sustained streaming through a default channel: the rate without loss, and the CPU time."""

from bench.tracers import boot
from harness.babeltrace import count_messages
from harness.guest import RELAY_PORTS
from harness.host import HarnessError

BATCHES, CALLS = 500, 2000
EVENTS = BATCHES * CALLS * 2

# Microseconds after each batch: the load eases until nothing is discarded.
PAUSES = [0, *(round(100 * 1.5**step) for step in range(14))]

FOLDER = "/tmp/stream"
DESTINATIONS = {"file": f"--output={FOLDER}", "relay": "--set-url=net://127.0.0.1"}
START_RELAY = f"lttng-relayd --daemonize {RELAY_PORTS} --output={FOLDER}"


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
    events, discards = count_messages(machine.fetch(FOLDER))
    if discards or events < EVENTS:
        raise HarnessError(f"{events} of {EVENTS} events arrived")


def sustain(machine, destination, untraced):
    for pause in PAUSES:
        elapsed, used, discarded = stream(machine, destination, pause)
        if not discarded:
            check_delivered(machine)
            return EVENTS / elapsed * 1e9, (used - untraced) / EVENTS
    raise HarnessError("events were discarded at every rate")


def measure(linux, tracer):
    with boot(linux, tracer) as machine:
        machine.run(f"lttng-sessiond --daemonize; {START_RELAY}")
        untraced = int(machine.run(f"sustain {BATCHES} {CALLS} 0").split()[1])
        for name, options in DESTINATIONS.items():
            rate, cost = sustain(machine, options, untraced)
            yield "Streaming: events per second, without loss", f"to a {name}", rate
            yield "Streaming: instructions per event, with the consumer's", f"to a {name}", cost
