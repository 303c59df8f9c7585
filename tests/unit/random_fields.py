# SPDX-License-Identifier: GPL-2.0
"""Descriptions and values for the filters' tests, and a CTF encoder that shares no code with lib/.

A value is an int, the bytes of a text, a list, a dict (a variant has one key), or None for an
optional field that is absent.
"""

import dataclasses
import enum

Kind = enum.IntEnum(
    "Kind",
    "INTEGER FLOAT ENUM STRING ARRAY SEQUENCE STRUCT VARIANT BOOL BIT_ARRAY VARINT BLOB OPTIONAL",
    start=0,
)
NUMBERS = (Kind.INTEGER, Kind.ENUM, Kind.BOOL, Kind.BIT_ARRAY, Kind.VARINT)
LISTS = (Kind.ARRAY, Kind.SEQUENCE, Kind.BLOB)
LITTLE, BIG = 1, 2
# Few, so that texts are often equal.
LETTERS = b"aab*\\\xe9"
# One label has two ranges.
TAGS = (("x", 0, 0), ("y", 1, 2), ("z", 3, 3), ("x", 4, 7))


@dataclasses.dataclass
class Type:
    kind: Kind
    bits: int = 0
    order: int = LITTLE
    signed: bool = False
    char: bool = False
    align: int = 0
    count: int = 0
    selector: str = ""
    element: "Type | None" = None
    fields: dict = dataclasses.field(default_factory=dict)

    @property
    def is_text(self):
        return self.kind == Kind.STRING or (self.kind in LISTS and self.element.char)

    @property
    def boundary(self):
        if self.kind in LISTS:
            return self.element.boundary
        if self.kind == Kind.STRUCT:
            return max([self.align or 1, *(field.boundary for field in self.fields.values())])
        if self.kind in (Kind.VARIANT, Kind.OPTIONAL):
            return 1
        return self.align or (1 if self.bits % 8 else 8)

    def describe(self):
        """The bytes that filter_scene.h decodes."""
        tags = TAGS if self.kind == Kind.ENUM else ()
        count = self.count or len(self.fields) or len(tags)
        head = [self.kind, self.bits, self.order, self.signed, self.char, self.align, count]
        parts = {"": self.element} if self.element and self.kind != Kind.BLOB else self.fields
        return b"".join(
            [bytes(head), self.selector.encode(), b"\0"]
            + [label.encode() + bytes([0, first % 256, last % 256]) for label, first, last in tags]
            + [name.encode() + b"\0" + part.describe() for name, part in parts.items()]
        )


def integer(bits, **more):
    return Type(Kind.INTEGER, bits, **more)


def struct(**fields):
    return Type(Kind.STRUCT, fields=fields)


BYTE, CHAR, STRING = integer(8), integer(8, char=True), Type(Kind.STRING)


class Encoder:
    def __init__(self):
        self.data, self.at = bytearray(), 0

    def put(self, value, bits, order=LITTLE):
        for index in range(bits) if order == LITTLE else reversed(range(bits)):
            if self.at % 8 == 0:
                self.data.append(0)
            place = self.at % 8 if order == LITTLE else 7 - self.at % 8
            self.data[-1] |= (value >> index & 1) << place
            self.at += 1

    def put_varint(self, value, signed):
        while value not in (range(-64, 64) if signed else range(128)):
            self.put(value | 0x80, 8)
            value >>= 7
        self.put(value & 0x7F, 8)

    def encode(self, type, value):
        self.put(0, -self.at % type.boundary)
        if type.kind == Kind.STRING:
            for byte in value + b"\0":
                self.put(byte, 8)
        elif type.kind in LISTS:
            for element in value:
                self.encode(type.element, element)
        elif type.kind in (Kind.STRUCT, Kind.VARIANT):
            for name, part in value.items():
                self.encode(type.fields[name], part)
        elif type.kind == Kind.OPTIONAL:
            if value is not None:
                self.encode(type.element, value)
        elif type.kind == Kind.VARINT:
            self.put_varint(value, type.signed)
        else:
            self.put(value, type.bits, type.order)
        return self.data


