# SPDX-License-Identifier: GPL-2.0
"""The ring's writer on the host, by the clock."""

from harness import build
from harness.host import BUILD, ROOT, run

KINDS = {"ring": "The ring in user space", "bare": "Only a clock read and memcpy"}
SIZES = [8, 32, 64, 256, 1024]
RUNS = 9


def measure(_linux, _tracer):
    sources = [ROOT / "tests/bench/ring.c", *sorted(ROOT.glob("lib/ring/*.c"))]
    program = build.compile_program(BUILD / "bench/ring", sources, ["-O2"])

    def best(*arguments):
        """Whatever else the host does can only add time."""
        return min(float(run(program, *arguments)) for _ in range(RUNS))

    for kind, title in KINDS.items():
        for size in SIZES:
            row, alone = f"{size} bytes", best(kind, size, 1)
            yield f"{title}: nanoseconds per event", row, alone
            yield f"{title}: two writers against one", row, 2 * alone / best(kind, size, 2)
