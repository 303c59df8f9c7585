# SPDX-License-Identifier: GPL-2.0
"""Samples, and stacks whose frames get names on a machine that never had the programs."""

import collections
import re
import shutil
import stat
from pathlib import Path
from xml.etree import ElementTree

import pytest
from recorder import MILLISECOND, record
from support import LOGGER, logger_channel, snapshots

from harness import perfetto
from harness.crash import CrashingGuest
from harness.host import run
from harness.reading import attempt, ktrail, lines, report, show
from recover.command import recover

SOURCE = Path(__file__).with_name("data") / "burner.c"
ENABLE = "lttng enable-event -k"
CONTEXTS = "lttng add-context -k -t callstack-kernel -t callstack-user -t pid -t tid"
CHAIN = ["inner", "outer", "main"]


def compile_burner(path, *flags):
    keep_frames = ["-fno-omit-frame-pointer", "-fno-optimize-sibling-calls"]
    run("gcc", "-O2", "-fPIC", *keep_frames, *flags, "-o", path, SOURCE)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    compile_burner(folder / "burner", "-pie")
    compile_burner(folder / "fixed", "-static", "-Wl,--build-id=none")
    compile_burner(folder / "libburn.so", "-shared", "-DLIBRARY")
    return folder


def install(guest, programs):
    """The commands that put them where the host has nothing, to be loaded at any address."""
    sent = " ".join(guest.send(path) for path in programs.iterdir())
    return f"sysctl -q kernel.randomize_va_space=2; mkdir -p /tmp/burn; install {sent} /tmp/burn"


def folded(trace, tmp_path, *options):
    ktrail("export", "--format=folded", *options, "-o", tmp_path / "folded", trace.path)
    pairs = (line.rsplit(" ", 1) for line in (tmp_path / "folded").read_text().splitlines())
    return collections.Counter({stack: int(weight) for stack, weight in pairs})


def weight(stacks, chain):
    return sum(count for stack, count in stacks.items() if chain in stack)


def frames(path, event, *options):
    """The names in the stack of the last such event: the kernel's, and the program's."""
    stack = [line for line in lines(path, *options) if line.get("name") == event][-1]["stack"]
    return [[f["function"] for f in stack if f["is_kernel"] == side] for side in (True, False)]


@pytest.fixture(scope="module")
def split(machine, programs):
    return record(machine, "--stacks -- /tmp/burn/burner split", install(machine, programs))


def test_samples_find_a_known_split(split, tmp_path):
    stacks = folded(split, tmp_path)
    heavy, light = weight(stacks, "main;outer;heavy"), weight(stacks, "main;outer;light")
    assert heavy + light > 0.8 * stacks.total() > 300
    assert heavy / (heavy + light) == pytest.approx(0.75, abs=0.06)

    samples = split.named("cpu_sample")
    assert stacks.total() <= len(samples) and split.discarded == 0
    burnt = sum(event["period"] for event in samples if event["comm"] == "burner")
    assert burnt == pytest.approx(2400 * MILLISECOND, rel=0.2)


def test_reports_name_the_top_stacks(split):
    top = report(split.path, "stacks")["running_stacks"][0]
    assert (top["comm"], top["stack"][-3:]) == ("burner", ["main", "outer", "heavy"])
    assert "heavy < outer < main" in ktrail("report", split.path)


def test_symbols_are_as_private_as_the_trace(machine, programs):
    modes = machine.run(f"""
        {install(machine, programs)}; umask 0
        ktrail record -g -o /tmp/private -- /tmp/burn/burner >&2
        cd /tmp/private; stat -c %a . metadata symbols symbols/*; rm -r /tmp/private
    """).split()
    assert len(modes) > 4 and modes[2] == modes[0] and set(modes[3:]) == {modes[1]}
    assert not any(int(mode, 8) & stat.S_IRWXO for mode in modes)


@pytest.mark.one_kernel
def test_the_flame_graph_has_the_folded_stacks_widths(split, tmp_path):
    ktrail("export", "--format=flamegraph", "-o", tmp_path / "out.svg", split.path)
    stacks, widths = folded(split, tmp_path), collections.Counter()
    for box in ElementTree.parse(tmp_path / "out.svg").iterfind("{*}g"):
        widths[box.findtext("{*}title").split()[0]] += float(box.find("{*}rect").get("width"))
    for name in ("heavy", "light"):
        share = weight(stacks, f";{name}") / stacks.total()
        assert widths[name] / widths["all"] == pytest.approx(share, abs=0.002)


