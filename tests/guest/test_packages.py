# SPDX-License-Identifier: GPL-2.0
"""The ways to install: Debian packages, and DKMS from a checkout."""

import re

import pytest

from harness import debian, system
from harness import kernel as kernels
from harness.host import ROOT, run

pytestmark = pytest.mark.slow

VERSION = re.search(r'"(.*)"', (ROOT / "include/ktrail/version.h").read_text())[1]

# Outside the working folder, dpkg's log and the compiler's cache.
LEFTOVERS = """
find /boot /etc /usr /var/lib -name 'ktrail*'
! grep -rl ktrail /lib/modules/*/modules.* /var/lib/dpkg/status
"""


@pytest.fixture(scope="module")
def debians():
    return kernels.get(kernels.DEFAULT)


def chroot_with_clone(kernel, folder):
    """A Debian system with a fresh clone of the project, as it is now, in `ktrail`."""
    chroot = system.Chroot(kernel, folder)
    system.copy_project(chroot.work / "origin")
    chroot.run("""
        git -C origin init -q
        git -C origin add .
        git -C origin -c user.name=test -c user.email=test@localhost commit -qm test
        git clone -q file://$PWD/origin ktrail
    """)
    return chroot


@pytest.fixture(scope="module")
def builder(debians, tmp_path_factory):
    chroot = chroot_with_clone(debians, tmp_path_factory.mktemp("builder"))
    chroot.run("make -C ktrail deb")
    return chroot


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


def test_install_for_two_kernels_and_remove(builder, debians, tmp_path):
    chroot = system.Chroot(debians, tmp_path)
    release, shell = debians.release, chroot.run
    second = release.replace("-amd64", "-cloud-amd64")
    run("cp", *builder.work.glob("ktrail/build/deb/*.deb"), chroot.work)
    with debian.archive(debian.HOST_SUITE) as archive:
        run("apt-get", *archive.options, "download", f"linux-headers-{second}", cwd=chroot.work)

    shell("dpkg --install ktrail-*.deb")
    assert shell("ktrail --version") == f"ktrail {VERSION}\n"
    shell(f"""
        cp -r /usr/share/doc/ktrail-dkms/examples/module /tmp
        make -C /tmp/module RELEASE={release}
    """)

    shell("dpkg --install linux-headers-*.deb")
    for each in (release, second):
        assert f"ktrail/{VERSION}, {each}, x86_64: installed" in shell("dkms status")
        assert shell(f"modinfo -k {each} -F vermagic ktrail").split()[0] == each
        assert shell(f"modinfo -k {each} -F version ktrail") == f"{VERSION}\n"
        kit = f"/lib/modules/{each}/extra/ktrail"
        shell(f"test -f {kit}/include/ktrail/events.h; grep -q ktrail_ {kit}/Module.symvers")

    shell("dpkg --remove ktrail-dkms ktrail-tools")
    assert shell(LEFTOVERS) == ""


def test_dkms_from_a_checkout(debians, tmp_path):
    chroot = chroot_with_clone(debians, tmp_path)
    chroot.run(f"cd ktrail; dkms install . -k {debians.release}")
    found = chroot.run(f"modinfo -k {debians.release} -F filename ktrail")
    assert found.endswith("/updates/dkms/ktrail.ko\n")

    chroot.run(f"dkms remove ktrail/{VERSION} --all; rm -r /usr/src/ktrail-{VERSION}")
    assert chroot.run(LEFTOVERS) == ""
