# SPDX-License-Identifier: GPL-2.0
"""The fixtures that all tests share, and the collection of the C unit tests."""

import contextlib

import pytest

from harness import build, tools
from harness import kernel as kernels
from harness.guest import Guest
from harness.host import HarnessError, run, totals_line

UNIT_TIMEOUT = 600

# A test with some of these markers runs on their kernels only.
KERNEL_MARKERS = {"debug_kernel": kernels.DEBUG, "rt_kernel": "6.1-rt", "armhf_kernel": "armhf"}


@pytest.fixture(scope="session")
def kernel():
    return kernels.selected()


@pytest.fixture(scope="session")
def new_guest(kernel, tmp_path_factory):
    """Builds all that a guest needs, once, and gives a function that boots one."""
    build.for_guests(kernel)
    return lambda **options: Guest(kernel, tmp_path_factory.mktemp("guest"), **options)


@pytest.fixture(scope="session")
def shared_guests(new_guest):
    """The guests that tests have shared. Only the last can be alive."""
    guests = [new_guest()]
    yield guests
    guests[-1].__exit__(None)


@contextlib.contextmanager
def under_test(guest, daemon=True):
    """Prepare and check a guest. If either fails, no later test gets that guest."""
    try:
        guest.begin_test(daemon)
        yield guest
        if not guest.closed:
            guest.end_test()
    except HarnessError:
        guest.close()
        raise


@pytest.fixture
def guest(shared_guests, new_guest):
    """The shared guest, with ktrail loaded, the daemon running and no session."""
    if shared_guests[-1].closed:
        shared_guests.append(new_guest())
    with under_test(shared_guests[-1]) as ready:
        yield ready


@pytest.fixture
def boot(new_guest):
    """Boots a guest for this test alone. With daemon=False, ktrail is not loaded either."""
    with contextlib.ExitStack() as stack:

        def boot_guest(daemon=True, **options):
            private = stack.enter_context(new_guest(**options))
            return stack.enter_context(under_test(private, daemon))

        yield boot_guest


@pytest.fixture(scope="module")
def machine(new_guest):
    """A guest without a daemon, which one file's tests share. Its log is checked at the end."""
    with new_guest() as guest:
        yield guest
        guest.end_test()


@pytest.fixture(scope="session")
def build_unit():
    return build.unit


class UnitProgram(pytest.Item):
    def runtest(self):
        run(build.unit(self.name), timeout=UNIT_TIMEOUT)

    def repr_failure(self, excinfo):
        return str(excinfo.value)

    def reportinfo(self):
        return self.path, None, self.name


class UnitSource(pytest.File):
    def collect(self):
        yield UnitProgram.from_parent(self, name=self.path.stem)


def pytest_collect_file(file_path, parent):
    if file_path.match("tests/unit/*_test.c"):
        return UnitSource.from_parent(parent, path=file_path)
    return None


def pytest_collection_modifyitems(items):
    for item in items:
        names = [name for marker, name in KERNEL_MARKERS.items() if item.get_closest_marker(marker)]
        if names and kernels.selected_name() not in names:
            item.add_marker(pytest.mark.skip(f"it needs KERNEL={' or '.join(names)}"))


def pytest_collection_finish(session):
    """Name the kernel and the tools, and fetch them if needed, while progress can still be seen."""
    if any("kernel" in getattr(item, "fixturenames", ()) for item in session.items):
        reporter = session.config.pluginmanager.get_plugin("terminalreporter")
        try:
            kernel = kernels.selected()
            lttng = tools.selected(kernel)
            reporter.write_line(f"kernel: {kernel.release}, lttng-tools: {lttng.release}")
        except HarnessError as error:
            pytest.exit(str(error))


def pytest_unconfigure(config):
    """End with one line that gives the totals, whatever they are."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")

    def tests(*outcomes):
        return {report.nodeid for outcome in outcomes for report in reporter.stats.get(outcome, [])}

    failed = tests("failed", "error")
    passed, skipped = tests("passed") - failed, tests("skipped", "xfailed")
    reporter.write_line(totals_line(len(passed), len(failed), len(skipped)))
