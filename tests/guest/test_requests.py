# SPDX-License-Identifier: GPL-2.0
"""The descriptors themselves: bad requests, order of closing, loading and unloading."""

import pytest
from support import AWAIT, LOGGER, numbers

from harness.host import run
from harness.trace import Trace

ERRORS = {
    "EINVAL": """size 0, size below a page, size not a power of two, size 2^63, count 0, count 3,
        count 2^52, count 1 when overwriting, output 2, channel after start, event type 99, site 3,
        tracker 6, id -2,
        endless event name, endless session name, format 3, put with nothing held,
        size with nothing held, mapping too much, mapping at an offset""",
    "ENOMEM": "a pebibyte, all of memory",
    "EBUSY": "stop before start, second start, second get, clear while held, format after start",
    "EFAULT": """version pointer, ABI pointer, channel pointer, metadata pointer, name pointer,
        event pointer, result pointer, position pointer, flag pointer, tracker pointer,
        end pointer""",
    "ENOTTY": """unknown on control, unknown on session, unknown on channel, unknown on rule,
        unknown on stream, unknown on metadata, unknown on metadata stream""",
    "EEXIST": "tracking twice",
    "ENOENT": "untracking another",
    "ENODATA": "read with nothing held, read past the packet",
    "EAGAIN": "get with nothing closed, get inside a packet",
    "EACCES": "mapping to write, making it writable",
    "ok": "get after the bad flag, mapping to read",
}

RULE_ERRORS = {
    "EINVAL": """filter of 4 GiB, code past the end, capture for a channel, site of a tracepoint,
        probe at 0, endless symbol, offset 2^32, probe in a folder, site past the end, no slots,
        2^32 slots, error slot 8 of 8, reading CPU -1, reserved byte, short settings, endless key,
        token type 2""",
    "EFAULT": "filter pointer, site pointer, notifier pointer",
    "EBUSY": "filter after enabling, second counter",
    "EEXIST": "second filter",
    "EBADF": "probe in no file",
    "ENOENT": "second reader",
    "EOVERFLOW": "reading slot 8 of 8, key before any",
    "E2BIG": "unknown settings, key of 4 GiB, key of 1024 bytes, key of 65 parts, capture 1025",
    "ENOSPC": "key with no room",
    "key": "the key on the second try",
    "ok": "first filter, reading CPU 0, capture 1024, key of 1023 bytes",
}


def check_answers(guest, program, errors):
    expected = {what.strip(): error for error, all in errors.items() for what in all.split(",")}
    assert dict(line.split(": ") for line in guest.run(program).splitlines()) == expected


@pytest.mark.parametrize("program", ["bad_requests", "bad_requests32"])
def test_bad_requests(guest, program):
    if program.endswith("32") and len(guest.kernel.architecture.widths) == 1:
        pytest.skip("the guest runs programs of one width")
    check_answers(guest, program, ERRORS)
    assert "not enough memory for a buffer" in guest.dmesg()


@pytest.mark.parametrize("program", ["bad_rules", "bad_rules32"])
def test_bad_requests_about_rules_and_counters(guest, program):
    check_answers(guest, program, RULE_ERRORS)
    assert "refusing a filter: the code is empty, or longer than the whole" in guest.dmesg()


@pytest.mark.parametrize(("program", "rounds"), [("close_order", 120), ("close_order32", 4)])
def test_descriptors_close_in_any_order(guest, program, rounds):
    guest.run(f"mkdir /tmp/{program}; taskset -c 1 {program} /tmp/{program} {rounds} 400")
    guest.run(f"tar -C /tmp/{program} -cf /tmp/{program}.tar .")
    archive = guest.fetch(f"/tmp/{program}.tar")
    run("tar", "-C", archive.parent, "-xf", archive)
    for number in range(rounds):
        assert numbers(Trace(archive.parent / str(number))) == list(range(400))


def test_unloads_once_the_daemon_has_gone(guest):
    """Even a daemon that is killed in mid-session. The next one loads the module again."""
    guest.run(f"""{AWAIT}
        lttng create --output=/tmp/killed; {LOGGER}; lttng start
        if modprobe -r ktrail; then exit 1; fi
        pkill -KILL -x lttng-sessiond
        await '[ "$(cat /sys/module/ktrail/refcnt)" = 0 ]'
        modprobe -r ktrail
        test ! -e /proc/lttng
    """)
    guest.start_daemon()
    assert numbers(guest.record(LOGGER, "numbered 3")) == [0, 1, 2]
