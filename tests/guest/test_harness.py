# SPDX-License-Identifier: GPL-2.0
"""The harness must notice a guest in trouble, or no other test's pass means much."""

import pytest

from harness.machine import GuestError, ScriptError


@pytest.mark.one_kernel
def test_failed_script_shows_its_output(guest):
    with pytest.raises(ScriptError, match=r"(?s)status 3.*stdout\n42\n.*stderr\n43\n"):
        guest.run("echo $((6 * 7)); echo $((44 - 1)) >&2; (exit 3) | cat; true")


def test_modules_of_the_kernel_can_be_loaded(guest):
    assert guest.run("modprobe loop; uname -r").strip() == guest.kernel.release


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "timeout", "message"),
    [
        ("echo l >/proc/sysrq-trigger; sleep 1", 300, "reported trouble"),
        ("echo c >/proc/sysrq-trigger", 300, "(?s)died.*Kernel panic"),
        ("sleep 1000", 1, "silent"),
    ],
    ids=["backtrace", "panic", "hang"],
)
def test_trouble_is_noticed(boot, script, timeout, message):
    guest = boot(daemon=False)
    with pytest.raises(GuestError, match=message):
        guest.run(script, timeout=timeout)
    assert guest.closed
