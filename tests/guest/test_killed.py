# SPDX-License-Identifier: GPL-2.0
"""The session daemon and the consumer are killed, whatever they are doing."""

import random

import pytest
from support import AWAIT, LOGGER, logger_channel, numbers

DAEMONS = ["lttng-sessiond", "lttng-consumerd"]
LONG = [pytest.mark.debug_kernel, pytest.mark.rt_kernel]

# Each can be the request that a daemon is serving when it dies.
REQUESTS = [
    "rotate streamed",
    "clear streamed",
    "snapshot record -s flight",
    "stop streamed",
    "regenerate statedump -s streamed",
    "regenerate metadata -s streamed",
    "enable-event -k -s streamed -c c 'timer_*,tcp_*' --filter='$ctx.pid > 1'",
    "enable-event -k -s streamed -c c --syscall 'open*'",
    "enable-event -k -s flight --function=do_sys_openat2 opening",
    "add-trigger --condition=event-rule-matches --type=kernel --name=lttng_logger --action=notify",
    "destroy flight",
    "destroy streamed",
]


def busy_until_killed(chance, first, second):
    output = chance.choice(["splice", "mmap"])
    requests = "; ".join(f"lttng --no-sessiond {each}" for each in chance.sample(REQUESTS, 12))
    return f"""{AWAIT}
        rm -rf /tmp/killed
        lttng create flight --snapshot --output=/tmp/killed/flight; {LOGGER}; lttng start
        lttng create streamed --output=/tmp/killed/streamed
        {logger_channel(f"--output={output} --switch-timer=20000")}; lttng start
        numbered 100000000 20000 &
        (set +e; {requests}) &

        # Before one of the first requests, in it or after it, however fast this guest is.
        for i in $(seq {chance.randrange(4)}); do lttng --version; done; sleep {chance.random():.2f}
        pkill -KILL -x {first}
        sleep {chance.choice([0, chance.random()]):.2f}
        pkill -KILL -x {second} || true

        kill %1; wait
        await '[ "$(cat /sys/module/ktrail/refcnt)" = 0 ]'
    """


@pytest.mark.parametrize("rounds", [1, pytest.param(8, marks=LONG)])
@pytest.mark.parametrize("order", [DAEMONS, DAEMONS[::-1]], ids=lambda order: f"{order[0]} first")
def test_killed_at_a_random_moment(guest, order, rounds):
    """Every other new daemon finds the module as the dead ones left it."""
    chance = random.Random(f"{order} {rounds}")
    for round in range(rounds):
        guest.run(busy_until_killed(chance, *order))
        if round % 2 == DAEMONS.index(order[0]):
            guest.run("modprobe -r ktrail; test ! -e /proc/lttng")
        guest.start_daemon()
        assert numbers(guest.record(LOGGER, "numbered 3")) == [0, 1, 2]
