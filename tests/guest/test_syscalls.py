# SPDX-License-Identifier: GPL-2.0
"""System call events. programs/syscall_scenes.h makes the calls that these tests expect."""

import collections
import dataclasses
import errno
import re
import select
import socket

import pytest
from support import LIST
from trace_events import raw_bytes

from harness import catalogue
from harness.architectures import AMD64, ARMHF, S390X
from harness.trace import Trace

PROGRAMS = {64: "syscalls", 32: "syscalls32"}
EVERY_CALL = "lttng enable-event -k --syscall -a"
# The scheduler's events tell whose calls are whose.
SWITCHES = "lttng enable-event -k sched_switch"
SMALL_CHANNEL = f"""
lttng enable-channel -k small --subbuf-size=4k --num-subbuf=512
{SWITCHES} -c small
{EVERY_CALL} -c small
"""
AT_FDCWD = -100
# Outside the table, but a real call.
ARM_SET_TLS = 0xF0005
SCENES = [
    *("files", "viewers", "strings", "race", "sockets", "sets", "large_sets"),
    *("exec_arguments", "interrupted", "unknown", "recent", "every_call"),
]
# Those that need none of the old calls that new architectures lack.
PORTABLE_SCENES = ["sockets", "exec_arguments", "interrupted"]


def programs(guest):
    """The program of each width that the guest runs."""
    return dict(zip(guest.kernel.architecture.widths, PROGRAMS.values(), strict=False))


def prefix(program):
    return "compat_" if program.endswith("32") else ""


def calls_by_thread(trace, with_late=False):
    running, calls = {}, collections.defaultdict(list)
    for event in trace.events:
        if event.name == "sched_switch":
            running[event.cpu] = event["next_tid"]
        elif with_late or "syscall_late_" not in event.name:
            calls[running.get(event.cpu)].append(event)
    assert trace.discarded == 0
    return calls


@dataclasses.dataclass
class Scene:
    """The events of one run of a program, between its marks."""

    events: list
    bits: int
    trace: Trace
    prefix: str

    def fields(self, site, call):
        name = f"{self.prefix}syscall_{site}_{call}"
        return [event.fields for event in self.events if event.name == name]

    def entries(self, call):
        return self.fields("entry", call)

    def exits(self, call):
        return self.fields("exit", call)


def play(guest, names, setup=f"{SWITCHES}\n{EVERY_CALL}"):
    """Record these scenes in each program. Return them by name and bits."""
    own = programs(guest)
    workload = "\n".join(f"{program} {name}" for name in names for program in own.values())
    trace = guest.record(setup, workload)
    calls, scenes = calls_by_thread(trace, with_late=True), {}
    for pid, name, bits in map(str.split, trace.output.splitlines()):
        events = calls[int(pid)]
        first, last = (
            i
            for i, event in enumerate(events)
            if event.name.endswith("entry_removexattr") and event["name"] in (name, "end")
        )
        width = int(bits)
        scenes[name, width] = Scene(events[first + 2 : last], width, trace, prefix(own[width]))
    return scenes


def play_all(guest):
    with_sets = [*PORTABLE_SCENES, "sets"]
    scenes = {AMD64: SCENES, ARMHF: with_sets, S390X: with_sets}
    return play(guest, scenes.get(guest.kernel.architecture, PORTABLE_SCENES))


@pytest.fixture(scope="module")
def answers():
    return {}


@pytest.fixture
def once(request, answers):
    """Gives function(guest). A recording takes seconds, so tests share the result."""

    def answer(function):
        if function not in answers:
            answers[function] = None
            answers[function] = function(request.getfixturevalue("guest"))
        assert answers[function], f"{function.__name__} failed in an earlier test"
        return answers[function]

    return answer


@pytest.fixture(params=PROGRAMS)
def scene(request, once, kernel):
    """Gives a scene by name, for each program in turn."""
    if request.param not in kernel.architecture.widths:
        pytest.skip("the guest runs no such programs")
    return lambda name: once(play_all)[name, request.param]


