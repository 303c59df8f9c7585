# SPDX-License-Identifier: GPL-2.0
"""Slips on the command line of ktrail, which must do nothing but explain themselves."""

import subprocess

import pytest

from harness import build

USAGE = 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["save", "-o", "--keep"], "-o needs a value, and --keep looks like an option"),
        (["save", "--output", "-k"], "-o needs a value, and -k looks like an option"),
        (["recover", "dump", "-o", "--boot", "1"], "--boot looks like an option"),
        (["save", "-o", "-"], "-o cannot be -"),
        (["save", "--output=-"], "-o cannot be -"),
        (["save", "-o="], "the value of -o is empty"),
        (["save", "-o", ""], "the value of -o is empty"),
        (["save", "--output=~/x"], "the shell has not expanded the ~ of ~/x. Write $HOME/x"),
        (["save", "--keep=no", "-o", "x"], "--keep takes no value"),
        (["save", "--ouptut=x"], "Did you mean --output?"),
        (["recovr"], "Did you mean 'ktrail recover'?"),
        (["Doctor"], "Did you mean 'ktrail doctor'?"),
        (["--verison"], "Did you mean 'ktrail version'?"),
        (["xyzzy"], "unknown command xyzzy\n"),
    ],
)
def test_a_slip_is_refused(tmp_path, words, message):
    done = subprocess.run([build.command(), *words], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == USAGE
    assert message in done.stderr
    assert list(tmp_path.iterdir()) == []
