# SPDX-License-Identifier: GPL-2.0
"""babeltrace2 reads back the random types and values of random_trace.c, in both formats."""

import json
import subprocess
from pathlib import Path

import pytest
from machines import on_other_machines

from harness import babeltrace, readers
from harness.architectures import AMD64

SECOND = 10**9
# A frequency, and an offset in nanoseconds.
CLOCKS = [
    (SECOND, 0),
    (SECOND, 1_700_000_000 * SECOND + 5),
    (SECOND, -1),
    (19_200_000, -SECOND),
    (10 * SECOND, 1_700_000_000 * SECOND + 999_999_999),
    (32_768_000, -86_400 * SECOND - 700_000),
]
KINDS = "integer enum tag flag bool bits varint real text blob list struct variant optional level"

with_every_reader = pytest.mark.parametrize(("ctf", "reader"), [(1, "2.0"), (1, "2.1"), (2, "2.1")])


@pytest.fixture
def make_trace(build_unit, tmp_path):
    """Writes a trace in tmp_path/trace, and returns what a reader should find in it."""

    def make(seed, ctf, architecture=AMD64):
        folder = tmp_path / "trace"
        folder.mkdir()
        clock = CLOCKS[seed % len(CLOCKS)]
        program = [*architecture.runner(), build_unit("random_trace", architecture)]
        command = [*program, folder, *map(str, (seed, *clock))]
        written = subprocess.check_output(command, text=True)
        (folder / f"metadata.{ctf}").rename(folder / "metadata")
        (folder / f"metadata.{3 - ctf}").unlink()
        return folder, clock, written

    return make


def read_back(ctf, reader, folder, clock, written):
    script = Path(__file__).with_name("read_back.py")
    command = [*babeltrace.python(reader), script, folder, *map(str, (ctf, *clock))]
    done = subprocess.run(command, input=written, text=True, capture_output=True)

    assert done.returncode == 0, done.stderr
    assert set(done.stdout.split()) == set(KINDS.split())


@pytest.mark.parametrize("seed", range(len(CLOCKS)))
@with_every_reader
def test_every_value_reads_back(make_trace, ctf, reader, seed):
    read_back(ctf, reader, *make_trace(seed, ctf))


@on_other_machines
@pytest.mark.parametrize("seed", [1, 5])
@with_every_reader
def test_the_trace_of_another_machine_reads_back(make_trace, ctf, reader, seed, architecture):
    folder, *rest = make_trace(seed, ctf, architecture)
    magics = {path.read_bytes()[:4] for path in folder.iterdir() if path.name != "metadata"}
    assert magics == {0xC1FC1FC1.to_bytes(4, architecture.byte_order)}
    read_back(ctf, reader, folder, *rest)


@pytest.mark.parametrize("ctf", [1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_the_metadata_suits_other_readers(make_trace, ctf, seed):
    folder, *_ = make_trace(seed, ctf)
    assert readers.faults((folder / "metadata").read_bytes().decode()) == []


def test_tsdl_is_ascii(make_trace):
    folder, *_ = make_trace(0, ctf=1)
    text = (folder / "metadata").read_bytes()
    assert text.startswith(b"/* CTF 1.8 */")
    assert text.isascii()
    assert b"\0" not in text


def test_ctf2_is_a_sequence_of_strict_json(make_trace):
    def without_repeats(pairs):
        assert len(dict(pairs)) == len(pairs)
        return dict(pairs)

    folder, *_ = make_trace(0, ctf=2)
    before, *texts = (folder / "metadata").read_bytes().decode().split("\x1e")
    fragments = [json.loads(text, object_pairs_hook=without_repeats) for text in texts]
    assert before == ""
    assert all(text.index("\n") == len(text) - 1 for text in texts)
    assert (fragments[0]["type"], fragments[0]["version"]) == ("preamble", 2)
    assert sum(fragment["type"] == "event-record-class" for fragment in fragments) == 80
