# SPDX-License-Identifier: GPL-2.0
"""Scheduling, interrupts, timers and signals, with the values that Trace Compass reads."""

import signal

from test_contexts import symbol_finder
from trace_events import enable, having, numbers, raw_bytes

from harness import catalogue

RUNNING, SLEEPING, STOPPED, DEAD, ZOMBIE, PREEMPTED = 0, 1, 4, 16, 32, 256
TIMER_SOFTIRQ = 1
IRQ_HANDLED, IRQ_WAKE_THREAD = 1, 2
KERNEL_ADDRESSES = range(0xFFFF << 48, 1 << 64)


def test_life_of_a_process(guest):
    trace = guest.record(
        enable("sched_*"),
        """
        echo $BASHPID
        taskset -c 0 nice -n 5 /usr/bin/sleep 0.2 &
        echo $!
        wait
        sleep 0.5
        """,
    )
    shell, tid = numbers(trace)
    sleeper = {"comm": "sleep", "tid": tid, "prio": 25}
    (fork,) = having(trace, "sched_process_fork", child_tid=tid, child_pid=tid, vtids=[tid])
    having(trace, "sched_process_fork", parent_tid=shell, parent_pid=shell, child_tid=tid)
    assert fork["parent_comm"] == fork["child_comm"] == "bash"
    (born,) = having(trace, "sched_wakeup_new", tid=tid, comm="bash", prio=20)
    assert born["target_cpu"] in (0, 1)
    having(trace, "sched_process_exec", tid=tid, old_tid=tid, filename="/usr/bin/sleep")
    having(trace, "sched_switch", prev_tid=tid, prev_comm="sleep", prev_state=SLEEPING)
    having(trace, "sched_waking", target_cpu=0, **sleeper)
    having(trace, "sched_wakeup", target_cpu=0, **sleeper)
    arrivals = having(trace, "sched_switch", next_tid=tid, next_comm="sleep", next_prio=25)
    assert {event.cpu for event in arrivals} == {0}
    having(trace, "sched_process_exit", **sleeper)
    last = having(trace, "sched_switch", prev_tid=tid, prev_prio=25)[-1]
    assert last["prev_state"] in (DEAD, ZOMBIE)
    having(trace, "sched_process_free", **sleeper)
    having(trace, "sched_switch", next_tid=0, next_comm="swapper/0", next_prio=20)

    for cpu in (0, 1):
        switches = [event for event in trace.named("sched_switch") if event.cpu == cpu]
        assert [e["next_tid"] for e in switches[:-1]] == [e["prev_tid"] for e in switches[1:]]


def test_migration_preemption_and_real_time_priority(guest):
    trace = guest.record(
        enable("sched_switch", "sched_migrate_task"),
        """
        taskset -c 0 bash -c 'while :; do :; done' &
        echo $!
        taskset -c 0 chrt -f 10 sleep 0.5
        taskset -pc 1 $! >&2
        kill -STOP $!
        sleep 0.2
        kill -KILL $!
        """,
    )
    (tid,) = numbers(trace)
    having(trace, "sched_migrate_task", tid=tid, comm="bash", prio=20, orig_cpu=0, dest_cpu=1)
    having(trace, "sched_switch", next_comm="sleep", next_prio=-11)
    states = {event["prev_state"] for event in having(trace, "sched_switch", prev_tid=tid)}
    assert STOPPED in states
    assert states & {RUNNING, PREEMPTED}


def test_priority_inheritance(guest):
    trace = guest.record(enable("sched_pi_setprio"), "boost_priority")
    (tid,) = numbers(trace)
    having(trace, "sched_pi_setprio", tid=tid, oldprio=20, newprio=-31)
    having(trace, "sched_pi_setprio", tid=tid, oldprio=-31, newprio=20)


def test_fork_into_a_pid_namespace(guest):
    trace = guest.record(
        enable("sched_process_fork"),
        """
        stat -Lc %i /proc/self/ns/pid
        unshare --pid --fork stat -Lc %i /proc/self/ns/pid
        """,
    )
    outer, inner = numbers(trace)
    (fork,) = having(trace, "sched_process_fork", parent_ns_inum=outer, child_ns_inum=inner)
    assert fork["vtids"] == [fork["child_tid"], 1]


