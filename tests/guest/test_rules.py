# SPDX-License-Identifier: GPL-2.0
"""Which events a channel's rules choose, and when."""

from support import LIST, LOGGER, numbers

from harness.trace import Trace


def messages(trace):
    return [event["msg"] for event in trace.named("lttng_logger")]


def test_list(guest):
    listed = {line.split()[0] for line in guest.run(LIST).splitlines() if line.strip()}
    assert {"sched_switch", "irq_handler_entry", "timer_hrtimer_start", "signal_generate"} <= listed
    assert {"lttng_statedump_end", "lttng_logger"} <= listed
    assert not [name for name in listed if name.startswith("syscall_")]


def test_globs_and_kernel_names(guest):
    trace = guest.record(
        r"lttng enable-event -k '*d_wak*g,*_logger,hrtimer_start,sched_sw?tch,signal\*'",
        "sleep 0.1; numbered 1",
    )
    expected = {"sched_waking", "lttng_logger", "timer_hrtimer_start"}
    assert set(trace.classes) == {event.name for event in trace.events} == expected
    assert [
        line.split("ktrail: ")[1] for line in guest.dmesg().splitlines() if "match" in line
    ] == [
        'no tracepoint matches "sched_sw?tch" so far; the nearest name is sched_switch',
        r'no tracepoint matches "signal\*" so far; the nearest name is signal_generate',
    ]


def test_changes_while_running(guest):
    trace = guest.record(
        "lttng enable-channel -k c",
        """
        log() { printf %s "$1" >/proc/lttng-logger; }
        exec >&2
        log 'no rule'
        lttng enable-event -k -c c lttng_logger; log 'one rule'
        lttng enable-event -k -c c 'lttng_log*'; log 'two rules'
        lttng disable-event -k -c c lttng_logger; log 'the glob'
        lttng disable-event -k -c c 'lttng_log*'; log 'none enabled'
        lttng enable-event -k -c c lttng_logger; log 'enabled again'
        lttng disable-channel -k c; log 'channel off'
        lttng enable-channel -k c; log 'channel on'
        lttng stop; log stopped
        lttng start; log restarted
        """,
    )
    expected = ["one rule", "two rules", "the glob", "enabled again", "channel on", "restarted"]
    assert messages(trace) == expected
    assert len(trace.declarations("lttng_logger")) == 1


def test_sessions_and_channels_have_their_own_rules(guest):
    """Session N has N channels that take the logger, and one that takes N's own event."""
    own = {1: "sched_process_exec", 2: "sched_process_exit", 3: "signal_generate"}
    for number, event in own.items():
        guest.run(f"""
            lttng create s{number} --output=/tmp/many/{number}
            lttng enable-channel -k own; lttng enable-event -k -c own {event}
            for c in $(seq {number}); do
                lttng enable-channel -k c$c --subbuf-size=64k; {LOGGER} -c c$c
            done
            lttng start
        """)
    guest.run("numbered 500; lttng destroy s2; numbered 500 0 late; lttng destroy --all")

    folder = guest.fetch("/tmp/many")
    for number, event in own.items():
        trace = Trace(folder / str(number))
        assert {found.name for found in trace.events} == {"lttng_logger", event}
        assert sorted(numbers(trace)) == sorted(list(range(500)) * number)
        assert len(numbers(trace, "late")) == (0 if number == 2 else 500 * number)


def test_trackers(guest):
    trace = guest.record(
        LOGGER,
        """
        exec >&2
        as() { setpriv --reuid=$1 --regid=$2 --clear-groups "${@:3}"; }
        me=$BASHPID high=4294967294; lttng track -k --pid=$me
        printf mine >/proc/lttng-logger; numbered 1 0 other
        lttng track -k --all --pid; lttng track -k --uid=$high --gid=8,9; lttng untrack -k --gid=9
        as $high 8 numbered 1 0 both; as $high 9 numbered 1 0 user; as 6 8 numbered 1 0 group
        lttng track -k --all --uid --gid; lttng track -k --vpid=1 --vuid=5 --vgid=6
        unshare -pf --map-user=5 --map-group=6 numbered 1 0 inside
        unshare --map-user=5 --map-group=6 numbered 1 0 half
        as 0 6 unshare -pf numbered 1 0 root
        """,
    )
    assert messages(trace) == ["mine", "both 0", "inside 0"]


def test_logger(guest):
    trace = guest.record(
        LOGGER,
        """
        printf '%1200s' x >/proc/lttng-logger
        setpriv --reuid=1000 sh -c 'printf "%%s\\\\n\\"" >/dev/lttng-logger'
        """,
    )
    assert messages(trace) == [" " * 1024, " " * 175 + "x", '%s\n"']


def test_events_that_need_the_schedulers_statistics(guest):
    guest.run("""
        lttng create refused --no-output
        if lttng enable-event -k sched_stat_wait; then exit 1; fi
        lttng destroy
    """)
    assert ("try it in a new session" in guest.dmesg()) == (guest.tools.version >= (2, 16))
    trace = guest.record(
        "lttng enable-event -k 'sched_stat_s*'",
        """
        exec >&2
        sysctl kernel.sched_schedstats=1; trap 'sysctl kernel.sched_schedstats=0' EXIT
        lttng enable-event -k sched_stat_wait; sleep 0.1
        """,
    )
    assert {event.name for event in trace.events} == {"sched_stat_wait", "sched_stat_sleep"}
    remedies = [line for line in guest.dmesg().splitlines() if 'sched_schedstats=1"' in line]
    assert 'refusing "sched_stat_wait"' in remedies[0]
    assert "sched_stat_sleep will not fire" in remedies[1]
