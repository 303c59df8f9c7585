# SPDX-License-Identifier: GPL-2.0
"""The names by which people and programs load lttng-modules."""

import pytest
from support import STOP_DAEMON
from test_doctor import Patient

pytestmark = pytest.mark.one_kernel

# The daemon asks for these, and so removes them when it exits.
PARTS = [
    "lttng_wrapper",
    "lttng_statedump",
    "lttng_uprobes",
    "lttng_kprobes",
    "lttng_kretprobes",
    "lttng-clock",
    "lttng_lib_ring_buffer",
    "lttng-ring-buffer-client-discard",
    "lttng-ring-buffer-event_notifier-client",
    "lttng-counter-client-percpu-64-modular",
    "lttng-probe-sched",
    "lttng_probe_x86_irq_vectors",
]
NAMES = ["lttng-tracer", "lttng_tracer", "lttng-counter", *PARTS]
LOADED = "test -e /sys/module/ktrail"


@pytest.fixture
def unloaded(guest):
    guest.run(f"{STOP_DAEMON}; rmmod ktrail")
    return guest


def test_each_name_loads_ktrail(unloaded):
    output = unloaded.run(f"""
        for name in {" ".join(NAMES)}; do
            modprobe -n $name && ! {LOADED} && modprobe $name && rmmod ktrail && echo $name || :
        done
    """)
    assert output.split() == NAMES


def test_only_the_tracers_name_unloads_ktrail(unloaded):
    output = unloaded.run(f"""
        modprobe ktrail
        for name in {" ".join(PARTS)} lttng-tracer; do
            modprobe -r -q $name && {LOADED} && echo $name || :
        done
        ! {LOADED}
    """)
    assert output.split() == PARTS


def test_a_missing_ktrail_is_not_detected(unloaded):
    """Scripts take the dry run's success to mean that there is a tracer."""
    kernel = unloaded.kernel
    status = unloaded.run(f"modprobe -n -d {kernel.root} lttng-tracer >&2 || echo failed")
    assert status == "failed\n"


@pytest.mark.slow
def test_beside_an_installed_lttng_modules(kernel, boot):
    """Two of the kernel's modules, of which one needs the other, play its files."""
    (needed,) = kernel.modules.glob("kernel/**/llc.ko*")
    (needing,) = kernel.modules.glob("kernel/**/stp.ko*")
    suffix = needed.name.removeprefix("llc")
    extra = f"/lib/modules/{kernel.release}/extra"
    guest = boot(daemon=False)
    patient = Patient(guest)
    assert patient.examine() == {}

    assert patient.examine(f"""
        cp {needed} {extra}/lttng-tracer{suffix}
        cp {needing} {extra}/lttng-ring-buffer-client-discard{suffix}
        depmod
    """) == {"lttng-modules": "warning"}
    assert f"({extra}/lttng-tracer{suffix})" in patient.cause("lttng-modules")

    guest.run("modprobe lttng-tracer; rmmod ktrail")
    guest.start_daemon()
    assert "sched_switch" in guest.run("lttng list --kernel")
    guest.run("test ! -e /sys/module/llc; test ! -e /sys/module/stp")
    assert patient.mend("lttng-modules") == {}


@pytest.mark.parametrize("name", ["lttng-tracer", "lttng-probe-sched"])
def test_modules_load_d(unloaded, name):
    loader = "/lib/systemd/systemd-modules-load"
    if not unloaded.run(f"ls {loader} 2>&- || :"):
        pytest.skip("the host has no systemd")
    unloaded.run(f"echo {name} >/tmp/tracer.conf; {loader} /tmp/tracer.conf; {LOADED}")
