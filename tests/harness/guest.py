# SPDX-License-Identifier: GPL-2.0
"""A virtual machine with ktrail and lttng-tools in it."""

from harness import build, coverage, leaks
from harness.kernel import DEBUG
from harness.machine import TIMEOUT, Machine
from harness.trace import Trace

# With builtins only: an emulated guest is slow to start a program.
DAEMON_RUNS = "{ read -r pid </run/lttng/lttng-sessiond.pid && kill -0 $pid; } 2>/dev/null"

# It is the daemon that loads ktrail, as it does for a user. A daemon whose
# module has gone, or that came up without it, is replaced. Each name of
# its usual list of probes would start a shell; test_daemon.py goes through those.
START_DAEMON = f"""
if [ ! -e /proc/lttng ] || ! {DAEMON_RUNS}; then
    pkill -x lttng-sessiond || true
    while pgrep -x lttng-sessiond >/dev/null; do sleep 0.1; done
    lttng-sessiond --daemonize --kmod-probes=sched
    test -d /sys/module/ktrail
fi
"""

DESTROY_SESSIONS = f"""
if {DAEMON_RUNS}; then
    lttng --no-sessiond destroy --all >&2
fi
"""

# Spares the next test the job that prepares a guest.
SAY_IF_READY = f"if [ -e /proc/lttng ] && {DAEMON_RUNS}; then printf '<ready>'; fi"

# Options that keep lttng-relayd on the loopback.
RELAY_PORTS = "-C tcp://127.0.0.1:5342 -D tcp://127.0.0.1:5343 -L tcp://127.0.0.1:5344"


class Guest(Machine):
    def __init__(self, kernel, folder, **options):
        super().__init__(kernel, build.ktrail(kernel), folder, **options)
        self.is_ready = False

    def __exit__(self, failure, *_):
        try:
            is_idle = not self.closed and not self.is_busy
            if self.kernel.name == DEBUG and is_idle and leaks.can_look(self):
                leaked = leaks.find(self)
                coverage.collect(self)
                if leaked and not failure:
                    self.fail(f"memory has leaked:\n{leaked}")
        finally:
            self.close()

    def run(self, script, check=True, timeout=TIMEOUT):
        self.is_ready = False
        return super().run(script, check, timeout)

    def start_daemon(self):
        self.run(START_DAEMON)

    def begin_test(self, daemon=True):
        if not self.is_ready:
            self.run(f"{START_DAEMON if daemon else ''}\ndmesg --clear")

    def end_test(self):
        """Clean up. Some kernels write their console late, so look at the log itself too."""
        log = self.run(f"{DESTROY_SESSIONS}\ndmesg --read-clear\n{SAY_IF_READY}")
        self.check_log(log)
        self.is_ready = log.endswith("<ready>")

    def dmesg(self):
        """The kernel's log since the test began."""
        return self.run("dmesg")

    def module(self, name):
        """Build tests/guest/modules/NAME, and return its module's path in the guest."""
        return self.send(build.test_module(self.kernel, name))

    def record(self, setup, workload, create="", timeout=TIMEOUT):
        """Trace `workload` in a new session that the `setup` script has configured."""
        session = f"trace-{next(self.serial)}"
        folder = f"/tmp/{session}"
        here, there = self.exchange_folder()
        # One job, since each costs as much as an lttng command.
        script = [
            f"lttng create {session} --output={folder} {create} >&2",
            f"(\n:\n{setup}\n) >&2",
            f"lttng start {session} >&2",
            f"(\n:\n{workload}\n)",
            f"lttng stop {session} >&2",
            f"lttng destroy {session} >&2",
            f"cp -r {folder} {there}; rm -r {folder}",
        ]
        output = self.run("\n".join(script), timeout=timeout)
        return Trace(here / session, output)
