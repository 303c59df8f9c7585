# SPDX-License-Identifier: GPL-2.0
"""A kernel as embedded systems build it: with LLVM=1, with O=, and with few options."""

import json
import re
import shutil

import pytest

from harness import build, small_kernel, system
from harness.host import BUILD, run
from harness.machine import Machine
from harness.small_kernel import OBJECTS, SOURCE
from harness.trace import Trace

pytestmark = pytest.mark.slow

MAKE = f"make -k -C ktrail LLVM=1 KERNEL_SRC={SOURCE} O={OBJECTS}"
MEGABYTES = 512
# A guest has a /tmp of its own.
STAGE = BUILD / "small/stage"


@pytest.fixture(scope="module")
def small():
    return small_kernel.get()


@pytest.fixture(scope="module")
def chroot(small, tmp_path_factory):
    made = system.Chroot(tmp_path_factory.mktemp("small"), mnt=small.root)
    made.clone_project()
    return made


@pytest.fixture(scope="module")
def build_output(chroot):
    return chroot.run(f"{MAKE} DESTDIR=$PWD/stage install")


@pytest.fixture(scope="module")
def memory_file(tmp_path_factory):
    return tmp_path_factory.mktemp("memory") / "raw"


@pytest.fixture(scope="module")
def small_guest(small, chroot, build_output, memory_file, tmp_path_factory):
    shutil.rmtree(STAGE, ignore_errors=True)
    shutil.copytree(chroot.work / "stage", STAGE)
    build.index_modules(small, STAGE)
    backend = f"memory-backend-file,id=ram,size={MEGABYTES}M,mem-path={memory_file},share=on"
    in_file = ["-object", backend, "-machine", "memory-backend=ram"]
    folder = tmp_path_factory.mktemp("guest")
    with Machine(small, STAGE, folder, cpus=1, memory=MEGABYTES, qemu_args=in_file) as guest:
        yield guest


def test_build_is_clean(build_output):
    assert not re.search("warning:", build_output, re.IGNORECASE), build_output
    assert int(re.search(r"(\d+) event classes compiled", build_output)[1]) > 50, build_output
    assert not re.search(r"^  (all of|sched_switch) ", build_output, re.MULTILINE), build_output


def test_modules_install_from_the_folder_of_objects(small, chroot, build_output):
    settings = f"LLVM=1 KERNELDIR={OBJECTS} INSTALL_MOD_PATH=$PWD/alone"
    chroot.run(f"make -C ktrail {settings} modules_install")
    found = chroot.run(f"modinfo -b alone -k {small.release} -F vermagic ktrail")
    assert found.split()[0] == small.release
    assert "SMP" not in found


def test_tracing(small_guest):
    shell = small_guest.run("""{
        lttng create small --output=/tmp/small
        lttng enable-event -k 'signal_generate,task_rename,lttng_statedump_*'
        lttng enable-event -k --syscall kill
        lttng add-context -k -t tid
        lttng start; kill -WINCH $$; echo -n renamed >/proc/$$/comm; lttng destroy
        } >&2; echo $$""")
    pid, trace = int(shell), Trace(small_guest.fetch("/tmp/small"))

    assert [e["pid"] for e in trace.named("signal_generate") if e["sig"] == 28] == [pid]
    assert [e.context["tid"] for e in trace.named("task_rename") if e["newcomm"] == "renamed"] == [
        pid
    ]
    assert (pid, 28) in [(e["pid"], e["sig"]) for e in trace.named("syscall_entry_kill")]
    assert pid in [e["tid"] for e in trace.named("lttng_statedump_process_state")]
    assert [e["name"] for e in trace.named("lttng_statedump_network_interface")] == ["lo"]


def test_recovery_without_smp_or_crc32(small_guest, memory_file, tmp_path):
    small_guest.run("""
        lttng create recorder --snapshot
        lttng enable-event -k lttng_logger
        lttng start; printf remembered >/proc/lttng-logger; lttng stop
    """)
    run(STAGE / "usr/local/bin/ktrail", "recover", memory_file, "-o", tmp_path / "recovered")
    assert [e["msg"] for e in Trace(tmp_path / "recovered/recorder").events] == ["remembered"]


def test_what_the_kernel_lacks_is_refused_and_named(small_guest):
    log = small_guest.run("""{
        libc=/lib/x86_64-linux-gnu/libc.so.6
        lttng create lacking --no-output
        lttng enable-event -k mine --probe=ksys_sync && exit 1
        lttng enable-event -k mine --userspace-probe=$libc:nanosleep && exit 1
        lttng destroy
        } >&2; dmesg""")
    assert re.findall(r"the kernel lacks CONFIG_(\w+)", log) == ["KPROBES", "UPROBES"]

    report = small_guest.run(f"'{STAGE}/usr/local/bin/ktrail' doctor --json")
    options = json.loads(report)["checks"]["kernel-options"]
    assert options["verdict"] == "warning"
    lacking = re.findall(r"CONFIG_(\w+)", options["cause"])
    assert lacking == [
        *("SMP", "BPF_EVENTS", "FTRACE_SYSCALLS", "KPROBES", "UPROBES"),
        *("DYNAMIC_FTRACE", "DEBUG_INFO_BTF"),
    ]
    assert "-e FTRACE_SYSCALLS -e KPROBES -e UPROBE_EVENTS" in options["remedy"]


def test_kernels_that_cannot_serve_are_refused(chroot):
    refusal = "! make -C ktrail LLVM=1 KERNELDIR=$PWD/changed"
    unbuilt = f"cp -a {OBJECTS} changed; rm changed/Module.symvers"
    assert "no Module.symvers" in chroot.run(f"{unbuilt}; {refusal}")

    untraced = f"""
        {SOURCE}/scripts/config --file changed/.config -d FTRACE
        {small_kernel.MAKE} O=$PWD/changed olddefconfig syncconfig
    """
    assert "needs trace events" in chroot.run(untraced + refusal)