@pytest.mark.one_kernel
@pytest.mark.skipif(not perfetto.is_available(), reason="it needs micromamba")
def test_perfetto_gets_the_samples(split, tmp_path):
    ktrail("export", "-o", tmp_path / "out", split.path)
    ((count,),), errors = perfetto.query(
        tmp_path / "out",
        """select count(*) from perf_sample
            join stack_profile_callsite site on callsite_id = site.id
            join stack_profile_frame frame on frame_id = frame.id where frame.name = 'heavy'""",
        "select name from stats where severity = 'error' and value > 0",
    )
    stacks = folded(split, tmp_path)
    assert count == sum(n for stack, n in stacks.items() if stack.endswith(";heavy")) and not errors


def test_time_blocked(machine, programs, tmp_path):
    trace = record(machine, "-g -- /tmp/burn/burner block", install(machine, programs))
    ((stack, microseconds),) = folded(trace, tmp_path, "--off-cpu").most_common(1)
    assert re.search(r"main;outer;inner;syscall;.*;do_nanosleep;schedule", stack)
    assert 690_000 <= microseconds < 900_000
    assert re.search(r"nanosleep\(.*\n(.*\n)* +inner\+0x\w+ \[burner\]", ktrail("show", trace.path))


def test_a_library_loaded_later_in_a_container_that_is_gone(machine, programs, tmp_path):
    inside = """mount -t tmpfs none /mnt; cp /tmp/burn/* /mnt; rm -r /tmp/burn
        /mnt/burner load /mnt/libburn.so; /mnt/fixed block"""
    trace = record(machine, f"-g -- unshare -mpf sh -c '{inside}'", install(machine, programs))
    assert weight(folded(trace, tmp_path), "main;outer;in_library") > 50
    assert weight(folded(trace, tmp_path, "--off-cpu"), "main;outer;inner;syscall") > 600_000


def test_a_process_that_was_there_before(machine, programs, tmp_path):
    before = f"{install(machine, programs)}; /tmp/burn/burner endless & sleep 1; rm -r /tmp/burn"
    trace = record(machine, "-g -p $! --duration 1", before)
    machine.run("pkill -x burner")
    stacks = folded(trace, tmp_path)
    assert weight(stacks, "main;outer;") > 0.8 * stacks.total() > 0


def test_a_module_and_a_field_that_holds_a_function(guest):
    life = f"insmod {guest.module('probed')}; echo 1 >/sys/module/probed/parameters/calls"
    trace = guest.record(
        f"{ENABLE} func_entry_probed:probed_leaf,hrtimer_start; {CONTEXTS}",
        f"{life}; rmmod probed; sleep 0.1",
    )
    kernel, _ = frames(trace.path, "func_entry_probed_leaf")
    assert kernel[0] == "probed_leaf" and "repeat" in kernel[1:3] and "vfs_write" in kernel
    assert any("function=hrtimer_wakeup" in line for line in show(trace.path))


def test_kernel_names_are_those_of_kallsyms(machine):
    trace = record(machine, "-g -e sched_switch -- sleep 0.1")
    table = [line.split()[:3] for line in machine.run("cat /proc/kallsyms").splitlines()]
    names = collections.defaultdict(set)
    for address, _, name in table:
        names[int(address, 16)].add(name)
    stacks = (line["stack"] for line in lines(trace.path))
    asleep = next(stack for stack in stacks if "do_nanosleep" in str(stack))
    in_kernel = [frame for frame in asleep if frame["is_kernel"]]
    assert len(in_kernel) > 5
    for frame in in_kernel:
        assert frame["function"] in names[int(frame["address"], 16) - frame["offset"]], frame


