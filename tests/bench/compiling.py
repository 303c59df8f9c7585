# SPDX-License-Identifier: GPL-2.0
"""A real workload: unpacking an archive and compiling, with the trace streaming to a disk."""

import statistics
import tempfile
import time
from pathlib import Path

from bench.tracers import boot
from harness.babeltrace import count_messages
from harness.host import ROOT, HarnessError, run

TABLE = "Unpacking and compiling"
RUNS = 3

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
lttng start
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


def work(machine):
    """The guest's instructions, and the host's seconds."""
    began = time.monotonic()
    return int(machine.run(WORK)), time.monotonic() - began


def medians(machine):
    return map(statistics.median, zip(*(work(machine) for _ in range(RUNS)), strict=True))


def measure(linux, tracer):
    with tempfile.TemporaryDirectory() as scratch:
        disk, archive = Path(scratch, "disk"), Path(scratch, "archive.tar.gz")
        run("mkfs.ext4", "-q", "-E", "lazy_itable_init=0", disk, "256M")
        run("tar", "-czf", archive, "-C", ROOT, "lib", "include", "-C", "/usr/include", "linux")
        drive = ["-drive", f"file={disk},format=raw,if=virtio,cache=unsafe"]
        with boot(linux, tracer, qemu_args=drive) as machine:
            machine.run(f"""
                cp {machine.send(archive)} .
                modprobe -a virtio_blk crc32c_generic ext4 || true
                mount --mkdir /dev/vda /tmp/disk
                lttng-sessiond --daemonize
            """)
            work(machine)  # fills the caches
            untraced, untraced_seconds = medians(machine)
            machine.run(START)
            traced, traced_seconds = medians(machine)
            machine.run("lttng destroy")
            events, discards = count_messages(machine.fetch("/tmp/disk/trace"))
    if discards or events < RUNS * 10_000:
        raise HarnessError(f"{events} events were recorded, with {discards} losses")
    yield TABLE, "million instructions, untraced", untraced / 1e6
    yield TABLE, "events in a run", events / RUNS
    yield TABLE, "slowdown in instructions, %", (traced / untraced - 1) * 100
    yield TABLE, "slowdown by the host's clock, %", (traced_seconds / untraced_seconds - 1) * 100
