# SPDX-License-Identifier: GPL-2.0
"""Resets real guests, and reads back what their recorders left in reserved memory."""

import gzip
import json
import os
import random
import re
import struct
import time

import pytest
from support import check_time, is_contiguous, is_rising, numbers

from harness import build, qemu
from harness import kernel as kernels
from harness.crash import CrashingGuest, dump_tools
from harness.host import ROOT
from harness.reading import ktrail, lines
from harness.trace import Trace
from recover import make_box_sample
from recover.command import recover

ADDRESS, SIZE = 0x10000000, 32 << 20
RESERVE = f"memmap=32M${ADDRESS:#x} ktrail.reserve=32M@{ADDRESS:#x}"
LOGGING = f"{RESERVE} ktrail.boot=lttng_logger ktrail.boot_size=256K"
LAST = 39999

# CPU 0 is recording at full speed when the machine goes down.
LOAD = "taskset -c 0 numbered 1000000000 0 load &"
NUMBERED = f"taskset -c 1 numbered {LAST + 1}; echo '<2>last words' >/dev/kmsg"

SYSRQ = "echo {} >/proc/sysrq-trigger".format
RESETS = {
    "reset": "modprobe i6300esb heartbeat=1; exec 9>/dev/watchdog; sleep 100",
    "panic": SYSRQ("c"),
    "emergency": SYSRQ("b"),
    "shutdown": "busybox reboot -nf",
}


@pytest.fixture
def box(kernel, new_guest, tmp_path):
    """Boots a guest whose memory outlasts a reset. `new_guest` has built what it needs."""
    guests = []

    def boot_guest(cmdline=LOGGING, linux=kernel, qemu_args=()):
        folder = tmp_path / f"guest-{len(guests)}"
        arguments = ("-device", "i6300esb", *qemu_args)
        guests.append(CrashingGuest(linux, folder, cmdline=cmdline, qemu_args=arguments))
        return guests[-1]

    yield boot_guest
    for guest in guests:
        guest.close()


def status(guest):
    return json.loads(guest.run("modprobe ktrail; ktrail status --json"))


def previous(guest, options="", expected=0):
    """What 'ktrail recover --previous' writes, with all that it says as the output."""
    output = guest.run(f"""
        rm -rf /tmp/previous; status=0
        ktrail recover --previous {options} -o /tmp/previous 2>&1 || status=$?
        test $status = {expected}
    """)
    return Trace(guest.fetch("/tmp/previous"), output) if expected != 1 else output


def memory_file(path):
    """QEMU's arguments that keep the guest's memory in a file, which the host can change."""
    backend = f"memory-backend-file,id=ram,size=512M,mem-path={path},share=on"
    return ("-object", backend, "-machine", "memory-backend=ram")


SLOW = [pytest.param(ending, marks=pytest.mark.slow) for ending in ("emergency", "shutdown")]


@pytest.mark.parametrize("ending", ["reset", "panic", *SLOW])
def test_an_unbroken_run_up_to_the_last_event(box, ending):
    guest = box()
    # The date is set after the start, as on a machine without a clock of its own.
    guest.run("modprobe ktrail; date -s @2000000000; hostname renamed")
    began = time.monotonic()
    guest.reset_by(f"{LOAD}\n{NUMBERED}\n{RESETS[ending]}", panics=ending == "panic")

    assert status(guest)["previous"] == ending
    trace = previous(guest)
    check_time(trace)
    assert numbers(trace)[-1] == LAST and is_contiguous(numbers(trace))
    assert len(numbers(trace)) > 5000 and is_contiguous(numbers(trace, "load"))
    last = trace.named("lttng_logger")[-1]
    assert 0 < last.wall / 1e9 - 2e9 < time.monotonic() - began + 5
    assert 'hostname = "renamed"' in trace.metadata

    log = (trace.path / "kernel.log").read_text()
    assert re.search(r"2033-05-18 \S+ UTC .*last words", log)
    assert ("Kernel panic" in log) == (ending == "panic")
    assert status(guest)["previous"] is None
    assert "no earlier trace" in previous(guest, expected=1)


@pytest.mark.slow
def test_the_first_failure_survives_a_loop_of_resets(box):
    guest = box()
    guest.reset_by(f"modprobe ktrail; numbered 3 0 clean; {RESETS['shutdown']}")
    for tag in "first", "second", "third":
        guest.reset_by(f"modprobe ktrail; numbered 3 0 {tag}; {SYSRQ('b')}")
    guest.run("modprobe ktrail; numbered 100000 0 fourth; ktrail save --keep -o /tmp/now")
    assert numbers(Trace(guest.fetch("/tmp/now")), "fourth")[-1] == 99999

    # Neither --keep nor a full disk gives the trace up.
    guest.run("""
        mkdir /tmp/small; mount -t tmpfs -o size=4k small /tmp/small
        if ktrail recover --previous -o /tmp/small/trace; then exit 1; fi
    """)
    assert numbers(previous(guest, "--keep"), "first") == [0, 1, 2]
    assert numbers(previous(guest), "first") == [0, 1, 2]
    guest.reset_by(SYSRQ("b"))
    assert numbers(previous(guest), "fourth")[-1] == 99999


