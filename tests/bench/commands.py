# SPDX-License-Identifier: GPL-2.0
"""'ktrail record' beside the tools that it stands in for, and reading beside babeltrace2."""

import os
import re
import statistics
import subprocess
import time

from bench.tracers import LINGER_SECONDS, boot
from harness import babeltrace, build
from harness.host import HarnessError, run

COPY = "dd if=/dev/zero of=/dev/null status=none bs=1 count={}"
ROUNDS = 3

CALLS = 400_000

# How each records into "out", how its calls are counted, and how many it is given.
# ktrail alone records the scheduler and the disks too.
RECORDERS = {
    "ktrail record": (
        "ktrail record -o out",
        "ktrail report syscalls out | awk 'NR == 1 { print $1 }'",
        CALLS,
    ),
    "perf trace record": (
        "perf trace record -m 16M -o out --no-buildid --no-bpf-event",
        "perf report -i out --stats | awk '/SAMPLE/ && !n++ { print int($3 / 2) }'",
        CALLS,
    ),
    "trace-cmd record": (
        "trace-cmd record -b 16384 -o out -e raw_syscalls -F -c",
        "trace-cmd report -i out -R | grep -c sys_exit",
        CALLS,
    ),
    "strace -f": ("strace -f -o out", "wc -l <out", CALLS // 20),
}


def start_and_end(machine, prefix):
    """The median milliseconds of recording nothing much, with no probe lingering before."""
    script = f"""
        cd /tmp
        for round in $(seq {2 * ROUNDS - 1}); do
            rm -rf out; sleep {LINGER_SECONDS}
            began=$EPOCHREALTIME; {prefix} true >&2; echo $began $EPOCHREALTIME
        done
    """
    spans = (map(float, line.split()) for line in machine.run(script).splitlines())
    return statistics.median(end - began for began, end in spans) * 1e3


def per_call(machine, prefix, calls):
    """By the program's own clock, so on one CPU with the recorder's work meanwhile."""
    script = f"cd /tmp; rm -rf out; {prefix} workload copy 1 {calls // 2}"
    return int(re.search(r"(?m)^\d+$", machine.run(script, timeout=900))[0]) / calls


def recording(linux, tracer):
    for counting, table in (True, "instructions"), (False, "emulated nanoseconds"):
        with boot(linux, tracer, counting=counting, memory=2048) as machine:
            machine.run("modprobe ktrail")
            untraced = min(per_call(machine, "", CALLS) for _ in range(ROUNDS))
            yield f"A read or write of one byte, {table} added", "untraced, in all", untraced
            for name, (prefix, count, calls) in RECORDERS.items():
                runs = [per_call(machine, prefix, calls) for _ in range(1 if counting else ROUNDS)]
                if counting and int(machine.run(f"cd /tmp; {count}", timeout=900)) < calls:
                    raise HarnessError(f"{name} has missed calls")
                yield f"A read or write of one byte, {table} added", name, min(runs) - untraced
                if not counting:
                    yield "Start and end, ms by the clock", name, start_and_end(machine, prefix)


def time_and_memory(folder, *command):
    """The best seconds of a few runs, and the peak in MB."""
    peak, times = folder / "peak", []
    for _ in range(ROUNDS):
        began = time.perf_counter()
        words = [*babeltrace.ON_HOST, "time", "-f%M", "-o", peak, *command]
        subprocess.run(words, stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - began)
    return min(times), int(peak.read_text()) / 1000


def reading(linux, tracer):
    ktrail = build.command()
    readers = {
        "babeltrace2": ["babeltrace2"],
        "ktrail show": [ktrail, "show"],
        "ktrail report": [ktrail, "report"],
        "ktrail report syscalls": [ktrail, "report", "syscalls"],
        "ktrail export": [ktrail, "export", "-o", os.devnull],
    }
    with boot(linux, tracer, memory=2048) as machine:
        for millions in 1, 10:
            # Each byte is two calls, and so four events.
            copying = COPY.format(millions * 250_000)
            said = machine.run(
                f"cd /tmp; rm -rf out; ktrail record -o out {copying} 2>&1", timeout=900
            )
            events, lost = map(int, re.search(r"(\d+) events, (\d+) lost", said).groups())
            if events < millions * 1e6 or lost:
                raise HarnessError(said)
            trace = machine.fetch("/tmp/out")
            run("sync")
            for name, command in readers.items():
                spent, peak = time_and_memory(trace.parent, *command, trace)
                yield f"Reading {millions} million events, seconds", name, spent
                yield f"Reading {millions} million events, peak MB", name, peak
