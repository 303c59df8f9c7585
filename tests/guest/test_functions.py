# SPDX-License-Identifier: GPL-2.0
"""func:GLOB: functions with their arguments, results and durations."""

import collections
import errno
import os
import re

import pytest
from recorder import MILLISECOND, record
from support import LOGGER, numbers

from harness import perfetto
from harness.reading import ktrail
from harness.trace import Trace

PARAMETERS = "/sys/module/probed/parameters"
TRACING = "/sys/kernel/tracing"
ENABLE = "lttng enable-event -k"


@pytest.fixture
def typed(guest):
    if "CONFIG_DEBUG_INFO_BTF" not in guest.kernel.config:
        pytest.skip("the kernel has no BTF")
    return guest


@pytest.fixture
def probed(guest):
    guest.run(f"insmod {guest.module('probed')}")
    yield guest
    if not guest.closed:
        guest.run("rmmod probed || true")


def counts(trace):
    return collections.Counter(event.name for event in trace.events)


def both(name, count):
    return {f"func_entry_{name}": count, f"func_exit_{name}": count}


def refusal(guest, pattern):
    """What 'ktrail record' says, before it runs the command."""
    return guest.run(f"""
        if ktrail record -o /tmp/never -e '{pattern}' -- touch /tmp/never 2>&1; then exit 1; fi
        test ! -e /tmp/never
    """)


def test_arguments_agree_with_kprobe_events(typed):
    """do_mmap has more arguments than there are registers for."""
    words = " ".join(f"a{number}=$arg{number}:u64" for number in range(1, 9))
    trace = typed.record(
        f"""
        cd {TRACING}
        echo 'p:t/mapped do_mmap {words}' >>kprobe_events
        echo 'p:t/read vfs_read {words}' >>kprobe_events
        echo 'r:t/done vfs_read a1=$retval:u64' >>kprobe_events
        echo 'comm == "head"' >events/t/filter; echo 1 >events/t/enable
        {ENABLE} func:vfs_read,func_entry_do_mmap --filter='$ctx.procname == "head"'
        """,
        f"""
        cd {TRACING}
        trap 'echo 0 >events/t/enable; echo >trace; echo >kprobe_events' EXIT
        head -c 77 /etc/passwd / >/dev/null || true; cat trace
        """,
    )
    pairs = {
        "mapped": "func_entry_do_mmap",
        "read": "func_entry_vfs_read",
        "done": "func_exit_vfs_read",
    }
    for theirs, ours in pairs.items():
        lines = [line for line in trace.output.splitlines() if f" {theirs}: " in line]
        assert lines
        for line, event in zip(lines, trace.named(ours), strict=True):
            values = [value for name, value in event.fields.items() if name != "duration"]
            truths = map(int, re.findall(r" a\d=(\d+)", line))
            for value, truth in zip(values, truths, strict=False):
                assert value % 2**64 == truth, (line, event)

    assert len(trace.named("func_entry_do_mmap")[0].fields) >= 8
    assert list(trace.named("func_entry_vfs_read")[0].fields) == ["file", "buf", "count", "pos"]
    assert [event["ret"] for event in trace.named("func_exit_vfs_read")][-2:] == [77, -errno.EISDIR]
    assert trace.discarded == 0


def test_members_and_strings(typed):
    members = "file->f_path.dentry->d_name.name:string file->f_inode->i_sb->s_id"
    trace = typed.record(
        f"""
        {ENABLE} 'func:do_sys_openat2(filename:ustring how->flags how.mode)' \\
            --filter='filename == "/tmp/member*"'
        {ENABLE} 'func_entry_vfs_write({members})' --filter='count == 13'
        """,
        "printf 'thirteen here' >/tmp/members; rm /tmp/members",
    )
    (opened,) = trace.named("func_entry_do_sys_openat2")
    assert (opened["dfd"], opened["filename"], opened["how_mode"]) == (-100, "/tmp/members", 0o666)
    assert opened["how_flags"] & 0o7777 == os.O_WRONLY | os.O_CREAT | os.O_TRUNC
    assert opened["unreadable"] == 0
    written = trace.named("func_entry_vfs_write")[0]
    assert written["file_f_path_dentry_d_name_name"] == "members"
    assert written["file_f_inode_i_sb_s_id"] == "tmpfs"


