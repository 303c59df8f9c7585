# SPDX-License-Identifier: GPL-2.0
"""A crash at any instruction of the ring's code leaves a trace that babeltrace2 reads in full."""

import collections
import struct
import subprocess

from harness import babeltrace, build
from harness.host import BUILD, ROOT, run
from recover.command import recover
from recover.dumps import RING, STREAM_ID, Memory, tsdl, write_raw

# As in crash_steps.c.
STATE = struct.Struct("<QQ2048s")
TICK = 100_000_000
SLOT_SIZE, SLOTS = 256, 4
FIELDS = "u32 number; u32 id; u16 size; u8 filler[22];"

# babeltrace2 keeps each stream's file open.
STREAMS_PER_TRACE = 250


def states():
    sources = [ROOT / "tests/recover/crash_steps.c", *sorted(ROOT.glob("lib/ring/*.c"))]
    # Without sanitizers, whose instructions would be stepped through too.
    program = build.compile_program(BUILD / "unit/crash_steps", sources, ["-O2"])
    return sorted(set(STATE.iter_unpack(subprocess.check_output([program]))))


def bits(mask):
    return {number for number in range(64) if mask >> number & 1}


def as_cpu(ring, cpu):
    """So that many rings fit into one trace."""
    ring = bytearray(ring)
    struct.pack_into("<Q", ring, 168, cpu)
    struct.pack_into("<I", ring, 224, cpu)
    return bytes(ring)


def check_events(events, filled, committed, ring):
    numbers = [event["number"] for event in events]
    assert len(set(numbers)) == len(numbers) and set(numbers) <= bits(filled)
    for event in events:
        assert event["filler"] == [event["number"]] * 22
        assert event.time % TICK == 0 and event.time > event["number"] * TICK

    # Only the oldest may be gone, four with each packet whose slot was taken.
    head, overwrites, consumed = struct.unpack_from("<Q60xI56xQ", ring)
    overwritten = (head - 1) // SLOT_SIZE + 1 - SLOTS
    if not overwrites:
        overwritten = min(overwritten, consumed // SLOT_SIZE)
    assert {number for number in bits(committed) if number >= 4 * overwritten} <= set(numbers)


def check_batch(batch, folder):
    memory = Memory()
    memory.add_metadata(tsdl(fields=FIELDS))
    for cpu, (_, _, ring) in enumerate(batch):
        memory.add_region(as_cpu(ring, cpu), RING, STREAM_ID, cpu)
    found = recover(write_raw(folder / "raw", memory.pieces))
    run(*babeltrace.command("2.0"), "--output-format=dummy", found.folder)

    trace = found.trace()
    events, stamps = collections.defaultdict(list), collections.defaultdict(list)
    for packet in trace.packets:
        events[packet.cpu] += packet.events
        stamps[packet.cpu] += [packet.begin, *(event.time for event in packet.events), packet.end]
    for cpu, state in enumerate(batch):
        check_events(events[cpu], *state)
        assert stamps[cpu] == sorted(stamps[cpu])
    assert trace.lost_packets == 0
    assert trace.discarded == sum(struct.unpack_from("<Q", ring, 32)[0] for _, _, ring in batch)


def test_crash_at_every_step(tmp_path):
    every = states()
    assert len(every) > 1000
    for first in range(0, len(every), STREAMS_PER_TRACE):
        check_batch(every[first : first + STREAMS_PER_TRACE], tmp_path)
