# SPDX-License-Identifier: GPL-2.0
"""The project's files on which the outcome of a test file depends."""

import ast
import functools
import re
from pathlib import Path

from harness.build import MODULE_SOURCES
from harness.host import ROOT, project_files

CONFTEST = Path("tests/conftest.py")
MANUAL_PAGE = Path("tools/ktrail.1")
IN_USER_SPACE = ("include", "lib", "tools", "tests/unit")

# What each test of a folder depends on. Of the Python there, only what it imports counts.
BY_FOLDER = {
    "guest": (*MODULE_SOURCES, "tests/harness"),
    "unit": IN_USER_SPACE,
    "recover": (*IN_USER_SPACE, "tests/recover"),
    "model": ("tests/model",),
}

# What a test uses in a way that its text does not show.
HIDDEN = {"tests/guest/test_demo.py": ("COPYING", "tests/bench", "tests/harness", "tests/run")}

# As in ROOT / "examples/module" and "{ROOT}/tools", up to any part that varies.
PATH_IN_TEXT = re.compile(r"""(?:\bROOT / f?"|\bROOT\.r?glob\(f?"|\{ROOT\}/)([\w./-]*)""")
READS_THE_WHOLE_TREE = "project_files("


@functools.cache
def imported_names(text):
    names = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return [name.replace(".", "/") for name in names]


def imports(path, text):
    """The paths at which a file's imports may be."""
    return {
        folder / f"{name}{ending}"
        for name in (imported_names(text) if path.suffix == ".py" else ())
        for folder in (path.parent, Path("tests"))
        for ending in (".py", "/__init__.py")
    }


def name_of(path):
    """What a test calls this program, module or script of the guests, or else None."""
    if path == MANUAL_PAGE:
        return path.name
    match path.parts:
        case ("tests", "guest", "modules", module, *_):
            return module
        case ("tests", "guest", *_) if path.suffix != ".py":
            # A test may add the width to a program's name.
            return path.stem.removesuffix("32")
    return None


def reach(start, uses, known=frozenset()):
    """The files in `start`, those that uses(path, text) gives for each, and so on."""
    found, pending = set(), set(start)
    while pending:
        path = pending.pop()
        found.add(path)
        pending |= uses(path, (ROOT / path).read_text(errors="replace")) - found - known
    return found


def under(files, folders):
    starts = tuple(f"{folder}/" for folder in folders)
    return {path for path in files if f"{path}/".startswith(starts)}


def of(test):
    """The inputs of the test file `test`. All paths are relative to the project's root."""
    files, folder = set(project_files("*")), test.parts[1]
    if folder not in BY_FOLDER:
        return files
    common = reach([CONFTEST], lambda path, text: imports(path, text) & files)
    common |= {path for path in under(files, BY_FOLDER[folder]) if path.suffix != ".py"}
    common = common - {MANUAL_PAGE} | {Path("pyproject.toml")}
    named = {path: name for path in files if folder == "guest" and (name := name_of(path))}

    def uses(path, text):
        if path.suffix == ".py" and READS_THE_WHOLE_TREE in text:
            return files
        starts = tuple(PATH_IN_TEXT.findall(text))
        used = {other for other in files if starts and str(other).startswith(starts)}
        used |= {other for other, name in named.items() if name in text}
        included = map(Path, re.findall(r'#include "(.*)"', text))
        return used | (imports(path, text) | set(included)) & files

    return common | reach([test], uses, common) | under(files, HIDDEN.get(str(test), ()))