def pick(fields, *names):
    """These values from each of a list of payloads."""
    return [tuple(one[name] for name in names) for one in fields]


def test_typed_arguments_and_results(scene):
    files = scene("files")
    path, other = "/tmp/syscalls-file", "/tmp/syscalls-other"
    assert files.entries("openat") == [
        {"dfd": AT_FDCWD, "filename": path, "flags": 0o102, "mode": 0o640}
    ]
    (opened,) = files.exits("openat")
    assert files.entries("dup2") == [{"oldfd": opened["ret"], "newfd": 40}]
    assert pick(files.entries("write"), "fd", "count") == [(40, 7)]
    assert files.entries("lseek") == [{"fd": 40, "offset": -3, "whence": 2}]
    assert files.exits("lseek") == [{"ret": 4}]
    assert files.entries("read") == [{"fd": 40, "count": 1}]
    assert [list(fields) for fields in files.exits("read")] == [["ret", "buf"]]
    assert pick(files.exits("renameat2"), "ret", "oldname", "newname") == [(0, path, other)]
    assert files.entries("close") == [{"fd": 2**32 - 1}]
    assert files.exits("close") == [{"ret": -errno.EBADF}]
    assert files.entries("setdomainname") == [{"name": "", "len": -1}]
    assert files.entries("sethostname") == [{"name": "abc", "len": 3}]


def test_fields_that_viewers_read(scene):
    calls = scene("viewers")
    sendfile = "sendfile64" if calls.bits == 64 else "sendfile"
    assert calls.entries("dup") == [{"fildes": 50}]
    assert calls.entries("fcntl") == [{"fd": 50, "cmd": 0, "arg": 60}]
    assert calls.exits("fcntl")[0]["ret"] == 60
    assert pick(calls.entries("splice"), "fd_in", "fd_out", "len") == [(70, 71, 72)]
    assert pick(calls.entries(sendfile), "out_fd", "in_fd", "count") == [(73, 74, 75)]
    assert pick(calls.entries("clone"), "flags", "clone_flags") == [(0x411, 0x411)]
    futex = "futex" if calls.bits == 64 else "futex_time32"
    ((address, op),) = pick(calls.entries(futex), "uaddr", "op")
    assert op == 129
    assert address and pick(calls.exits(futex), "uaddr") == [(address,)]


def cut(letter, size):
    return letter * (size - len("<cut>")) + "<cut>"


def test_hard_strings(scene):
    strings = scene("strings")
    assert [fields["pathname"] for fields in strings.entries("rmdir")] == [
        *("", "<null>", "<unreadable>", "<unreadable>", "end", "ends<unreadable>"),
        *("w" * 4095, cut("o", 4095), cut("h", 4095)),
    ]
    huge = cut("h", 4095)
    assert pick(strings.entries("mount"), "dev_name", "dir_name", "type", "flags") == [
        (huge, "<unreadable>", huge, 12345),
        (huge, huge, huge, 54321),
    ]


def reads_page_cache(kernel):
    return "CONFIG_PREEMPT_RT" not in kernel.config


def test_strings_that_are_not_paged_in(scene, kernel):
    found = scene("strings").fields("entry" if reads_page_cache(kernel) else "late", "rename")
    assert pick(found, "oldname", "newname") == [("/first", "/second")]


def test_string_changed_by_another_thread(scene):
    entries = scene("race").entries("access")
    assert [fields["mode"] for fields in entries] == list(range(1000, 4000))
    names = {fields["filename"] for fields in entries}
    assert len(names) > 1
    assert all(re.fullmatch("c{0,199}", name) for name in names)