@pytest.mark.slow
def test_with_no_patterns_it_names_processes_and_the_log(box):
    guest = box(RESERVE)
    guest.reset_by(f"modprobe ktrail; sleep 0.1; echo '<2>last words' >/dev/kmsg; {SYSRQ('b')}")
    trace = previous(guest)
    shown = lines(trace.path)
    assert "sleep" in {line["comm"] for line in shown if line["name"] == "sched_process_exit"}
    assert any("ktrail_kernel_log" in x["text"] and "last words" in x["text"] for x in shown)
    assert " sleep " in ktrail("report", trace.path)


@pytest.mark.slow
def test_another_kernel_recovers_it(box, tmp_path):
    first = box(qemu_args=memory_file(tmp_path / "ram"))
    first.run(f"modprobe ktrail; {NUMBERED}")
    first.close()
    other = kernels.get("6.12")
    build.for_guests(other)
    trace = previous(box(linux=other, qemu_args=memory_file(tmp_path / "ram")))
    assert numbers(trace)[-1] == LAST and first.kernel.release in trace.metadata


@pytest.mark.one_kernel
def test_the_stored_sample_recovers(box, tmp_path):
    guest = box(make_box_sample.RESERVE, qemu_args=memory_file(tmp_path / "ram"))
    with open(tmp_path / "ram", "r+b") as ram:
        ram.seek(ADDRESS)
        ram.write(gzip.decompress((ROOT / "tests/recover/samples/box-1.gz").read_bytes()))
    assert status(guest)["previous"] == "panic"
    trace = previous(guest)
    wrapped = numbers(trace, "wrapped")
    assert numbers(trace, "few") == list(range(10))
    assert 0 < wrapped[0] < wrapped[-1] == 1999 and is_contiguous(wrapped)
    assert "Kernel panic" in (trace.path / "kernel.log").read_text()
    (tmp_path / "ram").unlink()