def test_bad_pointers_bit_fields_and_enumerations(typed):
    trace = typed.record(
        f"""
        {ENABLE} 'func_entry_vfs_read(pos:string file->f_mapping->host->i_pipe->readers)' \\
            --filter='count == 71'
        {ENABLE} 'func_entry_wake_up_new_task(p->pid)'
        {ENABLE} 'func_entry_begin_new_exec(bprm->point_of_no_return)'
        {ENABLE} 'func_entry_setup_new_exec(bprm->point_of_no_return)'
        {ENABLE} func_entry_do_nanosleep
        """,
        """
        echo | dd bs=71 count=1 >&2; dd if=/etc/passwd bs=71 count=1 >&2
        sleep 0.1 & echo $!; wait
        """,
    )
    from_pipe, from_file = trace.named("func_entry_vfs_read")
    member = "file_f_mapping_host_i_pipe_readers"
    assert (from_pipe["pos"], from_pipe[member], from_pipe["unreadable"]) == ("<null>", 1, 0)
    assert (from_file[member], from_file["unreadable"]) == (0, 1)

    born = trace.named("func_entry_wake_up_new_task")
    assert int(trace.output) in [event["p_pid"] for event in born]
    assert {e["bprm_point_of_no_return"] for e in trace.named("func_entry_begin_new_exec")} == {0}
    assert {e["bprm_point_of_no_return"] for e in trace.named("func_entry_setup_new_exec")} == {1}
    assert "mode=HRTIMER_MODE_REL" in ktrail("show", trace.path)


def test_filters_on_the_result_and_the_duration(typed):
    trace = typed.record(
        f"""
        {ENABLE} func_exit_do_sys_openat2 --filter='ret < 0 && $ctx.procname == "planted"'
        {ENABLE} func_exit_hrtimer_nanosleep --filter='duration > {400 * MILLISECOND}'
        """,
        "planted mark x; sleep 0.01; sleep 0.5",
    )
    assert {e["ret"] for e in trace.named("func_exit_do_sys_openat2")} == {-errno.ENOENT}
    (slept,) = trace.named("func_exit_hrtimer_nanosleep")
    assert slept["duration"] >= 500 * MILLISECOND


def test_each_call_once_whatever_the_rules(probed):
    trace = probed.record(
        f"{ENABLE} 'func:probed:probed_*er'; {ENABLE} func:probed_caller,func_exit_probed_leaf",
        f"""
        exec >&2
        echo 1000 >{PARAMETERS}/calls
        lttng stop; echo 100 >{PARAMETERS}/calls; lttng start
        lttng disable-event -k 'func:probed:probed_*er'; echo 10 >{PARAMETERS}/calls
        """,
    )
    expected = both("probed_caller", 1010) | both("probed_jumper", 1000)
    assert counts(trace) == expected | {"func_exit_probed_leaf": 1010}
    assert trace.discarded == 0
    calls = trace.named("func_entry_probed_caller", "func_exit_probed_caller")
    for entry, end in zip(calls[::2], calls[1::2], strict=True):
        assert 0 < end["duration"] <= end.time - entry.time


def test_without_a_prototype_there_are_no_arguments(guest):
    """Two functions have this name."""
    guest.run(f"insmod {guest.module('namesakes')}")
    calls = "cd /sys/module/namesakes/parameters; echo >first; echo >second"
    trace = record(guest, f"-e func:namesakes:s_next -- sh -c '{calls}'")
    guest.run("rmmod namesakes")
    assert counts(trace) == both("s_next", 2)
    assert [list(event.fields) for event in trace.events[:2]] == [[], ["raw_ret", "duration"]]
    assert "no arguments" in trace.output


def test_all_functions_are_refused_with_their_count(guest):
    (count,) = re.findall(
        r"matches (\d+) functions, and the limit is 4096", refusal(guest, "func:*")
    )
    listed = int(guest.run(f"grep -vc __ftrace_invalid {TRACING}/available_filter_functions"))
    assert listed - 100 < int(count) <= listed
    trace = guest.record(f"if {ENABLE} 'func:*'; then exit 1; fi; {LOGGER}", "numbered 2")
    assert numbers(trace) == [0, 1] and f"matches {count} functions" in guest.dmesg()


@pytest.mark.one_kernel
@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("func:vfs_raed", "The nearest name is vfs_read"),
        ("func:vfs_read(file->nothing)", "no such member"),
        ("func:vfs_read(fiel->f_flags)", "none of the functions is known to have that argument"),
        ("func:vfs_read(count->x)", "no pointer"),
        ("func:vfs_read(file->f_path)", "name a member of it"),
        ("func:vfs_read(file", "bracket is not closed"),
        ("func:", "write func:GLOB"),
    ],
)
def test_a_refusal_names_its_cause(guest, pattern, cause):
    assert cause in refusal(guest, pattern)


def test_a_star_selects_nothing_that_must_be_asked_for(guest):
    names = guest.run("ktrail events '*'")
    assert "sched_switch" in names
    assert not re.findall(r"func_e|latency_[ws]|cpu_sample|trace_marker|ktrail_(map|cg)", names)


