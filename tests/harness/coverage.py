# SPDX-License-Identifier: GPL-2.0
"""Which lines of the module ran in the guests of the debug kernel."""

import collections
import json
import os
import tempfile
from pathlib import Path

from harness.host import BUILD, ROOT, HarnessError, run
from harness.kernel import DEBUG

TREE = BUILD / DEBUG / "ktrail"
MISSED = BUILD / DEBUG / "missed-lines.txt"

SUFFIX = ".coverage.json"
FOLDERS = ("src", "lib", "probes")
REQUIRED = {"src": 90, "lib": 90}


def collect(machine):
    """Keep a guest's counts with its job's result. They outlast the module."""
    if not (folder := os.environ.get("KTRAIL_COVERAGE")):
        return
    here, there = machine.exchange_folder()
    # In one archive, since this kernel is slow to make each file in the share.
    machine.run(f"""
        counts=$(mktemp -d)
        if cd /sys/kernel/debug/gcov{TREE} 2>/dev/null; then
            find -name '*.gcda' -exec cp --parents --no-preserve=mode -t $counts {{}} +
        fi
        tar -C $counts -b 1024 -cf {there}/counts.tar .
    """)
    run("tar", "-C", here, "-xf", here / "counts.tar")
    data = sorted(here.rglob("*.gcda"))
    for file in data:
        notes = file.with_suffix(".gcno")
        notes.symlink_to(TREE / notes.relative_to(here))

    counts = collections.defaultdict(collections.Counter)
    for unit in run("gcov", "--json-format", "--stdout", *data).splitlines() if data else []:
        for file in json.loads(unit)["files"]:
            # Newer kernels compile a module from inside its folder, and so by relative names.
            name = os.path.relpath(TREE / file["file"], TREE)
            if Path(name).parts[0] in FOLDERS:
                for line in file["lines"]:
                    counts[name][line["line_number"]] += line["count"]

    if data and not counts:
        raise HarnessError(f"gcov names no source file in {TREE}")
    with tempfile.NamedTemporaryFile("w", dir=folder, suffix=SUFFIX, delete=False) as kept:
        json.dump(counts, kept)


def merged(results):
    """How often each line ran, by file."""
    counts = collections.defaultdict(collections.Counter)
    for kept in (path for folder in results for path in folder.glob(f"*{SUFFIX}")):
        for name, lines in json.loads(kept.read_text()).items():
            counts[name].update({int(number): count for number, count in lines.items()})
    return counts


def report(results):
    """Print each folder's share, from the folders of jobs' `results`, and list the other lines.

    Return a complaint for each share that is too low.
    """
    if not (by_file := merged(results)):
        return ["coverage: there are no counts; 'make test-all KERNEL=debug' makes them"]
    ran, lines, missed = collections.Counter(), collections.Counter(), []
    for name, counts in sorted(by_file.items()):
        folder, text = Path(name).parts[0], (TREE / name).read_text().split("\n")
        lines[folder] += len(counts)
        ran[folder] += sum(map(bool, counts.values()))
        missed += [f"{name}:{n}: {text[n - 1].strip()}\n" for n in sorted(counts) if not counts[n]]
    MISSED.write_text("".join(missed))

    shares = {folder: 100 * ran[folder] / max(lines[folder], 1) for folder in FOLDERS}
    for folder, share in shares.items():
        print(f"{folder + '/':<8}{ran[folder]:>6} of {lines[folder]:>5} lines ran: {share:.1f}%")
    print(f"The others are listed in {MISSED.relative_to(ROOT)}")
    return [
        f"coverage: less than {least}% of {folder}/ ran"
        for folder, least in REQUIRED.items()
        if shares[folder] < least
    ]