def test_socket_addresses(scene):
    sockets = scene("sockets")
    v4, v6 = [127, 0, 0, 2], [0, 0, 0, 0, 0, 0, 0, 1]

    def addresses(fields, port):
        return pick(fields, "family", port, "v4addr", "v6addr", "unix_path")

    servers = [
        (socket.AF_INET, 4001, v4, [], ""),
        (socket.AF_INET6, 6001, [], v6, ""),
        (socket.AF_UNIX, 0, [], [], "@server"),
    ]
    clients = [
        (socket.AF_INET, 4002, v4, [], ""),
        (socket.AF_INET6, 6002, [], v6, ""),
        (socket.AF_UNIX, 0, [], [], "@client"),
    ]
    none = (0, 0, [], [], "")
    bound = addresses(sockets.entries("bind"), "sport")
    assert (bound[::2], bound[1::2]) == (servers, clients)
    assert addresses(sockets.entries("connect"), "dport") == [
        *servers,
        (socket.AF_UNIX, 0, [], [], "p" * 108),
        (socket.AF_INET6, 0, [], [], ""),
        none,
        (0, 0, [], [], "<unreadable>"),
    ]
    assert addresses(sockets.exits("accept4"), "sport") == [*clients, none]
    assert pick(sockets.entries("accept4"), "upeer_addrlen")[:3] == [(128,)] * 3
    assert pick(sockets.exits("accept4"), "upeer_addrlen")[:3] == [(16,), (28,), (9,)]


def test_descriptor_pairs(scene):
    sets = scene("sets")
    made, *_, failed = sets.exits("pipe2")
    assert made["fildes"] == [fields["oldfd"] for fields in sets.entries("dup2")[:2]]
    assert failed == {"ret": -errno.EINVAL, "fildes": [-1, -1]}
    assert sets.exits("socketpair")[0]["socket"] == [made["fildes"][1] + n for n in (3, 4)]


def set_flags(element):
    return [name for name, value in element["events"].items() if value]


def test_poll(scene):
    def described(fields):
        return [(one["fd"], one["raw_events"], set_flags(one)) for one in fields["fds"]]

    sets = scene("sets")
    asked, unreadable = sets.entries("poll")
    assert pick([asked], "nfds", "timeout_msecs", "overflow") == [(3, 1000, 0)]
    assert described(asked) == [
        (22, select.POLLIN, ["POLLIN"]),
        (20, select.POLLIN | select.POLLRDHUP, ["POLLIN"]),
        (21, select.POLLOUT, ["POLLOUT"]),
    ]
    assert pick([unreadable], "nfds", "fds", "overflow") == [(3, [], 1)]
    ready, failed = sets.exits("poll")
    assert described(ready) == [(20, select.POLLIN, ["POLLIN"]), (21, select.POLLOUT, ["POLLOUT"])]
    assert pick([failed], "ret", "fds") == [(-errno.EFAULT, [])]


def test_select(scene):
    sets = scene("sets")
    names = ("readfds", "writefds", "exceptfds", "overflow")
    asked, excessive, unreadable, negative = pick(sets.entries("select"), *names)
    assert asked == ([0, 0, 0x50], [0, 0, 0x20], [], 0)
    assert pick(sets.exits("select"), *names)[0] == ([0, 0, 0x10], [0, 0, 0x20], [], 0)
    # Only as far as the descriptor table goes, whose size depends on the parent's.
    assert 8 <= len(excessive[0]) <= 128
    assert int.from_bytes(excessive[0], "little") == 1 << 20
    assert unreadable == ([], [], [], 1)
    assert negative == ([], [], [], 0)


def test_epoll(scene):
    sets = scene("sets")
    data = {"u64": 0x1122334400000014, "fd": 20}
    added, removed = sets.entries("epoll_ctl")
    assert pick([added, removed], "op_enum", "fd") == [(1, 20), (2, 20)]
    assert pick([added["event"], removed["event"]], "data_union", "raw_events") == [
        (data, select.EPOLLIN | select.EPOLLET),
        ({"u64": 0, "fd": 0}, 0),
    ]
    ready, failed = sets.exits("epoll_wait")
    assert pick(ready["fds"], "data_union", "raw_events") == [(data, select.EPOLLIN)]
    assert set_flags(added["event"]) == set_flags(ready["fds"][0]) == ["EPOLLIN"]
    assert pick([ready, failed], "ret", "overflow") == [(1, 0), (-errno.EBADF, 0)]
    assert failed["fds"] == []


