# SPDX-License-Identifier: GPL-2.0
"""Runs the commands of docs/fleet.md in two guests, which a socket of their own joins."""

import re
import tempfile

import pytest
from test_how_to import FLEET, run_section

from harness.reading import show

ADDRESSES = {"collector": "192.0.2.1", "other": "192.0.2.2"}


@pytest.mark.one_kernel
def test_two_machines_on_one_time_line(boot):
    listen, stream, end, read = FLEET
    guests = {}
    # A socket's path must be short, which that of a test's folder is not.
    with tempfile.TemporaryDirectory() as short:
        for number, (name, address) in enumerate(ADDRESSES.items()):
            wire = f"stream,id=wire,server={'off' if number else 'on'},addr.type=unix"
            card = f"virtio-net-pci,netdev=wire,romfile=,mac=02:00:00:00:00:0{number + 1}"
            arguments = ("-netdev", f"{wire},addr.path={short}/wire", "-device", card)
            guests[name] = boot(cpus=1, daemon=False, qemu_args=arguments)
            guests[name].run(f"""
                hostname {name}; echo {ADDRESSES["collector"]} collector >>/etc/hosts
                modprobe virtio_net; ip address add {address}/24 dev eth0; ip link set eth0 up
            """)
            guests[name].start_daemon()
    collector, other = guests.values()

    # Each guest's clock starts at a whole second, so the steps are further apart than that.
    run_section(collector, listen)
    for guest in other, collector:
        run_section(guest, stream)
        guest.run("sleep 2")
    other.run("printf 'other has joined again' >/proc/lttng-logger")
    for guest in other, collector:
        run_section(guest, end)

    lines = re.findall(r'\) (\w+) lttng_logger: .* msg = "(.*)"', run_section(collector, read))
    assert lines == [
        ("other", "other has joined"),
        ("collector", "collector has joined"),
        ("other", "other has joined again"),
    ]
    assert any("joined again" in line for line in show(collector.fetch("/tmp/fleet/other")))
