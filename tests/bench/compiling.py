# SPDX-License-Identifier: GPL-2.0
"""A real workload: unpacking an archive and compiling, with the trace streaming to a disk."""

import os
import statistics
import tempfile
from pathlib import Path

from bench.tracers import boot
from harness.babeltrace import count_messages
from harness.host import ROOT, HarnessError, run

TABLE = "Unpacking and compiling"
PAIRS = 16

# By name, since "sched_*" means more events to one tracer than to the other.
TRACEPOINTS = (
    "sched_switch,sched_waking,sched_wakeup,sched_wakeup_new,sched_migrate_task,"
    "sched_process_fork,sched_process_exec,sched_process_exit,sched_process_free,"
    "irq_handler_entry,irq_handler_exit,irq_softirq_entry,irq_softirq_exit,irq_softirq_raise"
)

START = f"""
lttng create bench --output=/tmp/disk/trace
lttng enable-channel --kernel --subbuf-size=128k --num-subbuf=32 disk
lttng enable-event --kernel --channel=disk {TRACEPOINTS}
lttng enable-event --kernel --channel=disk --syscall --all
"""

# Prints the time that the CPU was busy, whoever used it: the consumer and the disk count too.
WORK = """
busy() { awk '/^cpu0/ { print $8 }' /proc/schedstat; }
rm -rf work; mkdir work; cd work; sync
before=$(busy)
tar -xzf ../archive.tar.gz
gcc -O2 -I. -c lib/ring/*.c lib/glob.c
sync
echo $(($(busy) - before))
"""


def emulator_seconds(machine):
    """The processor time that QEMU has used, which other work on the host barely changes."""
    fields = Path(f"/proc/{machine.qemu.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def work(machine, is_traced=False):
    """The guest's instructions, and the host's seconds."""
    machine.run("lttng start" if is_traced else "")
    began = emulator_seconds(machine)
    cost = int(machine.run(WORK)), emulator_seconds(machine) - began
    machine.run("lttng stop" if is_traced else "")
    return cost


def pair(machine, number):
    """An untraced run and a traced one. They take turns to go first, so a drift cancels."""
    order = [False, True] if number % 2 else [True, False]
    costs = {is_traced: work(machine, is_traced) for is_traced in order}
    return costs[False], costs[True]


def measure(linux, tracer):
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch, "archive.tar.gz")
        run("tar", "-czf", archive, "-C", ROOT, "lib", "include", "-C", "/usr/include", "linux")
        with boot(linux, tracer, has_disk=True) as machine:
            machine.run(f"cp {machine.send(archive)} .; lttng-sessiond --daemonize")
            machine.run(START)
            work(machine)  # fills the caches
            pairs = [pair(machine, number) for number in range(PAIRS)]
            machine.run("lttng destroy")
            events, discards = count_messages(machine.fetch("/tmp/disk/trace"))
    if discards or events < PAIRS * 10_000:
        raise HarnessError(f"{events} events were recorded, with {discards} losses")
    yield TABLE, "million instructions, untraced", pairs[-1][0][0] / 1e6
    yield TABLE, "events in a run", events / PAIRS
    for i, unit in enumerate(["in instructions", "in the host's time"]):
        slowdowns = [(traced[i] / untraced[i] - 1) * 100 for untraced, traced in pairs]
        yield TABLE, f"slowdown {unit}, %", statistics.mean(slowdowns)
        yield TABLE, f"its standard error {unit}", statistics.stdev(slowdowns) / PAIRS**0.5