def check_large_sets(sets, polled, waited, selected):
    """Each set is cut, but holds at least so many elements."""
    (asked,), (ready,) = sets.entries("poll"), sets.exits("poll")
    assert (asked["nfds"], asked["overflow"]) == (3000, 1)
    assert pick(asked["fds"], "fd")[:polled] == [(22,)] * polled
    assert (pick(ready["fds"], "fd"), ready["overflow"]) == ([(20,)], 0)

    (events,) = sets.exits("epoll_wait")
    assert (events["ret"], events["overflow"]) == (1000, 1)
    descriptors = [event["data_union"]["fd"] for event in events["fds"]]
    assert descriptors[:waited] == list(range(100, 100 + waited))

    (wide,) = sets.entries("select")
    assert wide["overflow"] == 1
    assert wide["readfds"][:selected] == [0, 0, 0x10] + [0] * (selected - 3)


def test_large_sets_are_cut(scene):
    check_large_sets(scene("large_sets"), polled=2300, waited=960, selected=4096)


def test_exec_arguments(scene):
    assert pick(scene("exec_arguments").entries("execve"), "args", "overflow") == [
        (["/missing", "two words", "", "<unreadable>"], 0),
        ([], 0),
        ([], 1),
        (["s"] * 1024, 1),
        (["a" * 3000, cut("b", 4095), "/missing"], 1),
    ]


def test_small_sub_buffers_cut_events_and_lose_none(guest):
    scenes = play(guest, ["strings", "large_sets", "exec_arguments"], SMALL_CHANNEL)
    for bits in PROGRAMS:
        strings = scenes["strings", bits]
        assert re.fullmatch("h{3500,}<cut>", strings.entries("rmdir")[-1]["pathname"])
        *texts, flags = pick(strings.entries("mount"), "dev_name", "dir_name", "type", "flags")[1]
        assert all(re.fullmatch("h{1000,}<cut>", text) for text in texts)
        assert flags == 54321
        check_large_sets(scenes["large_sets", bits], polled=500, waited=200, selected=1000)
        large = scenes["exec_arguments", bits].entries("execve")[-1]
        assert re.fullmatch("a{1500,}<cut>", large["args"][0])
        assert large["overflow"] == 1


def test_unknown_numbers(scene):
    unknown = scene("unknown")
    numbers = [400 if unknown.bits == 64 else 251, 5000, -1, -7, 0x40000000 | 1000]
    entries = [{"id": number, "args": [1, 2, 3, 4, 5, 6]} for number in numbers]
    assert unknown.entries("unknown") == entries
    assert unknown.exits("unknown") == [{**entry, "ret": -errno.ENOSYS} for entry in entries]


def test_sigreturn_keeps_its_name(scene, kernel):
    interrupted = scene("interrupted")
    is_old = interrupted.bits == 32 or kernel.architecture is S390X
    name = "sigreturn" if is_old else "rt_sigreturn"
    assert interrupted.entries(name) == [{}]
    assert interrupted.exits(name) == [{"ret": -errno.EINTR}]
    assert not interrupted.exits("unknown")


def test_calls_newer_than_the_table(scene):
    recent = scene("recent")
    expected = {
        "fchmodat2": {"dfd": AT_FDCWD, "filename": "/missing", "mode": 0o600, "flags": 0},
        "removexattrat": {
            "dfd": AT_FDCWD,
            "pathname": "/missing",
            "at_flags": 0,
            "name": "user.name",
        },
    }
    entries, exits = recent.events[::2], recent.events[1::2]
    for (name, fields), entry, left in zip(expected.items(), entries, exits, strict=True):
        if left["ret"] == -errno.ENOSYS:
            assert entry.name.endswith("entry_unknown")
        else:
            assert recent.entries(name) == [fields]


