# SPDX-License-Identifier: GPL-2.0
"""ktrail doctor. Each fault is caused, and where a guest can, mended as the doctor says."""

import collections
import functools
import json
import re

import pytest

from harness import build, peer, tools
from harness import kernel as kernels
from harness.host import ROOT, cached, run

pytestmark = pytest.mark.one_kernel

MODULE = "/lib/modules/$(uname -r)/extra/ktrail.ko"

# Modules in a folder that can change, and what a Debian system has besides.
PREPARE = """
cd /lib/modules
stage=$(readlink $(uname -r))
rm $(uname -r)
mkdir -p $(uname -r)/extra
touch $(uname -r)/modules.{order,builtin,builtin.modinfo}
cp $stage/extra/ktrail.ko /tmp
cp /tmp/ktrail.ko $(uname -r)/extra
depmod
mount -t securityfs securityfs /sys/kernel/security
"""


class Patient:
    def __init__(self, guest):
        self.run = guest.run
        self.send = guest.send
        self.report = {}
        guest.run(PREPARE)
        guest.run(f"mkdir -p /boot; cp {guest.kernel.headers}/.config /boot/config-$(uname -r)")

    def examine(self, script="", prefix=""):
        """Run `script`, then the doctor. Return {check: verdict} for faults and warnings."""
        output = self.run(f"{{ :\n{script}\n}} >&2\n{prefix} ktrail doctor --json || echo -n $?")
        text, _, status = output.rpartition("\n")
        self.report = json.loads(text)
        checks = self.report["checks"].items()
        wrong = {name: c["verdict"] for name, c in checks if c["verdict"] in ("fault", "warning")}
        assert status == ("1" if "fault" in wrong.values() else "")
        assert self.report["works"] == (not status)
        assert all(self.remedy(name) for name in wrong)
        # Debian 12's reader has that fault, whatever the test does.
        if "in place of an empty string" in self.cause("reader"):
            del wrong["reader"]
        return wrong

    def cause(self, check):
        return self.report["checks"][check]["cause"]

    def remedy(self, check):
        return self.report["checks"][check]["remedy"]

    def mend(self, check):
        return self.examine(
            self.remedy(check).replace("sudo pkill", "! pkill").replace("sudo ", "")
        )


def signed_by_a_stranger(kernel, folder):
    module, key, certificate = folder / "signed.ko", folder / "key", folder / "certificate"
    run(
        *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-outform", "DER"),
        *("-subj", '/CN=A "test" key', "-keyout", key, "-out", certificate),
    )
    original = build.ktrail(kernel) / "lib/modules" / kernel.release / "extra/ktrail.ko"
    run(kernel.headers / "scripts/sign-file", "sha256", key, certificate, original, module)
    return module


def program_of(release, name):
    """A script that runs the program of other tools than the guest's own."""
    root = cached(f"tools/{release}", functools.partial(tools.fetch, release))
    libraries = f"{root}/usr/lib/x86_64-linux-gnu"
    loader = f"{libraries}/ld-linux-x86-64.so.2 --library-path {libraries}"
    return f"echo 'exec {loader} {root}/usr/bin/{name} \"$@\"' >/tmp/new/{name}"


def test_a_reader_that_shows_stale_texts_is_found_out(guest):
    report = json.loads(guest.run("ktrail doctor --json || :"))["checks"]["reader"]
    printed = guest.run("""
        lttng create --output=/tmp/empty >&2; lttng enable-event -k --syscall chdir >&2
        lttng start >&2
        perl -e 'chdir "/tmp" for 1..100; chdir "" for 1..100'
        lttng destroy >&2
        babeltrace2 /tmp/empty | grep -c 'filename = ""' || :; rm -r /tmp/empty
    """)
    assert report["verdict"] == ("ok" if int(printed) == 100 else "warning")


