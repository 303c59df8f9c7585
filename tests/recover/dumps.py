# SPDX-License-Identifier: GPL-2.0
"""Makes the memory of an imaginary machine, as <ktrail/dump.h> describes it, and its dumps."""

import collections
import dataclasses
import struct
import zlib

PAGE = 4096
MARK = b"ktrail\0dump\0mark"
RING, METADATA = 1, 2
INDEX = "IIIQ16s16sIIII"
PACKET = "I16sIQQQQQQQI"
HEADER_SIZE = struct.calcsize(f"<{PACKET}")
PREAMBLE_SIZE = 8184
UUID = b"0123456789abcdef"

# An event has a compact header, and the payload of tests/unit/ring_fixture.h.
TSDL = """/* CTF 1.8 */
typealias integer { size = 8; align = 8; } := u8;
typealias integer { size = 16; align = 8; } := u16;
typealias integer { size = 32; align = 8; } := u32;
typealias integer { size = 64; align = 8; } := u64;
trace {
\tmajor = 1; minor = 8; byte_order = ORDER;
\tpacket.header := struct { u32 magic; u8 uuid[16]; u32 stream_id; u64 stream_instance_id; };
};
env {
\ttrace_name = "NAME";
};
clock {
\tname = "monotonic";
\tfreq = 1000000000;
\toffset_s = BOOTED;
\tabsolute = true;
};
typealias integer { size = 27; align = 1; map = clock.monotonic.value; } := time27;
typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := time64;
stream {
\tid = 7;
\tevent.header := struct {
\t\tenum : integer { size = 5; align = 1; } { compact = 0 ... 30, extended = 31 } id;
\t\tvariant <id> {
\t\t\tstruct { time27 timestamp; } compact;
\t\t\tstruct { u32 id; time64 timestamp; } extended;
\t\t} v;
\t} align(8);
\tpacket.context := struct {
\t\ttime64 timestamp_begin; time64 timestamp_end; u64 content_size; u64 packet_size;
\t\tu64 packet_seq_num; u64 events_discarded; u32 cpu_id;
\t};
};
event { name = "record"; id = 0; stream_id = 7; fields := struct { FIELDS }; };
"""
STREAM_ID = 7


def tsdl(name="made", order="<", booted=1_000_000_000, fields="u32 number;"):
    text = TSDL.replace("ORDER", "le" if order == "<" else "be").replace("FIELDS", fields)
    return text.replace("BOOTED", str(booted)).replace("NAME", name).encode()


Index = collections.namedtuple("Index", "own_frame witness frames")


def index_pages(memory):
    """Those of a raw image of an x86 machine."""
    for at in range(0, len(memory), PAGE):
        if memory[at : at + len(MARK)] == MARK:
            version, _, first, own, *_, total = struct.unpack_from(f"<{INDEX}", memory, at + 20)
            words = list(struct.unpack(f"<{(PAGE - 88) // 8}Q", memory[at + 88 : at + PAGE]))
            witness = words.pop(0) if version > 1 else 0
            if own * PAGE == at:
                yield Index(own, witness, words[: total - first])


