# SPDX-License-Identifier: GPL-2.0
"""Makes a sample of the layout in reserved memory, for tests of later versions.

PYTHONPATH=tests python3 -m recover.make_box_sample SAMPLE.gz
"""

import gzip
import re
import struct
import sys
import tempfile
from pathlib import Path

from harness import build, kernel
from harness.crash import CrashingGuest

ADDRESS, SIZE = 0x10000000, 2 << 20
RESERVE = f"memmap=2M${ADDRESS:#x} ktrail.reserve=2M@{ADDRESS:#x}"
RECORD = struct.Struct("<8s16s6I")
NOTE = 4

# One ring wraps, and one never closes a packet.
SESSION = """
modprobe ktrail boot=lttng_logger boot_size=16K
taskset -c 0 numbered 2000 0 wrapped
taskset -c 1 numbered 10 0 few
echo c >/proc/sysrq-trigger
"""


def crash_a_guest(folder):
    build.for_guests(kernel.selected())
    with CrashingGuest(kernel.selected(), folder, cmdline=RESERVE) as guest:
        guest.crash(SESSION, "sysrq")
        guest.ask("pmemsave", val=ADDRESS, size=SIZE // 2, filename=str(folder / "half"))
    return bytearray((folder / "half").read_bytes())


def without_symbols(half):
    """They would be nearly all of the sample."""
    for found in re.finditer(b"ktrailbx", bytes(half)):
        at = found.start()
        kind, number, size = RECORD.unpack_from(half, at)[2:5]
        if kind == NOTE and number:
            half[at : at + RECORD.size + size] = bytes(RECORD.size + size)
    return half


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        half = without_symbols(crash_a_guest(Path(scratch)))
    Path(sys.argv[1]).write_bytes(gzip.compress(half, mtime=0))
