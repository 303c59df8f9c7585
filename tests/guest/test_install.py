# SPDX-License-Identifier: GPL-2.0
"""make install and make uninstall."""

import shutil

import pytest

from harness import build
from harness.host import BUILD, ROOT, run


@pytest.mark.one_kernel
def test_install_and_uninstall(kernel):
    build.ktrail(kernel)
    destination = BUILD / kernel.name / """a "staged" tree's $name, `odd` (100%): #1"""
    shutil.rmtree(destination, ignore_errors=True)

    def files_after(target):
        relative = f"../{destination.name}".replace("$", "$$")
        arguments = [f"KERNELDIR={kernel.headers}", f"DESTDIR={relative}", target]
        build.make(kernel, BUILD / kernel.name / "ktrail", *arguments)
        return {str(p.relative_to(destination)) for p in destination.rglob("*") if p.is_file()}

    modules = f"lib/modules/{kernel.release}/extra"
    installed = {f"{modules}/ktrail.ko", "etc/modprobe.d/ktrail.conf"}
    installed |= {"usr/local/bin/ktrail", "usr/local/share/man/man1/ktrail.1"}
    installed |= {
        f"usr/share/initramfs-tools/{kind}/ktrail" for kind in ("hooks", "scripts/init-top")
    }
    installed |= {f"{modules}/ktrail/include/ktrail/{h}.h" for h in ("clock", "ctf", "events")}
    installed |= {f"{modules}/ktrail/Module.symvers"}
    installed |= {"usr/local/share/bash-completion/completions/ktrail"}
    installed |= {
        "etc/ktrail/recorder.conf",
        "usr/local/lib/systemd/system/ktrail-recorder.service",
    }
    assert files_after("install") == installed
    fixtures = {f"{modules}/lttng-test.ko", f"{modules}/lttng-clock-plugin-test.ko"}
    assert files_after("install-fixtures") == installed | fixtures
    assert files_after("uninstall") == set()


@pytest.mark.one_kernel
def test_the_modprobe_command_answers_the_required_names(kernel):
    """lttng-sessiond runs it where it is built without libkmod."""
    modprobe = [
        "modprobe",
        "-C",
        ROOT / "src/modprobe.conf",
        "-d",
        kernel.root,
        "-S",
        kernel.release,
    ]
    clients = [
        f"client{kind}-{mode}" for kind in ("", "-mmap") for mode in ("discard", "overwrite")
    ]
    for name in (*clients, "metadata-client", "metadata-mmap-client"):
        plan = run(*modprobe, "--show-depends", f"lttng-ring-buffer-{name}")
        assert plan.split() == ["install", "/sbin/modprobe", "ktrail"]
