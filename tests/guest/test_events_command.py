# SPDX-License-Identifier: GPL-2.0
"""ktrail events, against what lttng lists and what traces declare."""

import json
import re

import pytest

from harness.host import ROOT


def listed(guest, arguments=""):
    """{event: (what its heading says of it, {field: type})}, without nested fields."""
    events = {}
    for line in guest.run(f"ktrail events {arguments}").splitlines():
        if heading := re.fullmatch(r"(\S+) \((.*)\)", line):
            fields = {}
            events[heading[1]] = (heading[2], fields)
        elif field := re.fullmatch(r" {4}(\S+) +(.*)", line):
            fields[field[1]] = field[2]
    return events


def test_routes_kernel_names_and_types(guest):
    events = listed(guest)
    offered = re.findall("<event><name>(.*?)</name>", guest.run("lttng --mi=xml list -k"))
    assert {name for name in events if not events[name][0].startswith("syscall")} == set(offered)
    assert list(events) == sorted(events)

    assert events["irq_softirq_entry"][0] == "compiled, kernel name softirq_entry"
    assert events["sched_process_fork"][0] == "hand-written"
    assert events["tcp_probe"][0] == "run-time"
    assert events["lttng_logger"] == ("own", {"_msg_length": "u64", "msg": "text[_msg_length]"})
    assert events["syscall_entry_close"] == ("syscall, kernel name close", {"fd": "u32"})
    assert events["syscall_entry_openat"][1]["filename"] == "text"
    assert events["signal_generate"][1]["sig"] == "s32"
    assert events["inet_sock_set_state"][1]["newstate"] == "s32 enum"
    assert events["inet_sock_set_state"][1]["saddr"] == "u8 hex[4]"
    assert events["inet_sock_set_state"][1]["skaddr"] == "u64 hex"
    assert events["net_dev_queue"][1]["network_header"] == "variant by network_header_type"

    assert re.search(r"^ {12}ttl +u8$", guest.run("ktrail events net_dev_queue"), re.MULTILINE)
    assert "\n        TCP_LISTEN = 10\n" in guest.run("ktrail events -l inet_sock_set_state")
    assert guest.run("ktrail events --short tcp_probe tcp_probe") == "tcp_probe (run-time)\n"


def test_patterns_choose_what_they_do_for_lttng(guest):
    patterns = "'sched_*,*_probe,hrtimer_start,softirq_*,open*,kil?,close'"
    trace = guest.record(
        f"lttng enable-event -k {patterns}; lttng enable-event -k --syscall {patterns}", ""
    )
    events = listed(guest, f"{patterns} || test $? = 3")
    assert {"timer_hrtimer_start", "compat_syscall_exit_openat"} < set(events)
    declared = {name: list(payload or ()) for name, payload in trace.classes.items()}
    assert {name: list(fields) for name, (_, fields) in events.items()} == declared


def test_system_calls_by_any_name(guest):
    call = set(listed(guest, "openat"))
    assert {"syscall_entry_openat", "syscall_exit_openat"} < call
    assert set(listed(guest, "--syscall openat")) == set(listed(guest, "__NR_openat")) == call
    assert set(listed(guest, "syscall_entry_openat")) == {n for n in call if "_exit_" not in n}
    assert all("syscall_" in name for name in listed(guest, "--syscall 'sched_*'"))
    assert set(listed(guest, "--syscall")) == {n for n in listed(guest) if "syscall_" in n[:15]}


@pytest.mark.one_kernel
def test_every_type_is_spelt(guest):
    listing = f"insmod {guest.module('described')}; ktrail events -l described; rmmod described"
    assert [" ".join(line.split()) for line in guest.run(listing).splitlines()] == [
        "described (module)",
        "big u24 big-endian hex",
        "level s8 enum",
        "below = -100..-1",
        "double float64",
        "yes bool",
        "rights bits8",
        "write = bit 1",
        "negative sleb128",
        r"new\x0aline u8",
        "magic blob[3]",
        r"points struct[new\x0aline]",
        "x s4",
        "note text if yes",
    ]


@pytest.mark.one_kernel
def test_mistakes_are_explained(guest):
    def answer(command):
        return guest.run(f"{command} 2>&1 || echo status $?")

    for typed, meant in {
        "sched_swich": "sched_switch",
        "shed:sched_switch": "sched_switch",
        "opnat": "openat",
        "sys_exit_opnat": "syscall_exit_openat",
        "--syscall sched_yeld": "sched_yield",
    }.items():
        assert answer(f"ktrail events {typed}") == (
            f"ktrail events: no event matches '{typed.split()[-1]}'. "
            f"The nearest name is '{meant}'\nstatus 1\n"
        )
    assert re.search("at most 255 bytes.*status 2", answer(f"ktrail events {'a' * 256}"), re.S)
    assert re.search("is empty.*status 2", answer("ktrail events ''"), re.S)

    guest.run("cp $(command -v ktrail) /tmp")
    assert "only root" in answer("setpriv --reuid=65534 /tmp/ktrail events")


@pytest.mark.one_kernel
def test_json(guest):
    listed = json.loads(guest.run("ktrail events --json softirq_entry sys_enter_epoll_ctl"))
    events = {event["name"]: event for event in listed}
    softirq, control = events["irq_softirq_entry"], events["syscall_entry_epoll_ctl"]
    assert (softirq["kernel_name"], softirq["route"]) == ("softirq_entry", "compiled")
    assert {"name": "TIMER", "value": "1"} in softirq["fields"][1]["labels"]
    assert control["fields"][0] == {"name": "epfd", "type": "s32"}
    assert control["fields"][3]["fields"][0]["fields"][1] == {"name": "fd", "type": "s32"}


def test_completion(guest):
    def completed(*words):
        return guest.run(f"""
            . '{ROOT}/tools/completion.bash'
            COMP_WORDS=(ktrail {" ".join(words)}) COMP_CWORD={len(words)}
            _ktrail ktrail {words[-1]}
            echo "${{COMPREPLY[@]}}"
        """).split()

    assert completed("do") == ["doctor"]
    assert completed("report", "sc") == ["sched"]
    assert completed("record", "-e", "sched_swi") == ["sched_switch"]
    assert completed("show", "--sl") == ["--slower"]
    assert completed("doctor", "--j") == ["--json"]
    assert completed("events", "sched_swi") == ["sched_switch"]
    assert set(completed("events", "opena")) == {"openat", "openat2"}
