# SPDX-License-Identifier: GPL-2.0
"""The test of the design: a new source is one folder and one line of src/main.c."""

import shutil

import pytest

from harness import build
from harness.host import BUILD, ROOT


@pytest.mark.slow
def test_a_new_source_is_served_like_the_others(kernel, boot):
    tree = BUILD / kernel.name / "new-source"
    build.copy_sources(tree)
    (tree / "probes/echo").mkdir(exist_ok=True)
    shutil.copy(ROOT / "tests/guest/data/echo_source.c", tree / "probes/echo/source.c")
    main = tree / "src/main.c"
    line = "\tsource(logger) \\\n"
    main.write_text(main.read_text().replace(line, f"{line}\tsource(echo) \\\n"))
    build.make(kernel, tree, f"KERNELDIR={kernel.headers}")

    guest = boot(daemon=False)
    guest.run(f"insmod {guest.send(tree / 'ktrail.ko')}")
    guest.start_daemon()
    trace = guest.record(
        """
        lttng enable-event -k echo:high --filter 'number > 6'
        lttng enable-event -k echo:all
        lttng add-context -k -t procname
        """,
        "lttng list -k | grep -o 'echo:[A-Z]*'",
    )
    assert trace.output.split() == ["echo:NAME"]
    assert [event["number"] for event in trace.named("echo_high")] == [7, 8, 9]
    assert [event["number"] for event in trace.named("echo_all")] == list(range(10))
    assert all(event.context["procname"] for event in trace.events)