def test_a_session_of_the_daemon_never_takes_another_build(guest, programs, tmp_path):
    trace = guest.record(
        f"{install(guest, programs)}; {LOGGER}; {CONTEXTS}", "/tmp/burn/burner log"
    )
    kernel, user = frames(trace.path, "lttng_logger", f"--symbols={programs}")
    assert "vfs_write" in kernel and user[1:4] == CHAIN

    compile_burner(tmp_path / "burner", "-pie", "-Wl,--build-id=0x0123456789abcdef")
    assert frames(trace.path, "lttng_logger", f"--symbols={tmp_path}")[1][1:4] == [None] * 3
    assert "not here in the build that was traced" in attempt("show", trace.path).stderr


def test_a_snapshot_of_a_ring_that_has_turned(guest, programs, tmp_path):
    guest.run(f"""
        {install(guest, programs)}
        lttng create flight --snapshot --output=/tmp/turned
        lttng enable-channel -k c --subbuf-size=16k --num-subbuf=4
        {ENABLE} -c c sample:cpu-clock@1000; {CONTEXTS}; lttng start
        taskset -c 1 /tmp/burn/burner endless & sleep 3; lttng snapshot record; kill $!
    """)
    (snapshot,) = snapshots(guest.fetch("/tmp/turned"))
    assert not [
        e for e in snapshot.named("ktrail_mapping") if e["is_new"] and "burner" in e["path"]
    ]
    stacks = folded(snapshot, tmp_path, "--by-thread", f"--symbols={programs}")
    assert weight(stacks, "main;outer;") > 0.9 * weight(stacks, "burner;") > 50


@pytest.mark.one_kernel
def test_a_recovered_trace(kernel, new_guest, programs, tmp_path):
    with CrashingGuest(kernel, tmp_path) as guest:
        guest.start_daemon()
        guest.run(f"""
            {install(guest, programs)}
            lttng create flight --snapshot; {logger_channel(size=65536)}; {CONTEXTS}; lttng start
            /tmp/burn/burner log
        """)
        guest.crash("echo c >/proc/sysrq-trigger", "sysrq triggered crash")
        dump = guest.dump(tmp_path / "elf.dump", "elf")
    folder = recover(dump).folder
    dump.unlink()
    kernel_frames, user = frames(folder, "lttng_logger", f"--symbols={programs}")
    assert "vfs_write" in kernel_frames and user[1:4] == CHAIN


@pytest.mark.one_kernel
def test_damaged_symbols_cost_only_names(split, tmp_path):
    shutil.copytree(split.path, tmp_path / "copy")
    for table in (tmp_path / "copy/symbols").iterdir():
        table.write_bytes(table.read_bytes().replace(b"heavy", b"\x1b[2J;\xff")[:-3])
    text = ktrail("show", tmp_path / "copy")
    assert "\x1b" not in text and "[2J" in text


def test_each_cpu_is_sampled_across_hotplug(guest):
    online = "/sys/devices/system/cpu/cpu1/online"
    trace = guest.record(
        f"{ENABLE} sample:cpu-clock@200 --filter='comm == \"planted\"'",
        f"echo 0 >{online}; echo 1 >{online}; taskset -c 1 planted worker",
    )
    samples = trace.named("cpu_sample")
    assert {event.cpu for event in samples} == {1} and 40 < len(samples) < 200


@pytest.mark.one_kernel
@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("sample:cycles@99", "no such counter"),
        ("sample:cpu-clock@0", "from 1 to 10000"),
        ("sample:cpu-clock@1000000", "from 1 to 10000"),
        ("sample:clock@99", "the counters are"),
    ],
)
def test_a_refusal_names_its_cause(machine, pattern, cause):
    assert cause in machine.run(f"! ktrail record -o /tmp/never -e {pattern} true 2>&1")


def test_a_recorder_is_killed_while_it_samples(machine, programs):
    """Its session then ends in a task that has lost its root folder."""
    users = machine.run(f"""
        {install(machine, programs)}; exec 3>&1 >&2
        for round in 1 2 3; do
            ktrail record -g -o /tmp/killed-$round -e sample:cpu-clock@500 &
            until [ -s /tmp/killed-$round/metadata ]; do sleep 0.1; done
            /tmp/burn/burner split & sleep 0.3
            pkill -KILL -x ktrail; wait
        done
        rm -r /tmp/killed-*; cat /sys/module/ktrail/refcnt >&3
    """)
    assert int(users) == 0
