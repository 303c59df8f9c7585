# SPDX-License-Identifier: GPL-2.0
"""The formatters and static checkers, each over all the files that it understands."""

import re
import shutil

from harness import build, debian, launchers
from harness.host import BUILD, CACHE, ROOT, HarnessError, cached, locked, project_files, run

HOST_PYTHON = "/usr/bin/python3"


def ruff():
    """Debian 12 has no ruff. Use the one on PATH, or else install one in the cache."""
    if found := shutil.which("ruff"):
        return found
    prefix = CACHE / "ruff"
    with locked(prefix):
        if not (prefix / "bin/ruff").exists():
            shutil.rmtree(prefix, ignore_errors=True)
            try:
                if shutil.which("micromamba"):
                    run("micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", "ruff")
                else:
                    run(HOST_PYTHON, "-m", "venv", prefix)
                    run(prefix / "bin/pip", "install", "ruff")
            except HarnessError as error:
                raise HarnessError(f"cannot install ruff; put one on PATH.\n{error}") from None
    return prefix / "bin/ruff"


def clang_format():
    """Releases format differently, so every host uses Debian 12's."""
    name = "clang-format-14"
    if found := shutil.which(name):
        return found

    def fetch(folder):
        launchers.unpack(debian.DEBIAN_12, [name], [name], "", folder)

    return cached(name, fetch) / "usr/launch" / name


def is_shell_script(path):
    with open(ROOT / path, "rb") as file:
        return path.suffix == ".sh" or re.match(rb"#!.*\b(ba)?sh\b", file.readline())


def test_clang_format():
    run(clang_format(), "--dry-run", "--Werror", *project_files("*.c", "*.h"), cwd=ROOT)


def test_shellcheck():
    run("shellcheck", "-x", *filter(is_shell_script, project_files("*")), cwd=ROOT)


def test_manual_page():
    assert not run("sh", "-c", "groff -man -ww -z tools/ktrail.1 2>&1", cwd=ROOT)


def test_ruff_check():
    run(ruff(), "check", *project_files("*.py"), cwd=ROOT)


def test_ruff_format():
    run(ruff(), "format", "--diff", *project_files("*.py"), cwd=ROOT)


def test_extra_warnings_and_sparse(kernel):
    """Build with W=1 under sparse. What sparse says of the kernel's own headers is not ours."""
    tree = BUILD / kernel.name / "lint"
    with locked(tree):
        build.copy_sources(tree)
        arguments = [f"KERNELDIR={kernel.headers}", "W=1", "C=2"]
        output = build.make(kernel, tree, *arguments, ignore=kernel.root)
    assert "CHECK" in output, "sparse did not run"
