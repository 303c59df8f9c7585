# SPDX-License-Identifier: GPL-2.0
"""The module that the regression tests of lttng-tools load."""

FILE = "/proc/lttng-test-filter-event"


def test_values_and_reloading(guest):
    trace = guest.record(
        "lttng enable-event -k 'lttng_test_*'",
        f"""
        modprobe lttng-test; echo 2 >{FILE}; modprobe --remove lttng-test
        modprobe lttng-test; printf '1\\0' >{FILE}; echo 2 >/proc/lttng-test-recursive-event
        for bad in x -1 4294967296; do /bin/echo $bad 2>&1 >{FILE} || true; done
        cat {FILE} 2>&1 || true
        rmmod lttng-test
        """,
    )
    assert [(event.name[11:-6], event["intfield"]) for event in trace.events] == [
        *[("filter", 0), ("filter", 1), ("filter", 0)],
        *[("recursive", 2), ("filter", 0), ("filter", 1)],
    ]
    assert [line.split(": ")[-1] for line in trace.output.splitlines()] == [
        *["Invalid argument"] * 2,
        *["Numerical result out of range", "Input/output error"],
    ]

    bits = [int(i in (0, 65, 128, 129)) for i in range(192)]
    enums = [0, 23, 27, 28, 202, 304, 50, 100, 150, 200, 250, 300, 500]
    assert {k: v for k, v in trace.events[1].fields.items() if not k.startswith("_")} == {
        **dict.fromkeys(["intfield", "intfield2", "longfield", "netintfield", "netintfieldhex"], 1),
        **dict.fromkeys(["arrfield1", "arrfield3", "seqfield3", "seqfield4"], [1, 2, 3]),
        **dict.fromkeys(["arrfield2", "seqfield2", "stringfield"], "test"),
        **dict.fromkeys(["signedfield", "enumnegative"], -1),
        **dict.fromkeys(["bitfield_seq", "bitfield_array"], bits),
        **{f"enum{value}": value for value in enums},
        "seqfield1": list(b"test"),
        "stringfield2": "\\*",
    }
    fields = trace.classes["lttng_test_filter_event"]
    for name, label in [("enum202", "RANGE: 101 TO 303"), ("enum250", "multiple ranges")]:
        mappings = fields[name].field_class.mappings_for_value(trace.events[1][name])
        assert [mapping.label for mapping in mappings] == [label]


def test_a_kprobe_sees_each_write(guest):
    guest.run("modprobe lttng-test")
    try:
        trace = guest.record(
            "lttng enable-event -k --probe=lttng_test_filter_event_write written",
            f"echo 5 >{FILE}; echo 0 >{FILE}",
        )
    finally:
        guest.run("rmmod lttng-test")
    assert [event.name for event in trace.events] == ["written"] * 2
