# SPDX-License-Identifier: GPL-2.0
"""The recording commands as a small target has them: against musl, with no reading library."""

import pytest
from recorder import opened

from harness.host import BUILD, JOBS, ROOT, run
from harness.trace import Trace

pytestmark = pytest.mark.one_kernel

FOLDER = BUILD / "musl"
# The kernel's own, and those of the two libraries that the recorder needs.
HEADERS = "linux asm-generic x86_64-linux-gnu/asm zlib.h zconf.h ini.h"


def make(*arguments):
    settings = ["CC=musl-gcc", "CFLAGS=-Os -Werror", "LDFLAGS=-static", "PKG_CONFIG=false"]
    return run(
        "make", "-s", f"-j{JOBS}", "-C", ROOT / "tools", f"OUT={FOLDER}", *settings, *arguments
    )


@pytest.fixture(scope="module")
def printed():
    (FOLDER / "include").mkdir(parents=True, exist_ok=True)
    run("ln", "-sf", *(f"/usr/include/{name}" for name in HEADERS.split()), FOLDER / "include")
    return make(f"CPPFLAGS=-isystem {FOLDER}/include")


def test_it_records(printed, machine):
    assert "Skipped 'ktrail trace', 'show'" in printed
    assert "GLIBC" not in run("strings", FOLDER / "ktrail")
    command = f"cp {machine.send(FOLDER / 'ktrail')} /tmp/small; chmod +x /tmp/small; /tmp/small"
    said = machine.run(f"""
        {command} record -o /tmp/traced -e openat --filter 'flags == 0' -- planted mark small 2>&1
        /tmp/small status; /tmp/small doctor; /tmp/small events sched_switch
        ! /tmp/small show /tmp/traced 2>&1
    """)
    assert opened(Trace(machine.fetch("/tmp/traced"))) == ["small"]
    assert "prev_comm" in said and "built without 'show'" in said


def test_the_recorder_compiles(printed):
    """Debian has no zlib or inih for musl, so it cannot be linked here."""
    found = ["have_zlib=yes", "have_recorder_libraries=yes"]
    listing = ["--eval=list: ; @echo $(objects)", "list"]
    objects = make(*found, *listing).split()
    make(f"CPPFLAGS=-isystem {FOLDER}/include", *found, *objects)
    assert {"shelf_add", "box_recover"} <= set(run("nm", *objects).split())
