# SPDX-License-Identifier: GPL-2.0
"""Choosing by cgroup, and naming containers."""

import pytest
from recorder import opened, record

from harness.reading import ktrail, lines, report

ROOT = "/sys/fs/cgroup"
CONTAINER = f"system/docker-{'0123456789ab' + 52 * 'c'}.scope"

# Each marks from the cgroup of its name. Only the first exists beforehand.
PLACES = {"top": "box", "below": "box/new/deep", "near": "boxes", "root": "."}
MARKS = "\n".join(
    f"mkdir -p {ROOT}/{path}; (echo 0 >{ROOT}/{path}/cgroup.procs; exec planted mark {name})"
    for name, path in PLACES.items()
)


@pytest.fixture
def tree(guest):
    guest.run(f"""
        mountpoint -q {ROOT} || mount -t cgroup2 none {ROOT}
        mkdir -p {ROOT}/box; cat >/tmp/marks <<'END'\n{MARKS}\nEND
    """)
    yield guest
    if not guest.closed:
        guest.run(f"find {ROOT} -mindepth 1 -depth -type d -delete")


@pytest.mark.parametrize("typed", ["/box", f"{ROOT}/box/", "box", "0::/box"])
def test_record_takes_a_cgroup_and_all_below(tree, typed):
    trace = record(tree, f"--cgroup {typed} -- bash /tmp/marks")
    assert opened(trace) == ["below", "top"] and trace.discarded == 0
    marks = lines(trace.path, "--path", "/marks/*")
    assert [line["cgroup"] for line in marks] == ["/box", "/box/new/deep"]


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ('== "/box"', "below top"),
        (f'== "{ROOT}/box/new"', "below"),
        ('== "/box*"', "below near top"),
        ('== "deep"', "below"),
        ('!= "/box"', "near root"),
        ('== "/"', "below near root top"),
    ],
)
def test_lttng_filters_by_cgroup(tree, term, expected):
    rule = f"lttng enable-event -k --syscall openat --filter='$ctx.cgroup {term}'"
    assert opened(tree.record(rule, "bash /tmp/marks")) == expected.split()


def test_events_carry_ids_that_the_trace_maps_to_paths(tree):
    trace = tree.record(
        """
        lttng enable-event -k --syscall openat --filter='filename == "/marks/*"'
        lttng add-context -k -t perf:cpu:raw:r0:cgroup_id
        """,
        f"bash /tmp/marks; cd {ROOT}; stat -c %i {' '.join(PLACES.values())}",
    )
    ids = [event.context["cgroup_id"] for event in trace.named("syscall_entry_openat")]
    assert ids == list(map(int, trace.output.split()))
    paths = {event["id"]: event["path"] for event in trace.named("ktrail_cgroup")}
    assert [paths[each] for each in ids] == ["/box", "/box/new/deep", "/boxes", "/"]


def test_show_and_report_name_the_container(tree):
    enter = f"echo 0 >{ROOT}/{CONTAINER}/cgroup.procs; exec planted mark x"
    trace = record(tree, f"--cgroup / -- sh -c '{enter}'", f"mkdir -p {ROOT}/{CONTAINER}")
    assert "@docker:0123456789ab " in ktrail("show", "--path", "/marks/*", trace.path)
    (row,) = (row for row in report(trace.path)["processes"] if row["comm"] == "planted")
    assert row["container"] == "docker:0123456789ab"


def test_a_cgroup_that_is_not_there(tree):
    assert "no cgroup /none" in tree.run("! ktrail record -c /none -o /tmp/never true 2>&1")
