# SPDX-License-Identifier: GPL-2.0
"""The events that modules declare with <ktrail/events.h>."""

import re
from pathlib import Path

import pytest
from both_formats import record_both
from trace_events import enable

from harness import babeltrace, build
from harness.host import BUILD, ROOT, run

COMMANDS = "/sys/module/author/parameters"


@pytest.fixture
def author(guest):
    yield guest.module("author")
    guest.run("rmmod author", check=False)


def logged(guest, pattern):
    return re.findall(f"ktrail: {pattern}$", guest.dmesg(), re.MULTILINE)


def digits(varint):
    """The digits of a variable-length integer in CTF 1.8, lowest first."""
    first = next(iter(varint.values()))
    return [first, *digits(varint["next"][0])] if varint["more"] else [first]


def check_kinds(trace):
    def either(ctf_1, ctf_2):
        return ctf_1 if trace.ctf == 1 else ctf_2

    assert [event.name for event in trace.events] == [
        f"author_{name}"
        for name in ("numbers", "varints", "lists", "nested", '"odd" \\ {name}', "empty")
    ]
    numbers, varints, lists, nested, odd, empty = (
        {name: value for name, value in event.fields.items() if name != "_padding"}
        for event in trace.events
    )
    assert numbers == {
        **{"u3": 5, "s5": -16, "big4": 9, "big13": -4000, "big24": 0xABCDEF, "cut": 0x34},
        **{"u64": 2**64 - 2, "s64": -(2**63), "level": -7, "single": 1.5, "double": -2.25},
        **{"yes": True, "no": False, "bits": 0x801, "rights": 2, "last": 1},
    }
    assert varints.pop("bit") == 1
    assert list(map(either(digits, int), varints.values())) == either(
        [[5], [127] * 9 + [1], [0x54, 0x7D]], [5, 2**64 - 1, -300]
    )
    assert lists == {
        **{"odd": 7, "string": "whole", "part": "part", "null": "(null)", "padded": "ab"},
        **{"full": "full", "n": 2, "word": "hi", "widened": [-2, 3], "swapped": [80, 443]},
        **{"floats": [0.5], "flags": [True, False, True], "texts": ["a", "b"]},
        **{"rows": [[-70000, 1], [8, 9]], "none": 0, "empty": []},
        "bits": [int(i in (0, 2, 69)) for i in range(70)],
        "magic": either(list, bytes)(b"\1\0\2"),
        "image": either(list, bytes)(b"\x89P"),
    }
    absent = either({}, None)
    assert nested == {
        "n": 3,
        "items": [
            {"tag": 100, "value": {"x": -1, "y": 100}, "has_note": False, "note": absent},
            {"tag": 0, "value": "nothing", "has_note": False, "note": absent},
            {"tag": 1, "value": 6, "has_note": True, "note": "low"},
        ],
        "after": [1, 0, 1],
    }
    assert odd == {
        "struct": 1,
        "_Bool": 2,
        either("9_x20lives", "9 lives"): 1,
        either("caf_xc3_xa9", "caf\xe9"): 4,
        either("_x22_x0a_xff", '"\n_xff'): [1],
    }
    assert empty == {}

    members = trace.classes["author_numbers"]
    if trace.ctf == 2:
        assert [m.label for m in members["level"].field_class.mappings_for_value(-7)] == ["below"]
        assert members["s64"].field_class.user_attributes == {
            "example.org": {"unit": "ms", "scale": -3}
        }
        assert trace.classes["author_lists"]["image"].field_class.media_type == "image/png"


def test_every_kind_of_field(guest, author):
    guest.run(f"insmod {author}")
    traces = record_both(guest, "author_*", f"echo >{COMMANDS}/kinds")
    assert [trace.ctf for trace in traces] == [1, 2]
    for trace in traces:
        check_kinds(trace)


