# SPDX-License-Identifier: GPL-2.0
"""ktrail recover on dumps as their writers leave them: flattened, piped, split, or from QEMU."""

import gzip
import itertools
import os
import random
import resource
import signal
import struct
import subprocess
from pathlib import Path

import pytest

from harness import build
from harness.host import run
from recover.command import FAILED, PARTIAL, recover
from recover.dumps import (
    KEPT,
    PAGE,
    elf_core,
    elf_headers,
    flattened,
    in_writes,
    kdump_file,
    with_session,
)

MIB = 1 << 20


@pytest.fixture
def save(tmp_path):
    def save_file(content, name="dump"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save_file


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("write", [elf_core, kdump_file])
def test_flattened_in_any_order(save, write, piped):
    dump = write(with_session().pieces)
    writes = in_writes(dump, 50)
    random.Random(1).shuffle(writes)
    # Later writes replace this one, also where they are all zeros.
    writes = [(0, b"\xff" * len(dump)), (5, b""), *writes]
    found = recover(save(flattened(writes) + bytes(MIB)), piped=piped)
    assert (found.numbers(), found.complaints) == (KEPT, "")
    assert found.files == recover(save(dump)).files


@pytest.mark.parametrize(
    "sample", sorted(Path(__file__).parent.glob("samples/version-*")), ids=os.path.basename
)
def test_each_version_flattened(save, sample):
    dump = gzip.decompress(sample.read_bytes())
    assert recover(save(flattened(in_writes(dump))), piped=True).files == recover(save(dump)).files


@pytest.mark.parametrize(
    "end, message",
    [
        (b"", "cut short: it ends at byte"),
        (bytes(PAGE), "damaged: nothing can be used from byte"),
        (struct.pack(">QQ", 2**62, 1) + b"!", "damaged: nothing can be used from byte"),
        (struct.pack(">Qq", 0, -1) + b"!", "damaged: nothing can be used from byte"),
    ],
    ids=["no end mark", "zeros", "offset", "size"],
)
def test_flattened_keeps_what_precedes_a_fault(save, end, message):
    sound = flattened(in_writes(kdump_file(with_session().pieces)))[:-16]
    found = recover(save(sound + end), status=PARTIAL)
    assert found.numbers() == KEPT and f"{message} {len(sound)}\n" in found.complaints


def test_a_pipe_needs_little_memory(save):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (8 * MIB, 8 * MIB))

    pieces = with_session().pieces | {64 * MIB: b"\1" * 24 * MIB}
    for dump in elf_core(pieces), flattened([(0, elf_core(pieces))]):
        assert recover(save(dump), piped=True, preexec_fn=limit).numbers() == KEPT


def copy_made_with(tmpdir, output):
    """Kills a recovery that is reading a pipe, and returns the folder of its copy."""
    command = [build.command(), "recover", "-", "-o", output]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env={"TMPDIR": tmpdir}) as process:
        # This is more than a pipe holds, so the copy has begun once it is written.
        process.stdin.write(elf_headers([(0, 2 * MIB, 2 * MIB)]) + b"\1" * MIB)
        process.stdin.flush()
        fds = Path(f"/proc/{process.pid}/fd").iterdir()
        links = [os.readlink(fd) for fd in fds if int(fd.name) > 2]
        process.kill()
    assert process.returncode == -signal.SIGKILL
    (copy,) = [link for link in links if link.endswith(" (deleted)")]
    return Path(copy).parent


def is_in_memory(folder):
    return run("stat", "--file-system", "--format=%T", folder).strip() in ("tmpfs", "ramfs")


def test_the_copy_is_on_a_disk_and_has_no_name(tmp_path):
    if is_in_memory("/var/tmp") or not is_in_memory("/dev/shm"):
        pytest.skip("needs /var/tmp on a disk and /dev/shm in memory")
    usual = Path("/var/tmp").resolve()
    assert copy_made_with("/dev/shm", tmp_path / "1") == usual
    assert copy_made_with("", tmp_path / "2") == usual
    wanted = usual if is_in_memory(tmp_path) else tmp_path
    assert copy_made_with(tmp_path, tmp_path / "3") == wanted
    assert not list(filter(Path.is_file, tmp_path.rglob("*")))


def split(save, cuts, memory=None, **options):
    """The parts that begin this many frames after the memory's first page."""
    pieces = (memory or with_session()).pieces
    size = len(pieces[min(pieces)])
    bounds = [0, *(min(pieces) // size + cut for cut in cuts), max(pieces) // size + 1]
    return [
        save(kdump_file(pieces, part=range(*ends), **options), "part-{}-{}".format(*ends))
        for ends in itertools.pairwise(bounds)
    ]


@pytest.mark.parametrize("order, bits, size", [("<", 64, PAGE), (">", 64, 65536), ("<", 32, PAGE)])
def test_parts_in_any_order(save, order, bits, size):
    parts = split(save, [3, 9], with_session(order=order, page_size=size), order=order, bits=bits)
    for named in itertools.permutations(parts):
        found = recover(*named)
        assert (found.numbers(), found.complaints) == (KEPT, "")


def test_parts_that_add_nothing(save):
    first, empty, last = split(save, [9, 9])
    cut_copy = save(last.read_bytes()[:-100], "copy")
    for named in (last, first), (cut_copy, last, empty, first, first):
        found = recover(*named)
        assert (found.numbers(), found.complaints) == (KEPT, "")


def test_missing_parts_are_named_as_that(save):
    # The third has only the ring's last two slots, and the fourth its index.
    parts = split(save, [3, 12, 16])
    for part in parts:
        complaints = recover(part, status=(FAILED, PARTIAL)).complaints
        assert f"{part} is only one part of a split dump" in complaints
        assert "damaged" not in complaints and "has no" not in complaints

    found = recover(parts[3], parts[0], parts[1], status=PARTIAL)
    assert found.numbers() == list(range(400, 600))
    assert "only some parts" in found.complaints and "damaged" not in found.complaints


def test_a_cut_part_is_the_one_blamed(save):
    memory = with_session()
    memory.add_page(b"the last")
    first, last = split(save, [9], memory)
    last.write_bytes(last.read_bytes()[:-1])
    found = recover(first, last, status=PARTIAL)
    assert found.numbers() == KEPT
    assert f"{last} is cut short" in found.complaints and str(first) not in found.complaints


def test_files_that_do_not_belong_together(save):
    first, last = split(save, [9])
    pieces = with_session().pieces
    for other, message in [
        (save(last.read_bytes().replace(b"host", b"twin"), "twin"), "parts of different dumps"),
        (split(save, [5])[1], "overlap"),
        (save(kdump_file(pieces), "whole"), "whole is no part"),
        (save(elf_core(pieces), "core"), "core is no part"),
    ]:
        assert message in recover(first, other, status=FAILED).complaints


@pytest.mark.parametrize("compress", [False, True])
def test_blocks_larger_than_the_kernels_pages(save, compress):
    """QEMU stores every arm64 guest in blocks of 64 KiB."""
    blocks = {}
    for address, page in with_session().pieces.items():
        within = address % 65536
        blocks.setdefault(address - within, bytearray(65536))[within : within + PAGE] = page
    found = recover(save(kdump_file(blocks, compress=compress, kernel_page=PAGE)))
    assert (found.numbers(), found.complaints) == (KEPT, "")


def test_a_dump_that_its_writer_could_not_finish(save):
    dump = bytearray(kdump_file(with_session().pieces))
    dump[424] |= 8
    found = recover(save(dump), status=PARTIAL)
    assert found.numbers() == KEPT and "ran out of room" in found.complaints
