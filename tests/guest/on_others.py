# SPDX-License-Identifier: GPL-2.0
"""What each architecture but x86 must show. The host's own command reads what they record."""

import re

import pytest
from recorder import MILLISECOND, record
from support import LOGGER, check_time
from test_contexts import SCALARS, SCENE, add_contexts, described, known, symbol_finder
from test_crash import SYSRQ, doomed  # noqa: F401

from harness import build
from harness.host import BUILD, run
from harness.reading import lines, report, show
from recover.command import recover


def test_the_cross_build_is_whole(kernel):
    build.ktrail(kernel)
    tree = BUILD / kernel.name / "ktrail"
    summary = (tree / "generated/tracepoints/summary").read_text()
    assert int(re.search(r"(\d+) event classes compiled", summary)[1]) > 120, summary
    assert not re.search(r"^  (all of|sched_switch) ", summary, re.MULTILINE), summary
    assert "X86" not in run("readelf", "--file-header", tree / "ktrail.ko")
    assert "libkdumpfile" in run("readelf", "--dynamic", tree / "tools/build/ktrail")


def test_the_run_time_route_reads_back(guest):
    assert guest.run("cat /sys/module/ktrail/parameters/read_back") == "Y\n"
    assert "run-time" in guest.run("ktrail events --short task_rename")
    trace = guest.record("lttng enable-event -k task_rename", "echo -n renamed >/proc/self/comm")
    assert ("bash", "renamed") in [(e["oldcomm"], e["newcomm"]) for e in trace.events]


def test_contexts(guest):
    stacks = add_contexts("callstack-kernel", *known(guest.kernel, SCALARS))
    trace = guest.record(f"{LOGGER}\n{stacks}", SCENE)
    find = symbol_finder(guest)
    assert len(trace.events) == 4
    for event in trace.events:
        expected = described(event)
        assert event.cpu == expected.pop("cpu_id")
        assert expected.items() <= event.context.items()
        names, modules = zip(*map(find, event.context["callstack_kernel"]), strict=True)
        assert "vfs_write" in names and "[ktrail]" not in modules


def check_answers(path):
    (opened,) = (line for line in show(path, "--failed") if "/no/such" in line)
    assert re.search(
        r"O_RDONLY\|O_NONBLOCK(\|O_LARGEFILE)?\|O_CLOEXEC\|O_DIRECTORY\) = -1 ENOENT", opened
    )
    (sleeper,) = (row for row in report(path)["processes"] if row["comm"] == "sleeper")
    assert sleeper["sleep_ns"] == pytest.approx(1500 * MILLISECOND, rel=0.1)


STORY = "planted chain; planted folder /no/such"


def test_show_and_report(machine):
    trace = record(machine, f"--stacks -- sh -c '{STORY}'")
    check_time(trace)
    check_answers(trace.path)
    stacks = [line.get("stack", []) for line in lines(trace.path)]
    assert "do_nanosleep" in {frame["function"] for stack in stacks for frame in stack}
    assert any(not frame["is_kernel"] for stack in stacks for frame in stack)


def test_a_dump_is_shown_and_reported(doomed, tmp_path):  # noqa: F811
    session = "ktrail.boot=sched_* ktrail.boot_syscalls=* ktrail.boot_contexts=tid,pid,procname"
    guest = doomed(cmdline=f"{session} ktrail.boot_size=4M ktrail.boot_mode=overwrite")
    guest.crash(f"{STORY}; {SYSRQ}", "sysrq")
    check_answers(recover(guest.dump(tmp_path / "elf.dump", "elf")).trace("boot").path)
