# SPDX-License-Identifier: GPL-2.0
"""'make demo': records a first trace in a virtual machine, and shows what is in it."""

import collections
import contextlib
import os
import re
import shlex
import shutil
import sys
import tempfile
import threading
from pathlib import Path

from harness import build, kernel, qemu, tools
from harness.guest import Guest
from harness.host import BUILD, ROOT, progress, run
from harness.trace import Trace

OUTPUT = Path(os.environ.get("DEMO_OUTPUT") or BUILD / "demo")
STEPS = [
    "lttng-sessiond --daemonize",
    "lttng create demo --output=/tmp/demo{format}",
    "lttng enable-event --kernel 'sched_*,irq_*,timer_*,signal_*'",
    "lttng enable-event --kernel --syscall --all",
    "lttng start",
    "tar -c COPYING src lib | gzip | sha256sum",
    "lttng destroy",
]
EVENTS_SHOWN = 12
RANKS_SHOWN = 6


@contextlib.contextmanager
def ticking():
    """Show that a long step is alive, with a dot every second."""
    done = threading.Event()

    def tick():
        line = "    ."
        while not done.wait(1):
            print(line, end="", file=sys.stderr, flush=True)
            line = "."
        if line == ".":
            print(file=sys.stderr)

    ticker = threading.Thread(target=tick)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()


def record(linux, scratch):
    with ticking():
        build.ktrail(linux)
    lttng = tools.selected(linux)
    # The babeltrace2 of Debian 12 reads no CTF 2.
    trace_format = " --trace-format=ctf-1.8" if lttng and lttng.ctf == 2 else ""
    how = "KVM" if qemu.accelerator(linux) == qemu.KVM else "emulated, since KVM does not work here"
    progress(f"Booting Linux {linux.release} in QEMU ({how})")
    with ticking():
        guest = Guest(linux, scratch)
    with guest:
        progress("Tracing, in the guest")
        for step in (step.format(format=trace_format) for step in STEPS):
            print(f"    # {step}")
            for line in guest.run(f"cd {shlex.quote(str(ROOT))}\n{step}").splitlines():
                if line.strip(" ."):
                    print(f"    {line}")
        return guest.fetch("/tmp/demo")


def show_events(trace):
    """Print the moment at which tar opens its first file."""
    lines = run("babeltrace2", "--no-delta", trace.path).splitlines()
    opens_first_file = re.compile(r'syscall_entry_openat: .* filename = "COPYING"').search
    first = next((i for i, line in enumerate(lines) if opens_first_file(line)), 0)
    switches = [line for line in lines[first + EVENTS_SHOWN :] if " sched_switch: " in line]
    print("\nSome events, as babeltrace2 prints them:\n")
    print("\n".join([*lines[first : first + EVENTS_SHOWN], "...", *switches[:2]]))


def show_ranking(title, names):
    print(f"\n{title}:")
    for name, count in collections.Counter(names).most_common(RANKS_SHOWN):
        print(f"  {count:8,}  {name}")


def show_summary(trace):
    events = trace.events
    kinds = len({event.name for event in events})
    seconds = (events[-1].time - events[0].time) / 1e9
    print(f"\nRecorded {len(events):,} events of {kinds} kinds in {seconds:.1f} s;", end=" ")
    print(f"{trace.discarded:,} were discarded.")
    show_ranking("Commonest events", (event.name for event in events))
    show_ranking("Programs started", (e["filename"] for e in trace.named("sched_process_exec")))


def main():
    sys.stdout.reconfigure(line_buffering=True)
    linux = kernel.selected()
    folder = OUTPUT / "trace"
    with tempfile.TemporaryDirectory() as scratch:
        recorded = record(linux, Path(scratch))
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(recorded, folder)

    progress("Reading the trace")
    trace = Trace(folder)
    show_events(trace)
    show_summary(trace)
    print(f"\nThe trace is in {folder}")
    print("Open that folder in Trace Compass, or read it all with:")
    print(f"    babeltrace2 {shlex.quote(str(folder))} | less -S")
