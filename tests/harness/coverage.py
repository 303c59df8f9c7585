# SPDX-License-Identifier: GPL-2.0
"""Which lines of the module ran in the guests of the debug kernel."""

import collections
import json
import os
import shutil
import tempfile
from pathlib import Path

from harness.host import BUILD, ROOT, HarnessError, run
from harness.kernel import DEBUG

TREE = BUILD / DEBUG / "ktrail"
KEPT = BUILD / DEBUG / "coverage"
MISSED = BUILD / DEBUG / "missed-lines.txt"

FOLDERS = ("src", "lib", "probes")
REQUIRED = {"src": 90, "lib": 90}


def forget():
    shutil.rmtree(KEPT, ignore_errors=True)


def collect(machine):
    """Keep a guest's counts. The kernel has them even when the module has gone."""
    here, there = machine.exchange_folder()
    machine.run(f"""
        cd /sys/kernel/debug/gcov{TREE} 2>/dev/null || exit 0
        find -name '*.gcda' -exec cp --parents --no-preserve=mode -t {there} {{}} +
    """)
    data = sorted(here.rglob("*.gcda"))
    for file in data:
        notes = file.with_suffix(".gcno")
        notes.symlink_to(TREE / notes.relative_to(here))

    counts = collections.defaultdict(collections.Counter)
    for unit in run("gcov", "--json-format", "--stdout", *data).splitlines() if data else []:
        for file in json.loads(unit)["files"]:
            name = os.path.relpath(file["file"], TREE)
            if file["file"].startswith(str(TREE)) and name.startswith(FOLDERS):
                for line in file["lines"]:
                    counts[name][line["line_number"]] += line["count"]

    # With its text, so that the counts of a file that has changed since can be left out.
    files = {name: [(TREE / name).read_text(), lines] for name, lines in counts.items()}
    KEPT.mkdir(exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=KEPT, suffix=".json", delete=False) as kept:
        json.dump(files, kept)


def merged():
    """How often each line ran, by file."""
    counts = collections.defaultdict(collections.Counter)
    for kept in KEPT.glob("*.json"):
        for name, (text, lines) in json.loads(kept.read_text()).items():
            if (ROOT / name).exists() and (ROOT / name).read_text() == text:
                counts[name].update({int(number): count for number, count in lines.items()})
    if not counts:
        raise HarnessError("there are no counts yet: run 'make test KERNEL=debug' first")
    return counts


def report():
    """Print each folder's share and list the lines that never ran. Return the folders too low."""
    ran, lines, missed = collections.Counter(), collections.Counter(), []
    for name, counts in sorted(merged().items()):
        folder, text = Path(name).parts[0], (ROOT / name).read_text().split("\n")
        lines[folder] += len(counts)
        ran[folder] += sum(map(bool, counts.values()))
        missed += [f"{name}:{n}: {text[n - 1].strip()}\n" for n in sorted(counts) if not counts[n]]
    MISSED.write_text("".join(missed))

    shares = {folder: 100 * ran[folder] / max(lines[folder], 1) for folder in FOLDERS}
    for folder, share in shares.items():
        print(f"{folder + '/':<8}{ran[folder]:>6} of {lines[folder]:>5} lines ran: {share:.1f}%")
    print(f"The others are listed in {MISSED.relative_to(ROOT)}")
    return [folder for folder, least in REQUIRED.items() if shares[folder] < least]
