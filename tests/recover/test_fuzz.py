# SPDX-License-Identifier: GPL-2.0
"""Fuzzes the code that reads the forms of dumps, and index, ring and metadata pages."""

import pytest

from harness import build
from harness.host import ROOT
from recover.dumps import (
    INDEX,
    MARK,
    METADATA,
    PAGE,
    RING,
    STREAM_ID,
    UUID,
    Memory,
    flattened,
    kdump_file,
)

PARTS = ["boots", "metadata", "reading", "region", "ring", "segments", "session"]
SHARED = ["tools/command.c", "tools/progress.c", "tools/text.c"]
SOURCES = [*SHARED, "tools/output.c", *(f"tools/recover/{part}.c" for part in PARTS)]
FORM_PARTS = ["flattened", "kdump_header", "parts", "reading", "spool"]
FLAGS = ["-D_GNU_SOURCE", f"-I{ROOT}/include/uapi"]
TEXTS = [
    b'/* CTF 1.8 */\ttrace_name = "a\\303\\251";\tfreq = 1000;\toffset_s = -1;\toffset = 5;',
    b'\x1e{"trace_name":"a\\u0007\\"","frequency":1000,"seconds":1,"cycles":2}',
]
SHAPES = [("<", 2, TEXTS[0]), (">", 2, TEXTS[1]), ("<", 1, TEXTS[1]), ("<", 3, TEXTS[0])]


def seed(order, version, text):
    """In the form that tests/unit/recover_fuzz.c takes."""
    memory = Memory(order, address=0, version=version, step=1)
    memory.address = 0
    if version < 3:
        memory.add_metadata(text)
    else:
        # Its five pages are all frame 0, and the fresh preamble stands in for all the text.
        memory.add_page(memory.pack("QII", 16, 16, 1) + text)
        place = version, PAGE, 0, 1, memory.boot_id, UUID, METADATA, 0, 0, 5
        memory.add_page(MARK + bytes(4) + memory.pack(INDEX, *place))
    ring = memory.ring([[n, n + 1] for n in range(0, 12, 2)], slot_size=128, align=128)
    memory.address, memory.step = 3 * PAGE, -1
    memory.add_region(ring, RING, STREAM_ID, 0)
    pages = [memory.pieces[number * PAGE] for number in range(4)]
    return pages[0][:256] + pages[1][:112] + pages[2][:112] + ring


@pytest.mark.parametrize("runs", [30_000, pytest.param(500_000, marks=pytest.mark.slow)])
def test_fuzz(tmp_path, runs):
    program = build.fuzzer("recover_fuzz", *SOURCES, flags=FLAGS)
    for number, shape in enumerate(SHAPES):
        (tmp_path / f"seed-{number}").write_bytes(seed(*shape))
    build.fuzz(program, tmp_path, f"-runs={runs}", "-close_fd_mask=2")


@pytest.mark.parametrize("runs", [30_000, pytest.param(500_000, marks=pytest.mark.slow)])
def test_fuzz_forms(tmp_path, runs):
    """The seeds are in the form that tests/unit/dump_forms_fuzz.c takes."""
    sources = [*SHARED, *(f"tools/recover/{part}.c" for part in FORM_PARTS)]
    program = build.fuzzer("dump_forms_fuzz", *sources, flags=FLAGS)
    writes = [(40, b"later"), (0, b"first" * 9), (3, bytes(8)), (5000, b"far")]
    (tmp_path / "flattened").write_bytes(b"\0" + flattened(writes)[PAGE:])
    pieces = {8 * PAGE: bytes(PAGE)}
    for order, bits in ("<", 64), (">", 64), ("<", 32):
        parts = [
            kdump_file(pieces, order, part=part, bits=bits) for part in (range(4, 9), range(4))
        ]
        shares = [part[:444] + part[PAGE : PAGE + 104] for part in parts]
        (tmp_path / f"parts-{ord(order)}-{bits}").write_bytes(b"\1" + b"".join(shares))
    build.fuzz(program, tmp_path, f"-runs={runs}", "-close_fd_mask=2")
