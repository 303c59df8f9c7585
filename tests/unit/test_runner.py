# SPDX-License-Identifier: GPL-2.0
"""The job runner, on a small project that has a copy of the harness."""

import shutil
import signal
import subprocess
import sys
import time

import pytest

from harness.host import ROOT, run

# Each test notes that it ran, and then obeys the files in build/ that bear its name.
TEST = """
import os, pathlib, time
{uses}
def test_it():
    name, build = pathlib.Path(__file__).stem.removeprefix("test_"), pathlib.Path("build")
    with open(build / "ran", "a") as ran:
        print(name, file=ran)
    (build / f"{{name}}.pid").write_text(str(os.getpid()))
    deadline = time.monotonic() + 120
    while (build / f"{{name}}.waits").exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not (build / f"{{name}}.fails").exists(), "it was told to fail"
"""

FILES = {
    "pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['tests']\n",
    "tests/conftest.py": "from harness import host\n",
    "tests/guest/test_first.py": TEST.format(uses='import helper  # data: ROOT / "tests/table"'),
    "tests/guest/test_second.py": TEST.format(uses='# ROOT / f"docs/{page}.md", writer32, widget'),
    "tests/unit/test_host.py": TEST.format(uses=""),
    "tests/lint/test_tree.py": TEST.format(uses=""),
    "tests/guest/helper.py": "",
    "tests/guest/programs/writer.c": '#include "quill.h"\n',
    "tests/guest/programs/quill.h": "",
    "tests/guest/programs/unused.c": "",
    "tests/guest/modules/widget/Kbuild": "",
    "tests/table": "",
    "docs/page.md": "",
    "Kbuild": "",
    "lib/ring.c": "",
}

DRIVER = """
import sys
from pathlib import Path
from harness import runner, suite

trust, platform, cores = sys.argv[1:]
suite.platform = lambda kernel: platform if kernel == "6.1" else ""
suite.build_for = lambda jobs: {}
jobs = [
    runner.Job("6.1", Path("tests/guest/test_first.py"), cores=int(cores), shares_guest=True),
    runner.Job("6.1", Path("tests/guest/test_second.py"), shares_guest=True),
    runner.Job("none", Path("tests/unit/test_host.py")),
    runner.Job("none", Path("tests/lint/test_tree.py")),
]
sys.exit(suite.conclude(suite.run(jobs, trust == "True")))
"""
EVERY_TEST = {"first", "second", "host", "tree"}
PATIENCE = 120


class Project:
    def __init__(self, root):
        self.root = root
        self.build = root / "build"

    def start(self, trust=True, platform="usual", cores=1):
        """Start a run on two cores, of which the first job takes `cores`."""
        (self.build / "ran").write_text("")
        # A shell's background job inherits an ignored SIGINT.
        command = ["env", "--default-signal=INT", "PYTHONPATH=tests", "KTRAIL_CORES=2"]
        command += [sys.executable, "-c", DRIVER]
        arguments = [str(trust), platform, str(cores)]
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([*command, *arguments], cwd=self.root, **output)

    def run(self, **options):
        """The exit status and the lines of a whole run."""
        with self.start(**options) as process:
            lines = process.stdout.read().splitlines()
        return process.returncode, lines

    def ran(self):
        return set((self.build / "ran").read_text().split())

    def rerun(self, **options):
        """The tests that a run, which must pass, does not take from the cache."""
        status, lines = self.run(**options)
        assert (status, lines[-1]) == (0, "4 passed, 0 failed"), lines
        return self.ran()

    def processes(self, *names):
        return {(self.build / f"{name}.pid").read_text() for name in names}

    def await_tests(self, names):
        deadline = time.monotonic() + PATIENCE
        while not names <= self.ran():
            assert time.monotonic() < deadline, self.ran()
            time.sleep(0.02)

    def edit(self, name):
        with open(self.root / name, "a") as file:
            file.write("\n")


@pytest.fixture(scope="module")
def passed_once(tmp_path_factory):
    made = Project(tmp_path_factory.mktemp("project"))
    shutil.copytree(ROOT / "tests/harness", made.root / "tests/harness")
    for name, text in FILES.items():
        (made.root / name).parent.mkdir(parents=True, exist_ok=True)
        (made.root / name).write_text(text)
    made.build.mkdir()
    assert made.rerun() == EVERY_TEST
    return made.root


@pytest.fixture
def project(passed_once, tmp_path):
    run("cp", "-a", passed_once, tmp_path / "project")
    return Project(tmp_path / "project")


def test_a_pass_is_kept_for_those_who_trust_it(project):
    assert project.rerun() == set()
    assert project.rerun(trust=False) == EVERY_TEST
    assert len(project.processes("first", "second")) == 1


@pytest.mark.parametrize(
    ("changed", "affected"),
    [
        ("tests/guest/test_first.py", "first"),
        ("tests/guest/helper.py", "first"),
        ("tests/table", "first"),
        ("docs/page.md", "second"),
        ("tests/guest/programs/quill.h", "second"),
        ("tests/guest/modules/widget/Kbuild", "second"),
        ("tests/guest/programs/unused.c", ""),
        ("tests/harness/matrix.py", ""),
        ("Kbuild", "first second"),
        ("tests/harness/init.sh", "first second"),
        ("lib/ring.c", "first second host"),
        ("lib/new.c", "first second host"),
        ("tests/harness/host.py", "first second host"),
    ],
)
def test_a_change_reruns_what_depends_on_it(project, changed, affected):
    project.edit(changed)
    assert project.rerun() == {"tree", *affected.split()}


def test_another_kernel_or_lttng_tools_reruns_its_jobs(project):
    assert project.rerun(platform="newer") == {"first", "second"}


def test_a_failure_is_shown_and_replaces_the_pass(project):
    (project.build / "first.fails").touch()
    status, lines = project.run(trust=False)
    assert (status, lines[-1]) == (1, "3 passed, 1 failed")
    assert any("it was told to fail" in line for line in lines)
    assert len(project.processes("first", "second")) == 2
    (project.build / "first.fails").unlink()
    assert project.rerun() == {"first"}


@pytest.mark.parametrize("code", ["raise ImportError", "import os; os._exit(0)"])
def test_a_run_that_ends_early_fails_each_of_its_jobs(project, code):
    (project.root / "tests/guest/helper.py").write_text(code)
    assert project.run()[1][-1] == "3 passed, 1 failed"
    status, lines = project.run(trust=False)
    assert (status, lines[-1]) == (1, "2 passed, 2 failed")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=lambda how: how.name)
def test_a_stopped_run_resumes(project, how):
    shutil.rmtree(project.build / "results")
    for name in "second", "tree":
        (project.build / f"{name}.waits").touch()
    with project.start() as process:
        project.await_tests(EVERY_TEST)
        process.send_signal(how)
    for name in "second", "tree":
        (project.build / f"{name}.waits").unlink()
    assert project.rerun() == {"first", "second", "tree"}


def test_a_wide_job_runs_alone_and_an_edit_meanwhile_voids_its_pass(project):
    helper = project.root / "tests/guest/helper.py"
    (project.build / "first.waits").touch()
    with project.start(trust=False, cores=2) as process:
        project.await_tests({"first"})
        started = project.build.glob("results/*/*")
        unfinished = [folder.name for folder in started if not (folder / "passed").exists()]
        project.edit(helper)
        (project.build / "first.waits").unlink()
        process.stdout.read()
    assert [name.split("-")[1] for name in unfinished] == ["test_first"]
    helper.write_text("")
    assert project.rerun() == {"first"}
