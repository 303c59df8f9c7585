# SPDX-License-Identifier: GPL-2.0
"""The run-time route as it is where records cannot be read back from perf's buffer."""

# Pytest runs the imported tests again, with the guest of this file.
# ruff: noqa: F401

import json

import pytest
from test_contexts import test_contexts_describe_the_traced_site
from test_events_modules import (
    sample,
    test_a_cpu_that_returns_records_again,
    test_a_record_that_points_outside_itself_is_counted,
    test_every_kind_of_field,
    test_module_leaves_while_its_event_fires,
    test_no_stale_byte_reaches_the_trace,
    test_perf_opens_our_own_event_and_gets_none_of_our_records,
)
from test_run_time import (
    hits,
    test_perf_and_bpf_share_an_event_with_us,
    test_twelve_arguments_of_mixed_sizes,
    test_unloading_takes_off_the_probes_that_linger,
)

from conftest import under_test


@pytest.fixture(scope="module")
def without_read_back(new_guest):
    with new_guest(cmdline="ktrail.read_back=0") as booted:
        yield booted


@pytest.fixture
def guest(without_read_back):
    with under_test(without_read_back) as ready:
        yield ready


def test_the_doctor_says_so(guest):
    report = json.loads(guest.run("ktrail doctor --json || true"))
    assert report["checks"]["events"]["verdict"] == "warning"
    assert "uncounted" in report["checks"]["events"]["cause"]
    assert report["routes"]["run-time"] > 100
