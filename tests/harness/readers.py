# SPDX-License-Identifier: GPL-2.0
"""What other readers than babeltrace2 need from metadata, and babeltrace 1 itself."""

import collections
import json
import re
import subprocess

TEXT = r'"(?:[^"\\]|\\.)*"'
UNLABELLED = "<unknown>"


def strings_in(value):
    """Each key and each string in a JSON value, but for uses of an alias."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for element in value:
            yield from strings_in(element)
    elif isinstance(value, dict):
        for key, member in value.items():
            yield key
            if not (key.endswith("field-class") and isinstance(member, str)):
                yield from strings_in(member)


def ctf2_faults(metadata):
    fragments = [json.loads(text) for text in metadata.split("\x1e")[1:]]
    aliases = [each["name"] for each in fragments if each["type"] == "field-class-alias"]
    counts = collections.Counter(strings_in(fragments))
    assert aliases
    return [f"the alias {name} is also another string" for name in aliases if counts[name] > 1]


def enumeration_faults(integer, labels):
    size = int(re.search(r"\d+", integer)[0])
    is_signed = integer.startswith("s") or "signed = true" in integer
    ranges = re.findall(r"= (-?\d+)(?: \.\.\. (-?\d+))?", labels)
    covered = 0
    for first, last in sorted((int(first), int(last or first)) for first, last in ranges):
        if first < 0 or last >= 2**63:
            return ["a label is negative, or too large for an s64"]
        if first <= covered:
            covered = max(covered, last + 1)
    return [] if covered == 2 ** min(size - is_signed, 63) else [f"{covered} has no label"]


def tsdl_faults(metadata):
    faults = []
    # What is left has no text that could look like a declaration.
    bare = re.sub(r"/\*.*?\*/", "", re.sub(TEXT, "T", metadata))
    for line in bare.splitlines():
        found = ["no base" for each in re.findall(r"integer {.*?}", line) if "base =" not in each]
        found += ["the clock is absolute"] * ("absolute =" in line)
        for integer, labels, name in re.findall(r"enum : (integer {.*?}|\w+) {(.*?)} (\w+)", line):
            # A tag has no value but those of its options.
            if f"variant <{name}>" not in line:
                found += enumeration_faults(integer, labels)
        faults += [f"{fault}: {line[:200]}" for fault in found]
    return faults


def faults(metadata):
    """How a metadata text breaks the rules in docs/formats.md."""
    return ctf2_faults(metadata) if metadata.startswith("\x1e") else tsdl_faults(metadata)


def text_kinds(tsdl):
    """{"event.field": "string", "array" or "sequence"} for the texts of each payload."""
    kinds = {}
    character = r"(?:s?utf8|integer {[^}]*encoding = (?:UTF8|ASCII)[^}]*})"
    for block in re.split(r"\bevent {", tsdl)[1:]:
        event = re.search(r'name = "(.*?)"', block)[1]
        for field in re.findall(r"\bstring(?: {[^}]*})? _(\w+);", block):
            kinds[f"{event}.{field}"] = "string"
        for field, length in re.findall(rf"{character} _(\w+)\[ *(\w+) *\];", block):
            kinds[f"{event}.{field}"] = "array" if length.isdigit() else "sequence"
    return kinds


def babeltrace_1(path):
    """The lines that babeltrace 1 prints for the traces under `path`. A warning fails."""
    done = subprocess.run(["babeltrace", path], capture_output=True)
    assert (done.returncode, done.stderr.decode(errors="replace")[:2000]) == (0, "")
    return re.findall(r"(?m)^\[[\d:.]+\] \(\+.*", done.stdout.decode(errors="replace"))
