# SPDX-License-Identifier: GPL-2.0
"""The unit tests in C, 32-bit and big-endian."""

from pathlib import Path

import pytest
from machines import on_other_machines

from harness.architectures import I386, S390X
from harness.host import run

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("*_test.c"))
TIMEOUT = 600


def test_the_ring_with_32_bit_words(build_unit):
    run(build_unit("ring_test", I386, "lib/ring/*.c"), timeout=TIMEOUT)


@on_other_machines
@pytest.mark.parametrize("name", NAMES)
def test_unit_program(build_unit, architecture, name):
    if (architecture, name) == (S390X, "ring_step_test"):
        pytest.skip("it needs x86's trap flag")
    run(*architecture.runner(), build_unit(name, architecture), timeout=TIMEOUT)
