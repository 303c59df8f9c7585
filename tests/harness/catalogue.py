# SPDX-License-Identifier: GPL-2.0
"""Compares the event classes of a trace with the lists of LTTng's in tests/guest/data.

A line of such a list is an event's name, a tab, and its fields as name:type. s32 and u64 are
integers, with an x after them if shown in hex; text is any string; T[4] is an array, T[] a
sequence, {...} a struct and <...> a variant. A sequence's length field is left out.
"""

import re

from bt2 import field_class

from harness.host import ROOT
from harness.readers import UNLABELLED

DATA = ROOT / "tests/guest/data"


def load(name):
    """The list `name`, as {first column: words of the second}."""
    rows = (line.partition("\t") for line in (DATA / name).read_text().splitlines())
    return {key: words.split() for key, _, words in rows}


def fields(members):
    """The members of a struct or variant class, each as name:type."""
    shown = [m for m in (members or {}).values() if not re.match("_.*_length$", m.name)]
    return [f"{member.name}:{spell(member.field_class)}" for member in shown]


def spell(kind):
    if isinstance(kind, field_class._IntegerFieldClassConst):
        is_signed = isinstance(kind, field_class._SignedIntegerFieldClassConst)
        text = f"{'s' if is_signed else 'u'}{kind.field_value_range}"
        if isinstance(kind, field_class._EnumerationFieldClassConst):
            return f"enum({text})"
        return text + ("x" if kind.preferred_display_base == 16 else "")
    if isinstance(kind, field_class._StringFieldClassConst):
        return "text"
    if isinstance(kind, field_class._ArrayFieldClassConst):
        is_static = isinstance(kind, field_class._StaticArrayFieldClassConst)
        return f"{spell(kind.element_field_class)}[{kind.length if is_static else ''}]"
    if isinstance(kind, field_class._StructureFieldClassConst):
        return "{" + ",".join(fields(kind)) + "}"
    if isinstance(kind, field_class._VariantFieldClassConst):
        return "<" + ",".join(fields(kind)) + ">"
    return "float"


def labels(enumeration):
    """The labels of an enumeration class, each as label=value or label=first..last."""
    return [
        f"{mapping.label}={span.lower}" + (f"..{span.upper}" if span.upper != span.lower else "")
        for mapping in enumeration.values()
        for span in mapping.ranges
        if mapping.label != UNLABELLED
    ]


def shape(field):
    """A field without the width, sign and display base of its integers."""
    return re.sub(r"(?<=:)(enum\([su]\d+\)|[su]\d+x?)", "int", field)


def shortfalls(classes, listed):
    """What Trace.classes lacks of a loaded list: {event: missing fields, or None if absent}."""
    missing = {}
    for name, wanted in listed.items():
        if name not in classes:
            missing[name] = None
            continue
        have = {shape(field) for field in fields(classes[name])}
        if lacking := [field for field in wanted if shape(field) not in have]:
            missing[name] = lacking
    return missing
