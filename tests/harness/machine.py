# SPDX-License-Identifier: GPL-2.0
"""A virtual machine that runs shell scripts, and notices when its kernel is unwell."""

import itertools
import re
import shlex
import socket
import subprocess
from pathlib import Path

from harness import qemu, tools
from harness.host import HarnessError
from harness.kernel import DEBUG

GUEST_SHARE = "/run/share"
TIMEOUT = 300
# How many times longer the debug kernel is given.
DEBUG_PATIENCE = 3
TAIL_LINES = 60

KERNEL_TROUBLE = re.compile(
    r"WARNING:|\bBUG:|kernel BUG|\bOops\b|Kernel panic|general protection fault|UBSAN:"
    r"|Call Trace:|soft lockup|hard LOCKUP|blocked for more than|detected (expedited )?stall"
    r"|invoked oom-killer|Out of memory"
)


class GuestError(HarnessError):
    """The guest's kernel complained, hung or died."""


class ScriptError(HarnessError):
    """A script failed in a healthy guest."""


class Machine:
    """A booted guest. `folder` receives its console log and the files fetched from it."""

    def __init__(self, kernel, stage, folder, cpus=2, memory=1024, cmdline="", qemu_args=()):
        self.kernel = kernel
        self.tools = tools.selected(kernel)
        self.share = folder / "share"
        self.console = folder / "console.log"
        self.serial = itertools.count()
        self.closed = False
        # Stays set if the wait for a script is interrupted.
        self.is_busy = False
        (self.share / "jobs").mkdir(parents=True)

        if cpus > 1 and "CONFIG_SMP" not in kernel.config:
            cpus = 1
        late_cpus = qemu.starts_cpus_late(kernel, cpus, cmdline)
        if late_cpus:
            cmdline = f"maxcpus=1 noreplace-smp {cmdline}"

        self.port, guest_port = socket.socketpair()
        command = [
            *qemu.command(kernel),
            *qemu.accelerator(kernel, may_use_kvm="-icount" not in qemu_args),
            *("-smp", cpus, "-m", memory, "-kernel", kernel.image),
            *("-initrd", qemu.initramfs(kernel, stage, folder, late_cpus)),
            *("-append", f"{qemu.cmdline(kernel)} {cmdline}"),
            *("-serial", "stdio"),
            *("-chardev", f"socket,id=jobs,fd={guest_port.fileno()}"),
            *qemu.board(kernel).job_port,
            *qemu.export_folders(self.share, self.tools),
            *qemu_args,
        ]
        with guest_port, self.console.open("wb") as console:
            self.qemu = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=console,
                pass_fds=[guest_port.fileno()],
            )
        self.answer("the boot", TIMEOUT)

    def close(self):
        self.closed = True
        self.qemu.kill()
        self.qemu.wait()
        self.port.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def fail(self, reason, log=None):
        """Stop the guest, which nothing should use any more, and raise."""
        self.close()
        log = log or self.console.read_text(errors="replace")
        trouble = KERNEL_TROUBLE.search(log)
        lines = log.splitlines()
        first = log.count("\n", 0, trouble.start()) if trouble else len(lines) - TAIL_LINES
        shown = "\n".join(lines[max(first - 5, 0) :][: TAIL_LINES + 5])
        raise GuestError(f"{reason}\n--- {self.console}\n{shown}")

    def check_log(self, log):
        if trouble := KERNEL_TROUBLE.search(log):
            self.fail(f"the kernel reported trouble ({trouble[0]})", log)

    def answer(self, what, timeout):
        """Wait for the job loop's next line."""
        timeout *= DEBUG_PATIENCE if self.kernel.name == DEBUG else 1
        self.port.settimeout(timeout)
        line = b""
        while not line.endswith(b"\n"):
            try:
                received = self.port.recv(64)
            except TimeoutError:
                self.fail(f"the guest was silent for {timeout} s during {what}")
            except ConnectionError:
                received = b""
            if not received:
                self.fail(f"the guest died during {what}")
            line += received
        self.check_log(self.console.read_text(errors="replace"))
        return line.decode()

    def run(self, script, check=True, timeout=TIMEOUT):
        """Run `script` as root in bash, with -e and pipefail. Return its standard output."""
        if self.closed or self.qemu.poll() is not None:
            self.fail("the guest is no longer running")
        job = self.share / "jobs" / str(next(self.serial))
        job.with_suffix(".sh").write_text(script)
        self.port.sendall(f"{job.name}\n".encode())
        self.is_busy = True
        status = int(self.answer(f"this script:\n{script}", timeout))
        self.is_busy = False
        output = job.with_suffix(".out").read_text(errors="replace")
        if check and status:
            errors = job.with_suffix(".err").read_text(errors="replace")
            raise ScriptError(
                f"exit status {status} from:\n{script}\n--- stdout\n{output}--- stderr\n{errors}"
            )
        return output

    def exchange_folder(self):
        """A new folder in the share, by its host path and by its guest path."""
        name = str(next(self.serial))
        (self.share / name).mkdir()
        return self.share / name, f"{GUEST_SHARE}/{name}"

    def fetch(self, guest_path):
        """Copy a file or a folder to the host, and return its path there."""
        here, there = self.exchange_folder()
        self.run(f"cp -rL {shlex.quote(str(guest_path))} {there}")
        return here / Path(guest_path).name

    def send(self, path):
        """Copy a file to the guest, and return its path there."""
        here, there = self.exchange_folder()
        (here / path.name).write_bytes(path.read_bytes())
        return f"{there}/{path.name}"
