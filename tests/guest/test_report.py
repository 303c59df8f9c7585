# SPDX-License-Identifier: GPL-2.0
"""'ktrail report' and 'ktrail export' give back what was planted."""

import pytest
from recorder import MILLISECOND, record, told

from harness import perfetto
from harness.reading import attempt, ktrail, lines, report

CAUSES = ["running", "cpu_wait", "disk", "pipe_or_socket", "sleep", "child", "lock", "other"]
# The first run of a program reads it from the host, which would be a cause too.
WARM = "planted mark warm"

needs_perfetto = pytest.mark.skipif(not perfetto.is_available(), reason="it needs micromamba")
IMPORT_ERRORS = "select name from stats where value > 0 and severity in ('error', 'data_loss')"


def by_name(rows):
    return {row["comm"]: row for row in rows}


@pytest.fixture(scope="module", params=["", "-a"], ids=["followed", "all"])
def chain(request, machine):
    return record(machine, f"{request.param} sh -c 'planted chain; true'", f"sh -c '{WARM}'")


def test_the_childs_cause_comes_first(chain):
    summed = report(chain.path)
    subject, rows = summed["subject"], by_name(summed["processes"])
    assert not summed["unsure"]
    first = subject["causes"][0]
    assert (subject["comm"], first["comm"], first["cause"]) == ("sh", "sleeper", "sleep")
    # Its timer starts a little before it leaves the CPU.
    assert 1450 * MILLISECOND <= first["time_ns"] <= told(chain)["slept"]
    assert sum(cause["time_ns"] for cause in subject["causes"]) == subject["wall_ns"]
    assert {cause["cause"] for cause in subject["causes"] if cause["time_ns"] > 1e9} == {"sleep"}

    assert summed["processes"][0]["comm"] == "sleeper"
    # It may fall asleep before the others have begun to wait for it.
    assert first["time_ns"] <= rows["sleeper"]["sleep_ns"] <= told(chain)["slept"]
    assert rows["reader"]["pipe_or_socket_ns"] > 1e9 and rows["sh"]["child_ns"] > 1e9
    for row in summed["processes"]:
        assert sum(row[f"{cause}_ns"] for cause in CAUSES) == row["wall_ns"]

    printed = ktrail("report", chain.path).splitlines()
    assert len(printed) <= 24 and printed[2].split()[3:7:2] == ["sleeper", "sleep"]


def test_offcpu(chain):
    waits = by_name(report(chain.path, "offcpu")["worst"][::-1])
    assert (waits["sleeper"]["cause"], waits["sleeper"]["waker"]) == ("sleep", None)
    reader = waits["reader"]
    assert [reader[key] for key in ("cause", "call", "path", "waker")] == [
        *("pipe or socket", "read", "pipe", "sleeper")
    ]


