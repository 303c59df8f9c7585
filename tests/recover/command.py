# SPDX-License-Identifier: GPL-2.0
"""Runs ktrail recover on the host."""

import dataclasses
import itertools
import subprocess
from pathlib import Path

from harness import build
from harness.trace import Trace

OK, FAILED, USAGE, PARTIAL = range(4)
serial = itertools.count()


@dataclasses.dataclass
class Recovery:
    folder: Path
    summary: str
    complaints: str

    @property
    def names(self):
        return {path.name for path in self.folder.iterdir()}

    @property
    def files(self):
        found = filter(Path.is_file, self.folder.rglob("*"))
        return {path.relative_to(self.folder): path.read_bytes() for path in found}

    def trace(self, name="made"):
        return Trace(self.folder / name)

    def numbers(self, name="made"):
        return [event["number"] for event in self.trace(name).events]


def ktrail(*words, **options):
    command = [build.command(), *words]
    return subprocess.run(command, capture_output=True, timeout=120, **options)


def recover(dump, *words, status=OK, piped=False, **options):
    """Into a new folder beside `dump`. The exit status must be `status`, or one of them."""
    folder = dump.with_name(f"recovered-{next(serial)}")
    if piped:
        options["input"] = dump.read_bytes()
    done = ktrail("recover", "-" if piped else dump, "-o", folder, *words, **options)
    assert done.returncode in (status if isinstance(status, tuple) else [status]), done.stderr
    assert folder.exists() == (done.returncode != FAILED)
    assert done.stderr or done.returncode == OK
    return Recovery(folder, done.stdout.decode(), done.stderr.decode())
