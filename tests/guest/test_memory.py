# SPDX-License-Identifier: GPL-2.0
"""Machines that are short of memory, or whose memory is not all the kernel's to use."""

import pytest
from support import LOGGER, chunks, numbers, possible_cpus, snapshots, with_sockets

from harness.trace import Trace

KIB = """
kib() {
    echo 1 >/proc/sys/vm/stat_refresh
    awk -v "names=^($1):" '$1 ~ names { sum += $2 } END { print sum + 0 }' /proc/meminfo
}
"""


@pytest.mark.one_kernel
def test_history_can_be_saved_and_cleared_when_memory_is_short(boot):
    guest = boot(cmdline="ktrail.boot=lttng_logger ktrail.boot_size=1M")
    guest.run(f"""{KIB}
        lttng create flight --snapshot --output=/tmp/short/flight
        {LOGGER}; lttng enable-event -k 'sched_process_*,oom_*'; lttng start
        lttng create rotating --output=/tmp/short/rotating; {LOGGER}; lttng start
        numbered 5 0 before

        mkdir /tmp/ballast; mount -t tmpfs -o size=100% ballast /tmp/ballast
        fallocate -l $(($(kib MemAvailable) - 60000))K /tmp/ballast/most
        while [ $(kib MemAvailable) -gt 20000 ]; do fallocate -l 2M /tmp/ballast/$((++n)); done

        ktrail save -o /tmp/short/boot
        lttng snapshot record -s flight; lttng rotate rotating
        lttng clear flight; lttng clear rotating; lttng regenerate metadata -s flight
        numbered 7 0 after
        lttng snapshot record -s flight
        umount /tmp/ballast; lttng destroy --all
    """)
    folder = guest.fetch("/tmp/short")
    assert numbers(Trace(folder / "boot"), "before") == list(range(5))
    for traces in snapshots(folder / "flight"), chunks(folder / "rotating"):
        assert [(numbers(trace, "before"), numbers(trace, "after")) for trace in traces] == [
            (list(range(5)), []),
            ([], list(range(7))),
        ]


@pytest.mark.parametrize("setting", ["movablecore=1200M", "cma=1G"])
def test_memory_that_cannot_hold_buffers_does_not_count(kernel, boot, setting):
    if "cma" in setting and "CONFIG_DMA_CMA" not in kernel.config:
        pytest.skip("this kernel does not take cma=")
    # A kernel at a random place may leave no gigabyte in one piece.
    guest = boot(memory=2048, cmdline=f"{setting} nokaslr", daemon=False)
    cma, _, error, count = guest.run(
        f"{KIB}\nkib CmaTotal; modprobe ktrail; hoard channels"
    ).split()
    assert int(cma) == (1 << 20 if "cma" in setting else 0)
    assert error == "ENOMEM"
    assert 400 < 4 * int(count) < 1000


def test_cpus_that_are_only_possible_take_little(kernel, boot):
    if "CONFIG_KASAN" in kernel.config:
        pytest.skip("the debug kernel has at most 64 CPUs, and pads each allocation")
    guest = boot(qemu_args=with_sockets(255), daemon=False)
    assert possible_cpus(guest) == 255
    output = guest.run(f"""{KIB}
        used() {{ kib 'VmallocUsed|SUnreclaim'; }}
        modprobe ktrail; used
        lttng-sessiond --daemonize --kmod-probes=sched; used
        (lttng create; {LOGGER}) >&2; used
        lttng enable-event -k sync --function=ksys_sync >&2; used
        echo 'r:sync ksys_sync' >/sys/kernel/tracing/kprobe_events; used
    """)
    loaded, with_daemon, with_session, with_ours, with_both = map(int, output.split())
    assert with_daemon - loaded < 4096
    assert with_ours - with_session < max(2 * (with_both - with_ours), 1024)
