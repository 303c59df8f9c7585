# SPDX-License-Identifier: GPL-2.0
"""Where an event's instructions go. QEMU logs each one, so masked interrupts hide nothing."""

import bisect
import collections
import itertools
import re
import socket
import tempfile
import time
from pathlib import Path

from bench.cases import CASES, STEPS
from bench.tracers import DRIVERS, OURS, boot
from harness.host import HarnessError

KERNEL_START = 1 << 63
LOG_BYTES = 15_000_000
ATTEMPTS = 20
FEWEST_STEPS = 8


def log_instructions(folder):
    """The address of each instruction that the guest runs for a moment."""
    log = folder / "log"
    log.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as monitor, monitor.makefile("rw") as talk:
        monitor.connect(str(folder / "monitor"))
        print(f"one-insn-per-tb on\nlogfile {log}\nlog exec,nochain", file=talk, flush=True)
        while not log.exists() or log.stat().st_size < LOG_BYTES:
            time.sleep(0.05)
        print("log none\none-insn-per-tb off\ninfo status", file=talk, flush=True)
        next(line for line in talk if "VM status" in line)
    return [int(address, 16) for address in re.findall(r"\[\w+/(\w+)/", log.read_text())]


def split_into_steps(addresses):
    """Cut at one of the program's instructions that each step runs once."""
    in_program = collections.Counter(address for address in addresses if address < KERNEL_START)
    calls = sum(a < KERNEL_START <= b for a, b in itertools.pairwise(addresses))
    # A step has at most four calls. What runs only between batches is far rarer.
    frequent = [address for address, count in in_program.items() if count > calls / 5]
    mark = min(frequent, key=in_program.get, default=None)
    cuts = [i for i, address in enumerate(addresses) if address == mark]
    return [addresses[a:b] for a, b in itertools.pairwise(cuts)]


def median_step(folder):
    """A log may catch another task, or a timer's work. Then its steps are few, or unlike."""
    for _ in range(ATTEMPTS):
        steps = sorted(split_into_steps(log_instructions(folder)), key=len)
        if len(steps) >= FEWEST_STEPS:
            short, median = steps[len(steps) // 4], steps[len(steps) // 2]
            if len(median) < 1.05 * len(short) and max(median) >= KERNEL_START:
                return median
    raise HarnessError(f"none of {ATTEMPTS} logs shows the workload's steps")


def profile_step(machine, folder, case):
    """The function of each of the kernel's instructions in the median step."""
    lines = machine.run(f"""
        grep -i ' t ' /proc/kallsyms | sort
        workload {case.workload} 1000000 {STEPS} >/dev/null &
        sleep 0.05
    """)
    step = median_step(folder)
    machine.run("kill $(pidof workload)")

    symbols = [(int(line[:16], 16), line.split()[2]) for line in lines.splitlines()]
    return [
        symbols[bisect.bisect(symbols, (address + 1,)) - 1][1]
        for address in step
        if address >= KERNEL_START
    ]


def masked_at_most(functions, hits):
    """The run-time route masks interrupts for a little less than its probe and its callees take."""
    places = [i for i, function in enumerate(functions) if function == "on_hit"]
    return places[len(places) // hits - 1] - places[0] + 1


def measure(linux, tracer):
    with tempfile.TemporaryDirectory() as scratch:
        monitor = ["-monitor", f"unix:{scratch}/monitor,server,nowait"]
        with boot(linux, tracer, has_disk=True, qemu_args=monitor) as machine:
            driver = DRIVERS[tracer](machine)
            for case in CASES:
                untraced = profile_step(machine, Path(scratch), case)
                driver.start(case)
                traced = profile_step(machine, Path(scratch), case)
                driver.finish()
                added = collections.Counter(traced) - collections.Counter(untraced)
                for function, count in added.most_common():
                    yield f"Profile: {case.title}", function, count / case.per_step
                if case.is_run_time and tracer == OURS:
                    masked = masked_at_most(traced, case.per_step)
                    yield "Instructions with interrupts masked, at most", case.title, masked
