# SPDX-License-Identifier: GPL-2.0
"""Who can reach the tracer, and which bytes it lets them see."""

import collections
import re
import shlex

import pytest
from support import LOCKDEP_EVENTS, STOP_DAEMON, globs_without, logger_channel, snapshots

from harness.trace import Trace

CALLERS = {
    "env": True,
    "setpriv --bounding-set=-sys_admin": True,
    "setpriv --bounding-set=-sys_admin,-perfmon": False,
    "unshare --map-root-user": False,
    "setpriv --reuid=65534": False,
    "setpriv --reuid=65534 unshare --map-root-user": False,
}

# Slab that is free, in use and a red zone; a free page; a local that was never set.
POISON = re.compile(rb"\x6b{4}|\x5a{4}|\xcc{4}|\xaa{4}|\xfe{4}")
SECRET = b"hush-hush"

# With these, the debug kernel would fill any buffer before it did anything else.
FLOODS = (*LOCKDEP_EVENTS, "rcu_", "sys_enter", "sys_exit")
# Linux 6.1 itself gives these what it never set: the rest of a message, and a packet's hash.
CARELESS = ("9p_protocol_dump", "net_if_rx_entry")

WORKLOAD = """
cd /tmp; echo text >file; mv file moved; kill -WINCH $$; printf 'n 1' >/proc/lttng-logger
loopback 4 $((7000 + $$)) >/dev/null
"""


@pytest.mark.one_kernel
def test_only_the_privileged_reach_the_control_file(guest):
    """Even if its mode lets everyone in."""
    tries = "\n".join(f"{c} sh -c 'true </proc/lttng && echo in || echo out'" for c in CALLERS)
    mode, *answers = guest.run(f"""
        stat -c %a:%U /proc/lttng
        chmod 666 /proc/lttng; trap 'chmod 600 /proc/lttng' EXIT
        {tries}
    """).split()
    assert mode == "600:root"
    assert dict(zip(CALLERS, (answer == "in" for answer in answers), strict=True)) == CALLERS
    assert "neither CAP_PERFMON nor CAP_SYS_ADMIN" in guest.dmesg()


def poisoned_fields(trace):
    """For the failure's message."""

    def is_poisoned(value):
        return re.search("6b6b6b6b|5a5a5a5a|cccccccc|aaaaaaaa|fefefefe|kkkk|ZZZZ", value)

    def spelt(value):
        if isinstance(value, list):
            return "".join(map(spelt, value))
        return f"{value % 2**64:x}" if isinstance(value, int) else str(value)

    return {
        (event.name, name)
        for event in trace.events
        for name, value in (event.fields | event.context).items()
        if is_poisoned(spelt(value))
    }


@pytest.mark.debug_kernel
def test_no_stale_byte_is_exposed(boot):
    guest = boot(cmdline="slub_debug=P page_poison=1", daemon=False)
    folder, there = guest.exchange_folder()
    names = guest.run("modprobe ktrail; ktrail events --short | awk '{ print $1 }'").split()
    globs = globs_without(FLOODS + CARELESS)
    patterns = [p for p in globs if any(n.startswith(p[:-1]) for n in names)]
    guest.run(
        f"""
        grep -q 1 /sys/kernel/slab/kmalloc-64/poison
        ({WORKLOAD})
        cd {there}; exposed {shlex.join([WORKLOAD, *patterns])}
        """,
        timeout=600,
    )

    def contents(name):
        return b"".join(path.read_bytes() for path in sorted(folder.glob(name)))

    assert contents("earlier/*").count(SECRET) > 50000
    for name in ("in_place", "staged"):
        trace, raw = Trace(folder / name), contents(f"{name}/*")
        kinds = {event.name for event in trace.events}
        print(f"{name}: {len(raw)} bytes, {len(trace.events)} events of {len(kinds)} kinds")
        assert len(kinds) > 100
        assert len(trace.events[0].context) == (40 if name == "staged" else 36)
        assert raw.count(SECRET) == 0
        assert len(POISON.findall(raw)) == 0, poisoned_fields(trace)

    others = contents("others")
    assert all(text in others for text in (b"event { name", b"key:sched_switch", b"\xa3n 1"))
    assert (others.count(SECRET), len(POISON.findall(others))) == (0, 0)


@pytest.mark.one_kernel
def test_the_right_to_trace_is_not_every_right(guest):
    """Perf asks CAP_SYS_ADMIN for a uprobe, and procfs CAP_SYS_PTRACE for open files."""
    guest.run(f"""
        {STOP_DAEMON}
        setpriv --bounding-set=-sys_admin,-sys_ptrace lttng-sessiond --daemonize --kmod-probes=sched
    """)
    trace = guest.record(
        """
        if lttng enable-event -k user --userspace-probe=$(command -v marked):marked_function; then
            exit 1
        fi
        lttng enable-event -k kernel --probe=ksys_sync
        lttng enable-event -k 'lttng_statedump_*'
        """,
        "marked 1; sync",
    )
    guest.run(STOP_DAEMON)
    names = {event.name for event in trace.events}
    assert {"kernel", "lttng_statedump_process_state", "lttng_statedump_end"} <= names
    assert not {"user", "lttng_statedump_file_descriptor"} & names
    assert "needs CAP_SYS_ADMIN" in guest.dmesg() and "leaves out open files" in guest.dmesg()


def test_no_user_wipes_out_a_flight_recorder(guest):
    """Nor does one user's flood cost another its messages."""
    guest.run(f"""
        lttng create --snapshot --output=/tmp/wiped
        {logger_channel(size=1 << 20, count=8)}; lttng start
        taskset -pc 0 $$; numbered 3 0 history
        setpriv --reuid=65534 dd if=/dev/zero of=/proc/lttng-logger bs=1k count=12k
        setpriv --reuid=1000 $(command -v sh) -c 'printf "other 0" >/proc/lttng-logger'
        dd if=/dev/zero of=/proc/lttng-logger bs=1000 count=2k
        lttng snapshot record; lttng destroy
    """)
    (trace,) = snapshots(guest.fetch("/tmp/wiped"))
    sizes = collections.Counter(event["_msg_length"] for event in trace.events)
    assert [e["msg"] for e in trace.events if e["msg"]] == [
        *(f"history {n}" for n in range(3)),
        "other 0",
    ]
    assert sizes[1000] == 2048
    assert sizes[1024] > 1000 and sizes[1024] + trace.discarded == 12 * 1024
    assert "discarding messages of user 65534" in guest.dmesg()
