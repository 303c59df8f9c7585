# SPDX-License-Identifier: GPL-2.0
"""A guest that is meant to panic, and the dumps that can be taken of it."""

import json
import socket
import tempfile
import time
from pathlib import Path

from harness import debian, qemu
from harness.guest import Guest
from harness.host import HarnessError, cached, progress
from harness.machine import KERNEL_TROUBLE, TIMEOUT


def dump_tools():
    """The folder in which kexec and makedumpfile are, for the host and for guests."""

    def fill(folder):
        progress("Fetching kexec and makedumpfile")
        with debian.archive(debian.DEBIAN_12) as archive:
            xen = [name for name in archive.closure(["kexec-tools"]) if name.startswith("libxen")]
            archive.unpack(["kexec-tools", "makedumpfile", *xen], folder)

    return cached("dump-tools", fill)


def makedumpfile():
    return dump_tools() / "usr/bin/makedumpfile"


class CrashingGuest(Guest):
    """Where a panic would reboot it, it halts with its memory intact."""

    def __init__(self, kernel, folder, memory=512, qemu_args=(), **options):
        self.memory = memory
        self.excused = 0
        # A socket's path must be short, which that of a test's folder is not.
        with tempfile.TemporaryDirectory() as short:
            path = Path(short, "monitor")
            halt = ("-no-shutdown", "-qmp", f"unix:{path},server=on,wait=off")
            super().__init__(kernel, folder, memory=memory, qemu_args=halt + qemu_args, **options)
            with socket.socket(socket.AF_UNIX) as connection:
                connection.settimeout(TIMEOUT)
                connection.connect(str(path))
                self.monitor = connection.makefile("rw")
        self.ask("qmp_capabilities")

    def ask(self, command, **arguments):
        """Send QEMU's monitor a command, and return its result."""
        print(
            json.dumps({"execute": command, "arguments": arguments}), file=self.monitor, flush=True
        )
        for reply in map(json.loads, self.monitor):
            if "error" in reply:
                raise HarnessError(f"QEMU refused {command}: {reply['error']}")
            if "return" in reply:
                return reply["return"]
        raise HarnessError(f"QEMU died during {command}")

    def check_log(self, log):
        if self.excused is not None:
            super().check_log(log[self.excused :])

    def start_fatal(self, script):
        """Start a script that gives no answer, unless it fails."""
        job = self.share / "jobs" / f"{next(self.serial)}.sh"
        job.write_text(script)
        self.port.sendall(f"{job.stem}\n".encode())
        return job.with_suffix(".err")

    def excuse_panic(self, cause):
        """The first trouble since the last panic must be a panic, with this cause."""
        log = self.console.read_text(errors="replace")
        trouble = KERNEL_TROUBLE.search(log, self.excused)
        expected = f"Kernel panic - not syncing: {cause}"
        if not trouble or not log.startswith(expected, trouble.start()):
            self.fail(f"the first trouble was not this: {expected}")
        self.excused = len(log)

    def crash(self, script, cause):
        """Run a script that panics the kernel, and wait for the machine to halt."""
        errors = self.start_fatal(script)
        deadline = time.monotonic() + TIMEOUT
        self.port.settimeout(0.2)
        while self.ask("query-status")["status"] in ("running", "suspended"):
            try:
                self.port.recv(64)
            except TimeoutError:
                if time.monotonic() > deadline:
                    self.fail(f"the guest did not halt after:\n{script}")
            else:
                self.fail(f"the guest survived:\n{script}\n{errors.read_text()}")
        self.excuse_panic(cause)

    def crash_into_kdump(self, script, cause):
        """Run a script that panics the kernel. The capture kernel then serves the jobs."""
        errors = self.start_fatal(script)
        excused, self.excused = self.excused, None
        if self.answer("the boot of the capture kernel", TIMEOUT).strip().isdigit():
            self.fail(f"the guest survived:\n{script}\n{errors.read_text()}")
        self.excused = excused
        self.excuse_panic(cause)

    def reboot(self):
        """Reset the halted machine. As on many real ones, its memory keeps its contents."""
        self.ask("set-action", reboot="reset")
        self.ask("system_reset")
        deadline = time.monotonic() + TIMEOUT
        while self.ask("query-status")["status"] == "shutdown":
            if time.monotonic() > deadline:
                self.fail("the guest did not reset")
            time.sleep(0.1)
        self.ask("cont")
        self.answer("the second boot", TIMEOUT)
        # Not sooner: the firmware answers a warm reset with another.
        self.ask("set-action", reboot="shutdown")

    def reset_by(self, script, panics=False):
        """Run a script after which the machine resets, and wait for the next boot."""
        errors = self.start_fatal(script)
        excused, self.excused = self.excused, None if panics else self.excused
        self.ask("set-action", reboot="reset")
        if self.answer("the boot after a reset", TIMEOUT).strip().isdigit():
            self.fail(f"the guest survived:\n{script}\n{errors.read_text()}")
        self.excused = excused
        if panics:
            self.excuse_panic("sysrq triggered crash")

    def dump(self, path, form):
        """Write a "raw" image of the memory, or one of the formats of dump-guest-memory."""
        if form == "raw":
            start = qemu.board(self.kernel).memory_start
            self.ask("pmemsave", val=start, size=self.memory << 20, filename=str(path))
        else:
            self.ask("dump-guest-memory", paging=False, protocol=f"file:{path}", format=form)
        return path
