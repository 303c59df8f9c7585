# SPDX-License-Identifier: GPL-2.0
"""The stored sample of reserved memory, through the reader's fuzzer; and the recorder's file."""

import gzip
import random
import re
import struct
import zlib

from harness import build
from harness.host import ROOT
from recover.make_box_sample import RECORD

SAMPLE = ROOT / "tests/recover/samples/box-1.gz"
FLAGS = ["-D_GNU_SOURCE", f"-I{ROOT}/include/uapi"]
PARTS = "box kernel_log metadata reading records region ring seals segments session"
SHARED = ["tools/command.c", "tools/progress.c", "tools/text.c"]
RING, SEAL_SIZE = 5, 48


def without_checksums(half):
    """With each set to 0, once it is found right."""
    half = bytearray(half)
    for found in re.finditer(b"ktrailbx", bytes(half)):
        at, body = found.start(), found.start() + RECORD.size
        kind, _, size, body_crc, _, crc = RECORD.unpack_from(half, at)[2:]
        assert crc == zlib.crc32(half[at : body - 4])
        if body_crc != zlib.crc32(half[body : body + size]):
            half[at] = 0  # a note under a declaration
        struct.pack_into("<3I", half, body - 12, 0, 0, 0)
        if kind == RING:
            seals = sum(struct.unpack_from("<2Q", half, body))
            for seal in range(seals, seals + 64 * SEAL_SIZE, SEAL_SIZE):
                struct.pack_into("<3I", half, seal + 36, 0, 0, 0)
    return half


def test_fuzz_the_reader(tmp_path, monkeypatch):
    (tmp_path / "half").write_bytes(without_checksums(gzip.decompress(SAMPLE.read_bytes())))
    monkeypatch.setenv("BOX_SAMPLE", str(tmp_path / "half"))
    (tmp_path / "corpus").mkdir()
    for seed in range(20):
        (tmp_path / f"corpus/{seed}").write_bytes(random.Random(seed).randbytes(seed * 40))
    sources = [*SHARED, "tools/client/status.c", *(f"tools/recover/{x}.c" for x in PARTS.split())]
    fuzzer = build.fuzzer("box_fuzz", *sources, flags=FLAGS)
    build.fuzz(fuzzer, tmp_path / "corpus", "-runs=3000", "-close_fd_mask=2")


def test_fuzz_the_recorders_file(tmp_path):
    text = (ROOT / "tools/recorder/recorder.conf").read_text()
    (tmp_path / "default").write_text(text)
    (tmp_path / "all").write_text(re.sub(r"(?m)^#(?=\S)|^# .*\n", "", text))
    sources = ["tools/recorder/config.c", "tools/record/options.c", "tools/client/filter.c"]
    sources += [*SHARED, "tools/units.c"]
    fuzzer = build.fuzzer("config_fuzz", *sources, flags=[*FLAGS, "-Dexit=leave"])
    build.fuzz(fuzzer, tmp_path, "-runs=30000", "-close_fd_mask=2")
