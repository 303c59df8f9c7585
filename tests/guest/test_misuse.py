# SPDX-License-Identifier: GPL-2.0
"""Descriptors in the hands of callers that do not behave."""

import pytest
from support import EXPEDITE, STOP_DAEMON, numbers

from harness.trace import Trace


@pytest.mark.parametrize(
    ("seed", "operations"), [(1, 3000), pytest.param(2, 10000, marks=pytest.mark.debug_kernel)]
)
def test_random_requests(guest, seed, operations):
    output = guest.run(
        f"""
        ({STOP_DAEMON}) >&2
        {EXPEDITE}; trap 'echo 0 >/sys/kernel/rcu_expedited' EXIT
        for program in misuse misuse32; do
            rmmod ktrail; modprobe ktrail boot=lttng_logger boot_size=16K
            $program {seed} {operations}
        done
        mkdir /tmp/after{seed}; close_order /tmp/after{seed} 1 100
        rmmod ktrail
        """,
        timeout=600,
    )
    rows = [line.split() for line in output.splitlines()]
    attempts = sum(int(row[2]) for row in rows)
    print(f"{len(rows) // 2} kinds, {attempts} attempts")
    assert attempts > operations
    assert [name for name, successes, _ in rows if successes == "0"] == []
    assert numbers(Trace(guest.fetch(f"/tmp/after{seed}/0"))) == list(range(100))


@pytest.mark.slow
def test_a_request_whose_argument_stalls_holds_up_no_other(guest):
    """test_hangs.py has the waits inside a probe, and those for a probed file."""
    answers = dict(line.split(": ") for line in guest.run("stalled_copy").splitlines())
    assert len(answers) == 23
    assert [what for what, answer in answers.items() if answer != "ok"] == []
