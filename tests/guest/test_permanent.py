# SPDX-License-Identifier: GPL-2.0
"""The permanent recorder: its file, taking over, triggers, and the folder of saved traces."""

import json
import shlex

import pytest
from support import AWAIT, is_contiguous, numbers
from test_black_box import RESERVE, SYSRQ, box, previous, status  # noqa: F401

from harness.host import ROOT
from harness.reading import ktrail, lines, report
from harness.trace import Trace

START = "ktrail recorder start"
LOGGER_ONLY = "[recorder]\nfolder = /tmp/saved\nsize = 256K\n[events]\nmatch = lttng_logger\n"
DEFAULT = (
    (ROOT / "tools/recorder/recorder.conf").read_text().replace("/var/log/ktrail", "/tmp/saved")
)


def configure(guest, text):
    here, there = guest.exchange_folder()
    (here / "conf").write_bytes(text if isinstance(text, bytes) else text.encode())
    guest.run(f"mkdir -p /etc/ktrail; cp {there}/conf /etc/ktrail/recorder.conf")


def saved(guest):
    return sorted(guest.fetch("/tmp/saved").iterdir())


@pytest.fixture
def idle(machine):
    yield machine
    if not machine.closed:
        machine.run(f"""
            {AWAIT}
            pkill -x ktrail || true; await '! pgrep -x ktrail'
            ktrail recorder stop; rm -rf /tmp/saved /tmp/now /run/ktrail
        """)


def watch(guest):
    guest.run(f"""
        {AWAIT}
        {START}; ktrail recorder watch >/tmp/watch.log 2>&1 &
        await '[ -s /run/ktrail/triggers ]'
    """)


def snapshot(guest):
    guest.run("rm -rf /tmp/now; ktrail save --keep -o /tmp/now")
    return Trace(guest.fetch("/tmp/now"))


def test_it_takes_over_without_a_gap_and_survives_a_reset(box):  # noqa: F811
    guest = box()
    guest.reset_by(f"modprobe ktrail; numbered 3 0 before; {SYSRQ('b')}")
    configure(guest, LOGGER_ONLY.replace("256K", "4M"))
    count = guest.run(f"""
        modprobe ktrail; numbered 1000000000 100000 >/tmp/count & sleep 0.5
        {START} >&2; sleep 0.5; kill $!; wait; cat /tmp/count
    """)
    failure, boot = saved(guest)
    assert failure.name.endswith("-emergency") and boot.name.endswith("-boot")
    assert numbers(Trace(failure), "before") == [0, 1, 2]

    found = status(guest)
    assert (found["recorder"]["name"], found["recorder"]["reserved"]) == ("recorder", True)
    guest.reset_by(SYSRQ("b"))
    early, late = numbers(Trace(boot)), numbers(previous(guest))
    assert is_contiguous(early) and is_contiguous(late)
    assert early[0] < late[0] <= early[-1] + 1 and late[-1] == int(count) - 1


@pytest.mark.slow
def test_a_reset_trace_names_what_is_older_than_its_events(box):  # noqa: F811
    guest = box(RESERVE)
    text = DEFAULT.replace("#size = 8M", "size = 256K").replace(
        "#contexts = cgroup_id,", "contexts ="
    )
    configure(guest, text)
    guest.reset_by(f"""
        {AWAIT}
        {START}; planted veteran 8000 >/tmp/ready & await '[ -s /tmp/ready ]'; {SYSRQ("b")}
    """)
    trace = previous(guest)
    (seek,) = (line for line in lines(trace.path, "-e", "lseek") if ", 77, " in line["text"])
    assert seek["comm"] == "planted" and "</etc/passwd" in seek["text"]
    assert any(frame["function"] == "do_syscall_64" for frame in seek["stack"])
    assert "planted" in ktrail("report", trace.path)


def test_a_snapshot_names_what_is_older_than_its_events(idle):
    configure(idle, DEFAULT.replace("#size = 8M", "size = 1M"))
    idle.run(f"""
        {AWAIT}
        {START}; rm -f /tmp/ready; planted veteran 3000 >/tmp/ready & await '[ -s /tmp/ready ]'
    """)
    found = status(idle)["recorder"]
    trace = snapshot(idle)
    idle.run("pkill -x planted")
    assert "planted" not in [e.context["procname"] for e in trace.named("syscall_entry_openat")]
    (seek,) = (line for line in lines(trace.path, "-e", "lseek") if ", 77, " in line["text"])
    assert seek["text"].startswith("lseek(3</etc/passwd>, 77, SEEK_SET)")
    assert "planted" in [row["comm"] for row in report(trace.path)["processes"]]
    assert 0 < found["history_seconds"] < found["running_seconds"] and found["lost_events"] == 0


MISTAKES = {
    "[events]\nmatch = sched_swich": "2: .*sched_switch",
    "[events]\n\nmach = sched_switch": "3: .*Did you mean match",
    "[events]\nmatch = close\nfilter = fd = 1": "3: in the filter, at column 4",
    "[events]\nmatch = close\nfilter = df == 1": "2: .*nearest field is 'fd'",
    "[recorder]\nsize = 8\n": "2: .*a size is a number and",
    "[recorder]\ncontexts = uuid\n[events]\nmatch = close": "2: .*Did you mean",
    "[recorder]\ndisk_limit = 1M\n[events]\nmatch = close": "2: .*over the disk limit",
    "[recorder]\nfolder = /proc/none\n[events]\nmatch = close": None,
    "[trigger ../up]\nmatch = close": "1: write .trigger NAME.",
    "[trigger a]\nmatch = close\ninterval = 5": "3: .*needs a unit",
    "[events]\nmatch = close\n[events]\n": "3: .*names no events",
    "match = close": "1: .*before any",
    "[events]\nclose": "2: a line is",
    f"[events]\nmatch = {'close, ' * 40}": "2: a line has at most",
    "": "1: .*no .events.",
}


