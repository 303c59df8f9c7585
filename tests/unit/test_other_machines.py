# SPDX-License-Identifier: GPL-2.0
"""The unit tests in C, 32-bit and big-endian."""

from pathlib import Path

import pytest

from harness.architectures import I386, S390X
from harness.host import run

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("*_test.c"))
PROGRAMS = [
    pytest.param(architecture, name, id=f"{name}-{architecture.name}")
    for architecture in (I386, S390X)
    for name in NAMES
    # That one needs x86's trap flag.
    if (architecture, name) != (S390X, "ring_step_test")
]
TIMEOUT = 600


def test_the_ring_with_32_bit_words(build_unit):
    run(build_unit("ring_test", I386, "lib/ring/*.c"), timeout=TIMEOUT)


@pytest.mark.slow
@pytest.mark.parametrize(("architecture", "name"), PROGRAMS)
def test_unit_program(build_unit, architecture, name):
    run(*architecture.runner(), build_unit(name, architecture), timeout=TIMEOUT)
