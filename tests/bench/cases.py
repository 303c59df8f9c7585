# SPDX-License-Identifier: GPL-2.0
"""What is traced, and the step of workload.c that causes it."""

import dataclasses
import statistics

from harness.host import HarnessError

BATCHES = 31
STEPS = 200


@dataclasses.dataclass(frozen=True)
class Case:
    title: str
    workload: str
    per_step: int  # what a step's cost is divided by: its events, or its one call
    trace_event: str = ""  # by the kernel's name
    fields: str = ""  # of that, or of the call's entry
    tracepoint: str = ""  # by LTTng's name, where that differs
    syscall: str = ""
    filter: str = ""  # in LTTng's language
    has_contexts: bool = False
    is_in_peer: bool = True
    witness: str = ""  # if no step is recorded, a command that is

    @property
    def is_run_time(self):
        return self in RUN_TIME

    @property
    def trace_events(self):
        if self.syscall:
            return [f"syscalls:sys_{site}_{self.syscall}" for site in ("enter", "exit")]
        return [self.trace_event]


SIGNAL = Case(
    "signal_generate", "signal", 1, "signal:signal_generate", "sig errno code comm pid group result"
)
CLOSE = Case("close(-1), per entry or exit", "close", 2, syscall="close", fields="fd")

# The fields are those that bpftrace prints, which takes no arrays and at most seven values.
RUN_TIME = [
    Case(
        "ext4_da_write_begin (run-time)",
        "file",
        1,
        "ext4:ext4_da_write_begin",
        "dev ino pos len",
        is_in_peer=False,
    ),
    Case(
        "tcp_probe (run-time)",
        "tcp",
        2,
        "tcp:tcp_probe",
        "sport dport snd_nxt snd_una snd_cwnd srtt",
        is_in_peer=False,
    ),
    Case(
        "workqueue_queue_work (run-time)",
        "terminal",
        1,
        "workqueue:workqueue_queue_work",
        "work function workqueue req_cpu cpu",
    ),
]

CASES = [
    Case(
        "sched_switch",
        "switch",
        2,
        "sched:sched_switch",
        "prev_comm prev_pid prev_prio prev_state next_comm next_pid next_prio",
    ),
    SIGNAL,
    Case(
        "timer_hrtimer_start",
        "timer",
        1,
        "timer:hrtimer_start",
        "hrtimer function expires softexpires mode",
        tracepoint="timer_hrtimer_start",
    ),
    CLOSE,
    Case(
        "openat, per entry or exit", "openat", 2, syscall="openat", fields="dfd filename flags mode"
    ),
    dataclasses.replace(
        CLOSE, title="unselected call, per call", workload="getppid", per_step=1, witness=": </"
    ),
    dataclasses.replace(
        SIGNAL, title="rejected by a filter", filter="sig == 9", witness="sleep 9 & kill -KILL $!"
    ),
    dataclasses.replace(SIGNAL, title="accepted by a filter", filter='sig == 23 && comm == "lo*"'),
    dataclasses.replace(SIGNAL, title="with three contexts", has_contexts=True),
    *RUN_TIME,
]


def step_cost(machine, case):
    """The instructions that one step takes. The median leaves out timer interrupts."""
    times = machine.run(f"workload {case.workload} {BATCHES} {STEPS}\n{case.witness}")
    return statistics.median(map(int, times.split())) / STEPS


def check_recorded(case, recorded):
    """A tracer that records nothing is cheap. Starting the workload adds a few events."""
    steps = BATCHES * STEPS
    least = 1 if case.witness else steps * case.per_step
    if not least <= recorded <= least + steps // 4:
        raise HarnessError(f"{recorded} events were recorded for {case.title}, not {least}")
