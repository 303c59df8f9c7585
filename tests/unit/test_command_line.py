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
        (["record", "-a", "-p", "1"], "-a takes the whole machine, and -p one process"),
        (["record", "-p", "nginx"], "-p takes process ids, not 'nginx'"),
        (["record", "-p", "1,,x"], "-p takes process ids"),
        (["record", "--duration", "1,5"], "write a fraction with a point"),
        (["record", "--duration", "5 days"], "a time is a number and one of"),
        (["record", "--duration=1e9"], "a time is a number and one of"),
        (["record", "--duration", "0"], "--duration must be more than 0"),
        (["record", "-e", " , ", "true"], "a pattern is empty"),
        (["record", "--filter", "-1 == ret and fd", "true"], "column 11: join tests with &&"),
        (["record", "--filter", "comm == \u201cx\u201d"], "column 9: this is not ASCII"),
        (["record", "--filter=a", "--filter=b"], "there is one filter"),
        (["show", "--slower", "10", "x"], "--slower 10 needs a unit, as in 10ms"),
        (["show", "--from=2", "--to=1", "x"], "--from is after --to"),
        (["show"], "no trace folder given"),
        (["report", "sched"], "no trace folder given"),
        (["report", "sycalls", "x"], "Did you mean syscalls?"),
        (["export", "--format=json", "-o", "x", "y"], "unknown format json"),
        (["sohw\x1b"], "unknown command sohw\\x1b"),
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
