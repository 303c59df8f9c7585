# SPDX-License-Identifier: GPL-2.0
"""Fuzzes the reader of print formats."""

from harness import build

SEEDS = [
    r'"%s \"%*.*s" "%pI4 %%", REC->x, 1, (2), __get_str(x), &REC->x[1]',
    "\"%s %d\", __print_hex(__get_dynamic_array(x), ','), REC->x[0]",
]


def test_fuzz(tmp_path):
    for number, seed in enumerate(SEEDS):
        (tmp_path / f"seed-{number}").write_text(seed)
    build.fuzz(build.fuzzer("format_fuzz", "lib/format/con*.c"), tmp_path, "-runs=200000")
