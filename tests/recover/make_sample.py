# SPDX-License-Identifier: GPL-2.0
"""Makes a tiny sample of the stored format, for tests of later versions.

    PYTHONPATH=tests python3 -m recover.make_sample SAMPLE.elf.gz [RAW_IMAGE]

Without an image of physical memory to cut it from, this crashes a guest.
"""

import gzip
import mmap
import sys
import tempfile
from pathlib import Path

from harness import build, kernel
from harness.crash import CrashingGuest
from harness.host import ROOT
from recover.dumps import PAGE, elf_core, index_pages

# One ring wraps, and one never closes a packet.
SESSION = """
lttng create sample --snapshot
lttng enable-channel -k ring --subbuf-size=4096 --num-subbuf=2
lttng enable-event -k -c ring lttng_logger
lttng start
taskset -c 0 numbered 1000 0 wrapped
taskset -c 1 numbered 10 0 few
"""


def crash_a_guest(folder):
    build.guest_program(ROOT / "tests/guest/programs/numbered.c")
    with CrashingGuest(kernel.selected(), folder) as guest:
        guest.start_daemon()
        guest.crash(f"{SESSION}\necho c >/proc/sysrq-trigger", "sysrq")
        return guest.dump(folder / "raw", "raw")


def cut(image):
    """An ELF core of ktrail's own pages, and of no other byte of the machine."""
    pieces = {}
    with open(image, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as memory:
        for index in index_pages(memory):
            for frame in (index.own_frame, *index.frames):
                pieces[frame * PAGE] = memory[frame * PAGE : (frame + 1) * PAGE]
            if index.witness:
                pieces[index.witness] = memory[index.witness : index.witness + 16]
    return elf_core(pieces)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        source = sys.argv[2] if len(sys.argv) > 2 else crash_a_guest(Path(scratch))
        Path(sys.argv[1]).write_bytes(gzip.compress(cut(source), mtime=0))
