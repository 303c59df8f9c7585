# SPDX-License-Identifier: GPL-2.0
"""What the tests of sessions and streams share."""

import collections
import contextlib
import string
import struct

from harness.guest import RELAY_PORTS
from harness.trace import Trace

LOGGER = "lttng enable-event -k lttng_logger"
# In the layout that lttng-tools had until 2.14, and still offers.
LIST = "LTTNG_LIST_LEGACY=1 lttng list -k"
STOP_DAEMON = "pkill -x lttng-sessiond; while pgrep -x lttng-sessiond; do sleep 0.1; done"
# How their names begin.
LOCKDEP_EVENTS = ("lock_", "pree")
# For tests that wait for thousands of grace periods.
EXPEDITE = "echo 1 >/sys/kernel/rcu_expedited"
HEADER = struct.Struct("<I16sIQQQQQQQI")
Header = collections.namedtuple(
    "Header", "magic uuid stream_id instance begin end content_bits packet_bits number lost cpu"
)

# Waits, for a minute at most, until a command succeeds.
AWAIT = """
await() {
    local until=$((SECONDS + 60))
    while [ $SECONDS -lt $until ]; do if eval "$*"; then return; fi; sleep 0.2; done
    echo "never true: $*" >&2; return 1
}
"""


def logger_channel(options="", size=4096, count=4):
    """The commands that send the logger's events, and no others, to a channel named c."""
    sizes = f"--subbuf-size={size} --num-subbuf={count}"
    return f"lttng enable-channel -k c {sizes} {options}\n{LOGGER} -c c"


def globs_without(prefixes):
    """Globs that match every name but those that start with one of `prefixes`."""
    stems = {prefix[:length] for prefix in prefixes for length in range(len(prefix))}
    starts = {stem + letter for stem in stems for letter in f"{string.ascii_lowercase}_9"}
    return sorted(f"{start}*" for start in starts - stems - set(prefixes))


def every_event(kernel):
    """Globs for all events, joined by commas.

    But for those that lockdep adds. They fire for each lock and each change of the interrupt flag,
    and an emulated CPU then needs longer for a tick than a tick lasts.
    """
    return ",".join(globs_without(LOCKDEP_EVENTS)) if "CONFIG_LOCKDEP" in kernel.config else "*"


def opaque_trampoline(guest):
    """The address of the return probes' trampoline, if this kernel cannot look past it."""
    found = guest.run("grep -w kretprobe_trampoline /proc/kallsyms || true").split()
    return int(found[0], 16) if found else None


def with_sockets(count):
    """QEMU's arguments for that many possible CPUs.

    Newer kernels count empty sockets only under a hypervisor that they know, which QEMU's
    emulation is not. It has VMware's port, though.
    """
    known = ("-cpu", "qemu64,+rdrand,-hypervisor", "-smbios", "type=1,serial=VMware")
    return ("-smp", f"maxcpus={count},sockets={count}", *known)


def possible_cpus(guest):
    return int(guest.run("cat /sys/devices/system/cpu/possible").split("-")[-1]) + 1


def numbers(trace, tag="n"):
    """The numbers that the program `numbered` logged, in the order of the trace."""
    words = (event["msg"].split() for event in trace.named("lttng_logger"))
    return [int(found[1]) for found in words if found[0] == tag]


def is_rising(values):
    return all(a < b for a, b in zip(values, values[1:], strict=False))


def is_contiguous(values):
    return values == list(range(values[0], values[0] + len(values)))


def headers(file):
    """The header of each packet of a stream's file, read without babeltrace2."""
    data, offset = file.read_bytes(), 0
    while offset < len(data):
        header = Header(*HEADER.unpack_from(data, offset))
        assert header.magic == 0xC1FC1FC1
        yield header
        offset += header.packet_bits // 8


def check_time(trace):
    """In each stream, time never steps back and packets enclose their events."""
    stamps = collections.defaultdict(list)
    for packet in trace.packets:
        stamps[packet.stream] += [packet.begin, *(e.time for e in packet.events), packet.end]
    assert stamps
    for stream in stamps.values():
        assert stream == sorted(stream)


def check_marks(trace, output):
    """The events lie between the clock readings that the program `clock_marks` printed."""
    marks = [tuple(map(int, line.split())) for line in output.splitlines()]
    assert marks
    for event, mark in zip(trace.named("lttng_logger"), marks, strict=True):
        assert mark[0] <= event.time <= mark[1]
        assert mark[2] <= event.wall <= mark[3]


def snapshots(folder):
    """A session's snapshots, oldest first."""
    found = sorted(folder.glob("snapshot-*"), key=lambda path: int(path.name.split("-")[-1]))
    return [Trace(path) for path in found]


def chunks(folder):
    """A session's archived chunks, oldest first."""
    found = sorted(folder.glob("**/archives/*"), key=lambda path: int(path.name.split("-")[-1]))
    return [Trace(path) for path in found]


@contextlib.contextmanager
def relay(guest):
    """Runs a relay daemon on the guest's loopback, and gives the folder that it writes to."""
    folder = "/tmp/relay"
    guest.run(f"rm -rf {folder}; lttng-relayd --daemonize {RELAY_PORTS} --output={folder}")
    try:
        yield folder
    finally:
        if not guest.closed:
            guest.run(f"{AWAIT}\npkill -KILL -x lttng-relayd || true; await '! pgrep lttng-relayd'")
