# SPDX-License-Identifier: GPL-2.0
"""The host's side of things: paths, commands and the cache."""

import contextlib
import fcntl
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("KTRAIL_CACHE") or Path.home() / ".cache/ktrail").resolve()
# The cores that this process may keep busy. A job is told its share.
JOBS = int(os.environ.get("KTRAIL_CORES") or len(os.sched_getaffinity(0)))

# Prefixed to a command, this makes it die with its parent, however that ends.
DIE_WITH_PARENT = ["setpriv", "--pdeathsig", "KILL"]


class HarnessError(Exception):
    """A failure whose message says all there is to say."""


def progress(message):
    print(f"==> {message}", file=sys.stderr, flush=True)


def totals_line(passed, failed, skipped):
    return f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else "")


def digest(files, *words):
    """A hash of `words`, and of the names, modes and contents of `files`."""
    whole = hashlib.sha256(repr(words).encode())
    for name in sorted(files):
        path = ROOT / name
        content = path.read_bytes()
        whole.update(f"{name} {os.access(path, os.X_OK)} {len(content)} ".encode() + content)
    return whole.hexdigest()[:20]


def run(*command, **options):
    """Run a command and return its output. A failure raises, with all that it printed."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", **options)
    if done.returncode:
        raise HarnessError(
            f"{shlex.join(words)} exited with {done.returncode}\n{done.stdout}{done.stderr}"
        )
    return done.stdout


@contextlib.contextmanager
def locked(path, kind=fcntl.LOCK_EX):
    """Keep other processes that lock `path` out."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, kind)
        yield


def cached(name, fill):
    """Return the cache's folder `name`, made by fill(folder) if it is not there yet.

    The folder appears whole or not at all, and one process fills it while the others wait.
    """
    folder = CACHE / name
    if folder.exists():
        return folder
    with locked(folder):
        if not folder.exists():
            partial = Path(f"{folder}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            fill(partial)
            partial.rename(folder)
    return folder


def project_files(*patterns):
    """The project's own files that match any pattern, relative to its root."""
    files = []
    for folder, folders, names in os.walk(ROOT):
        folders[:] = [
            name
            for name in folders
            if name not in ("build", "generated", "__pycache__")
            and (name == ".ci" or not name.startswith("."))
        ]
        files += [Path(folder, name).relative_to(ROOT) for name in names]
    return sorted(
        path
        for path in files
        if any(map(path.match, patterns)) and not path.name.endswith(".mod.c")
    )