def test_exec_exit_matches_its_entry(guest):
    """A successful exec leaves the registers saying execve, in the new program's ABI."""
    own = programs(guest).values()
    pairs = [(old, new) for old in own for new in own]
    trace = guest.record(
        f"{SWITCHES}\nlttng enable-event -k --syscall execveat",
        "\n".join(f"NEXT=$(type -P {b}) {a} exec_next" for a, b in pairs),
    )
    calls = calls_by_thread(trace)
    pids = [int(line.split()[0]) for line in trace.output.splitlines()[::2]]
    for (old, new), pid in zip(pairs, pids, strict=True):
        entry, left = calls[pid]
        assert entry.name == f"{prefix(old)}syscall_entry_execveat"
        assert entry["args"] == [entry["filename"], "nothing"]
        assert entry["filename"].endswith(new)
        assert (left.name, left["ret"]) == (f"{prefix(old)}syscall_exit_execveat", 0)
        assert (left["filename"], left["fd"]) == (entry["filename"], -1)


def test_rule_selects_both_abis_and_nothing_else(guest):
    trace = guest.record(
        "lttng enable-event -k --syscall kill,unknown,'unk*'", "syscalls int80\nsyscalls unknown"
    )
    assert [(event.name, event.fields) for event in trace.events] == [
        ("compat_syscall_entry_kill", {"pid": -65536, "sig": 0}),
        ("compat_syscall_exit_kill", {"ret": -errno.ESRCH}),
    ]


def kernel_arguments(guest):
    """The argument names of each native call, according to tracefs."""
    formats = guest.run("""
        mountpoint -q /sys/kernel/tracing || mount -t tracefs none /sys/kernel/tracing
        cat /sys/kernel/tracing/events/syscalls/sys_enter_*/format
    """)
    return {
        text.split()[0]: re.findall(r"field:.*?(\w+);", text.split("__syscall_nr;")[1])
        for text in formats.split("name: sys_enter_")[1:]
    }


def test_every_call_is_listed(guest, once):
    listing = guest.run(f"{LIST} --syscall")
    listed = dict(re.findall(r"^\s+(\w+) \[(.*)\]$", listing, re.MULTILINE))
    native = once(kernel_arguments)
    assert len(native) > 300
    assert [name for name in native if "64-bit" not in listed.get(name, "")] == []
    assert (listed["openat"], listed["mmap2"]) == ("32/64-bit", "32-bit")
    assert "unknown" not in listed


def test_fields_come_from_the_arguments_of_their_names(once, scene):
    arguments, checked = once(kernel_arguments), 0
    # The scene's first call gives up root.
    for event in scene("every_call").events[2:]:
        call = re.sub(r".*syscall_(entry|exit)_", "", event.name)
        # These have an argument that takes two registers.
        if event.name.startswith("compat") and call in ("fanotify_mark", "lookup_dcookie"):
            continue
        for place, name in enumerate(arguments.get(call, [])):
            value = event.fields.get(name)
            # accept() has the length in place of the pointer to it.
            if isinstance(value, int) and name != "upeer_addrlen":
                assert value % 2**16 == (place - 3935) % 2**16, (event.name, name)
                checked += 1
    assert checked > 800


# Where the kernel's name for a call is not the one that strace and the manual use.
SPELLINGS = re.compile(r"^(new|old_?|ia32_|s390_|_new|_)+|(_time32|_time64|16|32|64_64|64)$")
SYNONYMS = {"umount2": "umount", "ugetrlimit": "getrlimit"}


def plain(name):
    return SPELLINGS.sub("", SYNONYMS.get(name, name))


SHELL = "sh -c 'cd $(mktemp -d); mkdir a; echo x >a/b; ln -s b a/c; mv a d; cat d/c; rm -r $PWD'"
STRACE_RUNS = {
    "shell": f"-e raw=all {SHELL}",
    "native": "-e raw=all syscalls every_call",
    "compat": "-e raw=all syscalls32 every_call",
    "text": f"-s 4096 {SHELL}",
}


