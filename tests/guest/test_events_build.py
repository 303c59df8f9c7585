# SPDX-License-Identifier: GPL-2.0
"""What the build does with event classes that do not compile for a kernel."""

import re
import shutil
import signal
import subprocess

import pytest
from support import STOP_DAEMON
from trace_events import enable, having, numbers

from harness import build
from harness import kernel as kernels
from harness.host import BUILD, JOBS, ROOT, run

SUMMARY = "generated/tracepoints/summary"


def dropped(summary):
    """The reason for each drop that the build's last lines tell of."""
    _, _, lines = summary.partition("event classes compiled.")
    return dict(re.findall(r"^  (\S.*?)  +(.*)$", lines, re.MULTILINE))


def messages(tree, reason):
    """The compiler's messages to which a reason points."""
    log = reason.removeprefix("does not compile: see ")
    return (tree / "generated/tracepoints" / log).read_text()


def test_only_the_expected_classes_drop(kernel):
    build.ktrail(kernel)
    tree = BUILD / kernel.name / "ktrail"
    reasons = dropped((tree / SUMMARY).read_text())
    assert "struct pool_workqueue" in messages(tree, reasons["workqueue_queue_work"])
    assert re.fullmatch(r"get_pfnblock_\w+ is not exported", reasons["mm_page_alloc_extfrag"])
    assert not [what for what in reasons if what.startswith("all of")]
    assert not {"sched_switch", "signal_generate", "hrtimer_start", "softirq"} & set(reasons)
    assert not {"rcu_utilization", "tlb_flush", "filelock_lock", "mm_lru_insertion"} & set(reasons)
    if (kernel.headers / "vmlinux").exists():
        assert not {"kmem_cache_alloc", "kmem_cache_free"} & set(reasons)


# Debian's headers are configured for gcc, and these settings undo that.
CLANG = """
    CC=clang CONFIG_CC_IS_GCC= CONFIG_CC_IS_CLANG=y
    CONFIG_RETHUNK= CONFIG_FTRACE_MCOUNT_USE_CC= CONFIG_INIT_STACK_ALL_ZERO=
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        ["KCFLAGS=-fdiagnostics-color=always -fmax-errors=1 -w"],
        ["KCFLAGS=-fdiagnostics-format=json -Werror -Wpadded"],
        [*CLANG.split(), "KCFLAGS=-fcolor-diagnostics -Werror -Wno-unknown-warning-option"],
    ],
    ids=["silenced", "fatal", "clang"],
)
def test_the_compilers_manners_change_nothing(settings):
    kernel = kernels.get("6.1")
    build.ktrail(kernel)
    usual, tree = BUILD / kernel.name / "ktrail", BUILD / kernel.name / "manners"
    shutil.rmtree(tree, ignore_errors=True)
    build.copy_sources(tree)
    # Kbuild builds single objects but no other files, and this one needs the summary.
    goal = ["probes/tracepoints/source.o", "CFLAGS_probes/tracepoints/source.o=-w"]
    run("make", f"-j{JOBS}", "-C", kernel.headers, f"M={tree}", *settings, *goal)
    for name in SUMMARY, "generated/features.h":
        assert (tree / name).read_text() == (usual / name).read_text()


def test_a_build_that_keeps_no_class_fails(tmp_path):
    report = tmp_path / "tasks.report"
    report.write_text("dropped * does not compile\n")
    script = ROOT / "probes/tracepoints/compiled/summary.awk"
    done = subprocess.run(["awk", "-f", script, report], stdout=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert dropped(done.stdout) == {"all of tasks.c": "does not compile"}


def copy_headers(kernel, root):
    """Copy a kernel's headers and build tools, and return the folder of its event headers."""
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir(parents=True)
    parts = [*kernel.root.glob("usr/src"), *kernel.root.glob("usr/lib/linux-kbuild*")]
    run(
        "cp", "-a", "--parents", *(p.relative_to(kernel.root) for p in parts), root, cwd=kernel.root
    )
    makefile = root / kernel.headers.relative_to(kernel.root) / "Makefile"
    makefile.write_text(makefile.read_text().replace(str(kernel.root), str(root)))
    return next(root.glob("usr/src/*-common*/include/trace/events"))


