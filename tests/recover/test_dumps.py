# SPDX-License-Identifier: GPL-2.0
"""ktrail recover on dumps of every shape, whole and damaged."""

import gzip
import os
import pty
import random
import re
import resource
import struct
import subprocess
from pathlib import Path

import pytest

from harness import build, reading
from harness.host import ROOT, run
from recover.command import FAILED, OK, PARTIAL, USAGE, ktrail, recover
from recover.dumps import (
    KEPT,
    PACKETS,
    PAGE,
    Memory,
    elf_core,
    elf_headers,
    flattened,
    in_writes,
    kdump_file,
    tsdl,
    with_session,
    write_raw,
)

OTHER_UUID = b"another session!"
MIB, GIB = 1 << 20, 1 << 30

FORMS = {
    "elf": lambda memory: elf_core(memory.pieces, memory.order),
    "elf32": lambda memory: elf_core(memory.pieces, memory.order, bits=32),
    "kdump": lambda memory: kdump_file(memory.pieces, memory.order),
    "plain kdump": lambda memory: kdump_file(memory.pieces, memory.order, compress=False),
    "flattened": lambda memory: flattened(in_writes(kdump_file(memory.pieces, memory.order))),
}


@pytest.fixture
def save(tmp_path):
    def save_dump(content, form="elf"):
        path = tmp_path / "dump"
        if form == "raw":
            return write_raw(path, content.pieces)
        path.write_bytes(FORMS[form](content) if isinstance(content, Memory) else content)
        return path

    return save_dump


@pytest.mark.parametrize(
    "sample", sorted(Path(__file__).parent.glob("samples/version-*")), ids=os.path.basename
)
def test_sample_of_each_version(sample, save):
    found = recover(save(gzip.decompress(sample.read_bytes())))
    messages = [event["msg"] for event in found.trace("sample").events]
    oldest = int(messages[0].split()[1])
    assert 1000 - oldest > PAGE // 25
    assert messages == [f"wrapped {n}" for n in range(oldest, 1000)] + [
        f"few {n}" for n in range(10)
    ]
    shown = [line["fields"]["msg"] for line in reading.lines(found.folder) if "fields" in line]
    assert shown == messages


def test_this_version_has_a_sample():
    version = re.search(r"DUMP_VERSION (\d+)", (ROOT / "include/uapi/ktrail/dump.h").read_text())[1]
    assert (Path(__file__).parent / f"samples/version-{version}.elf.gz").exists()


@pytest.mark.parametrize("form", [*FORMS, "raw"])
@pytest.mark.parametrize("order, page_size", [("<", PAGE), (">", 65536)])
def test_machines_and_formats(save, form, order, page_size):
    found = recover(save(with_session(order=order, page_size=page_size), form))
    assert [(event["number"], event.time) for event in found.trace().events] == [
        (n, n) for n in KEPT
    ]
    assert found.complaints == ""
    assert found.summary == (
        "made: 4 packets, 3200 bytes of events, 1 stream, CTF 1.8\n"
        "  from 2001-09-09 01:46:40.000000200 to 2001-09-09 01:46:40.000000599 UTC\n"
    )


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("number, is_used", [(0, False), (1, True), (2, True), (3, False)])
def test_a_fresh_preamble_stands_in(save, order, number, is_used):
    old, new = tsdl(order=order), tsdl("made", order, booted=2_000_000_000)
    memory = Memory(order, version=3)
    rest = old.index(b"typealias integer { size = 27")
    preamble = b"%s/* longer */\n" % new[:rest]
    memory.add_metadata(old, fresh=(number, rest, preamble))
    memory.add_ring([[1, 2]])
    found = recover(save(memory))
    assert found.files[Path("made/metadata")] == (preamble + old[rest:] if is_used else old)
    assert found.trace().events[0].wall == (2 if is_used else 1) * 10**18 + 1
    assert ("2033-" if is_used else "2001-") in found.summary