def strace(guest):
    """Run under both tracers. For each run, list each line's parts with its entry and exit."""
    commands = [
        f"strace -qq -ff -o {run} -e signal=none {words} >/dev/null"
        for run, words in STRACE_RUNS.items()
        if run != "compat" or len(programs(guest)) > 1
    ]
    workload = "\n".join(["cd $(mktemp -d)", *commands, "grep -H . *", "rm -r $PWD"])
    trace = guest.record(f"{SWITCHES}\n{EVERY_CALL}", workload)
    calls = calls_by_thread(trace)
    logs, runs = collections.defaultdict(list), collections.defaultdict(list)
    line = r"^(\w+)\.(\d+):(\w+)\((.*)\) += (.*)$"
    for run, pid, *parts in re.findall(line, trace.output, re.MULTILINE):
        logs[run, int(pid)].append(parts)
    for (run, pid), lines in logs.items():
        events = [*calls[pid], None]
        entries = [i for i, event in enumerate(events[:-1]) if "_entry_" in event.name]
        # The first process made calls before strace took hold of it.
        for parts, i in zip(lines, entries[-len(lines) :], strict=True):
            runs[run].append((*parts, events[i], events[i + 1]))
    return runs


@pytest.mark.parametrize("run", ["native", pytest.param("compat", marks=pytest.mark.slow)])
def test_straces_name_selects_each_call(once, guest, run):
    called = {name: entry.name for name, _, _, entry, _ in once(strace)[run]}
    called = {name: event for name, event in called.items() if "unknown" not in event}
    called = {name: event for name, event in called.items() if not name.startswith("syscall_0x")}
    odd = {name: event for name, event in called.items() if not event.endswith(f"_entry_{name}")}
    assert len(odd) >= 5
    listings = guest.run(f"for name in {' '.join(odd)}; do echo $(ktrail events -sS $name); done")
    for (name, event), listing in zip(odd.items(), listings.splitlines(), strict=True):
        assert event in listing.split(), name


def same_number(ours, theirs):
    """Is `ours` the register `theirs`, seen as one of the integer types?"""
    return any(
        -(2 ** (bits - 1)) <= ours < 2**bits and (ours - theirs) % 2**bits == 0
        for bits in (16, 32, 64)
    )


# Not in strace's list of registers: read from memory, repeated, or unused in 64-bit calls.
NOT_REGISTERS = {
    "unreadable",
    "upeer_addrlen",
    "family",
    "sport",
    "dport",
    "overflow",
    "clone_flags",
    "pos_h",
}


@pytest.mark.parametrize("run", ["shell", "native", "compat"])
def test_numbers_agree_with_strace(once, run, kernel):
    if run == "compat" and len(kernel.architecture.widths) == 1:
        pytest.skip("the guest runs programs of one width")
    compared = 0
    for name, arguments, result, entry, left in once(strace)[run]:
        call = entry.name.partition("_entry_")[2]
        registers = [int(word, 0) for word in arguments.split(", ") if word]
        compared += 1
        if call == "unknown":
            assert "ENOSYS" in result or entry["id"] == ARM_SET_TLS
        elif not name.startswith("syscall_0x"):
            assert plain(call) == plain(name)
            values = [
                value
                for field, value in entry.fields.items()
                if isinstance(value, int) and field not in NOT_REGISTERS and "_length" not in field
            ]
            # A call can have gained arguments that strace does not know.
            del values[len(registers) :]
            left_over = iter(registers)
            in_order = all(any(same_number(v, r) for r in left_over) for v in values)
            assert in_order, (entry, arguments)
        if result.startswith("?"):
            continue
        assert left.name == entry.name.replace("_entry_", "_exit_")
        number, *error = result.split()
        expected = -getattr(errno, error[0]) if error else int(number, 0)
        assert same_number(left["ret"], expected), (left, result)
    assert compared > 300


