# SPDX-License-Identifier: GPL-2.0
"""'ktrail record' and 'ktrail trace': whom they follow, and how they end."""

import re

import pytest
from recorder import opened, record
from support import AWAIT

from harness import babeltrace, reading
from harness.trace import Trace

STRANGER = "planted stranger & stranger=$!; trap 'kill $stranger' EXIT"
SUMMARY = r"ktrail record: (\d+) events?, (\d+) lost, [\d.]+ \w*B\. Next: ktrail (\w+) (.*)\n"


def test_follows_the_whole_family_and_no_stranger(machine):
    trace = record(machine, "-- planted family", f"rmmod ktrail || true; {STRANGER}")
    assert opened(trace) == ["executed", "namespace", "orphan", "thread"]
    assert b"stranger" not in b"".join(path.read_bytes() for path in trace.path.iterdir())

    (root,) = trace.named("lttng_statedump_process_state")
    members = {root["tid"], *(fork["child_tid"] for fork in trace.named("sched_process_fork"))}
    assert len(members) == 7
    for event in trace.events:
        if event.name.startswith("syscall"):
            assert event.context["tid"] in members and event.context["procname"]
        elif event.name == "sched_switch":
            assert {event["prev_tid"], event["next_tid"]} & members
    # A timer wakes the orphan, and a stranger leaves the CPU to it.
    (orphan,) = (
        e.context["tid"] for e in trace.events if e.fields.get("filename") == "/marks/orphan"
    )
    assert any(
        e["tid"] == orphan and e.context["tid"] not in members for e in trace.named("sched_waking")
    )
    switches = trace.named("sched_switch")
    assert sum(e["next_tid"] == orphan for e in switches) == sum(
        e["prev_tid"] == orphan for e in switches
    )

    events, lost, command, folder = re.fullmatch(SUMMARY, trace.output).groups()
    assert (int(events), lost, command, folder) == (
        len(trace.events),
        "0",
        "report",
        "/tmp/recorded",
    )


def test_follows_a_running_process(machine):
    """It is named by one of its threads, and the recording ends when it does."""
    trace = record(
        machine,
        "-p $(ls /proc/$pid/task | sort -n | tail -1)",
        f"""
        {AWAIT}
        {STRANGER}
        rm -f go ready; planted running >ready & pid=$!; await test -s ready
        (await test -s recorded/metadata; : >go) &
        """,
    )
    assert opened(trace) == ["child", "grandchild", "thread"]
    assert len(trace.named("lttng_statedump_process_state")) == 4
    assert "/etc/passwd" in [e["filename"] for e in trace.named("lttng_statedump_file_descriptor")]


def test_a_reused_id_is_a_strangers(machine):
    script = (
        "planted mark first & echo $! >/tmp/id; wait; until [ -e /tmp/reused ]; do sleep 0.1; done"
    )
    trace = record(
        machine,
        f"-e openat -- sh -c '{script}'",
        f"""
        {AWAIT}
        rm -f id reused
        (
            await test -s id; read -r id <id; await "! test -e /proc/$id"
            until [ "${{got-}}" = $id ]; do
                echo $((id - 1)) >/proc/sys/kernel/ns_last_pid; planted mark stranger & got=$!; wait
            done
            : >reused
        ) &
        """,
    )
    assert opened(trace) == ["first"]


def test_from_inside_a_pid_namespace(machine):
    trace = record(
        machine,
        "-e openat planted mark inside",
        'ktrail() { unshare -pf --mount-proc ktrail "$@"; }',
    )
    assert opened(trace) == ["inside"]
    assert f"ktrail_subject_pid = {trace.events[0].context['pid']};" in trace.metadata


