# SPDX-License-Identifier: GPL-2.0
"""read_back.py FOLDER CTF FREQUENCY OFFSET <EXPECTED

Compares a trace of random_trace.c with what that printed, and prints the kinds that it met.
It is a program of its own so that the Python of either babeltrace2 can run it.
"""

import ast
import re
import sys

import bt2

SECOND = 10**9
NAMES_WITHOUT_PREFIX = {b"Bool", b"Complex", b"Imaginary"}
LOG_LEVELS = {b"emergency": 0, b"info": 6, b"debug:line": 13, b"debug": 14}
IS_2_0 = bt2.__version__.startswith("2.0")


def raw(text):
    """The bytes behind a string of the bindings, valid UTF-8 or not."""
    return str(text).encode(errors="surrogateescape")


def is_utf8(text):
    return text.decode(errors="ignore").encode() == text


class Ctf1:
    """How values read back in CTF 1.8. Each kind has a method."""

    def __init__(self):
        self.kinds = set()

    def spell_name(self, name):
        return re.sub(rb"\W", lambda found: b"_x%02x" % found[0][0], name)

    def spell_text(self, text):
        return text

    def check(self, field, expected, owner=None):
        kind, attributes, *details = expected
        self.kinds.add(kind)
        self.attributes(field.cls if owner is None else owner, attributes)
        getattr(self, kind)(field, *details)

    def attributes(self, owner, attributes):
        """They are comments, which only have to leave the metadata readable."""

    def integer(self, field, value, base, labels):
        assert (int(field), field.cls.preferred_display_base) == (value, base)
        labels = set(map(self.spell_text, labels))
        if all(map(is_utf8, labels)):  # The bindings can give no other label.
            # The bindings of 2.0 raise when asked for the labels of a value that has none.
            is_enum = isinstance(field, bt2._EnumerationFieldConst)
            is_labelled = is_enum and (labels or not IS_2_0)
            found = field.labels if is_labelled else []
            assert set(map(raw, found)) == labels

    def enum(self, field, value, base, _labels, ranges):
        declared = [(label, first, last) for label, first, last in ranges if min(first, last) >= 0]
        labels = [label for label, first, last in declared if first <= value <= last]
        if 2 * len(declared) <= len(ranges):
            labels = []
        elif not labels and 0 <= value < 2**63:
            labels = [b"<unknown>"]
        self.integer(field, value, base, labels)

    def tag(self, field, value, base, labels):
        (name,) = map(self.spell_name, labels)
        self.integer(field, value, base, [name if name in NAMES_WITHOUT_PREFIX else b"_" + name])

    def bool(self, field, value, _base, _labels):
        self.integer(field, value, 10, [b"true" if value else b"false"])

    flag = bool

    def bits(self, field, value, _base, _flags):
        self.integer(field, value, 2, [])

    def varint(self, field, value, _base, _labels):
        name = "sleb128" if "sleb128" in list(field) else "uleb128"
        digits = [int(field[name])]
        while field["more"]:
            (field,) = field["next"]
            digits.append(int(field[name]))
        found = sum(digit << 7 * place for place, digit in enumerate(digits))
        if name == "sleb128" and digits[-1] & 0x40:
            found -= 1 << 7 * len(digits)
        assert found == value

    def real(self, field, value):
        assert float(field) == value

    def text(self, field, value):
        # 2.0 shows an earlier text for an empty one.
        assert raw(field) == value or (IS_2_0 and not value)

    def blob(self, field, value, _media_type):
        assert bytes(map(int, field)) == value

    def list(self, field, values):
        for element, value in zip(field, values, strict=True):
            self.check(element, value)

    def struct(self, field, members):
        names = [name for name in field if name != "_padding"]
        assert list(map(raw, names)) == list(map(self.spell_name, members))
        for name, value in zip(names, members.values(), strict=True):
            self.check(field[name], value)

    def variant(self, field, name, value):
        chosen = list(field.cls.values())[field.selected_option_index]
        assert raw(chosen.name) == self.spell_name(name)
        self.check(field.selected_option, value)

    def optional(self, field, value=None):
        self.variant(field, b"true" if value else b"false", value or ("struct", [], {}))


