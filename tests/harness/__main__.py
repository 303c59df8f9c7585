# SPDX-License-Identifier: GPL-2.0
"""The targets of tests/run, once their packages are installed."""

import sys

from bench import bench
from harness import build, demo, kernel, suite
from harness.host import CACHE, HarnessError


def build_only():
    print(build.ktrail(kernel.selected()))


TARGETS = {
    "build": build_only,
    "coverage": suite.report_coverage,
    "demo": demo.main,
    "bench": bench.main,
    "test": suite.test,
    "test-all": suite.test_all,
    "test-packages": suite.test_packages,
}

CACHE.mkdir(parents=True, exist_ok=True)
try:
    sys.exit(TARGETS[sys.argv[1]]())
except HarnessError as error:
    sys.exit(f"error: {error}")
except KeyboardInterrupt:
    sys.exit(130)