def test_the_whole_machine_for_a_time_beside_a_daemon(guest):
    theirs = guest.record(
        "lttng enable-event -k --syscall openat",
        f"{STRANGER}; ktrail record -a --duration 500ms -e openat,sched:sched_switch -o /tmp/too",
    )
    ours = Trace(guest.fetch("/tmp/too"))
    assert {event.name for event in ours.events} == {
        *("syscall_entry_openat", "syscall_exit_openat", "sched_switch")
    }
    assert 0 < opened(ours).count("stranger") <= opened(theirs).count("stranger")
    assert max(packet.end for packet in ours.packets) - min(p.begin for p in ours.packets) >= 0.5e9


def test_filter(machine):
    words = """-e openat --filter 'filename == "/marks/*a*" && $ctx.procname == "planted"'"""
    trace = record(machine, f"{words} planted family")
    assert [event["filename"] for event in trace.events][:3] == [
        *("/marks/thread", "/marks/namespace", "/marks/orphan")
    ]
    assert "Next: ktrail show" in trace.output


@pytest.mark.parametrize(
    ("command", "status"),
    [("sh -c 'exit 7'", 7), ("sh -c 'kill -SEGV $$'", 139), ("no-such", 127), ("/etc/passwd", 126)],
)
def test_status(machine, command, status):
    script = f"cd $(mktemp -d); ktrail record -e exit_group {command} || echo $?; ls"
    printed = machine.run(script).split()
    assert printed[0] == str(status)
    assert len(printed) == 1 + (status not in (126, 127))


def test_the_command_inherits_nothing_of_ours(machine):
    look = (
        "sh -c 'ls /proc/$$/fd; ulimit -n; grep -E ^Sig[BI] /proc/self/status; env | grep -v ^_='"
    )
    plain = machine.run(f"ulimit -Sn 500; {look}")
    assert machine.run(f"ulimit -Sn 500; ktrail record -o $(mktemp -d) {look}") == plain


MISTAKES = {
    "-e sched_swich": "no event matches 'sched_swich'. The nearest name is 'sched_switch'",
    "-e read,opnat": "The nearest name is 'openat'",
    "-e read --filter 'fd == 3 && cuont > 1'": "column 12: .* cuont.* nearest field is 'count'",
    "-e read --filter 'fd == 3 && ret > 1'": "no one event has it",
    "-e openat --filter 'filename == 3'": "column 1: .* a string is used as a number",
    "--filter '$ctx.nosuch == 1'": "there is no such context",
    "--filter 'ret = 1'": "column 5: compare with ==",
    "-p 4000000": "cannot follow process 4000000: No such process",
    "-o /etc": "/etc exists and is not empty",
}


def test_mistakes_are_refused_before_the_command_runs(machine):
    for words, message in MISTAKES.items():
        script = f"cd $(mktemp -d); ! ktrail record {words} touch ran 2>&1; sleep 0.1; ls"
        printed = machine.run(script)
        assert re.search(message, printed), words
        assert not re.search(r"(?m)^(ran|ktrail-\d)", printed), words


def test_only_root_can(machine):
    script = "! setpriv --reuid=1000 --clear-groups --regid=1000 /proc/self/fd/9 record true 2>&1"
    assert "Run this with sudo" in machine.run(f"exec 9<$(command -v ktrail); {script}")


@pytest.mark.parametrize(("signal", "status"), [("INT", 130), ("TERM", 143)])
def test_a_signal_leaves_a_readable_trace(machine, signal, status):
    """With job control, the command has a group of its own, as on a terminal."""
    printed = machine.run(f"""
        {AWAIT}
        set -m; rm -rf /tmp/cut /tmp/began
        ktrail record -o /tmp/cut sh -c 'planted mark before; : >/tmp/began; exec sleep 1000' 2>&1 &
        await test -e /tmp/began; kill -{signal} $!; wait $! || echo $?
    """)
    trace = Trace(machine.fetch("/tmp/cut"))
    assert opened(trace) == ["before"]
    assert len(trace.named("sched_process_exit")) == 2
    assert re.fullmatch(f"{SUMMARY}{status}\n", printed)


