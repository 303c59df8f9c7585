# SPDX-License-Identifier: GPL-2.0
"""Runs ktrail's reading commands on the host, under the sanitizers."""

import json
import os
import subprocess

from harness import babeltrace, build


def attempt(*words, **options):
    command = [*babeltrace.ON_HOST, build.checked_command(), *map(str, words)]
    # As it does without them, an allocation fails at the command's limit.
    options["env"] = options.get("env", os.environ) | {
        "ASAN_OPTIONS": "allocator_may_return_null=1"
    }
    done = subprocess.run(command, capture_output=True, timeout=300, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    return done


def ktrail(*words):
    done = attempt(*words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def show(folder, *options):
    """The text of each line, after its time and thread."""
    return [line["text"] for line in lines(folder, *options)]


def lines(folder, *options):
    return [json.loads(line) for line in ktrail("show", "--json", *options, folder).splitlines()]


def report(folder, *words):
    return json.loads(ktrail("report", "--json", *words, folder))
