# SPDX-License-Identifier: GPL-2.0
"""Runs pytest for 'make test' and 'make test-all'."""

import dataclasses
import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import babeltrace, core, coverage, kernel
from harness.architectures import ARM64
from harness.host import BUILD, DIE_WITH_PARENT, progress

NOT_SLOW = ["-m", "not slow"]
ON_HOST = ["tests/lint", "tests/unit", "tests/model", "tests/recover"]
ON_OTHER_KERNELS = ["tests/guest", "-m", "not slow and not one_kernel"]
LANES = {kernel.DEFAULT: [], kernel.DEBUG: ["tests/guest", *NOT_SLOW], ARM64.name: core.tests()}
TOTALS = re.compile(r"(\d+) passed, (\d+) failed(?:, (\d+) skipped)?\n\Z")
KERNELS_AT_ONCE = 2


def pytest(*arguments):
    return [*DIE_WITH_PARENT, *babeltrace.python(), "-m", "pytest", *arguments]


def selection():
    """Turn $TEST, which holds paths or a -k expression, into pytest's arguments."""
    pattern = os.environ.get("TEST", "")
    words = pattern.split()
    if all("/" in word and Path(word.partition("::")[0]).exists() for word in words):
        return words
    return ["-k", pattern]


def totals_line(passed, failed, skipped):
    return f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else "")


def totals(log, status):
    """Passed, failed and skipped. A run that ended badly has failed once at least."""
    found = TOTALS.search(log)
    passed, failed, skipped = map(int, found.groups("0")) if found else (0, 0, 0)
    return passed, max(failed, bool(status)), skipped


def test_side_by_side():
    """A guest keeps one core busy. The other runs the tests that need none, which report last."""
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    on_host = ["nice", *pytest(*ON_HOST, *NOT_SLOW)]
    with ThreadPoolExecutor(1) as pool:
        host = pool.submit(subprocess.run, on_host, errors="replace", **output)
        log = ""
        with subprocess.Popen(pytest("tests/guest", *NOT_SLOW), errors="replace", **output) as run:
            for line in run.stdout:
                print(line, end="", flush=True)
                log += line
    print(host.result().stdout, end="")

    both = totals(log, run.returncode), totals(host.result().stdout, host.result().returncode)
    passed, failed, skipped = map(sum, zip(*both, strict=True))
    print(f"\nIn all:\n{totals_line(passed, failed, skipped)}")
    return 1 if failed else 0


def test():
    chosen = selection() or (core.tests() if kernel.selected_name() == ARM64.name else [])
    return subprocess.call(pytest(*chosen)) if chosen else test_side_by_side()


@dataclasses.dataclass
class Result:
    kernel: str
    release: str
    tools: str
    passed: int
    failed: int
    skipped: int
    seconds: float


def test_kernel(name):
    """Run all tests on the default kernel, or the guest tests on another, into a log."""
    arguments = selection() or LANES.get(name, ON_OTHER_KERNELS)
    log = BUILD / name / "test.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    progress(f"Testing on {name}; follow it in {log}")
    began = time.monotonic()
    with log.open("w") as output:
        environment = os.environ | {"KERNEL": name}
        status = subprocess.call(pytest(*arguments), env=environment, stdout=output, stderr=output)

    text = log.read_text(errors="replace")
    passed, failed, skipped = totals(text, status)
    if status:
        print(text, flush=True)
    progress(f"{name}: {totals_line(passed, failed, skipped)}")
    releases = re.search(r"^kernel: (\S+), lttng-tools: (\S+)", text, re.MULTILINE)
    seconds = time.monotonic() - began
    return Result(
        name, *(releases.groups() if releases else "??"), passed, failed, skipped, seconds
    )


def test_all():
    coverage.forget()
    with ThreadPoolExecutor(KERNELS_AT_ONCE) as pool:
        # The longest first.
        names = [kernel.DEBUG, *kernel.KERNELS]
        if selection():
            # It can run only the core tests.
            names.remove(ARM64.name)
        results = list(pool.map(test_kernel, names))

    row = "{:<12}{:<30}{:<13}{:>7}{:>8}{:>9}{:>9}  {}".format
    print()
    print(
        row("kernel", "release", "lttng-tools", "passed", "failed", "skipped", "seconds", "result")
    )
    for result in results:
        *cells, seconds = dataclasses.astuple(result)
        print(row(*cells, round(seconds), "FAILED" if result.failed else "ok"))
    failed = sum(result.failed for result in results)
    if not selection():
        print()
        failed += len(coverage.report())
    passed = sum(result.passed for result in results)
    print(totals_line(passed, failed, sum(result.skipped for result in results)))
    return 1 if failed else 0
