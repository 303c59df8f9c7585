# SPDX-License-Identifier: GPL-2.0
"""Runs jobs on the free cores, and keeps each pass under a hash of what it depends on."""

import collections
import contextlib
import dataclasses
import itertools
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

from harness import babeltrace, coverage, inputs
from harness.host import BUILD, DIE_WITH_PARENT, JOBS, ROOT, digest, totals_line
from harness.kernel import DEBUG

RESULTS = BUILD / "results"
REPORT = "junit.xml"
# This file appears last, so a job that was stopped has none.
PASSED = "passed"
FAILURES = {"failure", "error"}
# Two of pytest's exit statuses.
TESTS_FAILED, NO_TESTS_SELECTED = 1, 5
POLL_SECONDS = 0.05
# To boot a guest and start its daemon costs as much as a small file's tests, so jobs share one.
# More than this many would save little, and a run that is stopped loses them all.
BATCH_LIMIT = 8


def pytest(*arguments):
    return [*DIE_WITH_PARENT, *babeltrace.python(), "-m", "pytest", *arguments]


@dataclasses.dataclass(frozen=True)
class Job:
    """Tests of one file on one kernel."""

    kernel: str
    file: Path
    # None stands for all.
    tests: tuple | None = None
    # An expression for pytest -m.
    markers: str = ""
    cores: int = 1
    shares_guest: bool = False
    # Tells one build of the kernel, of lttng-tools and of the host from another.
    platform: str = ""

    def __str__(self):
        return f"{self.kernel} {self.file}"

    def selection(self):
        return [f"{self.file}::{test}" for test in self.tests] if self.tests else [str(self.file)]

    def folder(self):
        """Where its result belongs, given the project's files as they are now."""
        key = digest(inputs.of(self.file), self.platform, self.markers, *self.selection())
        return RESULTS / self.kernel / f"{self.file.parent.name}-{self.file.stem}-{key}"


@dataclasses.dataclass
class Result:
    job: Job
    folder: Path
    # "passed", "failed" or "skipped", by test.
    outcomes: dict
    seconds: float = 0

    def count(self, outcome):
        return list(self.outcomes.values()).count(outcome)


def totals(results):
    """Passed, failed and skipped."""
    return [sum(each.count(word) for each in results) for word in ("passed", "failed", "skipped")]


def read_result(job, folder):
    cases = ElementTree.parse(folder / REPORT).findall(".//testcase")
    # A test that fails, and whose teardown then fails too, is there twice.
    tags = collections.defaultdict(set)
    for case in cases:
        tags[case.get("name")] |= {child.tag for child in case}

    def outcome(found):
        if found & FAILURES:
            return "failed"
        return "skipped" if "skipped" in found else "passed"

    outcomes = {name: outcome(found) for name, found in tags.items()}
    return Result(job, folder, outcomes, sum(float(case.get("time", 0)) for case in cases))


def kept_result(job):
    """The result of an earlier pass with the same inputs, or None."""
    folder = job.folder()
    return read_result(job, folder) if (folder / PASSED).exists() else None


def keep(result):
    """Keep a pass, unless an input has changed meanwhile: nobody knows which version ran."""
    with contextlib.suppress(OSError, SyntaxError):
        if result.job.folder() == result.folder:
            (result.folder / PASSED).touch()