def test_a_shortened_name_leaves_nothing_behind(guest):
    trace = guest.record(
        enable("sched_switch"),
        """
        taskset -c 0 bash -c 'printf x-LEFTOVER-LEFT >/proc/self/comm
            printf ab >/proc/self/comm; sleep 0.1; :'
        """,
    )
    having(trace, "sched_switch", prev_comm="ab")
    assert b"ab" + bytes(14) in raw_bytes(trace)
    assert b"ab\0EFTOVER" not in raw_bytes(trace)


def test_signals(guest):
    trace = guest.record(enable("signal_*"), "trap : USR1; echo $BASHPID; kill -USR1 $BASHPID")
    (pid,) = numbers(trace)
    common = {"sig": signal.SIGUSR1, "errno": 0, "code": 0}
    having(trace, "signal_generate", comm="bash", pid=pid, group=1, result=0, **common)
    (delivery,) = having(trace, "signal_deliver", **common)
    assert delivery["sa_handler"] > signal.SIG_IGN


def test_timers(guest):
    trace = guest.record(enable("timer_*"), "sleep 0.25")
    start = next(
        event
        for event in trace.named("timer_hrtimer_start")
        if 0.2e9 < event["softexpires"] - event.time <= 0.25e9
        and event["expires"] - event["softexpires"] == 50_000  # the default timer slack
    )
    assert symbol_finder(guest)(start["function"])[0] == "hrtimer_wakeup"
    timer = {"hrtimer": start["hrtimer"]}
    expiry = having(trace, "timer_hrtimer_expire_entry", function=start["function"], **timer)[-1]
    assert start["softexpires"] <= expiry["now"] <= expiry.time
    assert having(trace, "timer_hrtimer_expire_exit", **timer)[-1].time >= expiry.time


def test_interrupts(guest):
    trace = guest.record(
        enable("irq_*", "x86_irq_vectors_*"),
        """
        awk '/ttyS0/ { print $1 + 0 }' <(echo >/dev/ttyS0; cat /proc/interrupts)
        for cpu in 0 1 0 1; do taskset -c $cpu sleep 0.05; done
        """,
    )
    (irq,) = numbers(trace)
    having(trace, "irq_handler_entry", irq=irq, name="ttyS0")
    results = {event["ret"] for event in having(trace, "irq_handler_exit", irq=irq)}
    assert results & {IRQ_HANDLED, IRQ_WAKE_THREAD}
    for edge in ("raise", "entry", "exit"):
        having(trace, f"irq_softirq_{edge}", vec=TIMER_SOFTIRQ, name=TIMER_SOFTIRQ)
    for edge in ("entry", "exit"):
        having(trace, f"x86_irq_vectors_local_timer_{edge}", vector=0xEC)
        having(trace, f"x86_irq_vectors_call_function_single_{edge}", vector=0xFB)


def test_page_faults(guest):
    trace = guest.record(enable("x86_exceptions_*"), "/usr/bin/true")
    user_write_to_absent_page = 6
    fault = having(trace, "x86_exceptions_page_fault_user", error_code=user_write_to_absent_page)[0]
    assert fault["ip"] not in KERNEL_ADDRESSES
    assert having(trace, "x86_exceptions_page_fault_kernel")[0]["ip"] in KERNEL_ADDRESSES


def test_the_busiest_events_have_lttngs_fields_and_no_more(guest):
    names = ("sched_switch", "signal_generate", "timer_hrtimer_start")
    trace = guest.record(enable(*names), "sleep 0.1")
    listed = catalogue.load("events.tsv")
    for name in names:
        fields = catalogue.fields(trace.classes[name])
        # Only some kernels have was_armed.
        assert fields in (listed[name], [f for f in listed[name] if f != "was_armed:u8"])


def test_kernel_name_selects_a_renamed_event(guest):
    trace = guest.record(enable("hrtimer_start"), "sleep 0.1")
    assert {event.name for event in trace.events} == {"timer_hrtimer_start"}
