# SPDX-License-Identifier: GPL-2.0
"""Events reach the trace whole, once and on time, or are counted."""

import re

import bt2
import pytest
from support import AWAIT, check_marks, check_time, headers, is_rising, logger_channel, numbers

from harness.kernel import DEBUG


def short_timestamp_bits(trace):
    """The size of the timestamp in the short event header of the trace's one channel."""
    if trace.ctf == 1:
        (form,) = re.findall(r"event.header := struct event_header_(\w+);", trace.metadata)
        return {"compact": 27, "large": 32}[form]
    (stream,) = trace.fragments("data-stream-class")
    _, forms = stream["event-record-header-field-class"]["member-classes"]
    (timestamp,) = forms["field-class"]["options"][0]["field-class"]["member-classes"]
    return timestamp["field-class"]["length"]


@pytest.mark.parametrize("output", ["splice", "mmap"])
def test_recorded_plus_discarded_is_all(guest, output):
    """The consumer is stopped for the first and the last run, so both overflow."""
    trace = guest.record(
        logger_channel(f"--output={output}", count=2),
        """
        pkill -STOP lttng-consumerd; taskset -c 0 numbered 2000 0 first
        pkill -CONT lttng-consumerd; numbered 10000 1000 second
        pkill -STOP lttng-consumerd; taskset -c 1 numbered 2000 0 third
        (sleep 3; pkill -CONT lttng-consumerd) >/dev/null &
        """,
    )
    runs = [numbers(trace, tag) for tag in ("first", "second", "third")]
    assert all(runs) and all(map(is_rising, runs))
    assert trace.discarded > 3000
    assert sum(map(len, runs)) + trace.discarded == 14000


def test_a_real_time_task_does_not_keep_the_consumer_asleep(guest):
    """It never leaves its CPU, and the ring there holds 400 of its events."""
    # It starves ksoftirqd too, so it must end before RCU reports a stall.
    count = 10_000 if guest.kernel.name == DEBUG else 100_000
    trace = guest.record(
        logger_channel(count=2),
        f"""
        taskset -acp 0 $(pgrep lttng-consumerd | head -1)
        trap 'taskset -acp 0,1 $(pgrep lttng-consumerd | head -1)' EXIT
        cd /proc/sys/kernel; share=$(<sched_rt_runtime_us); echo -1 >sched_rt_runtime_us
        taskset -c 1 chrt --fifo 1 numbered {count}
        echo $share >sched_rt_runtime_us
        """,
    )
    assert len(trace.events) + trace.discarded == count
    assert len(trace.events) > 1000


def test_an_event_too_large_for_its_packet_is_counted(guest):
    """Without the consumer's help, and although it falls in the stream's first packet."""
    trace = guest.record(
        "lttng enable-channel -k c --subbuf-size=4096\nlttng enable-event -k -c c 'nested_*'",
        f"insmod {guest.module('nested')} oversized=3 count=0\nrmmod nested",
    )
    assert (trace.events, trace.discarded) == ([], 3)


@pytest.mark.parametrize(("in_place", "order"), [(1, (0, 1, 2)), (0, (2, 1, 0))])
def test_writers_that_interrupt_each_other(guest, in_place, order):
    """A task, an interrupt and an NMI, each inside the other's unfinished event."""
    trace = guest.record(
        "lttng enable-channel -k c --subbuf-size=4096 --num-subbuf=64\n"
        "lttng enable-event -k -c c 'nested_*,power_cpu_frequency'",
        f"taskset -c 1 insmod {guest.module('nested')} count=500 in_place={in_place}\nrmmod nested",
    )
    assert trace.discarded == 0
    steps = [(depth, number) for number in range(500) for depth in order]
    if in_place:
        assert [(e["cpu_id"], e["state"]) for e in trace.events] == steps
    else:
        expected = [(depth, number, [~number]) for depth, number in steps]
        assert [(e["depth"], e["number"], e["inverse"]) for e in trace.events] == expected
    check_time(trace)


def test_what_recording_fires_is_recorded_but_not_what_that_fires(guest):
    trace = guest.record(
        "lttng enable-event -k nested_step",
        f"taskset -c 1 insmod {guest.module('nested')} recursions=3\nrmmod nested",
    )
    assert ([event["depth"] for event in trace.events], trace.discarded) == ([1, 0] * 3, 3)


