# SPDX-License-Identifier: GPL-2.0
"""Runs ktrail's reading commands on the host, under the sanitizers."""

import json
import os
import subprocess

from harness import babeltrace, build, kernel


def attempt(*words, **options):
    # That kernel's lttng-tools record CTF 2.
    is_foreign = kernel.selected_name() == "testing"
    library = babeltrace.with_2_1() if is_foreign else babeltrace.ON_HOST
    command = [*library, build.checked_command(), *map(str, words)]
    # As it does without them, an allocation fails at the command's limit.
    options["env"] = options.get("env", os.environ) | {
        # What another release's loader allocates passes for a leak.
        "ASAN_OPTIONS": f"allocator_may_return_null=1:detect_leaks={not is_foreign:d}"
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
