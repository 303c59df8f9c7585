# SPDX-License-Identifier: GPL-2.0
"""Fuzzes the reader of the patterns that select events."""

from harness import build

SEEDS = ["irq:softirq_*", "syscalls/sys_exit_stat", "__x64_sys_stat64", "\ufeff* :\\*\u00a0"]


def test_fuzz(tmp_path):
    for number, seed in enumerate(SEEDS):
        (tmp_path / f"seed-{number}").write_text(seed)
    fuzzer = build.fuzzer("pattern_fuzz", "lib/pattern.c", "lib/glob.c")
    build.fuzz(fuzzer, tmp_path, "-runs=30000", "-max_len=300")