def test_a_mistake_names_its_line_and_changes_nothing(idle):
    configure(idle, LOGGER_ONLY)
    idle.run(f"{START}; numbered 3")
    for text, message in MISTAKES.items():
        expected = f"/tmp/bad:{message}" if message else "the running recorder stays"
        idle.run(f"""
            printf %s {shlex.quote(text)} >/tmp/bad
            if {START} -c /tmp/bad 2>/tmp/said; then exit 1; fi
            cat /tmp/said; grep -qE {shlex.quote(expected)} /tmp/said
        """)
    assert numbers(snapshot(idle)) == [0, 1, 2]


def test_the_file_as_people_save_it(idle):
    typed = """\ufeff[ Events ]  # all\r
\tMatch = "lttng_logger"\r
  filter = msg != "n #1" &&  # not that\r
  filter = msg != "n 1"\r
[recorder]\r
size=0.25 MiB"""
    configure(idle, typed)
    idle.run(f"{START}; numbered 3")
    assert numbers(snapshot(idle)) == [0, 2] and status(idle)["recorder"]["size"] == 256 << 10
    configure(idle, typed.encode("utf-16"))
    assert "UTF-16" in idle.run("! ktrail recorder check 2>&1")


def test_a_trigger_saves_no_more_often_than_its_interval(idle):
    trigger = '[trigger {0}]\nmatch = lttng_logger\nfilter = msg == "{0}*"\ninterval = {1}\n'.format
    configure(idle, LOGGER_ONLY + trigger("rare", "1h") + trigger("often", "1s"))
    watch(idle)
    assert status(idle)["triggers"] == ["rare", "often"]
    idle.run(f"""
        {AWAIT}
        numbered 500 0 rare; await 'grep -q rare /tmp/watch.log'
        pkill -HUP -x ktrail
        await 'numbered 1 0 rare; numbered 1 0 often; [ $(grep -c often /tmp/watch.log) -ge 2 ]'
        pkill -x ktrail; await '! pgrep -x ktrail'
    """)
    rare, *others = saved(idle)
    assert rare.name.endswith("-rare") and numbers(Trace(rare), "rare")[0] == 0
    assert len(others) >= 2 and all(path.name.endswith("-often") for path in others)
    found = status(idle)
    assert found["recorder"] and not found["triggers"]


def test_saved_traces_stay_under_the_limit_and_nothing_else_goes(idle):
    configure(idle, LOGGER_ONLY.replace("[events]", "disk_limit = 9M\n[events]"))
    most = idle.run(f"""
        exec 3>&1 >&2
        {START}; {START}; {START}; cd /tmp/saved
        mv 000001-* 000001-kept; second=$(echo 000002-*)/trace
        echo mine >$second/notes; mkdir $second/copy; cp $second/metadata $second/copy
        mkdir -p 000000-other/trace; echo mine >000000-other/trace/metadata; ln -s /etc 000000-link
        for round in 1 2 3 4 5 6; do
            numbered 30000; {START}; du -sck 00000[3-9]-* | tail -1 | cut -f 1 >&3
        done
        rm 000000-link
    """)
    assert max(map(int, most.split())) <= 9 << 10
    names = {path.name[:6]: path for path in saved(idle)}
    assert "000003" not in names and numbers(Trace(names["000008"]))[-1] == 29999
    left = {path.name for path in names["000002"].rglob("*") if path.is_file()}
    assert left == {"notes", "metadata"} and (names["000002"] / "trace/copy/metadata").exists()
    assert (names["000001"] / "trace/metadata").exists()
    assert (names["000000"] / "trace/metadata").read_text() == "mine\n"


@pytest.mark.slow
def test_a_resets_trace_yields_to_no_snapshot(box):  # noqa: F811
    guest = box(f"{RESERVE} ktrail.boot=lttng_logger")
    guest.reset_by(f"modprobe ktrail; numbered 3 0 before; {SYSRQ('b')}")
    limited = LOGGER_ONLY.replace("[events]", "disk_limit = {}\n[events]").format
    configure(guest, limited("20M"))
    assert "a reset's trace and one more" in guest.run(f"! {START} 2>&1")
    configure(guest, limited("36M"))
    guest.run(f"""
        {START}; cd /tmp/saved; head -c 31M /dev/zero >$(echo 000001-*)/trace/state
        if {START}; then exit 1; fi
        rm 000001-*/trace/state
    """)
    (failure,) = saved(guest)
    assert numbers(Trace(failure), "before") == [0, 1, 2]


def test_status_without_a_recorder(idle):
    assert status(idle)["recorder"] is None and "not running" in idle.run("ktrail status")
    found = json.loads(idle.run("rmmod ktrail; ktrail status --json"))
    assert not found["loaded"]


def test_the_boot_session_takes_contexts(boot):
    guest = boot(daemon=False, cmdline="ktrail.boot=lttng_logger ktrail.boot_contexts=procname,x")
    guest.run("modprobe ktrail; numbered 1")
    assert [event.context for event in snapshot(guest).events] == [{"procname": "numbered"}]
    assert "ignoring the boot context x" in guest.dmesg()
