# SPDX-License-Identifier: GPL-2.0
"""The kernels' lists, which 'make test' would otherwise let go stale."""

import re

import pytest

from harness import matrix
from harness.host import ROOT, project_files

JOBS = [job for name in matrix.KERNELS for job in matrix.jobs(name, with_slow=True)]


def test_each_listed_test_exists():
    for job in JOBS:
        # A file may import another's tests, to run them in its own setting.
        text = (ROOT / job.file).read_text()
        defined = re.findall(r"^(?:def |    )(test_\w+)[(,]", text, re.MULTILINE)
        assert {test.partition("[")[0] for test in job.tests or ()} <= set(defined), job


def test_each_test_file_has_a_job():
    files = {job.file for job in JOBS + matrix.packaging_jobs()}
    assert set(project_files("test_*.py", "*_test.c")) - files == set(
        project_files("tests/fixtures/*_test.c")
    )


@pytest.mark.parametrize(("marker", "kernel"), [("debug_kernel", "debug"), ("rt_kernel", "6.1-rt")])
def test_a_file_that_asks_for_a_kernel_is_on_its_list(marker, kernel):
    files = project_files("tests/guest/*.py")
    asking = {path for path in files if f"mark.{marker}" in (ROOT / path).read_text()}
    assert asking
    assert asking <= {job.file for job in JOBS if job.kernel == kernel}