def test_small_packets_under_interrupt_load(guest):
    trace = guest.record(
        logger_channel(count=256)
        + "\nlttng enable-event -k -c c 'irq_*,timer_*,sched_*,signal_*,x86_irq_vectors_*'",
        "taskset -c 0 interrupting numbered 3000 & taskset -c 1 interrupting numbered 3000; wait",
    )
    assert len(trace.named("timer_hrtimer_expire_entry")) > 100
    # Preemption across CPUs, and the wake-up that each full packet sends.
    for name, vector in [("reschedule", 0xFD), ("irq_work", 0xF6)]:
        edges = trace.named(f"x86_irq_vectors_{name}_entry", f"x86_irq_vectors_{name}_exit")
        assert {event["vector"] for event in edges} == {vector}
    check_time(trace)
    for cpu in (0, 1):
        found = list(headers(trace.path / f"kernel/c_{cpu}"))
        assert len(found) > 20
        assert [header.number for header in found] == list(range(len(found)))
        assert {(h.cpu, h.instance, h.stream_id) for h in found} == {(cpu, cpu, 0)}
        assert {h.uuid for h in found} == {trace.uuid.bytes}


@pytest.mark.parametrize(
    ("bits", "more_events", "sleeps"),
    [
        (27, "", "0 0 120 140 280 0"),
        (32, "lttng enable-event -k -c c --syscall 'mq_*,*xattr'", "0 0 140 4400 0"),
    ],
    ids=["27 bits", "32 bits"],
)
def test_time_after_idle_gaps(guest, bits, more_events, sleeps):
    trace = guest.record(f"{logger_channel()}\n{more_events}", f"taskset -c 1 clock_marks {sleeps}")
    assert short_timestamp_bits(trace) == bits
    check_marks(trace, trace.output)


def test_ids_beyond_a_compact_header(guest):
    """Events enabled after the start cannot change the header form."""
    trace = guest.record(
        "lttng enable-channel -k c",
        """
        lttng enable-event -k -c c --syscall 'mq_*,*xattr' >&2
        lttng enable-event -k -c c lttng_logger >&2
        clock_marks 0 0 0
        """,
    )
    assert short_timestamp_bits(trace) == 27
    assert trace.declarations("lttng_logger")[0] > 31
    check_marks(trace, trace.output)


def test_names_stay_text(guest):
    host = 'a"b\\c;\t} é'
    guest.run(f"""
        trap 'hostname guest' EXIT
        printf %s '{host}' >/proc/sys/kernel/hostname
        lttng create 'x"\\*é;' --output=/tmp/names
        lttng enable-event -k lttng_logger
        lttng start; numbered 1; lttng destroy
    """)
    stream = next(bt2.TraceCollectionMessageIterator(str(guest.fetch("/tmp/names")))).stream
    assert stream.trace.environment["hostname"] == host
    assert stream.trace.environment["trace_name"] == 'x"\\*é;'
    assert stream.trace.environment["tracer_name"] == "lttng-modules"
    assert stream.trace.environment["producer_name"] == "ktrail"
    boot_id = guest.run("cat /proc/sys/kernel/random/boot_id").strip()
    assert stream.cls.default_clock_class.uid == boot_id


def test_memory_is_what_was_asked_for(guest):
    """A page of control for each ring, and one more sub-buffer if it overwrites."""
    output = guest.run(f"""{AWAIT}
        mapped() {{
            awk '/region_alloc/ && $2 > 2^20 {{ n += $2 - 4096 }} END {{ print n + 0 }}' \\
                /proc/vmallocinfo
        }}
        await '[ "$(mapped)" = 0 ]'
        lttng create --no-output >&2
        lttng enable-channel -k a --subbuf-size=4M --num-subbuf=4 >&2; mapped
        lttng enable-channel -k b --subbuf-size=1M --num-subbuf=8 --overwrite >&2; mapped
        lttng destroy >&2
        await '[ "$(mapped)" = 0 ]'
    """)
    first, both = map(int, output.split())
    assert first == 2 * ((16 << 20) + 4096)
    assert both - first == 2 * ((9 << 20) + 4096)


def test_the_event_path_allocates_nothing(guest):
    """ftrace watches the writer's allocations, which do not grow with its events."""
    trace = guest.record(
        "lttng enable-event -k lttng_test_filter_event",
        """
        modprobe lttng-test; trap 'exec 3>&-; rmmod lttng-test' EXIT
        cd /sys/kernel/tracing
        exec 3>/proc/lttng-test-filter-event
        writer=$BASHPID
        echo $writer >set_event_pid
        echo 'kmem:*' >set_event
        echo 5000 >&3
        : >set_event
        # Not by name: ftrace learns that only if the task is switched out meanwhile.
        grep -cE -- "-$writer"' +\\[[0-9]+\\] ..\\..*alloc' trace
        : >set_event_pid; : >trace
        """,
    )
    assert len(trace.events) + trace.discarded == 5000
    assert 0 < int(trace.output) < 50
