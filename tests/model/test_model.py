# SPDX-License-Identifier: GPL-2.0
"""Searches the ring's model exhaustively, and shows that it fails when a step is removed."""

import re
import shutil
from pathlib import Path

import pytest

from harness.host import DIE_WITH_PARENT, run

MEMORY_LIMIT_MB = 6000


def bounds(
    *, overwrite=0, slots=2, levels=2, events, sizes, calls, snapshots=0, timed=0, crashes=0
):
    """The model's parameters, which ring.pml explains."""
    return {
        "OVERWRITE": overwrite,
        "N": slots,
        "LEVELS": levels,
        "EVENTS": events,
        "MIN_SIZE": min(sizes),
        "MAX_SIZE": max(sizes),
        "CALLS": calls,
        "SNAPSHOTS": snapshots,
        "TIMED": timed,
        "CRASHES": crashes,
    }


QUICK = {
    "discard": bounds(events=3, sizes=[1, 2], calls=2),
    "overwrite": bounds(overwrite=1, events=3, sizes=[1, 2], calls=1),
    "one_slot": bounds(slots=1, events=2, sizes=[1, 2, 3], calls=2, snapshots=1),
    "three_levels": bounds(overwrite=1, levels=3, events=3, sizes=[2], calls=1, snapshots=1),
    "time": bounds(events=2, sizes=[1], calls=1, timed=1),
    "beacons": bounds(overwrite=1, levels=1, events=2, sizes=[2], calls=2, timed=1),
    "end_packet": bounds(overwrite=1, levels=1, events=2, sizes=[2], calls=1, snapshots=1, timed=1),
    "crash": bounds(overwrite=1, levels=3, events=3, sizes=[1], calls=0, crashes=1),
    "crash_time": bounds(events=2, sizes=[1], calls=0, timed=1, crashes=1),
}

SLOW = {
    "discard_more_calls": bounds(events=3, sizes=[1, 2], calls=3, snapshots=1),
    "overwrite_more_calls": bounds(overwrite=1, events=3, sizes=[1, 2], calls=3, snapshots=1),
    "discard_three_levels": bounds(levels=3, events=4, sizes=[1, 2], calls=1),
    "overwrite_three_levels": bounds(overwrite=1, levels=3, events=4, sizes=[1, 2], calls=1),
    "nested_beacons": bounds(events=2, sizes=[1, 2], calls=2, timed=1),
    "nested_end_packets": bounds(slots=1, events=2, sizes=[2, 3], calls=2, snapshots=1, timed=1),
    "time_three_events": bounds(overwrite=1, events=3, sizes=[1], calls=0, timed=1),
    "crash_and_flush": bounds(overwrite=1, events=3, sizes=[1, 2], calls=1, crashes=1),
}

# Violations, as spin words them.
TORN = r"window\[i\]\.content|extent\.limit"
STUCK = r"invalid end state"
UNCOUNTED = r"seen_discarded==unrecorded_events"
NEEDLESS_DISCARD = r"depth>1"
STEPS_BACK = r">=time|>=seen_time"
BEFORE_BEACON = r"beacon_time"
OVERLAPS_END_PACKET = r"end_packet\.begin_time"
SHORT_STAMP_WRAPS = r"has_short_stamp"
TORN_IN_A_CRASH = r"content==i"

# Each step, a search that passes with it, and what that search finds without it.
STEPS = {
    "RECHECK": ("three_levels", TORN),
    "WAIT": ("three_levels", TORN),
    "REPUBLISH": ("three_levels", STUCK),
    "OUTERMOST_RULE": ("three_levels", TORN),
    "UNFINISHED_CHECK": ("three_levels", TORN),
    "ROOM_CHECK": ("discard", TORN),
    "CATCH_UP": ("beacons", NEEDLESS_DISCARD),
    "NOTE_CLEARING": ("discard", TORN),
    "EXTRA_PACKET": ("one_slot", UNCOUNTED),
    "EXTRA_UPDATE": ("one_slot", UNCOUNTED),
    "SECOND_PACKET": ("one_slot", UNCOUNTED),
    "TIME_FLOOR": ("time", STEPS_BACK),
    "FAST_TIME_FLOOR": ("time", STEPS_BACK),
    "LATEST_TIME": ("time", STEPS_BACK),
    "READER_TIME": ("time", STEPS_BACK),
    "LATE_LAST_TIME": ("time", SHORT_STAMP_WRAPS),
    "BEACON_STAMP": ("beacons", BEFORE_BEACON),
    "END_RECHECK": ("end_packet", BEFORE_BEACON),
    "END_BEGINNING": ("end_packet", OVERLAPS_END_PACKET),
    "NEW_RUN": ("crash", TORN_IN_A_CRASH),
    "NESTED_LONG_STAMP": ("crash_time", SHORT_STAMP_WRAPS),
}

SOURCES = sorted(Path(__file__).parent.glob("*.pml"))


def search(folder, defines, optimisation):
    """Build and run the verifier, which stops at the first violation. Return its report."""
    for source in SOURCES:
        shutil.copy(source, folder)
    run(
        "spin",
        *(f"-D{name}={value}" for name, value in defines.items()),
        "-a",
        "ring.pml",
        cwd=folder,
    )
    # Partial order reduction is unsound with the "provided" clause that nests the writers.
    options = ["-DSAFETY", "-DNOREDUCE", "-DNOFAIR", f"-DMEMLIM={MEMORY_LIMIT_MB}"]
    run("gcc", optimisation, "-w", *options, "-o", "pan", "pan.c", cwd=folder)
    return run(*DIE_WITH_PARENT, "./pan", "-n", "-b", "-w22", cwd=folder)


def assert_holds(report):
    assert "Full statespace search" in report, report
    assert re.search(r"errors: 0$", report, re.MULTILINE), report
    assert not re.search("not completed|too small|out of memory|MEMLIM", report), report


@pytest.mark.parametrize("name", QUICK)
def test_model_holds(tmp_path, name):
    assert_holds(search(tmp_path, QUICK[name], "-Og"))


@pytest.mark.slow
@pytest.mark.parametrize("name", SLOW)
def test_bigger_model_holds(tmp_path, name):
    assert_holds(search(tmp_path, SLOW[name], "-O2"))


@pytest.mark.parametrize("step", STEPS)
def test_model_fails_without(tmp_path, step):
    name, violation = STEPS[step]
    report = search(tmp_path, QUICK[name] | {f"WITHOUT_{step}": 1}, "-O0")
    assert re.search(rf"^pan:1: .*({violation})", report, re.MULTILINE), report


def test_every_switch_is_tried():
    text = "".join(source.read_text() for source in SOURCES)
    assert set(re.findall(r"def WITHOUT_(\w+)", text)) == set(STEPS)
