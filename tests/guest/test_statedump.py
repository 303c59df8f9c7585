# SPDX-License-Identifier: GPL-2.0
"""The state dump, against what /proc and /sys say."""

import collections
import os

import pytest
from support import AWAIT

from harness.trace import Trace

PREFIX = "lttng_statedump_"
ENABLE = (
    "lttng enable-channel -k c --subbuf-size=1M --num-subbuf=16\n"
    f"lttng enable-event -k -c c '{PREFIX}*'"
)
RUNNABLE, ZOMBIE, WAITING = 2, 4, 5


def dumped(trace, suffix, **wanted):
    events = trace.named(PREFIX + suffix)
    return [e.fields for e in events if all(e[key] == value for key, value in wanted.items())]


def test_processes(guest):
    time = ["time"] if "CONFIG_TIME_NS" in guest.kernel.config else []
    busy, parent, sleeper, zombie = map(
        int,
        guest.run(f"""{AWAIT}
            taskset -c 1 sh -c 'while :; do :; done' >/dev/null & echo $!
            unshare --user --map-user=7 --map-group=8 --pid --fork --kill-child \\
                --uts --ipc --net --mount --cgroup {"--time" if time else ""} \\
                sh -c 'true & exec sleep 1000' >/dev/null 7>>/tmp/seven & echo $!
            await 'sleeper=$(pgrep -P $! -x sleep)'; echo $sleeper
            await 'pgrep -r Z -P $sleeper'
        """).split(),
    )
    kinds = ["cgroup", "ipc", "mnt", "net", *time, "uts", "pid", "user"]
    trace = guest.record(ENABLE, f"cd /proc/{sleeper}/ns; stat -L -c %i {' '.join(kinds)}")
    guest.run(f"kill -KILL {busy} {parent}")
    inodes = dict(zip(kinds, map(int, trace.output.split()), strict=True))

    assert [trace.events[0].name, trace.events[-1].name] == [PREFIX + "start", PREFIX + "end"]
    state = {fields["tid"]: fields for fields in dumped(trace, "process_state")}
    assert [state[tid]["status"] for tid in (busy, sleeper, zombie)] == [RUNNABLE, WAITING, ZOMBIE]
    assert [state[sleeper][key] for key in ("name", "pid", "ppid")] == ["sleep", sleeper, parent]
    assert state[busy]["cpu"] == 1
    assert (state[2]["name"], state[2]["type"], state[sleeper]["type"]) == ("kthreadd", 1, 0)

    for kind in kinds[:-2]:
        assert dumped(trace, f"process_{kind}_ns", tid=sleeper)[0]["ns_inum"] == inodes[kind]
    inner, outer = (tuple(f.values())[1:] for f in dumped(trace, "process_pid_ns", tid=sleeper))
    assert (inner, outer[:4]) == ((1, 1, 0, 1, inodes["pid"]), (sleeper, sleeper, parent, 0))
    inner, outer = (tuple(f.values())[1:] for f in dumped(trace, "process_user_ns", tid=sleeper))
    assert (inner, outer[:3]) == ((7, 8, 1, inodes["user"]), (0, 0, 0))

    table = state[sleeper]["file_table_address"]
    (file,) = dumped(trace, "file_descriptor", file_table_address=table, fd=7)
    assert file["filename"] == "/tmp/seven"
    assert file["flags"] & (os.O_APPEND | os.O_ACCMODE | os.O_CLOEXEC) == os.O_APPEND | os.O_WRONLY
    control = dumped(trace, "file_descriptor", filename="/proc/lttng")
    assert control and control[0]["flags"] & os.O_ACCMODE == os.O_RDWR


def test_machine(guest):
    trace = guest.record(
        f"""
        modprobe loop; truncate -s 1M /tmp/disk; losetup /dev/loop5 /tmp/disk
        ip address add 127.1.2.3/8 dev lo
        {ENABLE}
        """,
        "sed -n 's/^model name.*: //p' /proc/cpuinfo | uniq",
    )
    guest.run("losetup -d /dev/loop5; ip address del 127.1.2.3/8 dev lo")
    assert dumped(trace, "block_device", diskname="loop5") == [
        {"dev": 7 << 20 | 5, "diskname": "loop5"}
    ]
    addresses = {f["address_ipv4"] for f in dumped(trace, "network_interface", name="lo")}
    assert {0x7F000001, 0x7F010203} <= addresses
    assert [(f["irq"], f["name"]) for f in dumped(trace, "interrupt", action="ttyS1")] == [
        (3, "IO-APIC")
    ]
    cpus = [
        (f["cpu_id"], f["architecture"], f["model_name"]) for f in dumped(trace, "cpu_topology")
    ]
    assert cpus == [(cpu, "x86", trace.output.strip()) for cpu in (0, 1)]


def test_regeneration_reaches_one_session(guest):
    guest.run(f"lttng create other --output=/tmp/other\n{ENABLE}\nlttng start")
    trace = guest.record(ENABLE, "lttng regenerate statedump")
    guest.run("lttng destroy other")
    assert len(dumped(trace, "end")) == len(dumped(trace, "process_state", tid=1)) == 2
    assert len(dumped(Trace(guest.fetch("/tmp/other")), "process_state", tid=1)) == 1


@pytest.mark.parametrize("count", [500, pytest.param(10000, marks=pytest.mark.slow)])
def test_many_threads_in_a_fork_storm(guest, count):
    pid, storm = map(
        int,
        guest.run(f"""{AWAIT}
            sysctl -q kernel.threads-max=50000
            ulimit -u unlimited
            crowd threads {count} >/tmp/crowd &
            await 'test -s /tmp/crowd'; cat /tmp/crowd; rm /tmp/crowd
            crowd forks 8 >/dev/null & echo $!
        """).split(),
    )
    trace = guest.record(ENABLE, f"kill {storm}; ls /proc/{pid}/task; kill {pid}")
    assert trace.discarded == 0 and len(dumped(trace, "end")) == 1

    threads = dumped(trace, "process_state", pid=pid)
    assert sorted(f["tid"] for f in threads) == sorted(map(int, trace.output.split()))
    assert len(threads) == count + 1
    assert set(collections.Counter(f["tid"] for f in dumped(trace, "process_state")).values()) == {
        1
    }
    # The threads share one table, which is dumped once.
    table = threads[0]["file_table_address"]
    assert len(dumped(trace, "file_descriptor", file_table_address=table, fd=0)) == 1


def test_the_dump_passes_trackers(guest):
    trace = guest.record(
        "lttng enable-event -k 'lttng_statedump_*,lttng_logger'; lttng track -k --pid=1",
        "numbered 1",
    )
    assert (trace.events[0].name, trace.events[-1].name) == (
        "lttng_statedump_start",
        "lttng_statedump_end",
    )
    assert {1, 2} <= {event["tid"] for event in trace.named("lttng_statedump_process_state")}
    assert not trace.named("lttng_logger")
