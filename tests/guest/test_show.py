# SPDX-License-Identifier: GPL-2.0
"""'ktrail show': known calls, strace's lines for real programs, and the traces of lttng."""

import collections
import json
import os
import pty
import re
import subprocess

import pytest
from recorder import record
from support import STOP_DAEMON

from harness import babeltrace, build
from harness.reading import attempt, ktrail, lines, report, show

KNOWN = r"""
openat(AT_FDCWD, "/no/such", O_RDONLY|O_CLOEXEC) = -1 ENOENT
mkdir("/tmp/calls", 0750) = 0
chdir("/tmp/calls") = 0
openat(AT_FDCWD, "new", O_WRONLY|O_CREAT|O_TRUNC|O_CLOEXEC, 0644) = 3
dup2(3</tmp/calls/new>, 9) = 9
close(3</tmp/calls/new>) = 0
lseek(3, 0, SEEK_END) = -1 EBADF
lseek(9</tmp/calls/new>, 5, SEEK_CUR) = 5
openat(AT_FDCWD, "/tmp", O_RDONLY|O_CLOEXEC|O_DIRECTORY) = 3
openat(3</tmp>, "calls/./new", O_RDONLY) = 4
close(4</tmp/calls/new>) = 0
mknodat(AT_FDCWD, "null", S_IFCHR|0600, makedev(1, 3)) = 0
unlink("null") = 0
access("", R_OK|X_OK) = -1 ENOENT
getpid() = PID
kill(PID, SIGWINCH) = 0
openat(AT_FDCWD, NULL, O_RDONLY) = -1 EFAULT
close(3</tmp>) = 0
socket(AF_INET, SOCK_STREAM|SOCK_CLOEXEC, IPPROTO_TCP) = 3
socket(AF_INET, SOCK_STREAM, IPPROTO_IP) = 4
setsockopt(3<socket>, SOL_SOCKET, SO_REUSEADDR, ADDRESS, 4) = 0
bind(3<socket>, {AF_INET, 127.0.0.1:4321}, 16) = 0
listen(3<socket:127.0.0.1:4321>, 1) = 0
connect(4<socket>, {AF_INET, 127.0.0.1:4321}, 16) = 0
sendto(4<socket:127.0.0.1:4321>, ADDRESS, 1, MSG_DONTWAIT|MSG_NOSIGNAL, NULL, 0) = 1
poll([{fd=3, events=POLLIN|POLLPRI}], 1, 0) = 1
socket(AF_INET6, SOCK_STREAM, IPPROTO_IP) = 5
connect(5<socket>, {AF_INET6, [::1]:9}, 28) = -1 ECONNREFUSED
""".strip().splitlines()
CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


@pytest.fixture(scope="module")
def calls(machine):
    return record(machine, "planted calls").path


def between_marks(found):
    """The texts of the scene's calls, without what differs from run to run."""
    found = [line for line in found if line["type"] == "call"]
    (begin,), (end,) = (
        [i for i, line in enumerate(found) if f"/marks/{mark}" in line["text"]]
        for mark in ("begin", "end")
    )
    texts = [line["text"] for line in found[begin + 1 : end] if line["tid"] == found[begin]["tid"]]
    return [
        re.sub(
            r"0x\w{8,}",
            "ADDRESS",
            re.sub(rf"(getpid\(\) = |kill\(){found[begin]['tid']}", r"\1PID", text),
        )
        for text in texts
    ]


def test_known_calls(calls):
    assert between_marks(lines(calls)) == KNOWN
    assert re.search(
        r'(?m)^ +\d\.\d{6} planted/\d+ +openat\(AT_FDCWD, "/no/such", O_RDONLY\|O_CLOEXEC\)'
        r" = -1 ENOENT <[\d.]+ [num]?s>$",
        ktrail("show", calls),
    )
    texts = show(calls, "-e", "syscalls")
    assert re.fullmatch(r'execve\(".*/planted", \["planted", "calls"\], 0x\w+\) = 0', texts[0])
    assert texts[-3:] == [
        "lseek(9</tmp/calls/new>, 101, SEEK_SET) = 101",
        "lseek(3, 102, SEEK_SET) = -1 EBADF",
        "exit_group(0) = ?",
    ]


