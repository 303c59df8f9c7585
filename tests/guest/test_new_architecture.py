# SPDX-License-Identifier: GPL-2.0
"""ktrail as it builds for an architecture that has no file in src/base/arch."""

import pytest

from harness import build
from harness.host import BUILD


@pytest.mark.slow
def test_events_and_system_calls_need_no_file(kernel, boot):
    tree = BUILD / kernel.name / "new-architecture"
    build.copy_sources(tree)
    (tree / "src/base/arch/x86.h").unlink()
    build.make(kernel, tree, f"KERNELDIR={kernel.headers}")

    guest = boot(daemon=False)
    guest.run(f"insmod {guest.send(tree / 'ktrail.ko')}")
    guest.start_daemon()
    trace = guest.record(
        """
        lttng enable-event -k signal_generate,task_rename
        lttng enable-event -k --syscall kill
        """,
        "echo $$; kill -WINCH $$; echo -n renamed >/proc/self/comm",
    )
    signalled = [(int(trace.output), 28)]
    for name in ("signal_generate", "syscall_entry_kill"):
        assert [(e["pid"], e["sig"]) for e in trace.named(name) if e["sig"] == 28] == signalled
    assert "renamed" in [event["newcomm"] for event in trace.named("task_rename")]