class Ctf2(Ctf1):
    def spell_text(self, text):
        decoded = text.decode(errors="surrogateescape")
        return re.sub("[\udc80-\udcff]", lambda c: f"_x{ord(c[0]) & 0xFF:02x}", decoded).encode()

    spell_name = spell_text
    tag = Ctf1.integer

    def attributes(self, owner, attributes):
        found = {
            (raw(space), raw(name), raw(value) if hasattr(value, "__len__") else int(value))
            for space, entries in owner.user_attributes.items()
            for name, value in entries.items()
        }
        assert found == {
            (space, name, value if isinstance(value, int) else self.spell_text(value))
            for space, name, value in attributes
        }

    def varint(self, field, value, base, labels):
        self.integer(field, value, base, labels)

    def enum(self, field, value, base, labels, _ranges):
        self.integer(field, value, base, labels)

    def bool(self, field, value, _base, _labels):
        assert isinstance(field, bt2._BoolFieldConst)
        assert field == (value != 0)

    def bits(self, field, value, _base, flags):
        assert field.value_as_integer == value
        assert set(map(raw, field.active_flag_labels)) == set(map(self.spell_text, flags))

    def blob(self, field, value, media_type):
        assert (bytes(field.data) if len(field) else b"") == value
        assert raw(field.cls.media_type) == self.spell_text(media_type)

    def optional(self, field, value=None):
        assert field.has_field == (value is not None)
        if value:
            self.check(field.field, value)


def check_preamble(reader, stream, frequency, offset):
    env, clock = stream.trace.environment, stream.cls.default_clock_class
    assert raw(env["every_byte"]) == reader.spell_text(bytes(range(1, 256)))
    assert (env["empty"], env["least"], env["most"]) == ("", -(2**63), 2**63 - 1)
    identity = stream.trace.uuid if IS_2_0 else stream.trace.uid
    assert str(identity) == "f0010203-0405-0607-0809-000000000000"
    assert (clock.name, clock.description, clock.frequency) == ("board", 'a "clock"', frequency)
    assert clock.origin_is_unix_epoch == isinstance(reader, Ctf2)
    assert clock.offset.seconds * frequency + clock.offset.cycles == offset * frequency // SECOND


def check_known_attributes(reader, event_class, attributes):
    known = {name: value for space, name, value in attributes if space == b"lttng.org,2009"}
    if known:
        reader.kinds.add("level")
        assert (
            getattr(event_class.log_level, "value", event_class.log_level)
            == LOG_LEVELS[known[b"log-level"]]
        )
        assert raw(event_class.emf_uri) == reader.spell_text(known[b"emf-uri"])


def main(folder, ctf, frequency, offset):
    reader = {"1": Ctf1, "2": Ctf2}[ctf]()
    written = ast.literal_eval(sys.stdin.read())
    assert all(written.values())

    for message in bt2.TraceCollectionMessageIterator(folder):
        if isinstance(message, bt2._StreamBeginningMessageConst):
            check_preamble(reader, message.stream, int(frequency), int(offset))
        if not isinstance(message, bt2._EventMessageConst):
            continue
        event = message.event
        cpu = int(event.packet.context_field["cpu_id"])
        expected = written[event.stream.cls.id, event.stream.id, cpu].pop(0)

        assert (event.id, raw(event.name)) == (expected["id"], reader.spell_text(expected["name"]))
        assert message.default_clock_snapshot.value == expected["time"]
        check_known_attributes(reader, event.cls, expected["payload"][1])
        reader.check(event.common_context_field, expected["context"])
        reader.check(event.payload_field, expected["payload"], owner=event.cls)

    assert not any(written.values())
    print(*reader.kinds)


if __name__ == "__main__":
    main(*sys.argv[1:])