def test_json(calls):
    (line,) = lines(calls, "--path", "/no/such")
    assert line["args"] == {"dfd": -100, "filename": "/no/such", "flags": os.O_CLOEXEC, "mode": 0}
    assert (line["ret"], line["error"], line["comm"]) == (-1, "ENOENT", "planted")
    assert line["pid"] == line["tid"] > 0 and line["duration_ns"] > 0
    assert abs(line["date_ns"] / 1e9 - (calls / "metadata").stat().st_mtime) < 600


def test_choosing_lines(calls):
    everything = lines(calls)
    made = [line for line in everything if line["type"] == "call"]
    assert lines(calls, "--failed") == [line for line in made if line["error"]]
    slow = lines(calls, "--slower", "100ms")
    assert slow == [line for line in made if (line["duration_ns"] or 0) > 100e6]
    assert "clock_nanosleep" in [line["name"] for line in slow]

    assert [line["name"] for line in lines(calls, "--path", "/tmp/*/new")] == [
        *("openat", "dup2", "close", "lseek", "openat", "close", "lseek")
    ]
    assert {
        line["name"] for line in lines(calls, "-e", "sys_enter_kill, sched:*_exec", "-e", "LSEEK")
    } == {*("kill", "sched_process_exec", "lseek")}
    assert lines(calls, "-p", made[0]["pid"], "-e", "syscalls") == made
    assert lines(calls, "-p", 4_000_000) == []

    begin, end = made[40]["time_ns"], made[50]["time_ns"]
    assert lines(calls, "--from", f"{begin}ns", "--to", f"{end / 1e9:.9f}") == [
        line for line in everything if begin <= line["time_ns"] <= end
    ]
    refused = attempt("show", "-e", "opnat", calls)
    assert refused.returncode == 2 and "The nearest name is 'openat'" in refused.stderr


def on_a_terminal(*words):
    ours, theirs = pty.openpty()
    command = [*babeltrace.ON_HOST, "-u", "NO_COLOR", "TERM=xterm", build.command(), *words]
    printed = b""
    with subprocess.Popen(command, stdout=theirs):
        os.close(theirs)
        with pytest.raises(OSError, match="Input/output"):
            while True:
                printed += os.read(ours, 65536)
    os.close(ours)
    return printed.decode().replace("\r\n", "\n")


def test_names_stay_text(calls):
    printed = ktrail("show", calls)
    assert r"a\x1b]0;b\x07/" in printed
    assert r'"\x1b[2J\n\"\\\x7f\xc2\x9b\xff café"' in printed
    (line,) = lines(calls, "-e", "openat", "--path", "*caf*")
    assert line["args"]["filename"] == '\x1b[2J\n"\\\x7f\x9b\ufffd café'

    for words in ["show"], ["report"], ["report", "offcpu"], ["report", "sched"]:
        assert not CONTROL.search(ktrail(*words, calls) + ktrail(*words, "--json", calls))
        coloured = on_a_terminal(*words, calls)
        assert "\x1b[0m" in coloured
        assert re.sub(r"\x1b\[\d+m", "", coloured) == ktrail(*words, calls)


def test_a_closed_pipe_is_quiet(calls):
    ours, theirs = os.pipe()
    os.close(ours)
    command = [*babeltrace.ON_HOST, build.command(), "show", calls]
    done = subprocess.run(command, stdout=theirs, stderr=subprocess.PIPE, restore_signals=False)
    os.close(theirs)
    assert done.stderr == b""


