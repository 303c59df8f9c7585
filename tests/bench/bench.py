# SPDX-License-Identifier: GPL-2.0
"""Measures the parts in $PARTS for the tracers in $TRACERS, and reports.

Figures are kept under build/, so a tracer that is left out appears with its latest ones.
"""

import json
import os

from bench import (
    chart,
    commands,
    compiling,
    events,
    functions,
    mixed,
    profile,
    reserved,
    ring,
    streaming,
    timings,
)
from bench.tracers import DRIVERS, OURS, PEER
from harness import build, kernel
from harness.architectures import AMD64
from harness.host import BUILD, ROOT, HarnessError, progress

# Name: the tracers that it applies to, and what yields one's figures as (table, row, value).
PARTS = {
    "events": (list(DRIVERS), events.usual),
    "mixed": ([OURS, "ftrace"], mixed.measure),
    "functions": ([OURS, "ftrace"], functions.measure),
    "reserved": ([OURS], reserved.measure),
    "worst": ([OURS, PEER], events.worst),
    "scale": ([OURS], events.crowded),
    "streaming": ([OURS, PEER], streaming.measure),
    "profile": ([OURS, "ftrace"], profile.measure),
    # These read a real clock, and so need an idle host.
    "ring": ([OURS], ring.measure),
    "compiling": ([OURS, PEER], compiling.measure),
    "setup": ([OURS, PEER, "ftrace"], timings.set_up),
    "latency": ([OURS], timings.latency),
    "recording": ([OURS], commands.recording),
    "reading": ([OURS], commands.reading),
}

PROGRAMS = "bench/workload bench/sustain bench/sessions bench/lateness guest/programs/crowd"


def chosen(variable, known):
    names = os.environ.get(variable, "").replace(",", " ").split() or list(known)
    if not set(names) <= set(known):
        raise HarnessError(f"{variable} may hold only these: {' '.join(known)}")
    return names


def load_tables(folder, part):
    """A part's values by table, row and tracer."""
    tables = {}
    for tracer in DRIVERS:
        if (kept := folder / f"{part}.{tracer}.json").exists():
            for table, row, value in json.loads(kept.read_text()):
                tables.setdefault(table, {}).setdefault(row, {})[tracer] = value
    return tables


def columns_of(table):
    return [tracer for tracer in DRIVERS if any(tracer in row for row in table.values())]


def spell(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def print_table(title, table):
    columns = columns_of(table)
    others = [tracer for tracer in (PEER, "ftrace") if {OURS, tracer} <= set(columns)]
    lines = [
        ["", *columns, *("over the peer" if each == PEER else "over ftrace" for each in others)]
    ]
    for name, row in table.items():
        values = [spell(row[each]) if each in row else "" for each in columns]
        shares = [
            f"{row[OURS] / row[each]:.3f}" if OURS in row and row.get(each) else ""
            for each in others
        ]
        lines.append([name, *values, *shares])
    print(f"\n{title}")
    for name, *cells in lines:
        print(f"  {name:<44}{''.join(f'{cell:>14}' for cell in cells)}".rstrip())


def report(linux, folder, parts):
    print(f"\nLinux {linux.release}. The peer is {PEER}.")
    for part in parts:
        for title, table in load_tables(folder, part).items():
            print_table(title, table)
            if title == events.INSTRUCTIONS:
                drawn = chart.draw(f"{title}, Linux {linux.release}", table, columns_of(table))
                (folder / "performance.svg").write_text(drawn)
                progress(f"Drew {folder.relative_to(ROOT)}/performance.svg")


def main():
    parts, tracers = chosen("PARTS", PARTS), chosen("TRACERS", DRIVERS)
    linux = kernel.selected()
    if linux.architecture is not AMD64:
        # Those guests have no other tracer, and none of the host's programs.
        parts, tracers = ["events"], [each for each in tracers if each in (OURS, "ftrace")]
    folder = BUILD / "bench" / linux.name
    folder.mkdir(parents=True, exist_ok=True)
    for program in PROGRAMS.split():
        build.guest_program(ROOT / f"tests/{program}.c", linux.architecture)

    for part in parts:
        applies_to, measure = PARTS[part]
        for tracer in filter(applies_to.__contains__, tracers):
            progress(f"Measuring {part}: {tracer}")
            figures = list(measure(linux, tracer))
            (folder / f"{part}.{tracer}.json").write_text(json.dumps(figures))
    report(linux, folder, parts)