def test_paths_agree_with_strace(once):
    compared = 0
    for _, arguments, _, entry, _ in once(strace)["text"]:
        theirs = re.findall(r'"((?:[^"\\]|\\.)*)"', arguments)
        ours = [value for value in entry.fields.values() if isinstance(value, str)]
        for text, expected in zip(ours + entry.fields.get("args", []), theirs, strict=False):
            # strace waits for what is not paged in, which a probe must not.
            if text != "<unreadable>":
                assert text == expected, entry
                compared += 1
    assert compared > 50


def test_events_have_lttng_names_and_fields(scene, kernel):
    """Every listed event is whole, unless this kernel does not have its call."""
    any_scene = scene("files")
    listed = catalogue.load("syscalls.tsv" if any_scene.bits == 64 else "syscalls-compat.tsv")
    header = kernel.headers / f"arch/x86/include/generated/asm/syscalls_{any_scene.bits}.h"
    present = {"mmap2", "unknown", *re.findall(r"\bsys_(\w+)", header.read_text())}
    wanted = {
        name: fields
        for name, fields in listed.items()
        if re.sub(r".*?syscall_(entry|exit)_", "", name) in present
    }
    assert len(wanted) > 0.97 * len(listed)
    assert catalogue.shortfalls(any_scene.trace.classes, wanted) == {}


@pytest.mark.parametrize("condition", ["", """--filter='filename == "/etc/app/*"'"""])
def test_a_path_in_a_page_that_is_not_there_yet(guest, condition):
    trace = guest.record(
        f"lttng enable-event -k --syscall openat {condition}", "late_page constant; late_page late"
    )
    named = [(event.name, event.fields.get("filename")) for event in trace.events]
    path = "/etc/app/app.conf"
    at_once = [("syscall_entry_openat", path)]
    late = [("syscall_entry_openat", "<unreadable>"), ("syscall_late_openat", path)]
    late = late[1:] if condition else late
    found = [pair for pair in named if pair[1] in (path, "<unreadable>")]
    if reads_page_cache(guest.kernel):
        assert found == at_once + late
    else:
        assert [pair for pair in found if pair[1] == path] == [late[-1]] * 2
    if not condition:
        after = trace.events[named.index(("syscall_late_openat", path)) + 1]
        assert (after.name, after["ret"]) == ("syscall_exit_openat", -errno.ENOENT)


def test_a_program_whose_path_is_not_there_yet(guest):
    trace = guest.record(
        """lttng enable-event -k --syscall execve --filter='filename == "/bin/true"'""",
        "late_page exec",
    )
    assert [(e.name, e["args"]) for e in trace.events] == [("syscall_late_execve", ["true", "one"])]


def test_short_and_unreadable_buffers(guest):
    trace = guest.record(
        "lttng enable-event -k --syscall accept4,epoll_ctl,connect", "short_buffers"
    )
    assert b"hush" not in raw_bytes(trace)

    def values(name, *fields):
        return pick([event.fields for event in trace.named(name)], *fields)

    local, remote = (("the client's name", [], 20), ("", [127, 0, 0, 5], 16))
    assert [
        (path.removeprefix("@"), address, length)
        for path, address, length in values(
            "syscall_exit_accept4", "unix_path", "v4addr", "upeer_addrlen"
        )
    ] == [local, ("", [], -1), remote, ("", [], -1)]
    assert values("syscall_entry_epoll_ctl", "fd", "unreadable")[-2:] == [(0, 0), (0, 1)]
    assert (0, "<unreadable>") in values("syscall_entry_connect", "family", "unix_path")


def test_no_thread_takes_anothers_call_number(guest):
    """The registers of each say execve by the time that it returns."""
    trace = guest.record(
        "lttng enable-event -k --syscall execve,execveat; cp $(command -v execs32) /tmp/leased",
        "execs32 300 /tmp/leased",
    )
    exits = [e.name for e in trace.events if e.name.startswith("compat_syscall_exit")]
    assert collections.Counter(exits) == {"compat_syscall_exit_execveat": 300}