def test_a_failing_open_in_a_container(machine):
    """The container has its own root, pids and users."""
    inside = "cat /etc/app.conf; (cat /etc/missing.conf &) | cat; cd /etc; cat absent; true"
    inside = inside.replace("cat", "/busybox cat")
    trace = record(
        machine,
        f"unshare --map-root-user --pid --fork --mount --root=/tmp/box /busybox sh -c '{inside}'",
        "mkdir -p box/{etc,dev}; touch box/{dev/null,etc/app.conf}; cp $(command -v busybox) box",
    )
    failed = lines(trace.path, "--failed", "-e", "open*", "--path", "/etc/[ma]*")
    assert [line["args"]["filename"] for line in failed] == ["/etc/missing.conf", "absent"]


def test_losses_show_where_they_happened(machine):
    trace = record(machine, "planted flood 200000")
    found = [line["text"] for line in lines(trace.path, "-e", "lseek")]
    lost = int(re.search(r"(\d+) lost", trace.output)[1])
    # A descriptor may have changed meanwhile.
    assert [found[0], found[-1]] == [
        "lseek(3</etc/passwd>, 1, SEEK_SET) = 1",
        "lseek(3, 2, SEEK_SET) = 2",
    ]
    assert (
        sum(int(re.fullmatch(r"(\d+) events? lost on CPU \d", text)[1]) for text in found[1:-1])
        == lost
        > 0
    )
    summed = report(trace.path, "syscalls")
    assert summed["unsure"] and summed["lost_events"] == lost
    assert f"Unsure: {lost} events were lost" in ktrail("report", trace.path)


PROGRAMS = {
    "tar": "tar -C /usr/include -czf /tmp/out.tgz scsi protocols",
    "compiler": "gcc -c -o /tmp/out.o /tmp/in.c",
    "python": "/usr/bin/python3 -I /tmp/in.py",
}
INPUTS = """
echo 'int main(void) { return 0; }' >in.c
echo 'import os, _thread, time
_thread.start_new_thread(os.stat, ("/",)); time.sleep(0.2)
os.system("true"); os.listdir("/etc")' >in.py
"""

# strace has no more to say of these than a trace does.
ALIKE = [
    "access",
    "brk",
    "chdir",
    "close",
    "dup2",
    "exit_group",
    "fadvise64",
    "getpid",
    "getuid",
    "kill",
    "lseek",
    "madvise",
    "mmap",
    "mprotect",
    "munmap",
    "openat",
    "set_tid_address",
    "socket",
    "umask",
    "unlink",
    "vfork",
]


def read_strace(text):
    """Each thread's calls, as (name, arguments, result), and the table of counts."""
    threads, unfinished = collections.defaultdict(list), {}
    for tid, rest in re.findall(r"(?m)^(\d+) +([a-z<].*)", text):
        if rest.endswith(" <unfinished ...>"):
            unfinished[tid] = rest.removesuffix(" <unfinished ...>")
            continue
        rest = re.sub(r"^<\.\.\. \w+ resumed>", lambda _, tid=tid: unfinished.pop(tid), rest)
        call = re.fullmatch(r"(\w+)\((.*)\) += (\S+(?: E[A-Z_]+)?).*", rest)
        threads[int(tid)].append(call.groups())
    rows = re.findall(r"(?m)^ *[\d.]+ +[\d.]+ +\d+ +(\d+) +(\d*) +(\w+)$", text)
    return threads, {name: (int(count), int(errors or 0)) for count, errors, name in rows[:-1]}


def as_number(result):
    return int(result, 16) if result.startswith("0x") else result.lstrip("0") and result


