# SPDX-License-Identifier: GPL-2.0
"""What a function's entry and exit cost, and a latency beside the two events that it replaces."""

import dataclasses

from bench.cases import BATCHES, STEPS, Case, step_cost
from bench.events import added_cost
from bench.tracers import OURS, Ftrace, Lttng, boot
from harness.host import HarnessError

CALL_TABLE = "Instructions added to a function's call, for entry and exit"
LATENCY_TABLE = "Instructions added to a step of two switches, or of one call, below the threshold"

# A step of each workload calls its function once. They take 0 and 4 arguments.
FUNCTIONS = {"__do_sys_getppid": "getppid", "vfs_read": "copy"}

NEVER = "duration > 5000000000"
LATENCIES = {
    "latency:wakeup": Case("", "switch", 2, tracepoint="latency:wakeup"),
    "sched_waking and sched_switch": Case("", "switch", 4, tracepoint="sched_waking,sched_switch"),
    "latency:syscall": Case("", "close", 1, tracepoint="latency:syscall"),
    "the entry and exit of close": Case("", "close", 2, syscall="close"),
}


class FunctionGraph(Ftrace):
    def start(self, case):
        self.control(f"""
            echo 0 >options/record-cmd; echo {case.title} >set_ftrace_filter
            echo function_graph >current_tracer
        """)

    def finish(self):
        self.control("echo 0 >tracing_on")
        recorded = super().finish()
        self.control("echo nop >current_tracer; echo 1 >tracing_on")
        return recorded


def latencies(driver):
    for title, case in LATENCIES.items():
        untraced = step_cost(driver.machine, case)
        driver.start(case)
        cost = step_cost(driver.machine, case)
        if driver.finish() < BATCHES * STEPS * case.per_step * 0.9:
            raise HarnessError(f"{title} has recorded too little")
        if title.startswith("latency"):
            driver.start(dataclasses.replace(case, filter=NEVER))
            cost = step_cost(driver.machine, case)
            if driver.finish() > STEPS:
                raise HarnessError(f"the filter has let {title} pass")
        yield LATENCY_TABLE, title, cost - untraced


def measure(linux, tracer):
    with boot(linux, tracer) as machine:
        driver = Lttng(machine) if tracer == OURS else FunctionGraph(machine)
        for function, workload in FUNCTIONS.items():
            case = Case(function, workload, 2, tracepoint=f"func:{function}")
            yield CALL_TABLE, function, 2 * added_cost(driver, case, step_cost(machine, case))[0]
        if tracer == OURS:
            yield from latencies(driver)
