# SPDX-License-Identifier: GPL-2.0
"""Drives each tracer as a flight recorder: a 4 MiB buffer, and no reader until the end.

start(case) begins to record. finish() stops, and returns how many events were recorded.
"""

import contextlib
import re
import shlex
import struct
import tempfile
from pathlib import Path

from harness import build, peer
from harness.babeltrace import count_messages
from harness.host import HarnessError, run
from harness.machine import Machine

OURS, PEER = "ktrail", "lttng-modules"

# One guest instruction then takes one guest nanosecond, whatever the host is doing.
ICOUNT = ["-icount", "shift=0,sleep=off"]

# A little longer than ktrail leaves a probe on after a stop.
LINGER_SECONDS = 6

MOUNT_DISK = """
modprobe -a virtio_blk crc32c_generic ext4 || true
mount --mkdir /dev/vda /tmp/disk
"""


@contextlib.contextmanager
def boot(linux, tracer, counting=True, has_disk=False, qemu_args=(), **options):
    """A guest for `tracer`. One that is `counting` instructions has one CPU."""
    stage = peer.stage(linux) if tracer == PEER else build.ktrail(linux)
    if counting:
        qemu_args = [*ICOUNT, *qemu_args]
        options["cpus"] = 1
    with tempfile.TemporaryDirectory() as scratch:
        if has_disk:
            disk = Path(scratch, "disk")
            run("mkfs.ext4", "-q", "-E", "lazy_itable_init=0", disk, "256M")
            qemu_args = [*qemu_args, "-drive", f"file={disk},format=raw,if=virtio,cache=unsafe"]
        with Machine(linux, stage, Path(scratch), qemu_args=qemu_args, **options) as machine:
            machine.run(MOUNT_DISK if has_disk else "")
            yield machine


def event_bytes(stream):
    """The size of a stream's events: its packets, less their headers and padding."""
    header = struct.Struct("<48x QQ 20x")
    data, at, total = stream.read_bytes(), 0, 0
    while at < len(data):
        content_bits, packet_bits = header.unpack_from(data, at)
        total += content_bits // 8 - header.size
        at += packet_bits // 8
    return total


def kernel_filter(case):
    return case.filter.replace('== "', '~ "')


class Lttng:
    """ktrail or lttng-modules, in a snapshot session."""

    def __init__(self, machine):
        self.machine = machine
        self.recorded_bytes = 0
        self.trace = None
        machine.run("lttng-sessiond --daemonize")
        self.is_ours = OURS in machine.run("cut -d ' ' -f 1 /proc/modules").split()

    def check_route(self, name, route):
        if route not in self.machine.run(f"ktrail events --short {name}"):
            raise HarnessError(f"{name} is not on the {route} route")

    def start(self, case, packets=4, packet_size="1M"):
        name = case.tracepoint or case.trace_event.partition(":")[2]
        rule = f"--tracepoint {shlex.quote(name)}" if name else f"--syscall {case.syscall}"
        if case.is_run_time and self.is_ours:
            self.check_route(name, "run-time")
        if case.filter:
            rule += f" --filter {shlex.quote(case.filter)}"
        contexts = "lttng add-context --kernel -t tid -t pid -t procname"
        self.machine.run(f"""
            lttng create bench --snapshot --output=/tmp/bench
            lttng enable-channel --kernel --subbuf-size={packet_size} --num-subbuf={packets} ring
            {contexts if case.has_contexts else ""}
            lttng enable-event --kernel --channel=ring {rule}
            lttng start
        """)

    def finish(self):
        self.machine.run("lttng stop; lttng snapshot record; lttng destroy")
        trace = self.trace = self.machine.fetch("/tmp/bench")
        # Probes that linger would count against the next case.
        self.machine.run(f"rm -r /tmp/bench; sleep {LINGER_SECONDS}")
        self.recorded_bytes = sum(map(event_bytes, trace.rglob("ring_0")))
        return count_messages(trace)[0]


class Ftrace:
    def __init__(self, machine):
        self.machine = machine
        self.control("echo mono >trace_clock; echo 4096 >buffer_size_kb")

    def control(self, script):
        return self.machine.run(f"cd /sys/kernel/tracing\n{script}")

    def start(self, case):
        folder = case.trace_events[0].replace(":", "/")
        self.control(f"""
            echo {case.has_contexts:d} | tee options/record-cmd >options/record-tgid
            echo '{kernel_filter(case) or 0}' >events/{folder}/filter
            : >trace
            echo {" ".join(case.trace_events)} >set_event
        """)

    def finish(self):
        return int(self.control(": >set_event; sed -n 's/^entries: //p' per_cpu/cpu0/stats"))


class Perf:
    def __init__(self, machine):
        self.machine = machine

    def start(self, case):
        chosen = f"--filter '{kernel_filter(case)}'" if case.filter else ""
        self.machine.run(f"""
            rm -f ready
            perf record --all-cpus --overwrite --mmap-pages=4M --clockid=mono --no-buildid \\
                --no-bpf-event --synth=no --event={",".join(case.trace_events)} {chosen} \\
                -- sh -c 'echo $$ >ready; exec sleep infinity' &
            echo $! >tracer
            until [ -s ready ]; do kill -0 $!; sleep 1; done
        """)

    def finish(self):
        script = "kill $(<ready); tail -f --pid=$(<tracer) /dev/null; perf script -F cpu | wc -l"
        return int(self.machine.run(script))


class Bpftrace:
    """It has no flight recorder, so its reader is held stopped until the end."""

    # Running sleep shows that it has attached. Running sync ends it, after all earlier hits.
    MARKS = r"""tracepoint:task:task_rename {
        if (args->newcomm == "sleep") { printf("ready\n") }
        if (args->newcomm == "sync") { printf("end\n"); exit() }
    }"""

    def __init__(self, machine):
        self.machine = machine

    @staticmethod
    def probe(case, trace_event, fields):
        values = ["nsecs", *(f"args->{name}" for name in fields.split())]
        values = [f"str({value})" if "filename" in value else value for value in values]
        values += ["tid", "pid", "comm"] if case.has_contexts else []
        formats = " ".join("%s" if re.search("comm|str", value) else "%lx" for value in values)
        test = re.sub(r'comm == "(\w+)\*"', r'!strncmp(args->comm, "\1", 2)', case.filter)
        test = f"/{test.replace('sig', 'args->sig')}/" if test else ""
        action = f'printf("hit {formats}\\n", {", ".join(values)})'
        return f"tracepoint:{trace_event} {test} {{ {action} }}"

    def start(self, case):
        probes = map(self.probe, [case] * 2, case.trace_events, [case.fields, "ret"])
        self.machine.run(f"""
            : >hits
            BPFTRACE_PERF_RB_PAGES=1024 bpftrace -e '{" ".join(probes)} {self.MARKS}' >>hits &
            echo $! >tracer
            until grep -q ^ready hits; do kill -0 $!; sleep 1; done
            kill -STOP $!; : >hits
        """)

    def finish(self):
        script = """
            sync; kill -CONT $(<tracer); tail -f --pid=$(<tracer) /dev/null
            awk '/^end/ { exit } /^hit/ { n++ } END { print n + 0 }' hits
        """
        return int(self.machine.run(script))


DRIVERS = {OURS: Lttng, PEER: Lttng, "ftrace": Ftrace, "perf": Perf, "bpftrace": Bpftrace}
