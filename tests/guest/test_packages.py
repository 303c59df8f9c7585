# SPDX-License-Identifier: GPL-2.0
"""The ways to install: Debian packages, DKMS from a checkout, and make install."""

import json
import re

import pytest

from harness import debian, system
from harness.host import ROOT, run
from harness.trace import Trace

pytestmark = pytest.mark.slow

VERSION = re.search(r'"(.*)"', (ROOT / "include/uapi/ktrail/version.h").read_text())[1]

# Outside the working folder, dpkg's log and the compiler's cache.
LEFTOVERS = """
find /boot /etc /usr /var/lib -name 'ktrail*'
! grep -lw ktrail /lib/modules/*/modules.* /var/lib/dpkg/status
"""


@pytest.fixture
def chroot(tmp_path):
    made = system.Chroot(tmp_path / "chroot")
    made.clone_project()
    return made


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    made = system.Chroot(tmp_path_factory.mktemp("builder"))
    made.clone_project()
    made.run("make -C ktrail deb")
    return made


@pytest.fixture(scope="module")
def installed(builder, tmp_path_factory):
    """A system that has never seen the checkout, and got a second kernel after the packages."""
    made = system.Chroot(tmp_path_factory.mktemp("installed"))
    run("cp", *builder.work.glob("ktrail/build/deb/*.deb"), made.work)
    headers = f"linux-headers-{second_release(made)}"
    with debian.archive(debian.DEBIAN_12) as archive:
        run("apt-get", *archive.options, "download", headers, cwd=made.work)
    # apt's own PATH would lack the compiler's cache.
    made.run("apt-get -y -o DPkg::Path=$PATH install ./ktrail-*.deb")
    made.run("dpkg --install linux-headers-*.deb")
    return made


def second_release(chroot):
    return chroot.kernel.release.replace("-amd64", "-cloud-amd64")


def check_tracing(guest, module):
    """The system's own lttng-tools must load the file `module` by themselves, and record."""
    shell = guest.inside("""{
        lttng create first --output=/tmp/first
        lttng enable-event --kernel signal_generate
        lttng start; kill -WINCH $$; lttng destroy
        } >&2; echo $$""")
    events = Trace(guest.fetch("/tmp/first")).named("signal_generate")
    assert [event["pid"] for event in events if event["sig"] == 28] == [int(shell)]

    report = json.loads(guest.inside("ktrail doctor --json"))
    assert report["checks"]["module"]["cause"].endswith(f"/{module} is loaded")


def test_packages_are_clean(builder):
    assert builder.run("git -C ktrail status --short") == ""
    lintian = "lintian --allow-root --fail-on error,warning ktrail/build/deb/*.changes"
    assert builder.run(lintian) == ""

    packages = sorted(builder.work.glob("ktrail/build/deb/*.deb"))
    names = [f"ktrail-dkms_{VERSION}_all.deb", f"ktrail-tools_{VERSION}_amd64.deb"]
    assert [package.name for package in packages] == names
    for package in packages:
        assert run("dpkg-deb", "--field", package, "Conflicts") == "lttng-modules-dkms\n"
    assert "libkdumpfile" in run("dpkg-deb", "--field", packages[1], "Depends")
    contents = run("dpkg-deb", "--contents", packages[1])
    for path in ("man1/ktrail.1.gz", "completions/ktrail", "hooks/ktrail", "init-top/ktrail"):
        assert f"/{path}\n" in contents


def test_dkms_builds_for_each_kernel(installed):
    shell = installed.run
    assert shell("ktrail --version") == f"ktrail {VERSION}\n"
    for release in (installed.kernel.release, second_release(installed)):
        assert f"ktrail/{VERSION}, {release}, x86_64: installed" in shell("dkms status")
        assert shell(f"modinfo -k {release} -F vermagic ktrail").split()[0] == release
        assert shell(f"modinfo -k {release} -F version ktrail") == f"{VERSION}\n"
        shell(f"""
            cp -r /usr/share/doc/ktrail-dkms/examples/module {release}
            make -C {release} RELEASE={release}
        """)
        assert shell(f"modinfo -F depends {release}/pump.ko") == "ktrail\n"


