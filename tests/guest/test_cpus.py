# SPDX-License-Identifier: GPL-2.0
"""CPUs that come and go, and CPUs that must be left alone."""

import re

from support import (
    AWAIT,
    LOGGER,
    check_time,
    logger_channel,
    numbers,
    possible_cpus,
    relay,
    snapshots,
    with_sockets,
)

from harness.crash import CrashingGuest
from harness.trace import Trace

SWITCH = 'cpu() { echo "$2" >/sys/devices/system/cpu/cpu$1/online; }'
TWO_NODES = [
    *("-smp", "sockets=4"),
    *("-object", "memory-backend-ram,id=m0,size=512M", "-numa", "node,cpus=0-1,memdev=m0"),
    *("-object", "memory-backend-ram,id=m1,size=512M", "-numa", "node,cpus=2-3,memdev=m1"),
]

# On each node. MemFree leaves out the megabytes that the CPUs keep on lists of their own.
FREE_KIB = """
/^Node/ { node = $2 + 0 }
/pages free|count:/ { kib[node] += 4 * $NF }
END { print kib[0], kib[1] }
"""


def test_cpus_that_are_offline_at_the_start(boot):
    """CPUs 2 and 3 are on the second node, and 3 never comes online."""
    guest = boot(cpus=4, cmdline="maxcpus=2", qemu_args=TWO_NODES)
    trace = guest.record(
        logger_channel(size=8 << 20),
        f"""{SWITCH}
        rings() {{ grep region_alloc /proc/vmallocinfo | awk '$2 > 2^25' | wc -l; }}
        free() {{ echo 1 >/proc/sys/vm/stat_refresh; awk '{FREE_KIB}' /proc/zoneinfo; }}
        rings; free; cpu 2 1; rings; free
        exec >&2
        taskset -c 2 numbered 100 0 first
        cpu 2 0; cpu 2 1
        taskset -c 2 numbered 100 0 back
        cpu 2 0
        """,
    )
    rings, near, far, rings_after, near_after, far_after = map(int, trace.output.split())
    if guest.tools.version >= (2, 16):
        # That daemon would abort on a late stream, so it has them all from the start.
        assert (rings, rings_after) == (4, 4)
    else:
        assert (rings, rings_after) == (2, 3)
        assert far - far_after > 24 << 10 > near - near_after
    assert numbers(trace, "first") == numbers(trace, "back") == list(range(100))
    assert {event.cpu for event in trace.events} == {2}
    assert {packet.cpu for packet in trace.packets} == set(range(rings_after))
    check_time(trace)


def test_cpus_that_are_plugged_in(kernel, new_guest, tmp_path):
    """With lttng-tools 2.16 there is a buffer for as many again as were present."""
    with CrashingGuest(kernel, tmp_path, cpus=1, qemu_args=with_sockets(4)) as guest:
        assert possible_cpus(guest) == 4
        guest.start_daemon()
        guest.run(f"lttng create --output=/tmp/plugged; {LOGGER}; lttng start")
        free = [cpu for cpu in guest.ask("query-hotpluggable-cpus") if "qom-path" not in cpu]
        for number in 1, 2:
            guest.ask("device_add", driver=free[-number]["type"], **free[-number]["props"])
            guest.run(f"""{AWAIT}\n{SWITCH}
                await cpu {number} 1; taskset -c {number} numbered 10 0 on{number}
            """)
        guest.run("lttng destroy")
        trace, log = Trace(guest.fetch("/tmp/plugged")), guest.dmesg()

    assert numbers(trace, "on1") == list(range(10))
    if guest.tools.version >= (2, 16):
        assert (numbers(trace, "on2"), trace.discarded) == ([], 10)
        assert "cannot take a stream for CPU 2" in log
    else:
        assert (numbers(trace, "on2"), trace.discarded) == (list(range(10)), 0)


def test_a_cpu_that_comes_and_goes_between_two_chunks(guest):
    guest.run(f"""{SWITCH}
        trap 'cpu 1 1' EXIT; cpu 1 0
        lttng create --output=/tmp/between
        {logger_channel("--output=mmap")}
        lttng start; lttng stop; lttng rotate
        cpu 1 1; sleep 1; cpu 1 0; sleep 1; cpu 1 1
        lttng start; taskset -c 1 numbered 10; lttng destroy
    """)
    assert numbers(Trace(guest.fetch("/tmp/between"))) == list(range(10))


def test_hotplug_while_sessions_come_and_go(guest):
    guest.run(f"""{SWITCH}
        lttng create lasting --output=/tmp/hotplug/lasting
        {logger_channel(count=256)}; lttng enable-event -k -c c 'sched_process_*'; lttng start
        trap 'rm -f /tmp/go; wait' EXIT
        touch /tmp/go; while [ -e /tmp/go ]; do cpu 1 0; sleep 0.3; cpu 1 1; sleep 0.3; done &
        for i in 1 2 3 4; do
            lttng create --output=/tmp/hotplug/$i
            {LOGGER}; lttng start; numbered 500 20000 $i; lttng destroy
        done
        rm /tmp/go; wait $!

        # Packets close on the CPU while it dies, and the session ends without it.
        lttng enable-event -k -s lasting -c c 'sched_*,timer_*,cpuhp_*'
        trap 'cpu 1 1' EXIT; cpu 1 0; lttng destroy lasting
    """)
    folder = guest.fetch("/tmp/hotplug")
    lasting = Trace(folder / "lasting")
    check_time(lasting)
    for tag in "1234":
        assert numbers(lasting, tag) == numbers(Trace(folder / tag), tag) == list(range(500))


def test_an_isolated_cpu_gets_no_interrupt(boot):
    """Through switch timers, snapshots, live ticks and rotations. Its tick is the kernel's."""
    guest = boot(cmdline="isolcpus=domain,managed_irq,1 nohz_full=1 rcu_nocbs=1 irqaffinity=0")
    with relay(guest) as folder:
        output = guest.run(f"""
            exec 3>&1 >&2
            lttng create timed --output=/tmp/timed
            {logger_channel("--switch-timer=20000")}; lttng start
            lttng create live --live=50000 --set-url=net://127.0.0.1; {LOGGER}; lttng start
            lttng create flight --snapshot --output=/tmp/flight; {LOGGER}; lttng start
            lttng snapshot record; lttng rotate timed; sleep 3

            cat /proc/interrupts >&3
            for i in 1 2 3; do numbered 100 0 $i; lttng snapshot record; sleep 0.5; done
            lttng rotate timed
            cat /proc/interrupts >&3
            lttng destroy --all
        """)
    counts = re.findall(r"^ *(CAL|IWI|RES|TLB|NMI): +\d+ +(\d+)", output, re.MULTILINE)
    assert len(counts) == 10 and counts[:5] == counts[5:]

    for trace in (snapshots(guest.fetch("/tmp/flight"))[-1], Trace(guest.fetch(folder))):
        assert numbers(trace, "3") == list(range(100))
        assert {packet.cpu for packet in trace.packets} == {0, 1}
