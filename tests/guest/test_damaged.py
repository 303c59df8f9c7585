# SPDX-License-Identifier: GPL-2.0
"""The reading commands, on folders that are damaged, foreign or just moved about."""

import random
import shutil
import struct

import pytest
from recorder import record

from harness.reading import attempt, ktrail
from harness.trace import Trace

pytestmark = pytest.mark.one_kernel


@pytest.fixture(scope="module")
def original(machine):
    events = "openat,close,dup2,dup3,socket,connect,execve,lseek,poll,clone,sched_*,lttng_*,block_*"
    return record(machine, f"-e '{events}' sh -c 'planted calls; true'").path


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original, tmp_path / "a b" / "trace")


def largest_stream(folder):
    return max(folder.glob("record_*"), key=lambda path: path.stat().st_size)


def rewrite(path, change):
    path.write_bytes(change(path.read_bytes()))


def remove_streams(folder):
    for path in folder.glob("record_*"):
        path.unlink()


DAMAGE = {
    "there is no file named 'metadata'": lambda at: (at / "metadata").unlink(),
    "metadata is empty": lambda at: (at / "metadata").write_text(""),
    "has metadata but no packets": remove_streams,
    "notes.txt is not a CTF stream": lambda at: (at / "notes.txt").write_text("hello"),
    "is damaged. libbabeltrace2 says": lambda at: rewrite(at / "metadata", lambda text: text[:999]),
    "/record_": lambda at: rewrite(largest_stream(at), lambda data: data[:-9]),
    "no kernel trace": lambda at: rewrite(
        at / "metadata", lambda text: text.replace(b'"kernel"', b'"ust"')
    ),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_the_cause_is_named(copy, message):
    DAMAGE[message](copy)
    for command in "show", "report":
        done = attempt(command, copy)
        assert done.returncode == 1 and message in done.stderr and not done.stdout


def test_what_is_no_trace(copy, tmp_path):
    (tmp_path / "perf.data").write_text("PERFILE2")
    other = shutil.copytree(copy, copy.with_name("other"))
    for path in other.glob("record_*"):
        rewrite(path, lambda data: data[:4] + bytes(16) + data[20:])
    for path, message in [
        (tmp_path / "absent", "No such file"),
        (tmp_path / "perf.data", "It is perf's"),
        (copy / "metadata", "Name the folder"),
        (copy.parent, f"holds 2 traces. Name one:\n    {other}\n    {copy}\n"),
    ]:
        done = attempt("show", path)
        assert done.returncode == 1 and message in done.stderr


def test_the_ways_to_name_a_folder(original, copy, tmp_path):
    (copy / ".DS_Store").write_text("from a desktop")
    (tmp_path / "link").symlink_to(copy)
    expected = ktrail("show", original)
    for path in f"{copy}/", copy.parent, tmp_path / "link":
        assert ktrail("show", path) == expected
    assert attempt("show", ".", cwd=copy).stdout == expected


@pytest.mark.parametrize("rounds", [40, pytest.param(600, marks=pytest.mark.slow)])
def test_changed_fields_do_no_harm(copy, rounds):
    """Bytes are changed where events lie, and the metadata gets other names and types."""
    stream, metadata = largest_stream(copy), copy / "metadata"
    data, text = stream.read_bytes(), metadata.read_bytes()
    names = (
        b"_tid _prev_tid _next_tid _child_tid _ret _fd _filename _comm _fds _v4addr _flags".split()
    )
    commands = [["show"], ["show", "--json"], ["report"], ["report", "sched"], ["report", "offcpu"]]
    commands += [["export", "-o", "/dev/null"]]
    statuses = set()
    for seed in range(rounds):
        chance = random.Random(seed)
        changed = bytearray(data)
        for _ in range(chance.choice([1, 5, 30])):
            changed[chance.randrange(100, len(data))] = chance.choice(
                [0, 1, 255, chance.randrange(256)]
            )
        stream.write_bytes(changed if seed % 3 else data)
        a, b = (name + b";" for name in chance.sample(names, 2))
        metadata.write_bytes(
            text if seed % 3 else text.replace(a, b"\0").replace(b, a).replace(b"\0", b)
        )
        done = attempt(*commands[seed // 3 % len(commands)], copy)
        assert done.returncode == 0 or done.returncode in (1, 3) and "damaged" in done.stderr, seed
        statuses.add(done.returncode)
    assert 0 in statuses and len(statuses) > 1


@pytest.mark.parametrize("length", [2**28 - 1, 2**31])
def test_a_false_length_does_not_take_the_machines_memory(copy, length):
    fork = Trace(copy).named("sched_process_fork")[0]
    true, false = (struct.pack("<iI", fork["child_tid"], count) for count in (1, length))
    rewrite(copy / f"record_{fork.cpu}", lambda data: data.replace(true, false))
    done = attempt("show", copy)
    assert done.returncode == 1 and "takes over 2 GiB to read" in done.stderr