def test_a_damaged_fresh_preamble_costs_only_the_date(save):
    memory = Memory(version=3)
    memory.add_metadata(tsdl(), fresh=(1, 100, b"scribbled over"))
    memory.add_ring([[1, 2]])
    assert recover(save(memory)).numbers() == [1, 2]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_ring_with_several_index_pages(save, version):
    memory = Memory(version=version)
    packets = [range(first, first + 3) for first in range(0, 3300, 3)]
    memory.add_session(packets, slots=1024)
    assert recover(save(memory)).numbers() == list(range(3 * 76, 3300))


def test_pipe(save):
    assert recover(save(with_session(), "raw"), piped=True).numbers() == KEPT


@pytest.mark.parametrize(
    "low, high, offset",
    [
        (MIB, 5 * GIB, lambda at: at),
        (MIB, 5 * GIB, lambda at: at - GIB if at > 4 * GIB else at),
        (2 * GIB, 5 * GIB, lambda at: at - 2 * GIB),
    ],
    ids=["hole kept", "hole closed", "memory from 2 GiB"],
)
def test_raw_image_with_a_hole(tmp_path, low, high, offset):
    memory = Memory(address=low)
    memory.add_metadata(tsdl())
    memory.address = high
    memory.add_ring(PACKETS)
    assert recover(write_raw(tmp_path / "raw", memory.pieces, offset)).numbers() == KEPT


@pytest.mark.parametrize("form", ["elf", "raw"])
def test_copies_of_index_pages_are_ignored(save, form):
    memory, older = with_session(address=32 * MIB), Memory(address=48 * MIB)
    older.add_session(PACKETS, "copied", OTHER_UUID)
    for distance in (-32 * MIB, 3 * PAGE):
        memory.pieces |= {at + distance: page for at, page in older.pieces.items()}
    found = recover(save(memory, form))
    assert (found.names, found.numbers(), found.complaints) == ({"made"}, KEPT, "")


def earlier_boot(version=2, booted=2_000_000_000):
    memory = Memory(address=2 * MIB, boot_id=b"a boot that was.", version=version)
    memory.add_session([[1, 2]], "earlier", OTHER_UUID, booted)
    return memory


def test_earlier_boot_is_left_out_whatever_its_clock_said(save):
    memory, earlier = with_session(), earlier_boot()
    earlier.pieces[earlier.witness] = bytes(PAGE)
    assert "another boot" in recover(save(earlier), status=FAILED).complaints

    memory.pieces |= earlier.pieces
    found = recover(save(memory))
    assert found.names == {"made"}
    option = re.search(r"--boot=\w+", found.complaints)[0]
    assert recover(save(memory), option).numbers("earlier") == [1, 2]


@pytest.mark.parametrize("version", [1, 2])
def test_without_evidence_the_later_boot_wins(save, version):
    for booted, winner in (999, "made"), (2_000_000_000, "earlier"):
        memory = with_session(version=version)
        memory.pieces |= earlier_boot(version, booted).pieces
        assert recover(save(memory)).names == {winner}


def test_an_old_layout_is_no_better_evidence_than_a_missing_witness(save):
    memory = with_session()
    del memory.pieces[memory.witness]
    memory.pieces |= earlier_boot(version=1, booted=999).pieces
    assert recover(save(memory), status=(OK, PARTIAL)).names == {"made"}


def test_newest_whole_generation_of_metadata_counts(save):
    memory = Memory()
    texts = [tsdl(f"generation {n}") + b"\n" * 3 * PAGE for n in range(3)]
    memory.add_metadata(texts[0], generation=0)
    memory.add_metadata(texts[1], generation=1)
    memory.add_metadata(texts[2], generation=2, length=0)
    memory.add_ring(PACKETS)
    assert recover(save(memory)).files[Path("generation 1/metadata")] == texts[1]


