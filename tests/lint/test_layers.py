# SPDX-License-Identifier: GPL-2.0
"""The shape of the module: who may include whom, and what it shows to the kernel."""

import graphlib
import re
from pathlib import Path

import pytest

from harness import build
from harness.host import ROOT, project_files, run

# What each folder may include besides its own files. docs/architecture.md has the reasons.
INSTALLED = "include/ktrail"
REQUESTS = ["include/uapi/ktrail/abi", "include/uapi/ktrail/boot.h"]
STORED = ["include/uapi/ktrail/dump.h", "include/uapi/ktrail/notes.h"]
STORED += ["include/uapi/ktrail/version.h", "include/uapi/ktrail/box.h"]
BELOW_CORE = [INSTALLED, *STORED, "lib/", "src/base/"]
SOURCE_INTERFACE = ["src/core/source.h", "src/core/in_place.h"]
FOR_SOURCES = [*BELOW_CORE, "include/uapi/ktrail/route.h", *SOURCE_INTERFACE, "probes/common/"]
MAY_INCLUDE = {
    "include/ktrail/": [],
    "include/uapi/": [],
    "lib/": [f"{INSTALLED}/ctf.h", *STORED[:2]],
    "src/base/": BELOW_CORE,
    "src/core/": BELOW_CORE,
    "src/abi/": [*BELOW_CORE, *REQUESTS, "src/core/"],
    "src/boot/": [*BELOW_CORE, "src/core/"],
    "src/main.c": [*STORED, "src/"],
    "tools/": ["include/uapi/", "lib/"],
}
FILES = [path for path in project_files("*.c", "*.h") if path.parts[0] not in ("tests", "examples")]
MODULE_FILES = [path for path in FILES if path.parts[0] != "tools"]


def included_by(path):
    """The project's files that `path` includes."""
    for name in re.findall(r'^#\s*include [<"](.+)[>"]', (ROOT / path).read_text(), re.MULTILINE):
        places = [path.parent, "", "include", "include/uapi", path.parts[0]]
        found = (Path(place, name) for place in places if (ROOT / place / name).is_file())
        if first := next(found, None):
            yield first


def allowed_for(path):
    if path.parts[0] == "probes":
        return [f"probes/{path.parts[1]}/", *FOR_SOURCES]
    (layer,) = (layer for layer in MAY_INCLUDE if str(path).startswith(layer))
    return [layer, *MAY_INCLUDE[layer]]


def test_includes_run_one_way():
    includes = [(path, other) for path in FILES for other in included_by(path)]
    assert (Path("src/abi/descriptors.h"), Path("include/uapi/ktrail/abi_counter.h")) in includes
    wrong = [
        f"{path} includes {other}"
        for path, other in includes
        if not str(other).startswith(tuple(allowed_for(path)))
    ]
    assert wrong == []


@pytest.mark.parametrize("depth", [2, 3, 4])
def test_nothing_includes_what_includes_it(depth):
    """Among folders and among files, where NAME.c and NAME.h count as one."""
    uses = {}
    for path in MODULE_FILES:
        for other in included_by(path):
            user, used = (Path(*each.parts[:depth]).with_suffix("") for each in (path, other))
            if user != used:
                uses.setdefault(user, set()).add(used)
    assert len(list(graphlib.TopologicalSorter(uses).static_order())) > 20


def files_that_mention(pattern):
    return {str(path) for path in MODULE_FILES if re.search(pattern, (ROOT / path).read_text())}


def test_requests_stay_in_the_abi():
    folders = {str(Path(path).parent) for path in files_that_mention(r"ktrail_abi_|KTRAIL_ABI_")}
    assert folders == {"src/abi", "include/uapi/ktrail"}


def test_a_source_is_its_folder_and_a_line_of_main():
    names = re.findall(r"^\tsource\((\w+)\)", (ROOT / "src/main.c").read_text(), re.MULTILINE)
    homes = [
        {Path(path).parts[:2] for path in files_that_mention(rf"\bkt_{name}_source\b")}
        for name in names
    ]
    folders = {path.parts[:2] for path in FILES if path.parts[0] == "probes"}
    assert all(len(home) == 1 for home in homes)
    assert set.union(*homes) == folders - {("probes", "common")}


@pytest.fixture
def module(kernel):
    return build.ktrail(kernel) / "lib/modules" / kernel.release / "extra/ktrail.ko"


def test_global_symbols_have_a_prefix(module):
    symbols = run("nm", "--extern-only", "--defined-only", "--just-symbols", module).split()
    # The kernel's macros make these, for any module and for our own trace event.
    generated = r"(__pfx_)?(init|cleanup)_module|__this_module|__\w+_ktrail_carrier"
    ours = r"(__pfx_|__crc_)?(kt_|ktrail_|__ktrail_emit)\w*"
    assert "kt_lock" in symbols
    assert [name for name in symbols if not re.fullmatch(f"{ours}|{generated}", name)] == []


def test_only_the_installed_headers_are_exported(module):
    lines = (module.parent / "ktrail/Module.symvers").read_text().splitlines()
    headers = "".join(path.read_text() for path in (ROOT / INSTALLED).iterdir())
    declared = re.findall(r"^(?:int|void) (?:__must_check )?(\w+)\(", headers, re.MULTILINE)
    assert sorted(line.split()[1] for line in lines) == sorted(declared)