@pytest.mark.slow
def test_each_diagnosis(kernel, boot, tmp_path):
    if kernel.name != kernels.DEFAULT or tools.selected(kernel).name != tools.DEFAULT:
        pytest.skip("it starts from Debian 12's kernel and tools")
    new_daemon = program_of("testing", "lttng-sessiond")
    new_reader = program_of("testing", "babeltrace2")
    patient = Patient(boot(daemon=False))

    assert patient.examine() == {}
    assert patient.report["routes"] is None
    assert "is not loaded" in patient.run("! ktrail events 2>&1")

    assert patient.mend("events") == {}
    routes = re.findall(r" \(([\w-]+)", patient.run("ktrail events --short"))
    assert collections.Counter(patient.report["routes"]) == collections.Counter(routes)
    assert patient.report["routes"]["hand-written"] == 4
    text = patient.run("ktrail doctor")
    assert re.search(r"^ok +events +\d+ own, 4 hand-written, \d+ compiled", text, re.MULTILINE)
    assert text.endswith("\nTracing will work.\n")

    as_nobody = "cp $(command -v ktrail) /tmp; PATH=/tmp:/usr/bin setpriv --reuid=65534"
    assert patient.examine(prefix=as_nobody) == {}
    assert "only root" in patient.cause("events")

    # The module is installed for another kernel only, and then not indexed.
    other = "/lib/modules/5.4.0-1-amd64/extra"
    moved = f"rmmod ktrail; mkdir -p {other}; mv {MODULE} {other}; depmod"
    assert patient.examine(moved) == {"module": "fault"}
    assert patient.cause("module").endswith(f"Linux {kernel.release}, but for 5.4.0-1-amd64")
    text = patient.run("! ktrail doctor")
    assert f"$ sudo apt install linux-headers-{kernel.release} && make && sudo make" in text
    assert text.endswith(": 1 fault.\n")
    assert patient.examine(f"cp /tmp/ktrail.ko {MODULE}") == {"module": "fault"}
    assert patient.mend("module") == {}

    assert patient.examine("rm /lib/modules/*/modules.builtin; depmod") == {"module": "fault"}
    assert patient.mend("module") == {}

    # test_other_kernels.py boots a kernel that lacks the lesser options.
    untraced = "cp /boot/config-* /tmp; sed -i /CONFIG_EVENT_TRACING=/d /boot/config-*"
    assert patient.examine(untraced) == {"kernel-options": "fault"}
    assert "-e FTRACE -e ENABLE_DEFAULT_TRACERS" in patient.remedy("kernel-options")
    patient.run("mv /tmp/config-* /boot")

    assert patient.examine("rm /etc/modprobe.d/ktrail.conf") == {"modprobe-file": "fault"}
    patient.run(f"cp '{ROOT}/src/modprobe.conf' /etc/modprobe.d/ktrail.conf")

    hidden = "mkdir /tmp/new; mv /usr/bin/{lttng-sessiond,babeltrace2} /tmp"
    assert patient.examine(hidden) == {"lttng-tools": "warning", "reader": "warning"}
    assert patient.remedy("lttng-tools") == "sudo apt install lttng-tools"
    patient.run("mv /tmp/{lttng-sessiond,babeltrace2} /usr/bin")

    newer = "chmod +x /tmp/new/*; PATH=/tmp/new:$PATH"
    assert patient.examine(new_daemon, newer) == {"reader": "fault"}
    assert re.match(r"babeltrace2 2\.0\S* cannot read CTF 2", patient.cause("reader"))
    assert patient.examine(new_reader, newer) == {}

    # From here on, nothing can be undone.
    enforce = "modprobe ktrail; echo 1 >/sys/module/module/parameters/sig_enforce"
    assert patient.examine(enforce) == {"signature": "warning"}
    assert patient.examine("rmmod ktrail; modprobe ktrail && exit 1") == {"signature": "fault"}
    assert "unsigned, and module.sig_enforce" in patient.cause("signature")
    assert "sign-file sha256" in patient.remedy("signature")

    signed = patient.send(signed_by_a_stranger(kernel, tmp_path))
    lock = "echo {} >/sys/kernel/security/lockdown".format
    assert patient.examine(f"cp {signed} {MODULE}; {lock('integrity')}") == {"signature": "fault"}
    assert 'A "test" key, whose key is not enrolled, and lockdown' in patient.cause("signature")
    assert "mokutil --import" in patient.remedy("signature")

    assert patient.examine(lock("confidentiality"))["lockdown"] == "fault"

    # Only Debian can sign with a key that this kernel trusts, so one of its modules stands in.
    (debians,) = kernel.modules.glob("kernel/**/dummy.ko")
    assert "signature" not in patient.examine(f"cp {debians} {MODULE}")
    assert "signed by" in patient.cause("signature")


@pytest.mark.slow
def test_lttng_modules_and_stale_modules(kernel, boot):
    modules = peer.stage(kernel) / "lib/modules" / kernel.release / "extra"
    patient = Patient(boot(daemon=False))

    installed = f"cp {modules}/*.ko /lib/modules/$(uname -r)/extra; depmod"
    assert patient.examine(installed) == {"lttng-modules": "warning"}
    assert patient.examine(f"{peer.modprobe(kernel)} lttng-tracer") == {"lttng-modules": "fault"}
    assert "is not loaded" in patient.run("! ktrail events 2>&1")
    assert patient.mend("lttng-modules") == {"lttng-modules": "warning"}
    assert patient.mend("lttng-modules") == {}

    # Another module in the file's place is what an upgrade, or a careless copy, leaves.
    (foreign,) = kernels.get("6.1-rt").modules.glob("kernel/**/dummy.ko")
    assert patient.examine(f"modprobe ktrail; cp {foreign} {MODULE}") == {"module": "warning"}
    assert patient.examine("rmmod ktrail") == {"module": "fault"}
    assert re.search(r"is built for Linux \S+-rt-amd64, not ", patient.cause("module"))