def test_percentiles_and_histograms_agree_with_the_lines(chain):
    calls = lines(chain.path, "-e", "syscalls")
    summed = report(chain.path, "syscalls")
    for row in summed["syscalls"]:
        own = [line for line in calls if line["name"] == row["name"]]
        times = sorted(line["duration_ns"] for line in own if line["duration_ns"] is not None)
        assert (row["count"], row["errors"]) == (len(own), sum(bool(line["error"]) for line in own))
        assert (row["total_ns"], row["max_ns"]) == (sum(times), max(times, default=None))
        for percent in (50, 90, 99) if times else ():
            exact = times[(len(times) * percent + 99) // 100 - 1]
            assert row[f"p{percent}_ns"] == pytest.approx(exact, rel=0.008)
        for step in row["histogram"]:
            assert step["count"] == sum(step["from_ns"] <= time < step["to_ns"] for time in times)
    assert len(summed["syscalls"]) > 10


def test_a_long_chain_keeps_its_shares(machine):
    """Thousands of turns between two processes are far more than a chain has links for."""
    trace = record(machine, "sh -c 'sleep 0.3; planted turns; true'", f"sleep 0; {WARM}")
    subject = report(trace.path)["subject"]
    assert sum(cause["time_ns"] for cause in subject["causes"]) == subject["wall_ns"]
    slept = {
        each["comm"]: each["time_ns"] for each in subject["causes"] if each["cause"] == "sleep"
    }
    waits = report(trace.path, "offcpu")["waits"]
    expected = {row["comm"]: row["total_ns"] for row in waits if row["cause"] == "sleep"}
    # The client may still be on its way to waiting when the server begins to sleep.
    assert 1e9 < slept["server"] <= expected["server"]
    assert 0.9 * 300 * MILLISECOND < slept["sleep"] <= expected["sleep"]


def test_a_thread_that_joins_takes_its_workers_time(machine):
    (row,) = report(record(machine, "planted worker", WARM).path)["processes"]
    assert row["threads"] == 2
    assert row["running_ns"] + row["cpu_wait_ns"] >= 600 * MILLISECOND > 10 * row["lock_ns"]


@pytest.mark.parametrize(
    ("scene", "cause"), [("timeout", ("sleep", "poll")), ("bystander", ("pipe or socket", "read"))]
)
def test_an_interrupts_wake_up_is_not_laid_on_whoever_ran(machine, scene, cause):
    """Nor on the child that was waited for afterwards, but only for a moment."""
    first = report(record(machine, f"planted {scene}", WARM).path)["subject"]["causes"][0]
    assert (first["comm"], first["cause"], first["call"]) == ("planted", *cause)
    assert first["time_ns"] >= 900 * MILLISECOND


def test_a_wait_that_outlasts_the_recording(machine):
    trace = record(machine, "--duration 2 -p $!", "sleep 1003 & sleep 0.5")
    machine.run("pkill -f 'sleep 1003'")
    subject = report(trace.path)["subject"]
    assert subject["comm"] == "sleep" and not subject["has_ended"] and subject["wall_ns"] >= 2e9


def test_the_schedulers_events_are_enough(machine):
    trace = record(machine, "-e 'sched_*' sh -c 'sleep 1; true'", "sleep 0")
    subject = report(trace.path)["subject"]
    assert (subject["comm"], subject["causes"][0]["comm"]) == ("sh", "sleep")


@pytest.mark.parametrize("scope", ["", "-a"], ids=["followed", "all"])
def test_a_hog_delays_a_real_time_task(machine, scope):
    trace = record(machine, f"{scope} planted hog", WARM)
    victim = by_name(report(trace.path)["processes"])["victim"]
    worst = report(trace.path, "sched", "-p", victim["pid"])["worst"][0]
    assert 300 * MILLISECOND <= worst["duration_ns"] <= told(trace)["waited"]
    assert (worst["comm"], worst["priority"], worst["cpu"]) == ("victim", "rt 50", 1)
    holder = worst["holders"][0]
    assert (holder["comm"], holder["priority"]) == ("hog", "rt 60")
    assert sum(each["held_ns"] for each in worst["holders"]) == worst["duration_ns"]
    assert victim["cpu_wait_ns"] >= worst["duration_ns"]
    assert f"hog/{holder['tid']} (rt 60)" in ktrail("report", "sched", trace.path)


def test_a_slow_disk(machine):
    reading = "dd if=/dev/nullb0 of=/dev/null iflag=direct bs=8k"
    trace = record(
        machine,
        f"{reading} count=10",
        f"modprobe null_blk irqmode=2 completion_nsec={100 * MILLISECOND}; {reading} count=1",
    )
    (disk,) = report(trace.path, "io")["devices"]
    # Older kernels list no disk that cannot have partitions.
    name = machine.run(
        "grep -ow nullb0 /proc/partitions || cat /sys/block/nullb0/dev",
    ).strip()
    assert [disk[key] for key in ("device", "operation", "count", "bytes", "errors")] == [
        *(name, "read", 10, 81920, 0)
    ]
    reads = lines(trace.path, "-e", "read", "--path", "/dev/nullb0")
    assert 1000 * MILLISECOND <= disk["total_ns"] <= sum(line["duration_ns"] for line in reads)

    first = report(trace.path)["subject"]["causes"][0]
    assert (first["cause"], first["call"], first["path"]) == ("disk", "read", "/dev/nullb0")
    assert f"block_rq_issue dev={name} sector=16 nr_sector=16" in ktrail("show", trace.path)


def test_a_report_names_the_events_that_it_lacks(machine):
    calls_only = record(machine, "-e close planted mark x").path
    for name, needed in ("sched", "sched_waking"), ("offcpu", "sched_switch"), ("io", "block_rq"):
        done = attempt("report", name, calls_only)
        assert done.returncode == 1 and needed in done.stderr and not done.stdout
    switches_only = record(machine, "-e sched_switch planted mark x").path
    assert "--syscall --all" in attempt("report", "syscalls", switches_only).stderr
    assert "needs all system calls" in ktrail("report", switches_only)


def export(trace, tmp_path):
    ktrail("export", "--format=perfetto", "-o", tmp_path / "out.pftrace", trace.path)
    return tmp_path / "out.pftrace"


@needs_perfetto
def test_perfetto_gets_the_planted_durations(chain, tmp_path):
    (nap,) = (
        line for line in lines(chain.path, "-e", "clock_nanosleep") if line["comm"] == "sleeper"
    )
    rows = by_name(report(chain.path)["processes"])
    threads = "join thread using (utid) left join process using (upid)"
    errors, slices, states, running, wakers, others, cpus = perfetto.query(
        export(chain, tmp_path),
        IMPORT_ERRORS,
        f"""select dur, process.name, process.pid, extract_arg(slice.arg_set_id, 'debug.result')
            from slice join thread_track on track_id = thread_track.id {threads}
            where slice.name = 'clock_nanosleep' and thread.name = 'sleeper'""",
        f"select max(dur) from thread_state {threads} where tid = {nap['tid']} and state = 'S'",
        f"select sum(dur) from sched {threads} where tid = {nap['tid']}",
        f"""select distinct waker.name from thread_state {threads}
            join thread waker on waker.utid = waker_utid where thread.name = 'reader'""",
        "select extract_arg(arg_set_id, 'filename') from raw where name = 'sched_process_exec'",
        "select count(distinct cpu) from sched",
    )
    assert errors == []
    assert slices == [(nap["duration_ns"], "sleeper", nap["pid"], 0)]
    assert states == [(rows["sleeper"]["sleep_ns"],)]
    assert running == [(rows["sleeper"]["running_ns"],)]
    assert ("sleeper",) in wakers
    assert [path.rpartition("/")[2] for (path,) in others] == ["sh", "planted"]
    assert cpus[0][0] >= 1


@needs_perfetto
@pytest.mark.parametrize(
    ("scene", "expected"), [("family", []), ("flood 200000", [("ftrace_cpu_has_data_loss",)])]
)
def test_perfetto_takes_execs_from_threads_and_losses(machine, tmp_path, scene, expected):
    trace = record(machine, f"planted {scene}")
    errors, losses, slices = perfetto.query(
        export(trace, tmp_path),
        f"select distinct * from ({IMPORT_ERRORS})",
        "select name from slice where name like '%lost on CPU%'",
        "select count(*) from slice where category = 'syscall' and dur >= 0",
    )
    assert (errors, bool(losses)) == (expected, bool(expected))
    assert slices == [(sum(row["count"] for row in report(trace.path, "syscalls")["syscalls"]),)]


def test_export_replaces_only_an_export(chain, tmp_path):
    first = export(chain, tmp_path).read_bytes()
    assert export(chain, tmp_path).read_bytes() == first
    (tmp_path / "notes").write_text("mine")
    for target, message in [
        (tmp_path / "notes", "is no earlier export"),
        (chain.path / "out", "would lie in a trace's folder"),
        ("/dev/full", "No space left"),
    ]:
        done = attempt("export", "-o", target, chain.path)
        assert done.returncode == 1 and message in done.stderr
    assert attempt("export", "-o", tmp_path / "new", tmp_path / "absent").returncode == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["notes", "out.pftrace"]
    assert (tmp_path / "notes").read_text() == "mine"
