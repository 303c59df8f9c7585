# SPDX-License-Identifier: GPL-2.0
"""What the session daemon has to say about the tracer."""

import re

from support import AWAIT, LOGGER, logger_channel, numbers, snapshots

from harness.trace import Trace


def test_the_daemon_has_no_complaint(guest):
    """From loading the module, through a snapshot and a rotation, to its exit."""
    output = guest.run(f"""{AWAIT}
        exec 3>&1 >&2
        pkill -x lttng-sessiond; await '! pgrep -x lttng-sessiond'; modprobe -r ktrail

        trap ready=1 USR1
        lttng-sessiond --sig-parent >&3 2>&3 & daemon=$!
        await '[ "$ready" ]'
        lttng --version >&3
        lttng create --snapshot --output=/tmp/quiet/flight
        {logger_channel("--output=mmap")}; lttng start; numbered 3
        lttng snapshot record; lttng snapshot record
        lttng create --output=/tmp/quiet/chunks; {LOGGER}; lttng start; numbered 2
        lttng rotate; lttng destroy --all
        echo stopping >&3
        kill $daemon; wait $daemon
    """)
    running, _, stopping = output.partition("stopping\n")
    version = rf"lttng \(LTTng Trace Control\) {guest.tools.release} .*"
    assert re.fullmatch(version, running.strip())
    if guest.tools.version < (2, 14, 2):
        # These try to unload the names that modprobe.d has answered, which are no modules.
        stopping = re.sub(r"Error: Unable to remove module lttng\S*ring.buffer\S*\n", "", stopping)
    assert stopping == ""

    folder = guest.fetch("/tmp/quiet")
    assert numbers(snapshots(folder / "flight")[-1]) == [0, 1, 2]
    chunks = Trace(folder / "chunks")
    assert (numbers(chunks), chunks.ctf) == ([0, 1], guest.tools.ctf)
