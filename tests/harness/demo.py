# SPDX-License-Identifier: GPL-2.0
"""'make demo': records a slow command in a virtual machine, and shows where its time went."""

import contextlib
import os
import shlex
import shutil
import sys
import tempfile
import threading
from pathlib import Path

from harness import build, kernel, qemu
from harness.guest import Guest
from harness.host import BUILD, ROOT, progress

OUTPUT = Path(os.environ.get("DEMO_OUTPUT") or BUILD / "demo")
SLOW = "tar -c src lib | gzip | wc -c; cat /etc/slow.conf; sleep 1"
STEPS = [
    f"ktrail record -o trace -- sh -c '{SLOW}'",
    "ktrail report trace",
    "ktrail show --failed --path '/etc/*.conf' trace",
]

# In memory, and with the programs read once: the host's files are slow to reach.
PREPARE = (
    f"mkdir /tmp/demo; cd /tmp/demo; cp -r {shlex.quote(str(ROOT))}/{{src,lib}} .\n(set +e; {SLOW})"
)


@contextlib.contextmanager
def ticking():
    """Show that a long step is alive, with a dot every second."""
    done = threading.Event()

    def tick():
        line = "    ."
        while not done.wait(1):
            print(line, end="", file=sys.stderr, flush=True)
            line = "."
        if line == ".":
            print(file=sys.stderr)

    ticker = threading.Thread(target=tick)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()


def record(linux, scratch):
    with ticking():
        build.ktrail(linux)
    how = "KVM" if qemu.accelerator(linux) == qemu.KVM else "emulated, since KVM does not work here"
    progress(f"Booting Linux {linux.release} in QEMU ({how})")
    with ticking():
        guest = Guest(linux, scratch)
    with guest:
        with ticking():
            guest.run(PREPARE, check=False)
        progress("In the guest")
        for step in STEPS:
            print(f"\n    # {step}")
            for line in guest.run(f"cd /tmp/demo; {step} 2>&1").splitlines():
                print(f"    {line}".rstrip())
        return guest.fetch("/tmp/demo/trace")


def main():
    sys.stdout.reconfigure(line_buffering=True)
    linux = kernel.selected()
    folder = OUTPUT / "trace"
    with tempfile.TemporaryDirectory() as scratch:
        recorded = record(linux, Path(scratch))
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(recorded, folder)

    ktrail, trace = (shlex.quote(os.path.relpath(path)) for path in (build.command(), folder))
    print(f"\nThe trace is in {folder}")
    print("Open that folder in Trace Compass, or go on with:")
    print(f"    {ktrail} show {trace} | less -S")
    print(f"    {ktrail} export -o demo.pftrace {trace}")
