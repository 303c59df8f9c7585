# SPDX-License-Identifier: GPL-2.0
"""Marks that run a test of lib/ on a 32-bit and on a big-endian machine."""

import pytest

from harness.architectures import AMD64, I386, S390X

OTHERS = [pytest.param(other, id=other.name, marks=pytest.mark.slow) for other in (I386, S390X)]

on_other_machines = pytest.mark.parametrize("architecture", OTHERS)
on_every_machine = pytest.mark.parametrize(
    "architecture", [pytest.param(AMD64, id="host"), *OTHERS]
)