class Types:
    """Random descriptions. Numbers that may share a byte all have one order."""

    def __init__(self, random):
        self.random = random
        self.bit_order = random.choice([LITTLE, BIG])

    def number(self, kind, least_bits=1, **more):
        choice = self.random.choice
        if self.random.random() < 0.7:
            order = choice([LITTLE, LITTLE, BIG])
            return Type(kind, choice([8, 16, 32, 64]), order, align=choice([0, 0, 0, 32]), **more)
        bits = self.random.randint(least_bits, 64)
        return Type(kind, bits, self.bit_order, align=choice([0, 1, 1, 4, 16]), **more)

    def selector(self, siblings, kind):
        """The name of an old or a new member of `siblings`."""
        prefix = kind.name.lower()
        names = [name for name in siblings if name.startswith(prefix)]
        if not names or self.random.random() < 0.6:
            names = [f"{prefix}{len(siblings)}"]
            siblings[names[0]] = self.number(kind, 3)
        return self.random.choice(names)

    def any(self, siblings, depth):
        random = self.random
        leaves = [Kind.INTEGER, Kind.FLOAT, Kind.STRING, Kind.BLOB, *NUMBERS]
        nests = [Kind.ARRAY, Kind.SEQUENCE, Kind.STRUCT, Kind.VARIANT, Kind.OPTIONAL]
        kind = random.choice(nests if depth and random.random() < 0.5 else leaves)
        signed = random.random() < 0.5
        if kind == Kind.STRUCT:
            return self.struct(random.randrange(4), depth - 1)
        if kind == Kind.VARIANT:
            options = {label: self.any(siblings, depth - 1) for label in "xyz"}
            return Type(kind, selector=self.selector(siblings, Kind.ENUM), fields=options)
        if kind == Kind.OPTIONAL:
            element = self.any(siblings, depth - 1)
            return Type(kind, selector=self.selector(siblings, Kind.BOOL), element=element)
        if kind in LISTS:
            element = BYTE if kind == Kind.BLOB else CHAR
            if kind != Kind.BLOB and random.random() < 0.7:
                element = self.any(siblings, depth - 1)
            if kind == Kind.ARRAY or (kind == Kind.BLOB and random.random() < 0.5):
                return Type(kind, count=random.randint(1, 3), element=element)
            return Type(kind, selector=self.selector(siblings, Kind.INTEGER), element=element)
        if kind in (Kind.STRING, Kind.VARINT):
            return Type(kind, signed=signed and kind == Kind.VARINT)
        if kind == Kind.FLOAT:
            return Type(kind, 32)
        if kind == Kind.ENUM:
            return self.number(kind, 4, signed=signed)
        return self.number(kind, signed=signed and kind == Kind.INTEGER)

    def struct(self, count, depth):
        fields = {}
        for index in range(count):
            fields[f"f{index}"] = self.any(fields, depth)
        return Type(Kind.STRUCT, align=self.random.choice([0, 0, 0, 8, 64]), fields=fields)


def label_of(tag):
    return next(label for label, first, last in TAGS if first <= tag <= last)


def random_value(random, type, siblings=None, name=""):
    if type.kind == Kind.STRUCT:
        value = {}
        for member, part in type.fields.items():
            value[member] = random_value(random, part, value, member)
        return value
    if type.kind == Kind.VARIANT:
        label = label_of(siblings[type.selector])
        return {label: random_value(random, type.fields[label], siblings)}
    if type.kind == Kind.OPTIONAL:
        return random_value(random, type.element, siblings) if siblings[type.selector] else None
    if type.kind == Kind.STRING:
        return bytes(random.choices(LETTERS, k=random.randrange(4)))
    if type.kind in LISTS:
        length = siblings[type.selector] if type.selector else type.count
        if type.is_text:
            return bytes(random.choices(LETTERS + b"\0", k=length))
        return [random_value(random, type.element, siblings) for _ in range(length)]
    if name.startswith(("integer", "enum", "bool")):
        return random.randint(0, 5 if type.kind == Kind.ENUM else 3)

    size = 1 << (type.bits or 64)
    number = random.choice(
        [random.randint(-2, 3), size // 2, size // 2 - 1, random.randrange(size)]
    )
    return (number + size // 2) % size - size // 2 if type.signed else number % size