@pytest.mark.one_kernel
@pytest.mark.parametrize("command", PROGRAMS.values(), ids=PROGRAMS)
def test_agrees_with_strace(machine, command):
    """Both watch the same run, so every call must agree."""
    trace = record(machine, f"strace -f -C -o /tmp/strace.out {command}", INPUTS)
    theirs, counts = read_strace(machine.fetch("/tmp/strace.out").read_text())
    ours = collections.defaultdict(list)
    for line in lines(trace.path, "-e", "syscalls"):
        ours[line["tid"]].append(line)

    # The first is strace's own until its exec.
    first = next(iter(theirs))
    start = [line["name"] for line in ours[first]].index("execve")
    before = collections.Counter(line["name"] for line in ours[first][:start])
    failed_before = collections.Counter(
        line["name"] for line in ours[first][:start] if line["error"]
    )
    del ours[first][:start]

    assert sum(map(len, theirs.values())) > 300
    for tid, expected in theirs.items():
        assert [line["name"] for line in ours[tid]] == [name for name, _, _ in expected]
        for line, (name, arguments, result) in zip(ours[tid], expected, strict=True):
            our_call, our_result = line["text"].rsplit(" = ", 1)
            assert as_number(our_result) == as_number(result) or line["ret"] == as_number(result)
            if name in ALIKE:
                assert re.sub(r"(?<=\d)<[^>]*>", "", our_call) == f"{name}({arguments})"

    rows = report(trace.path, "syscalls", "-p", ",".join(map(str, theirs)))["syscalls"]
    assert counts == {
        row["name"]: (
            row["count"] - before[row["name"]],
            row["errors"] - failed_before[row["name"]],
        )
        for row in rows
        if row["count"] > before[row["name"]] and not row["name"].startswith("exit")
    }


def in_guest(guest, *words):
    """With the guest's libbabeltrace2, which reads what its lttng-tools write."""
    return guest.run(f"ktrail {' '.join(words)}")


def lines_in_guest(guest, folder, *options):
    return [
        json.loads(line) for line in in_guest(guest, "show --json", *options, folder).splitlines()
    ]


EVENTS = "lttng enable-event -k --syscall --all; lttng enable-event -k 'sched_*,lttng_statedump_*'"


def test_a_session_without_contexts_in_chunks(guest):
    guest.run(f"""
        rm -rf /tmp/calls /tmp/session; lttng create --output=/tmp/session; {EVENTS}
        lttng start; sleep 0.1; lttng rotate; planted calls; planted chain; lttng destroy
    """)
    assert between_marks(lines_in_guest(guest, "/tmp/session")) == KNOWN
    summed = json.loads(in_guest(guest, "report --json /tmp/session"))
    assert not summed["unsure"]
    assert [
        row["sleep_ns"] >= 1.4e9 for row in summed["processes"] if row["comm"] == "sleeper"
    ] == [True]


def test_snapshots_that_have_lost_their_start(guest):
    guest.run("""
        rm -rf /tmp/session; lttng create --snapshot --output=/tmp/session
        lttng enable-channel -k c --subbuf-size=4k --num-subbuf=2
        lttng add-context -k -t tid; lttng enable-event -k -c c --syscall openat,read
        lttng track -k --pid=0; lttng start
        sh -c 'lttng track -k --pid=$$; exec taskset -c 0 planted mark early'
        sh -c 'lttng track -k --pid=$$; exec taskset -c 1 dd if=/dev/zero of=/dev/null count=900'
        lttng snapshot record; lttng snapshot record; lttng destroy
    """)
    found = [line["text"] for line in lines_in_guest(guest, "/tmp/session")]
    assert sum("/marks/early" in text for text in found) == 1
    assert "earlier events of CPU 1 were overwritten" in found


def test_calls_whose_threads_are_not_known_are_not_joined(guest):
    guest.run("""
        rm -rf /tmp/session; lttng create --output=/tmp/session
        lttng enable-event -k --syscall openat
        lttng start; planted mark alone; lttng destroy
    """)
    printed = guest.run("ktrail show /tmp/session 2>&1; ! ktrail report /tmp/session 2>&1")
    assert re.search(r'\?/\? +openat\(AT_FDCWD, "/marks/alone", O_RDONLY\) = \?\n', printed)
    assert "openat(...) = -1 ENOENT\n" in printed
    assert "does not tell threads apart" in printed
    assert "lttng enable-event -k sched_switch" in printed


def test_a_saved_boot_session(guest):
    guest.run(f"""
        {STOP_DAEMON}; rmmod ktrail; rm -rf /tmp/calls
        modprobe ktrail boot='sched_*,syscalls:*'; planted calls; ktrail save -o /tmp/saved
    """)
    assert between_marks(lines(guest.fetch("/tmp/saved"))) == KNOWN
