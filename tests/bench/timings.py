# SPDX-License-Identifier: GPL-2.0
"""How long the slower operations take, and the memory that a loaded tracer holds."""

import statistics

from bench.streaming import START_RELAY
from bench.tracers import LINGER_SECONDS, boot
from harness.babeltrace import count_messages
from harness.host import HarnessError

SET_UP = "Set-up, by the clock"

# Prints "TITLE: VALUE" on descriptor 3, and keeps all other output off it.
PRELUDE = """
exec 3>&1 >&2
since() { echo $(((${EPOCHREALTIME/./} - ${1/./}) / 1000)); }
timed() { local began=$EPOCHREALTIME; eval "$2"; echo "$1, ms: $(since $began)" >&3; }
"""

# The daemon's first start shows which modules it wants, and brings their files into memory.
SET_UP_AND_TEAR_DOWN = """
held() { awk '/^(SUnreclaim|VmallocUsed|Percpu):/ { kib += $2 } END { print kib }' /proc/meminfo; }
ours() { awk '/^(ktrail|lttng)/ { print $1 }' /proc/modules; }
lttng-sessiond --daemonize
modules=$(ours)
pkill -x lttng-sessiond
while pgrep -x lttng-sessiond; do sleep 0.5; done
for module in $(ours); do rmmod $module; done
sleep 2; before=$(held)
timed 'loading the modules' 'modprobe -a $modules'
sleep 2; echo "memory that they hold, KiB: $(($(held) - before))" >&3
echo "of which code and data, KiB: $(awk '/^(ktrail|lttng)/ { n += $2 } END { print n / 1024 }' \
    /proc/modules)" >&3

lttng-sessiond --daemonize
lttng create --snapshot --output=/tmp/all
lttng enable-channel --kernel ring
echo "tracepoints: $(lttng list --kernel | grep -c 'type: tracepoint')" >&3
timed 'lttng enable-event -k -a' 'lttng enable-event --kernel --channel=ring --all'
for round in 1 2 3 4 5; do
    if [ $round != 1 ]; then
        lttng create --snapshot --output=/tmp/all
        lttng enable-channel --kernel ring
        lttng enable-event --kernel --channel=ring --all
    fi
    timed 'the first start' 'lttng start'
    timed 'stop' 'lttng stop'
    timed 'a second start' 'lttng start'
    [ $round != 1 ] || lttng snapshot record
    timed 'destroy' 'lttng destroy'
    sleep $settle
done
"""

FTRACE_ON_AND_OFF = """
cd /sys/kernel/tracing
echo 4096 >buffer_size_kb; echo mono >trace_clock
for round in 1 2 3 4 5; do
    timed 'the first start' 'echo 1 >events/enable'
    timed 'stop' 'echo 0 >events/enable'
    timed 'a second start' 'echo 1 >events/enable'
    echo 0 >events/enable
done
grep -q '^entries: [1-9]' per_cpu/cpu0/stats
"""

LIVE = f"""
lttng-sessiond --daemonize
{START_RELAY}
lttng create live --live=1000000 --set-url=net://127.0.0.1
lttng enable-event --kernel lttng_logger
lttng start
stdbuf -oL babeltrace2 -i lttng-live net://127.0.0.1/host/guest/live |
    while IFS='"' read -r _ sent _; do since $sent; done >/tmp/delays &
until [ -s /tmp/delays ]; do printf $EPOCHREALTIME >/proc/lttng-logger; sleep 1; done
sleep 2
for i in $(seq 20); do printf $EPOCHREALTIME >/proc/lttng-logger; sleep 0.23; done
sleep 3; lttng destroy; wait
echo "live delay, worst of 20, ms: $(tail -20 /tmp/delays | sort -n | tail -1)" >&3
"""

STATE_DUMP = """
lttng-sessiond --daemonize
sysctl kernel.threads-max=50000; ulimit -u unlimited
crowd threads 10000 >/tmp/crowd &
until [ -s /tmp/crowd ]; do sleep 0.1; done
lttng create --snapshot --output=/tmp/dump
lttng enable-event --kernel 'lttng_statedump_*'
lttng start
timed 'state dump of 10,000 threads' 'lttng regenerate statedump'
quietly() { lateness sh -c "lttng $* >&2"; }
echo "worst wake-up delay during that, us: $(quietly regenerate statedump)" >&3
echo "worst wake-up delay during lttng list, us: $(quietly list)" >&3
"""


def figures(machine, table, script):
    """The median, for a row that comes more than once."""
    rows = {}
    for line in machine.run(PRELUDE + script, timeout=900).splitlines():
        row, _, value = line.rpartition(": ")
        rows.setdefault(row, []).append(int(value))
    for row, values in rows.items():
        yield table, row, statistics.median(values)


def set_up(linux, tracer):
    with boot(linux, tracer, counting=False) as machine:
        if tracer == "ftrace":
            yield from figures(machine, SET_UP, FTRACE_ON_AND_OFF)
            return
        # Each first start must find no probe lingering.
        yield from figures(machine, SET_UP, f"settle={2 * LINGER_SECONDS}{SET_UP_AND_TEAR_DOWN}")
        if not count_messages(machine.fetch("/tmp/all"))[0]:
            raise HarnessError("nothing was recorded")


def latency(linux, tracer):
    with boot(linux, tracer, counting=False) as machine:
        yield from figures(machine, "Latency, by the clock", LIVE)
    with boot(linux, tracer) as machine:
        yield from figures(machine, "Latency, at one instruction a nanosecond", STATE_DUMP)
