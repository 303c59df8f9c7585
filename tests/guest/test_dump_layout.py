# SPDX-License-Identifier: GPL-2.0
"""Rings and metadata can be found in physical memory, by <ktrail/dump.h> alone."""

import collections
import mmap
import re
import struct
import zlib

from support import HEADER, LOGGER

PAGE = 4096
MARK = b"ktrail\0dump\0mark"
INDEX = struct.Struct("<16sIIIIQ16s16sIIII")
RING, METADATA = 1, 2


def find_regions(path):
    """The boot ids seen, and each region's bytes by its kind, group and member."""
    boot_ids, pages = set(), collections.defaultdict(dict)
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as memory:
        for at in range(0, len(memory), PAGE):
            if memory[at : at + len(MARK)] != MARK:
                continue
            page = memory[at : at + PAGE]
            _, crc, version, size, first, frame, boot_id, _, *label, total = INDEX.unpack_from(page)
            assert (crc, version, size, frame) == (zlib.crc32(page[20:]), 1, PAGE, at // PAGE)
            boot_ids.add(boot_id.hex())
            frames = struct.iter_unpack("<Q", page[INDEX.size :])
            for number, (frame,) in zip(range(first, total), frames, strict=False):
                pages[tuple(label)][number] = memory[frame * PAGE : (frame + 1) * PAGE]
    return boot_ids, {
        label: b"".join(found[i] for i in range(len(found))) for label, found in pages.items()
    }


def test_a_scan_finds_the_last_event(boot, tmp_path):
    ram = tmp_path / "ram"
    backend = f"memory-backend-file,id=ram,size=512M,share=on,mem-path={ram}"
    guest = boot(memory=512, qemu_args=("-object", backend, "-machine", "memory-backend=ram"))
    boot_id = guest.run(f"""
        {{ lttng create --snapshot; {LOGGER}; lttng start; taskset -c 1 numbered 1000; }} >&2
        tr -d '\\n-' </proc/sys/kernel/random/boot_id
    """)

    boot_ids, regions = find_regions(ram)
    assert boot_ids == {boot_id}
    assert set(regions) == {(RING, 0, 0), (RING, 0, 1), (METADATA, 0, 0)}

    ring = regions[RING, 0, 1]
    head, whole, _, _, _, slot_mask, data_mask, data_offset = struct.unpack_from("<8Q", ring)
    assert (head, slot_mask, data_mask) == (whole, (1 << 20) - 1, (4 << 20) - 1)
    events = ring[data_offset + HEADER.size : data_offset + whole]
    assert events.endswith(b"n 999") and len(re.findall(rb"\0n \d", events)) >= 1000

    (size,) = struct.unpack_from("<Q", regions[METADATA, 0, 0])
    text = regions[METADATA, 0, 0][8 : 8 + size].decode()
    assert text.startswith({1: "/* CTF 1.8 */", 2: "\x1e"}[guest.tools.ctf])
    assert '"lttng_logger"' in text

    guest.run("lttng destroy")
    assert find_regions(ram) == (set(), {})
    ram.unlink()