def change(header, event, *replacements):
    """Replace the first of each text that follows the start of an event's definition."""
    before, start, rest = header.read_text().partition(f"TRACE_EVENT({event},")
    for old, new in replacements:
        assert old in rest
        rest = rest.replace(old, new, 1)
    header.write_text(before + start + rest)


@pytest.mark.slow
def test_changed_prototypes(kernel, boot):
    folder = BUILD / kernel.name / "changed"
    events = copy_headers(kernel, folder / "root")
    # A further argument that nothing reads is harmless on x86-64.
    change(
        events / "sched.h",
        "sched_process_fork",
        ("*child)", "*child, int extra)"),
        ("child),", "child, extra),"),
    )
    change(
        events / "signal.h", "signal_deliver", ("*ka)", "*ka, int extra)"), ("ka),", "ka, extra),")
    )
    change(events / "signal.h", "signal_generate", ("struct task_struct *", "struct hidden *"))
    signals = events / "signal.h"
    signals.write_text("struct hidden;\n" + signals.read_text())
    change(events / "sched.h", "sched_switch", ("prev->prio", "task_prio(prev)"))

    tree = folder / "ktrail"
    build.copy_sources(tree)
    headers = folder / "root" / kernel.headers.relative_to(kernel.root)
    reasons = dropped(build.make(kernel, tree, f"KERNELDIR={headers}"))
    fork_messages = messages(tree, reasons["all of fork.c"])
    assert "check_trace_callback_type_sched_process_fork" in fork_messages
    assert "struct hidden" in messages(tree, reasons["signal_generate"])
    assert reasons["sched_switch"] == "task_prio is not exported"
    assert not {"signal_deliver", "sched_process_fork"} & set(reasons)

    guest = boot(daemon=False)
    guest.run(f"insmod {guest.send(tree / 'ktrail.ko')}")
    guest.start_daemon()
    trace = guest.record(
        enable("sched_switch", "sched_process_fork", "signal_*"),
        "trap : USR1; kill -USR1 $BASHPID; nice -n 5 sleep 0.1 & echo $BASHPID $!; wait",
    )
    shell, child = numbers(trace)
    having(trace, "signal_generate", sig=signal.SIGUSR1, comm="bash", pid=shell)
    having(trace, "signal_deliver", sig=signal.SIGUSR1)
    having(trace, "sched_switch", prev_tid=child, prev_comm="sleep", prev_prio=25, prev_state=1)
    (fork,) = having(trace, "sched_process_fork", parent_tid=shell, child_tid=child)
    assert "vtids" not in fork.fields


def described(guest):
    """The route of each event, and all else that is said of it."""
    entries = re.findall(
        r"^(\S+) \(([\w-]+)(.*(?:\n .*)*)", guest.run("ktrail events"), re.MULTILINE
    )
    return {name: (route, rest) for name, route, rest in entries}


def test_no_compiled_probe_runs_on_another_build_of_the_kernel(guest, tmp_path):
    version = guest.run("uname -v").strip().encode()
    module = next(build.ktrail(guest.kernel).rglob("ktrail.ko")).read_bytes()
    (tmp_path / "ktrail.ko").write_bytes(module.replace(version, b"#0" + version[2:]))
    usual = described(guest)
    routes = guest.run(f"""
        {STOP_DAEMON} >&2
        rmmod ktrail; insmod {guest.send(tmp_path / "ktrail.ko")}
        ktrail events --short signal_generate; ktrail doctor || true
    """)
    at_run_time = described(guest)
    guest.start_daemon()
    # The handlers of x86's vectors fire their events from the very top of a stack.
    trace = guest.record(
        enable("signal_generate", "irq_vectors:*"),
        "echo $$; kill -WINCH $$; for cpu in 0 1 0 1; do taskset -c $cpu sync; done",
    )
    guest.run(f"{STOP_DAEMON}; rmmod ktrail")
    assert "run-time" in routes.splitlines()[0] and "None is compiled" in routes
    assert "built for another build" in guest.dmesg()
    assert [e["pid"] for e in trace.named("signal_generate") if e["sig"] == 28] == [
        int(trace.output)
    ]
    having(trace, "x86_irq_vectors_call_function_single_entry", vector=0xFB)

    # The route makes no difference to an event's names, fields and labels.
    compiled = {name: fields for name, (route, fields) in usual.items() if route == "compiled"}
    assert len(compiled) > 250
    assert {name: at_run_time[name][1] for name in compiled} == compiled
