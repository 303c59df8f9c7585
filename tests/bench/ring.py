# SPDX-License-Identifier: GPL-2.0
"""The ring's writer on the host, by the clock."""

from harness import build
from harness.host import BUILD, ROOT, run

SIZES = [8, 32, 64, 256, 1024]
RUNS = 5


def measure(_linux, _tracer):
    sources = [ROOT / "tests/bench/ring.c", *sorted(ROOT.glob("lib/ring/*.c"))]
    program = build.compile_program(BUILD / "bench/ring", sources, ["-O2"])

    def best(*arguments):
        """Whatever else the host does can only add time."""
        return min(float(run(program, *arguments)) for _ in range(RUNS))

    for size in SIZES:
        row, alone = f"{size} bytes", best("ring", size, 1)
        yield "Nanoseconds per event in user space: the ring", row, alone
        yield "Nanoseconds per event in user space: clock and memcpy", row, best("bare", size, 1)
        yield "Throughput of two writers, against one", row, 2 * alone / best("ring", size, 2)
