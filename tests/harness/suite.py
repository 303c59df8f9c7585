# SPDX-License-Identifier: GPL-2.0
"""'make test', 'make test-all' and 'make test-packages'."""

import collections
import dataclasses
import functools
import os
import subprocess
from pathlib import Path

from harness import build, coverage, kernel, matrix, runner, tools
from harness.host import ROOT, HarnessError, digest, progress, totals_line
from harness.matrix import NO_KERNEL


@functools.cache
def platform(name):
    """What a job on this kernel runs with, beside the project. It is fetched if need be."""
    host = Path("/etc/debian_version").read_text()
    if name == NO_KERNEL:
        return host
    linux = kernel.get(name)
    lttng = tools.selected(linux)
    return f"{host} {digest([linux.image])} {lttng.name} {lttng.release}"


def placed(jobs):
    return [dataclasses.replace(job, platform=platform(job.kernel)) for job in jobs]


def build_for(jobs):
    """Build what the guests need, with all cores. Return the failures, by kernel."""
    failures = {}
    for name in dict.fromkeys(job.kernel for job in jobs if job.file.parent.name == "guest"):
        try:
            build.for_guests(kernel.get(name))
        except HarnessError as error:
            print(error, flush=True)
            failures[name] = runner.Result(
                runner.Job(name, Path("Kbuild")), None, {"make": "failed"}
            )
    return failures


def run(jobs, trust_kept):
    jobs = placed(jobs)
    kept = {job: result for job in jobs if trust_kept and (result := runner.kept_result(job))}
    pending = [job for job in jobs if job not in kept]
    progress(f"{len(pending)} jobs to run, and {len(kept)} that have passed before")
    unbuilt = build_for(pending)
    fresh = runner.run([job for job in pending if job.kernel not in unbuilt])
    return [*kept.values(), *unbuilt.values(), *fresh]


def print_table(results):
    row = "{:<12}{:<30}{:<13}{:>7}{:>8}{:>9}{:>9}".format
    print("\n" + row("kernel", "release", "lttng-tools", "passed", "failed", "skipped", "minutes"))
    for name in matrix.KERNELS:
        if own := [result for result in results if result.job.kernel == name]:
            linux = name != NO_KERNEL and kernel.get(name)
            releases = (linux.release, tools.selected(linux).release) if linux else ("", "")
            minutes = sum(result.seconds for result in own) / 60
            print(row(name, *releases, *runner.totals(own), f"{minutes:.1f}"))
    print()


def print_tests_that_never_ran(results):
    outcomes = collections.defaultdict(set)
    for result in results:
        for test, outcome in result.outcomes.items():
            outcomes[f"{result.job.file}::{test}"].add(outcome)
    for test, seen in outcomes.items():
        if seen == {"skipped"}:
            print(f"Skipped on every kernel: {test}")


def conclude(results, other_failures=()):
    """Name each failure, print the totals last, and return the exit status."""
    for result in results:
        for test, outcome in result.outcomes.items():
            if outcome == "failed":
                print(f"FAILED {result.job}: {test}")
    for failure in other_failures:
        print(f"FAILED {failure}")
    passed, failed, skipped = runner.totals(results)
    failed += len(other_failures)
    print(totals_line(passed, failed, skipped))
    return 1 if failed else 0


def chosen_kernels(default):
    names = os.environ.get("KERNEL", "").split() or default
    for name in set(names) - set(matrix.KERNELS):
        raise HarnessError(f"no kernel is called {name}; there are {', '.join(matrix.KERNELS)}")
    return names


def chosen_files(jobs):
    """The jobs whose files are, or lie under, the paths in $TEST."""
    paths = os.environ.get("TEST", "").split()
    for path in paths:
        if not any(job.file.is_relative_to(path) for job in jobs):
            raise HarnessError(f"TEST must name files or folders here, and no job is in {path}")
    return [job for job in jobs if not paths or any(map(job.file.is_relative_to, paths))]


def test():
    """With $TEST, which holds paths or a -k expression, this is plain pytest."""
    if words := os.environ.get("TEST", "").split():
        are_paths = all("/" in word and (ROOT / word.partition("::")[0]).exists() for word in words)
        return subprocess.call(runner.pytest(*(words if are_paths else ["-k", " ".join(words)])))
    names = chosen_kernels([kernel.DEFAULT, NO_KERNEL])
    results = run([job for name in names for job in matrix.jobs(name, with_slow=False)], False)
    print_table(results)
    return conclude(results)


def test_all():
    every_job = [job for name in matrix.KERNELS for job in matrix.jobs(name, with_slow=True)]
    names = chosen_kernels(matrix.KERNELS)
    jobs = chosen_files([job for job in every_job if job.kernel in names])
    results = run(jobs, trust_kept=True)
    print_table(results)
    if jobs == every_job:
        print_tests_that_never_ran(results)
    if not set(matrix.jobs(kernel.DEBUG, with_slow=True)) <= set(jobs):
        return conclude(results)
    return conclude(results, coverage.report([each.folder for each in results if each.folder]))


def test_packages():
    return conclude(run(chosen_files(matrix.packaging_jobs()), trust_kept=True))


def report_coverage():
    jobs = placed(matrix.jobs(kernel.DEBUG, with_slow=True))
    return "\n".join(coverage.report([job.folder() for job in jobs])) or 0