def test_packages_trace_and_leave_nothing(installed, tmp_path):
    with system.Booted(installed, tmp_path) as guest:
        check_tracing(guest, "updates/dkms/ktrail.ko")
        guest.inside("dpkg --purge ktrail-dkms ktrail-tools")
        assert guest.inside(LEFTOVERS) == ""


def test_the_unit_under_systemd(installed, tmp_path):
    with system.Booted(installed, tmp_path) as guest:
        shell = guest.start_systemd()

        def recorder():
            return json.loads(shell("ktrail status --json"))["recorder"]

        assert shell("systemctl is-enabled ktrail-recorder || true") == "disabled\n"
        shell("modprobe ktrail boot=lttng_logger; printf early >/proc/lttng-logger")
        shell("systemctl enable --now ktrail-recorder; printf kept >/proc/lttng-logger")
        assert recorder()["name"] == "recorder" and "syscalls" in " ".join(recorder()["events"])

        # A mistake, on a reload and on a restart.
        age = recorder()["running_seconds"]
        journal = shell("""
            echo 'mach = close' >>/etc/ktrail/recorder.conf
            if systemctl reload ktrail-recorder; then exit 1; fi
            if systemctl restart ktrail-recorder; then exit 1; fi
            journalctl --sync; journalctl -u ktrail-recorder
        """)
        assert re.search(r"recorder.conf:\d+: .*Did you mean match", journal)
        assert recorder()["running_seconds"] > age

        shell("""
            sed -i 's/^mach = close/[trigger asked]\\nmatch = sync/' /etc/ktrail/recorder.conf
            systemctl start ktrail-recorder; systemctl reload ktrail-recorder
            until sync; ls /var/log/ktrail/*-asked/trace/metadata; do sleep 1; done
            systemctl stop ktrail-recorder
        """)
        assert recorder() is None
        boot, replaced, *_, asked = sorted(guest.fetch("/var/log/ktrail").iterdir())
    assert [event["msg"] for event in Trace(boot).named("lttng_logger")] == ["early"]
    assert replaced.name.endswith("-replaced") and Trace(asked).named("syscall_entry_sync")


def test_dkms_from_a_checkout(chroot):
    release = chroot.kernel.release
    chroot.run(f"""
        cd ktrail
        dkms install . -k {release}
        make -C tools && make -C tools install
    """)
    assert chroot.run("ktrail --version") == f"ktrail {VERSION}\n"
    found = chroot.run(f"modinfo -k {release} -F filename ktrail")
    assert found.endswith("/updates/dkms/ktrail.ko\n")

    chroot.run(f"dkms remove ktrail/{VERSION} --all; rm -r /usr/src/ktrail-{VERSION}")
    chroot.run("make -C ktrail/tools uninstall")
    assert chroot.run(LEFTOVERS) == ""


def test_make_install_from_a_clone(chroot, tmp_path):
    release = chroot.kernel.release
    # A chroot's uname gives the host's kernel.
    kernel = f"export KERNELDIR=/lib/modules/{release}/build"
    # Where DKMS builds, so that the compiler's cache has the objects already.
    tree = f"/var/lib/dkms/ktrail/{VERSION}/build"
    chroot.run(f"""
        {kernel}; mkdir -p {tree}; mv -T ktrail {tree}
        (cd {tree}; make; make install)
        mv {tree} ktrail; rm -r /var/lib/dkms/ktrail
    """)
    assert chroot.run("git -C ktrail status --short") == ""

    # As docs/install.md says for Secure Boot.
    signer = chroot.run(f"""
        openssl req -x509 -newkey rsa:2048 -nodes -days 36500 -subj /CN=ktrail \\
            -keyout MOK.priv -outform DER -out MOK.der 2>/dev/null
        module=$(modinfo -k {release} -F filename ktrail)
        /lib/modules/{release}/build/scripts/sign-file sha256 MOK.priv MOK.der $module
        modinfo -F signer $module
    """)
    assert signer == "ktrail\n"

    with system.Booted(chroot, tmp_path) as guest:
        check_tracing(guest, "extra/ktrail.ko")

    chroot.run(f"{kernel}; make -C ktrail uninstall")
    assert chroot.run(LEFTOVERS) == ""