@dataclasses.dataclass
class Memory:
    """Hands out scattered pages from `address` on, to a region first and then to its index."""

    order: str = "<"
    page_size: int = PAGE
    address: int = 1 << 20
    boot_id: bytes = b"the boot that is"
    version: int = 2
    step: int = 2
    pieces: dict = dataclasses.field(default_factory=dict)

    def __post_init__(self):
        self.witness = self.add_page(self.boot_id) * self.page_size

    def pack(self, form, *values):
        return struct.pack(self.order + form, *values)

    def add_page(self, content):
        self.pieces[self.address] = content.ljust(self.page_size, b"\0")
        self.address += self.step * self.page_size
        return self.address // self.page_size - self.step

    def add_region(self, content, kind, group, member, uuid=UUID, scatter=list):
        """Returns the addresses of its pages, then those of its index pages."""
        size = self.page_size
        offsets = range(0, len(content), size)
        placed = {at: self.add_page(content[at : at + size]) for at in scatter(offsets)}
        frames = [placed[at] for at in offsets]
        witness = self.pack("Q", self.witness) if self.version > 1 else b""
        count, total = (size - 88 - len(witness)) // 8, len(frames)
        for first in range(0, total, count):
            listed = frames[first : min(first + count, total)]
            place = self.version, size, first, self.address // size, self.boot_id
            body = self.pack(INDEX, *place, uuid, kind, group, member, total) + witness
            body = (body + self.pack(f"{len(listed)}Q", *listed)).ljust(size - 20, b"\0")
            frames.append(self.add_page(MARK + self.pack("I", zlib.crc32(body)) + body))
        return [frame * size for frame in frames]

    def add_metadata(self, text, uuid=UUID, generation=0, length=None, fresh=(0, 0, b"")):
        """In chunks of one page. `fresh` is a preamble's number, what it replaces, and its text."""
        stored, size = self.pack("Q", len(text) if length is None else length), self.page_size
        if self.version >= 3:
            number, replaced, preamble = fresh
            stored += self.pack("II", replaced, number)
            stored += b"".join(
                (preamble if n == number else b"stale").ljust(PREAMBLE_SIZE, b"\0") for n in (1, 2)
            )
        stored += text
        return [
            self.add_region(stored[at : at + size], METADATA, generation, at // size, uuid)[0]
            for at in range(0, len(stored), size)
        ]

    def ring(self, packets, uuid=UUID, cpu=0, slot_size=None, slots=4, align=PAGE, **changes):
        """Writers have closed all its packets but the last. An event's time is its number."""
        slot_size = slot_size or self.page_size
        data_offset = -(-(256 + 3 * slots * 32) // align) * align
        ring = bytearray(data_offset + slots * slot_size)
        for sequence, numbers in enumerate(packets):
            shift = 5 if self.order == "<" else 0
            events = b"".join(self.pack("II", number << shift, number) for number in numbers)
            at = data_offset + sequence % slots * slot_size + HEADER_SIZE
            ring[at : at + len(events)] = events
            head = sequence * slot_size + HEADER_SIZE + len(events)
            limit = head if sequence < len(packets) - 1 else 0
            at = 256 + sequence % slots * 32
            ring[at : at + 32] = self.pack("4Q", limit, numbers[0], numbers[-1], 0)

        words = {"head": head, "whole": head, "time_floor": numbers[-1], "last_time": 0}
        words |= {"discarded": 0, "slot_mask": slot_size - 1, "data_mask": slots * slot_size - 1}
        words |= {"data_offset": data_offset, **changes}
        ring[:72] = self.pack("8QII", *words.values(), 0, 1)
        identity = self.pack(PACKET, 0xC1FC1FC1, uuid, STREAM_ID, cpu, *[0] * 6, cpu)
        ring[144 : 144 + HEADER_SIZE] = identity
        return bytes(ring)

    def add_ring(self, packets, uuid=UUID, cpu=0, scatter=list, **options):
        ring = self.ring(packets, uuid, cpu, **options)
        return self.add_region(ring, RING, STREAM_ID, cpu, uuid, scatter)

    def add_session(self, packets, name="made", uuid=UUID, booted=1_000_000_000, **options):
        self.add_metadata(tsdl(name, self.order, booted), uuid)
        return self.add_ring(packets, uuid, **options)


# Six packets in four slots.
PACKETS = [range(first, first + 100) for first in range(0, 600, 100)]
KEPT = list(range(200, 600))


def with_session(**options):
    memory = Memory(**options)
    memory.add_session(PACKETS)
    return memory


def write_raw(path, pieces, offset=lambda address: address):
    with open(path, "wb") as file:
        for address, content in pieces.items():
            file.seek(offset(address))
            file.write(content)
    return path


def elf_headers(segments, order="<", bits=64):
    """For segments of (address, size in the file, size in memory), which follow in order."""
    word, size, entry = ("Q", 64, 56) if bits == 64 else ("I", 52, 32)
    ident = b"\x7fELF" + bytes([bits // 32, 1 if order == "<" else 2, 1])
    fields = ident, 4, 0, 1, 0, size, 0, 0, size, entry, len(segments), 0, 0, 0
    headers = [struct.pack(f"{order}16sHHI3{word}I6H", *fields)]
    offset = size + entry * len(segments)
    for address, stored, total in segments:
        place = offset, 0, address, stored, total
        fields = (1, 7, *place, 0) if bits == 64 else (1, *place, 7, 0)
        headers.append(struct.pack(f"{order}II6{word}", *fields))
        offset += stored
    return b"".join(headers)


def elf_core(pieces, order="<", bits=64):
    """Leaves out the zeros that end a piece, as makedumpfile -E leaves out zero pages."""
    stored = {address: pieces[address].rstrip(b"\0") for address in sorted(pieces)}
    segments = [(address, len(part), len(pieces[address])) for address, part in stored.items()]
    return elf_headers(segments, order, bits) + b"".join(stored.values())


def kdump_file(pieces, order="<", compress=True, part=None, bits=64, kernel_page=None, method=1):
    """The format of makedumpfile. Each piece is a block.

    `part` is the range of frames that one file of --split has. `kernel_page` is the page size
    in the notes, and `method` the flag of the compression.
    """
    size = len(next(iter(pieces.values())))
    frames = max(pieces) // size + 1
    bitmap = bytearray(-(-frames // (8 * size)) * size)
    for address in pieces:
        bitmap[address // size // 8] |= 1 << address // size % 8

    machine = b"i686" if bits == 32 else b"x86_64" if order == "<" else b"ppc64"
    note, flags = b"", method if compress else 0
    if kernel_page:
        machine, text = b"aarch64", f"PAGESIZE={kernel_page}\n".encode()
        note = struct.pack(f"{order}3I12s16s", 11, len(text), 0, b"VMCOREINFO", text)
    names = b"".join(n.ljust(65, b"\0") for n in (b"Linux", b"host", b"6.1", b"#1", machine, b""))
    shape = flags, size, 1, 2 * len(bitmap) // size, frames
    word, time = ("Q", "22x") if bits == 64 else ("I", "10x")
    header = struct.pack(f"{order}8sI390s{time}10I", b"KDUMP   ", 6, names, *shape, 0, 0, 0, 0, 1)
    covered = (0, 0) if part is None else (part.start, part.stop)
    places = 0, 0, size + 104 if note else 0, len(note), 0, 0
    fields = 0, 0, part is not None, *covered, *places, *covered, frames
    sub_header = struct.pack(f"{order}{word}II2{word}{f'Q{word}' * 3}3Q", *fields) + note
    start = header.ljust(size, b"\0") + sub_header.ljust(size, b"\0") + bitmap + bitmap

    stored = [pieces[at] for at in sorted(pieces) if part is None or at // size in part]
    pages = list(map(zlib.compress, stored)) if compress else stored
    offset, descriptors = len(start) + 24 * len(pages), []
    for page in pages:
        descriptors.append(struct.pack(f"{order}QIIQ", offset, len(page), flags, 0))
        offset += len(page)
    return b"".join([start, *descriptors, *pages])


def flattened(writes):
    """What makedumpfile -F sends for these writes, each an offset and its bytes."""
    header = struct.pack(">16sQQ", b"makedumpfile", 1, 1).ljust(4096, b"\0")
    records = [struct.pack(">QQ", offset, len(data)) + data for offset, data in writes]
    return b"".join([header, *records, struct.pack(">qq", -1, -1)])


def in_writes(dump, size=1000):
    return [(at, dump[at : at + size]) for at in range(0, len(dump), size)]