def test_missed_calls_are_counted(probed):
    """The kernel misses the hidden ones or not, and has room for so many returns."""
    trace = probed.record(
        f"{ENABLE} func:probed_leaf,func:probed_recursion",
        f"cd {PARAMETERS}; echo 30 >hidden; echo 2 >calls; echo 3 >deep",
    )
    found = counts(trace)
    assert len(trace.events) + trace.discarded == 2 * (32 + 3 * 150)
    assert found["func_entry_probed_recursion"] == found["func_exit_probed_recursion"] > 100


def test_more_threads_inside_a_function_than_there_is_room_for(guest):
    trace = guest.record(
        f"{ENABLE} func:__x64_sys_pause,func:__do_sys_pause",
        "sysctl kernel.threads-max=10000; waiters 4200",
        timeout=600,
    )
    assert len(trace.events) >= 2 * 4096 and len(trace.events) + trace.discarded == 2 * 4200


def test_a_function_on_the_tracers_path_does_not_recurse(guest):
    """The context calls it, in each event."""
    setup = f"{LOGGER}; {ENABLE} func:pid_nr_ns; lttng add-context -k -t vtid"
    trace = guest.record(setup, "numbered 500")
    assert numbers(trace) == list(range(500)) and trace.discarded >= 500


def test_a_module_comes_goes_and_returns(guest):
    life = f"insmod {guest.module('probed')}; echo 3 >{PARAMETERS}/calls; rmmod probed"
    trace = guest.record(f"{ENABLE} func:probed:probed_leaf", f"{life}; {life}")
    assert counts(trace) == both("probed_leaf", 6) and trace.discarded == 0


def test_a_session_ends_while_threads_are_inside(guest):
    guest.run("sleep 2 >/dev/null 2>&1 &")
    first = guest.record(f"{ENABLE} func:do_nanosleep", "sleep 3 >/dev/null 2>&1 & sleep 1")
    second = guest.record(f"{ENABLE} func:do_nanosleep", "sleep 4")
    assert counts(first) == {"func_entry_do_nanosleep": 2, "func_exit_do_nanosleep": 1}
    assert counts(second) == both("do_nanosleep", 1)


@pytest.mark.one_kernel
def test_hidden_addresses_and_lockdown(boot):
    guest = boot()
    trace = guest.record(f"sysctl kernel.kptr_restrict=2; {ENABLE} func:ksys_sync", "sync")
    assert counts(trace) == both("ksys_sync", 1)
    guest.run("""
        mount -t securityfs securityfs /sys/kernel/security
        echo confidentiality >/sys/kernel/security/lockdown
    """)
    assert "locked down" in refusal(guest, "func:ksys_sync")


def test_the_boot_session_takes_the_same_patterns(boot):
    events = "func:ksys_sync,func:*,latency:syscall,sample:cpu-clock@99,trace_marker"
    guest = boot(daemon=False, cmdline=f"ktrail.boot={events}")
    guest.run(f"modprobe ktrail; sync; echo hello >{TRACING}/trace_marker; ktrail save -o /tmp/t")
    trace = Trace(guest.fetch("/tmp/t"))
    assert len(trace.named("func_exit_ksys_sync")) == 1 and trace.named("cpu_sample")
    assert "sync" in [event["name"] for event in trace.named("latency_syscall")]
    assert [event["msg"] for event in trace.named("trace_marker")] == ["hello"]


@pytest.fixture
def nested(probed):
    return record(probed, f"-e 'func:probed:probed_*' -- sh -c 'echo 1 >{PARAMETERS}/calls'")


def test_show_draws_nested_calls(nested):
    text = re.sub(r"(?m)^ *\S+ +\S+ {0,}?(?= {0,4}[p}])", "", ktrail("show", nested.path))
    text = re.sub(r"( raw_ret=\w+)? <[\d.]+ [num]?s>", " <T>", text)
    assert [line.strip() for line in text.splitlines()] == [
        *("probed_caller() {", "probed_jumper() {", "probed_leaf() <T>"),
        *("} probed_jumper <T>", "} probed_caller <T>"),
    ]
    columns = [
        re.search("probed_|}", line).start() for line in ktrail("show", nested.path).splitlines()
    ]
    assert [column - columns[0] for column in columns] == [0, 2, 4, 2, 0]


@pytest.mark.one_kernel
@pytest.mark.skipif(not perfetto.is_available(), reason="it needs micromamba")
def test_perfetto_gets_nested_slices(nested, tmp_path):
    ktrail("export", "-o", tmp_path / "out", nested.path)
    slices, errors = perfetto.query(
        tmp_path / "out",
        "select name, depth, dur from slice where category = 'function' order by depth",
        "select name from stats where severity = 'error' and value > 0",
    )
    names = ["probed_caller", "probed_jumper", "probed_leaf"]
    calls = [nested.named(f"func_entry_{name}", f"func_exit_{name}") for name in names]
    assert slices == [(names[i], i, end.time - entry.time) for i, (entry, end) in enumerate(calls)]
    assert not errors