def test_ctf_2_session(save):
    memory = Memory()
    text = (
        '\x1e{"environment":{"hostname":"\\"trace_name\\":\\"no",'
        '"trace_name":"é \\"2\\"\\u0007"}}\n'
        '\x1e{"frequency":1000,"offset-from-origin":{"seconds":-1,"cycles":2000}}\n'
    ).encode()
    memory.add_metadata(text)
    memory.add_ring(PACKETS)
    found = recover(save(memory))
    assert found.files[Path('é "2"_/metadata')] == text
    assert "CTF 2\n  from 1970-01-01 00:00:01.200000000 to" in found.summary


def test_names_make_safe_and_distinct_folders(save):
    names = [
        "../up",
        "..",
        "/",
        "-rf",
        r"a\033[2J\012b",
        r"\303\251\377",
        "x" * 999,
        "",
        "metadata",
    ]
    memory = Memory()
    for number, name in enumerate([*names, "twin", "Twin"]):
        memory.add_session([[number]], name, bytes([number]) * 16)
    found = recover(save(memory))
    folders = ["_._up", "_.", "_", "_rf", "a_[2J_b", "é_", "x" * 199, "unnamed", "metadata-9"]
    for number, folder in enumerate([*folders, "twin", "Twin-11"]):
        assert (found.folder / folder / "channel7_0").read_bytes()[-4] == number
    assert len(found.names) == 11 and "\033" not in found.summary