def test_a_mistake_costs_only_its_hit(guest, author):
    wrong_kind = "the value is of the wrong kind"
    wrong_count = "the number of values is not that of the fields"
    wrong_length = "the number of elements is not the field's length"
    too_large = "the payload exceeds 16 KiB"
    expected = [
        ("(payload)", wrong_count),
        *[("number", wrong_kind), ("real", wrong_kind), ("text", wrong_kind), ("text", too_large)],
        ("name", "the text is longer than the field"),
        *[("list", wrong_kind), ("list", wrong_length), ("list", "the elements are at NULL")],
        *[("list", "ktrail_put() was not called"), ("list", "ktrail_put() was called twice")],
        ("list", wrong_length),
        *[("blob", wrong_kind), ("blob", too_large), ("blob", too_large)],
        ("choice", "the tag's value has no option"),
        *[("pair", wrong_kind), ("second", wrong_kind), ("flag", too_large)],
    ]
    guest.run(f"insmod {author}")
    trace = guest.record(
        enable("author_*"),
        f"taskset -pc 0 $BASHPID; echo >{COMMANDS}/count; lttng stop; lttng start\n"
        f"echo >{COMMANDS}/mistakes",
    )
    assert (
        logged(guest, "a hit of event author_mistakes is discarded: field (.*?): (.*)") == expected
    )
    assert trace.discarded == 2 * len(expected)
    good = [(e["text"], e["list"], e["choice"]) for e in trace.named("author_mistakes")]
    short, largest = ("abc", [7], 1), ("x" * (16384 - 23), [7], 1)
    assert good == [short] * len(expected) + [largest, short]
    assert len(trace.declarations("author_mistakes")) == 1


def test_refusals(guest, author):
    guest.run(f"insmod {author}; echo >{COMMANDS}/refusals")
    refusals = logged(guest, "event (.*) is refused: (.*)")
    fields = [re.match(r"field (\w+): .", why)[1] for name, why in refusals if name == "author_bad"]
    assert fields == [
        *["size", "inner", "range", "length", "option", "flag", "element", "cycle", "order"],
        *["aligned", "attribute", "huge", "tag"],
    ]
    assert refusals[len(fields) :] == [
        ("", "it has no name"),
        ("x" * 256, "its name is longer than 255 bytes"),
        ("semi;colon", "its name has a semicolon"),
        *[(name, "its name is taken") for name in ("author_count", "sched_switch", "kmalloc")],
        ("author_again", "it is registered already"),
    ]


def test_module_comes_goes_and_returns(guest, author):
    """Each count is 1, so the hit before the session did not evaluate its argument."""
    guest.run(f"insmod {author}; echo >{COMMANDS}/count")
    trace = guest.record(
        enable("author_count", "author_slow"),
        f"""
        taskset -pc 0 $BASHPID
        echo >{COMMANDS}/count
        echo >{COMMANDS}/slow
        for option in forgetful=1 wide=1 wide=0; do
            rmmod author; insmod {author} $option
            echo >{COMMANDS}/count
        done
        """,
    )
    assert [event["count"] for event in trace.named("author_count")] == [1] * 4
    assert len(trace.declarations("author_count")) == 2
    assert logged(guest, "event (.*) was left registered by its module") == ["author_count"]
    assert re.findall(r"author_\w+", guest.run("lttng list -k")) == ["author_count"]


def test_example_builds_against_the_installed_files(guest):
    kernel, source = guest.kernel, ROOT / "examples/module"
    tree = BUILD / kernel.name / "example"
    kit = build.ktrail(kernel) / "lib/modules" / kernel.release / "extra/ktrail"
    build.mirror(source, [Path(name) for name in ("Kbuild", "Makefile", "pump.c")], tree)
    build.make(kernel, tree, f"KERNELDIR={kernel.headers}", f"KTRAIL={kit}")

    trace = guest.record(
        enable("pump_*") + " --filter 'speed > 0 && pressures[1] == -15'",
        f"""
        insmod {guest.send(tree / "pump.ko")}
        for speed in 0 1200 3500; do echo $speed >/sys/module/pump/parameters/speed; done
        rmmod pump
        """,
    )
    assert [(e["speed"], e["valve"], e["has_warning"], e["pressures"]) for e in trace.events] == [
        (1200, 5, False, [210, -15, 180]),
        (3500, 5, True, [210, -15, 180]),
    ]
    text = run(*babeltrace.command("2.1"), trace.path)
    assert '"too fast"' in text and text.count("the seals will wear") == 1
