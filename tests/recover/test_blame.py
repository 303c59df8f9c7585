# SPDX-License-Identifier: GPL-2.0
"""A sound dump is never called cut or damaged, since its owner might then delete it."""

import itertools
import re
import resource
import struct

import pytest

from harness import build
from harness.host import BUILD, ROOT
from recover.command import FAILED, OK, PARTIAL, ktrail, recover
from recover.dumps import KEPT, PAGE, elf_core, flattened, in_writes, kdump_file, with_session

MIB = 1 << 20
BLAME = re.compile(r"\bcut\b|damaged|has no|is empty")
FORMS = {
    "elf": elf_core,
    "kdump": kdump_file,
    "flattened": lambda pieces: flattened(in_writes(kdump_file(pieces))),
}


def saved(tmp_path, content):
    (tmp_path / "dump").write_bytes(content)
    return tmp_path / "dump"


def limited(kind, value):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (value, value))}


@pytest.fixture(scope="module")
def failing():
    """Gives the environment in which one call fails: see faults.c."""
    sources, flags = [ROOT / "tests/recover/faults.c"], ["-shared", "-fPIC", "-D_GNU_SOURCE"]
    library = build.compile_program(BUILD / "recover/faults.so", sources, flags)
    return lambda call, at: {"LD_PRELOAD": library, "FAIL_CALL": call, "FAIL_AT": str(at)}


@pytest.mark.parametrize("form", ["elf", "kdump"])
@pytest.mark.parametrize(
    "call, cause", [("pread", "Input/output error"), ("malloc", "out of memory|allocate memory")]
)
def test_each_call_fails_in_turn(tmp_path, failing, form, call, cause):
    dump = saved(tmp_path, FORMS[form](with_session().pieces))
    whole = recover(dump).files
    for at in itertools.count(1):
        folder = tmp_path / str(at)
        done = ktrail("recover", dump, "-o", folder, env=failing(call, at), text=True)
        if "(injected)" not in done.stderr:
            break
        assert not BLAME.search(done.stderr), at
        if done.returncode == OK:
            assert {name: (folder / name).read_bytes() for name in whole} == whole, at
        else:
            assert done.returncode in (FAILED, PARTIAL), at
            assert re.search(cause, done.stderr), at
    assert at > 5


def test_too_little_memory_for_the_bitmap(tmp_path):
    dump = saved(tmp_path, kdump_file(with_session(address=1 << 38).pieces))
    found = recover(dump, status=FAILED, **limited(resource.RLIMIT_DATA, 4 * MIB))
    assert found.complaints == "ktrail recover: out of memory\n"


def test_a_size_that_no_memory_would_hold_is_damage(tmp_path):
    dump = bytearray(kdump_file(with_session().pieces, kernel_page=PAGE))
    struct.pack_into("<Q", dump, PAGE + 56, 1 << 50)
    assert "damaged in its headers" in recover(saved(tmp_path, dump), status=FAILED).complaints


@pytest.mark.parametrize("form", FORMS)
def test_too_few_descriptors(tmp_path, form):
    dump = saved(tmp_path, FORMS[form](with_session().pieces))
    found = recover(dump, status=FAILED, **limited(resource.RLIMIT_NOFILE, 4))
    assert "Too many open files" in found.complaints and not BLAME.search(found.complaints)
    assert recover(dump, **limited(resource.RLIMIT_NOFILE, 5)).numbers() == KEPT


def test_no_room_for_the_copy(tmp_path):
    dump = saved(tmp_path, FORMS["flattened"](with_session().pieces))
    for options, cause in [
        (limited(resource.RLIMIT_FSIZE, PAGE), "File too large"),
        ({"env": {"TMPDIR": tmp_path / "absent"}}, "absent: No such file"),
    ]:
        complaints = recover(dump, status=FAILED, **options).complaints
        assert "cannot keep a copy" in complaints and cause in complaints
        assert not BLAME.search(complaints)


@pytest.mark.parametrize("method, name", [(2, "LZO"), (4, "snappy"), (0x20, "zstd")])
def test_a_compression_that_the_library_lacks(tmp_path, failing, method, name):
    dump = saved(tmp_path, kdump_file(with_session().pieces, method=method))
    complaints = recover(dump, status=FAILED, env=failing("kdump_read", 1)).complaints
    assert f"compressed with {name}, which this machine's libkdumpfile lacks" in complaints
    assert not BLAME.search(complaints)


def test_a_compression_of_the_future(tmp_path):
    dump = saved(tmp_path, kdump_file(with_session().pieces, method=0x40))
    complaints = recover(dump, status=FAILED).complaints
    assert "compressed with a newer method" in complaints and not BLAME.search(complaints)