def test_missing_page_costs_one_packet(save):
    memory = Memory()
    pages = memory.add_session(PACKETS)
    del memory.pieces[pages[1 + 3]]
    found = recover(save(memory), status=PARTIAL)
    assert found.numbers() == [n for n in KEPT if n // 100 != 3]
    assert found.trace().lost_packets == 1
    assert "made, channel 7, CPU 0: lost 1 packet" in found.complaints


def test_streams_are_kept_without_their_metadata(save):
    memory = Memory()
    chunks = memory.add_metadata(tsdl() + b"\n" * PAGE)
    memory.add_ring(PACKETS)
    del memory.pieces[chunks[1]]
    found = recover(save(memory), status=PARTIAL)
    assert found.summary == "made.without-metadata: 4 packets, at unknown times\n"
    (found.folder / "made.without-metadata/metadata").write_bytes(tsdl())
    assert found.numbers("made.without-metadata") == KEPT


@pytest.mark.parametrize(
    "change",
    [
        {"head": 0},
        {"head": 2**64 - 1},
        {"whole": 2**40},
        {"slot_mask": 2**64 - 1},
        {"slot_mask": 1000},
        {"data_mask": 2**31 - 1},
        {"data_offset": 2**64 - PAGE},
        {"data_offset": 0},
    ],
    ids=str,
)
def test_impossible_ring_spares_the_others(save, change):
    memory = with_session()
    memory.add_ring(PACKETS, cpu=1, **change)
    found = recover(save(memory), status=PARTIAL)
    assert found.numbers() == KEPT
    assert "CPU 1: lost the whole ring" in found.complaints


def test_damaged_and_newer_index_pages_are_reported(save):
    memory = with_session()
    index = memory.add_ring(PACKETS, cpu=1)[-1]
    memory.pieces[index] = memory.pieces[index][:-1] + b"!"
    memory.version = 200
    memory.add_ring(PACKETS, cpu=2)
    found = recover(save(memory), status=PARTIAL)
    assert found.numbers() == KEPT
    assert "1 damaged index page" in found.complaints and "version 200" in found.complaints


@pytest.mark.parametrize("form", ["elf", "raw"])
def test_no_damage_to_an_index_header_is_silent(save, form):
    memory = with_session()
    index = memory.add_ring(PACKETS, cpu=1)[-1]
    page = memory.pieces[index]
    for at in range(16, 104):
        memory.pieces[index] = page[:at] + bytes([page[at] ^ 2]) + page[at + 1 :]
        assert "1 damaged index page" in recover(save(memory, form), status=PARTIAL).complaints


def test_segments_that_share_their_bytes_are_refused(save):
    dump = bytearray(elf_headers([(n * GIB, MIB, MIB) for n in range(1000)]).ljust(MIB, b"\1"))
    for n in range(1000):
        struct.pack_into("<Q", dump, 64 + 56 * n + 8, 0)
    assert "on top of each other" in recover(save(dump), status=FAILED).complaints


def test_running_out_of_memory_leaves_nothing(save, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (16 * MIB, 16 * MIB))

    memory, size = Memory(), 32 * MIB
    memory.add_session([[1]], slot_size=size, slots=1, head=size - 1, whole=size - 1)
    done = ktrail("recover", save(memory), "-o", tmp_path / "out", preexec_fn=limit)
    assert (done.returncode, b"out of memory" in done.stderr) == (FAILED, True)
    assert not (tmp_path / "out").exists()


def test_discards_of_a_single_packet_are_counted(save):
    memory = Memory()
    memory.add_session([[1, 2]], discarded=5)
    found = recover(save(memory))
    assert (found.numbers(), found.trace().discarded) == ([1, 2], 5)
    assert "5 events discarded" in found.summary


@pytest.mark.parametrize("form", [*FORMS, "raw"])
def test_dump_cut_anywhere(save, form):
    # Downwards, so that index pages come before the pages that they list, and the witness last.
    memory = Memory(address=40 * PAGE, step=-1)
    memory.add_ring(PACKETS, scatter=reversed)
    memory.add_metadata(tsdl())

    whole = save(memory, form).read_bytes()
    outcomes = set()
    # Closer together at the end, where a compressed dump has its pages.
    for size in (len(whole) - 1 - len(whole) * n**2 // 40**2 for n in range(40)):
        found = recover(save(whole[:size]), status=(FAILED, PARTIAL, OK))
        numbers = found.numbers() if "made:" in found.summary else []
        assert numbers == [n for n in KEPT if n // 100 * 100 in numbers]
        assert found.complaints or numbers == KEPT
        outcomes.add(len(numbers))
    assert outcomes == {0, 100, 200, 300, 400}


@pytest.mark.parametrize("form", ["elf", "kdump"])
def test_damaged_headers_get_a_message(save, form):
    whole, chance = FORMS[form](with_session()), random.Random(1)
    places = [*range(8, 16), *range(16, 480, 4), *range(PAGE, PAGE + 104, 4)]
    for at in (at for at in places if at < len(whole)):
        value = chance.choice([0, 1, 0x7FFFFFFF, 0xFFFFFFFF, chance.getrandbits(24)])
        damaged = whole[:at] + struct.pack("<I", value) + whole[at + 4 :]
        recover(save(damaged), status=(OK, FAILED, PARTIAL))


def test_oversized_page_in_a_compressed_dump(save):
    memory = with_session()
    memory.add_page(b"the last")
    dump = bytearray(kdump_file(memory.pieces) + bytes(MIB))
    struct.pack_into("<I", dump, 4 * PAGE + 24 * (len(memory.pieces) - 1) + 8, MIB)
    found = recover(save(dump), status=PARTIAL)
    assert found.numbers() == KEPT and "1 of its" in found.complaints


@pytest.mark.parametrize(
    "content, message",
    [
        (b"", "is empty"),
        (b"some text\n" * 999, "no ELF or kdump file"),
        (gzip.compress(b"vmcore"), "zcat"),
        (b"makedumpfile", "cut short in its header"),
        (b"makedumpfile".ljust(PAGE, b"\0"), "knows only type 1, version 1"),
        (flattened([]), "is empty"),
        (b"\x7fELF", "ELF headers"),
        (b"KDUMP   ", "its headers"),
        (Path("/bin/true").read_bytes(), "not a dump"),
        (elf_core({0: b"no marks"}), "has no ktrail session"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_dump(save, content, message):
    assert message in recover(save(content), status=FAILED).complaints


def test_command_line(save, tmp_path):
    dump, new = save(with_session()), tmp_path / "new/parents/out"
    for words in [], ["what"], ["recover", dump], ["recover", "-o", new], ["recover", "-x"]:
        assert ktrail(*words).returncode == USAGE
    assert ktrail("recover", dump, "-o", new, "--boot=12").returncode == USAGE
    for wrong in tmp_path, tmp_path / "absent", "/dev/zero":
        assert ktrail("recover", wrong, "-o", new).returncode == FAILED
    assert not (tmp_path / "new").exists()

    assert re.fullmatch(rb"ktrail \d+\.\d+\.\d+\n", ktrail("--version").stdout)
    assert b"recover" in ktrail("--help").stdout
    assert b"--output=DIR" in ktrail("recover", "--help").stdout
    assert ktrail("recover", f"--output={new}/", dump).returncode == OK


def test_nothing_is_overwritten(save, tmp_path):
    dump = save(with_session())
    first = recover(dump)
    before = first.files, dump.read_bytes()
    for target in first.folder, dump:
        assert ktrail("recover", dump, "-o", target).returncode == FAILED
    assert (first.files, dump.read_bytes()) == before


def test_failed_write_leaves_nothing(save, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    done = ktrail("recover", save(with_session()), "-o", tmp_path / "out", preexec_fn=limit)
    assert (done.returncode, done.stdout) == (FAILED, b"")
    assert b"made/channel7_0: File too large" in done.stderr
    assert not (tmp_path / "out").exists()


def test_progress_on_a_terminal(save, tmp_path):
    ours, terminal = pty.openpty()
    command = [build.command(), "recover", save(with_session()), "-o", tmp_path / "out"]
    subprocess.run(command, stderr=terminal, stdout=subprocess.DEVNULL, check=True)
    assert re.search(rb"Scanning: \d+ MiB of \d+ \(\d+%\)", os.read(ours, PAGE))
    os.close(ours)
    os.close(terminal)


@pytest.mark.parametrize("form", ["raw", "elf", "kdump"])
def test_memory_stays_small(tmp_path, form):
    """A machine of 1 TiB, with 160 MiB that is not a hole in the file."""
    memory, dump = with_session(address=1024 * GIB), tmp_path / "dump"
    memory.pieces |= dict.fromkeys(range(0, 160 * MIB, PAGE), b"\1" * PAGE)
    if form == "kdump":
        dump.write_bytes(kdump_file(memory.pieces, compress=False))
    else:
        size = max(memory.pieces) + PAGE
        headers = elf_headers([(0, size, size)]) if form == "elf" else b""
        write_raw(dump, {-len(headers): headers} | memory.pieces, lambda at: at + len(headers))

    peak, folder = tmp_path / "peak", tmp_path / "out"
    summary = run("time", "-f%M", "-o", peak, build.command(), "recover", dump, "-o", folder)
    dump.unlink()
    assert "made: 4 packets" in summary
    assert int(peak.read_text()) < 100_000


def test_build_without_the_libraries(tmp_path):
    make = ["make", "-s", "-C", ROOT / "tools", f"OUT={tmp_path}", "CFLAGS=-Werror"]
    assert "libc6-dev" in run(*make, "CROSS_COMPILE=absent-")
    printed = run(*make, "dump_libraries=-labsent", "reading_modules=absent")
    needs = {f"recover x -o {tmp_path}/out": "libkdumpfile-dev", "show x": "libbabeltrace2-dev"}
    for words, package in needs.items():
        done = subprocess.run([tmp_path / "ktrail", *words.split()], capture_output=True, text=True)
        assert done.returncode == FAILED and package in done.stderr and package in printed
    needed = re.findall(r"NEEDED.*\[lib(\w+)", run("readelf", "--dynamic", tmp_path / "ktrail"))
    assert sorted(needed) == ["c", "inih", "z"]