class Batch:
    """One run of pytest, for one job or for several that share a guest."""

    def __init__(self, jobs):
        self.folders = {job: job.folder() for job in jobs}
        for folder in self.folders.values():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
        first = jobs[0]
        self.cores = first.cores
        self.log = self.folders[first] / "log"
        self.scratch = Path(tempfile.mkdtemp(prefix="ktrail-"))
        command = pytest(
            *("-v", "-p", "no:cacheprovider", "-p", "harness.stop_after_file", "-m", first.markers),
            *(f"--junitxml={self.scratch / REPORT}", f"--basetemp={self.scratch / 'tmp'}"),
            *(test for job in jobs for test in job.selection()),
        )
        settings = {
            "KERNEL": first.kernel,
            "KTRAIL_CORES": str(first.cores),
            "KTRAIL_COVERAGE": str(self.scratch),
            "PYTHONPATH": str(ROOT / "tests"),
        }
        with self.log.open("w") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen(command, cwd=ROOT, env=os.environ | settings, **streams)

    def stop(self):
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def split_report(self):
        """Give each job its part of pytest's report. Tell whether that accounts for the run."""
        try:
            cases = ElementTree.parse(self.scratch / REPORT).findall(".//testcase")
        except (OSError, ElementTree.ParseError):
            return False
        claimed = 0
        for job, folder in self.folders.items():
            module = str(job.file).removesuffix(".py").replace("/", ".") + "."
            own = ElementTree.Element("testsuite")
            own.extend(case for case in cases if f"{case.get('classname')}.".startswith(module))
            ElementTree.ElementTree(own).write(folder / REPORT)
            claimed += len(own)
        has_failure = any(child.tag in FAILURES for case in cases for child in case)
        expected = TESTS_FAILED if has_failure else 0 if cases else NO_TESTS_SELECTED
        return claimed == len(cases) and self.process.returncode == expected

    def judge(self):
        """The results, up to the first job that failed. The jobs after it have not run."""
        if not self.split_report():
            return [Result(job, at, {"pytest": "failed"}) for job, at in self.folders.items()]
        results = []
        for job, folder in self.folders.items():
            results.append(result := read_result(job, folder))
            if result.count("failed"):
                break
            # The markers may leave nothing of a whole file, but a test that is named must run.
            ran = {*result.outcomes, *(name.partition("[")[0] for name in result.outcomes)}
            for test in set(job.tests or ()) - ran:
                result.outcomes[f"{test} did not run"] = "failed"
        return results

    def finish(self):
        """Return the results. A failure is shown, and leaves its guests' consoles behind."""
        results = self.judge()
        passes = [result for result in results if not result.count("failed")]
        if len(passes) == len(results):
            for counts in self.scratch.glob(f"*{coverage.SUFFIX}"):
                for result in passes:
                    shutil.copy(counts, result.folder)
            shutil.rmtree(self.scratch, ignore_errors=True)
        else:
            print(self.log.read_text(errors="replace"), end="", flush=True)
            # A leak shows only when the guest closes, and any job that used it may be at fault.
            passes = [result for result in passes if result.job.kernel != DEBUG]
        for result in passes:
            keep(result)
        return results


def next_batch(waiting, cores):
    """The first job, and as many of the next as can share its guest and leave other cores work."""
    first = waiting[0]

    def can_join(job):
        alike = ("kernel", "markers", "cores", "shares_guest")
        return all(getattr(job, name) == getattr(first, name) for name in alike)

    limit = min(BATCH_LIMIT, len(waiting) // cores) if first.shares_guest else 1
    return [first, *itertools.takewhile(can_join, waiting[1:limit])]


def run(jobs, cores=JOBS):
    """Run the jobs, the widest first and otherwise in order, and return their results."""
    waiting = sorted(jobs, key=lambda job: -job.cores)
    running, results = [], []

    def has_room_for(job):
        return not running or job.cores + sum(batch.cores for batch in running) <= cores

    try:
        while waiting or running:
            while waiting and has_room_for(waiting[0]):
                chosen = next_batch(waiting, cores)
                running.append(Batch(chosen))
                del waiting[: len(chosen)]
            time.sleep(POLL_SECONDS)
            for batch in [batch for batch in running if batch.process.poll() is not None]:
                running.remove(batch)
                ended = batch.finish()
                waiting[:0] = list(batch.folders)[len(ended) :]
                for result in ended:
                    results.append(result)
                    summary = f"{totals_line(*totals([result]))} in {result.seconds:.0f} s"
                    print(f"[{len(results)}/{len(jobs)}] {result.job}: {summary}", flush=True)
    finally:
        for batch in running:
            batch.stop()
    return results