@pytest.mark.slow
def test_flipped_bytes_and_noise(box, tmp_path):
    guest = box(qemu_args=memory_file(tmp_path / "ram"))
    guest.reset_by(f"modprobe ktrail; {NUMBERED}; sleep 2; {SYSRQ('b')}")
    with open(tmp_path / "ram", "r+b", buffering=0) as ram:

        def put(data):
            ram.seek(ADDRESS)
            ram.write(data)
            guest.run("modprobe ktrail")

        def take_out():
            guest.run("rmmod ktrail")

        ram.seek(ADDRESS)
        half = ram.read(SIZE // 2)
        put(half)
        whole = numbers(previous(guest))

        # One packet, the first cover, and the first copy of a declaration.
        damaged = bytearray(half)
        for place in half.index(b"n 30000"), 20, half.index(b"lttng_logger"):
            damaged[place] ^= 1
        take_out()
        put(damaged)
        trace = previous(guest, expected=3)
        missing = sorted(set(whole) - set(numbers(trace)))
        assert "lost 1 packet" in trace.output and trace.lost_packets == 1
        assert 30000 in missing and is_contiguous(missing) and len(missing) < 2000

        # Any bytes of the rings, their states included.
        chance = random.Random(1)
        magic = struct.pack("I", 0xC1FC1FC1)
        rings = [at for at in range(0, len(half), 4096) if half.startswith(magic, at + 144)]
        assert len(rings) == 3
        for _ in range(6):
            damaged = bytearray(half)
            for start in rings:
                for reach in 128, 1024, 300_000:
                    damaged[min(start + chance.randrange(reach), len(half) - 1)] ^= 0x40
            take_out()
            put(damaged)
            trace = previous(guest, expected="$status")
            assert is_rising(numbers(trace)) and set(numbers(trace)) <= set(whole)
            assert len(numbers(trace)) > len(whole) / 3

        take_out()
        put(chance.randbytes(SIZE))
        assert "no earlier trace" in previous(guest, expected=1)
    (tmp_path / "ram").unlink()


@pytest.mark.slow
def test_a_panic_that_kdump_takes(box):
    tools = dump_tools() / "usr"
    guest = box(f"{LOGGING} crashkernel=192M")
    initramfs = guest.send(guest.share.with_name("initramfs.cpio"))
    guest.run(f"""
        LD_LIBRARY_PATH={tools}/lib/x86_64-linux-gnu {tools}/sbin/kexec --load-panic \
            {guest.kernel.image} --initrd={initramfs} \
            --append='{qemu.CMDLINE} {LOGGING} nr_cpus=1 irqpoll reset_devices'
    """)
    guest.crash_into_kdump(f"modprobe ktrail; {NUMBERED}; {SYSRQ('c')}", "sysrq")
    guest.reset_by(f"modprobe ktrail; {SYSRQ('b')}")
    assert status(guest)["previous"] == "panic" and numbers(previous(guest))[-1] == LAST


def test_a_name_of_reserve_mem(box, kernel):
    if "reserve_mem_find_by_name" not in (kernel.headers / "Module.symvers").read_text():
        pytest.skip("the kernel has no reserve_mem=")
    guest = box("nokaslr reserve_mem=32M:2M:box ktrail.reserve=box ktrail.boot=lttng_logger")
    guest.reset_by(f"modprobe ktrail; numbered 500; {SYSRQ('b')}")
    assert numbers(previous(guest)) == list(range(500))


@pytest.mark.slow
def test_memory_that_is_in_use_is_refused(box):
    ftrace, ramoops = ADDRESS + (16 << 20), ADDRESS + (24 << 20)
    guest = box(
        f"memmap=32M${ADDRESS:#x} trace_instance=boot@{ftrace:#x}:8M"
        f" ramoops.mem-address={ramoops:#x} ramoops.mem_size=0x100000"
    )
    causes = {
        f"4M@{ftrace + (2 << 20):#x}": "ftrace or ramoops",
        f"4M@{ramoops:#x}": "ftrace or ramoops",
        "32M@0x8000000": "the kernel uses that memory",
        f"64M@{ADDRESS:#x}": "the kernel uses that memory",
        "8M@0xfd000000": "a device's",
        "4M@0xffc00000": "a device's",
        "32M@0x900000000": "a device's",
        f"4M@{ADDRESS + 1:#x}": "multiples of a page",
        f"64K@{ADDRESS:#x}": "too small",
        "32M": "no SIZE@ADDRESS",
    }
    for place, cause in causes.items():
        found = json.loads(guest.run(f"modprobe ktrail reserve={place}; ktrail status --json"))
        assert cause in found["refusal"] and not found["recorder"]["reserved"], place
        assert cause in guest.run("ktrail doctor || true; rmmod ktrail")


def test_unloading_frees_the_memory(box):
    guest = box()
    guest.run("modprobe ktrail; numbered 50000; grep ktrail /proc/iomem; rmmod ktrail")
    assert "ktrail" not in guest.run("cat /proc/iomem")
    found = status(guest)
    assert found["previous"] is None and found["recorder"]["reserved"]


@pytest.mark.slow
def test_hibernation_is_refused(box):
    guest = box()
    assert guest.run("modprobe ktrail; echo disk 2>&1 >/sys/power/state || true").endswith("busy\n")
    assert status(guest)["recorder"]


@pytest.mark.slow
def test_what_the_loader_of_an_image_left_is_no_failure(box, tmp_path):
    guest = box(qemu_args=memory_file(tmp_path / "ram"))
    # It goes as far as freezing the tasks, and then resumes.
    hibernate = """
        ktrail recorder stop
        echo freezer >/sys/power/pm_test; echo disk >/sys/power/state
    """
    with open(tmp_path / "ram", "r+b", buffering=0) as ram:
        guest.run("modprobe ktrail; numbered 3; sleep 2")
        loaders = os.pread(ram.fileno(), SIZE // 2, ADDRESS)
        guest.run("rmmod ktrail")
        guest.reset_by(f"modprobe ktrail; {SYSRQ('b')}")
        guest.run(f"modprobe ktrail; {hibernate}")
        assert status(guest)["previous"] == "emergency"

        os.pwrite(ram.fileno(), loaders * 2, ADDRESS)
        guest.run("echo disk >/sys/power/state")
        assert status(guest)["previous"] is None
        guest.run("rmmod ktrail")
        assert status(guest)["previous"] is None
    (tmp_path / "ram").unlink()


@pytest.mark.slow
def test_a_dump_has_it_too(box, tmp_path):
    guest = box()
    guest.crash(f"modprobe ktrail; {NUMBERED}; {SYSRQ('c')}", "sysrq")
    dump = guest.dump(tmp_path / "elf.dump", "elf")
    assert numbers(recover(dump).trace("boot"))[-1] == LAST
    dump.unlink()


@pytest.mark.slow
def test_the_doctor_notices_firmware_that_wipes(box):
    """The guest has no UEFI, so the variable is a plain file."""
    guest = box()
    variable = "MemoryOverwriteRequestControl-e20939be-32d4-41be-a150-897f85d49829"
    guest.run("""
        modprobe ktrail; mount -t tmpfs none /sys/firmware; mkdir -p /sys/firmware/efi/efivars
    """)
    for value, verdict in (1, "warning"), (0, "ok"):
        report = guest.run(f"""
            printf '\\7\\0\\0\\0\\{value}' >/sys/firmware/efi/efivars/{variable}
            ktrail doctor --json || true
        """)
        assert json.loads(report)["checks"]["reserve"]["verdict"] == verdict