def test_what_the_command_leaves_running_is_not_waited_for(machine):
    trace = record(machine, "sh -c 'sleep 1001 >/dev/null 2>&1 &'")
    assert "has left processes running" in trace.output
    machine.run("pkill -f 'sleep 1001'")


def test_a_full_disk_leaves_a_readable_trace(machine):
    printed = machine.run("""
        mount --mkdir -t tmpfs -o size=3M none /tmp/small
        ktrail record -o /tmp/small/trace -- \\
            dd if=/dev/zero of=/dev/null bs=1 count=100k 2>&1 || echo $?
    """)
    assert re.search(r"(?s)No space left.* ends early.*\n3\n$", printed) and "102400+0" in printed
    assert babeltrace.count_messages(machine.fetch("/tmp/small/trace"))[0] > 10_000
    printed = machine.run("""
        cat /dev/zero >/tmp/small/rest || true
        ! ktrail record -o /tmp/small/none echo it ran 2>&1; ls /tmp/small; umount /tmp/small
    """)
    assert "No space left" in printed and not re.search(r"(?m)^(none|it ran)", printed)


def test_a_killed_recorder_leaves_nothing_in_the_kernel(machine):
    machine.run(f"""
        {AWAIT}
        ktrail record -o /tmp/killed sh -c 'planted mark before; exec sleep 1002' &
        await 'grep -q marks/before /tmp/killed/record_*'; kill -KILL $!; wait $! || true
        rmmod ktrail; pkill -f 'sleep 1002'
    """)
    trace = Trace(machine.fetch("/tmp/killed"))
    assert opened(trace) == ["before"]
    assert "Unsure: the recording was cut short" in reading.ktrail("report", trace.path)


def test_losses_are_counted(machine):
    trace = record(machine, "-e close planted flood 300000")
    events, lost = map(int, re.fullmatch(SUMMARY, trace.output).groups()[:2])
    assert events == babeltrace.count_messages(trace.path)[0]
    assert lost > 0 and 600_000 <= events + lost < 600_020


def test_a_cpu_and_a_module_that_come_later(boot):
    guest = boot(daemon=False, cmdline="maxcpus=1")
    script = f"""
        echo 1 >/sys/devices/system/cpu/cpu1/online; insmod {guest.module("sample")}
        taskset -c 1 sh -c \\"echo 5 >/sys/module/sample/parameters/number; planted mark late\\"
    """
    trace = record(guest, f'-e "openat,s*_*e*" sh -c "{script}"')
    assert opened(trace) == ["late"]
    assert {event.cpu for event in trace.events if event.name.startswith("sample_")} >= {1}


def test_trace_prints_the_lines_of_show_as_they_happen(machine):
    """The command goes on only once it has seen its own line."""
    script = (
        "planted mark first; until grep -q first /tmp/lines; do sleep 0.2; done; planted family"
    )
    printed = machine.run(f"""
        ktrail trace -o /tmp/live sh -c '{script}' >/tmp/lines
        ktrail show /tmp/live | cmp - /tmp/lines; cat /tmp/lines; ls /tmp
    """)
    assert (
        len(re.findall(r'openat\(AT_FDCWD, "/marks/\w+", O_RDONLY\) = -1 ENOENT <', printed)) == 5
    )
    assert "\nktrail-" not in printed


def test_trace_shows_losses_and_ends_in_a_closed_pipe(machine):
    script = "ktrail trace -e close planted flood 300000 2>/tmp/said | grep -F '***'; cat /tmp/said"
    printed = machine.run(script)
    shown = sum(map(int, re.findall(r"(\d+) events lost on CPU", printed)))
    assert shown == int(re.search(r"events, (\d+) lost", printed)[1]) > 0

    printed = machine.run(
        "{ ktrail trace -e openat planted stranger || true; } 2>/tmp/said | head -1; cat /tmp/said"
    )
    assert re.fullmatch(r".* openat\(.*\nktrail trace: \d+ events, 0 lost\n", printed)
