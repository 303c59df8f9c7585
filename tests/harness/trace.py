# SPDX-License-Identifier: GPL-2.0
"""A trace as babeltrace2 reads it, in plain Python values."""

import dataclasses
import functools
import json
import pickle
import re
import subprocess
import sys
import uuid
from pathlib import Path

import bt2
from bt2 import field_class
from bt2 import native_bt as native

from harness import babeltrace
from harness.host import ROOT, HarnessError, run


@dataclasses.dataclass(slots=True)
class Event:
    name: str
    time: int  # the clock's raw value, in nanoseconds
    wall: int  # nanoseconds since the epoch
    cpu: int | None
    fields: dict
    context: dict

    def __getitem__(self, name):
        return self.fields[name]


@dataclasses.dataclass(slots=True)
class Packet:
    stream: str  # the path of the stream's file
    cpu: int | None
    begin: int | None
    end: int | None = None
    events: list = dataclasses.field(default_factory=list, repr=False)


def read_string(field):
    # babeltrace2 2.0.4 leaves an earlier text in an empty string, but gets its length right.
    return native.field_string_get_value(field) if native.field_string_get_length(field) else ""


def read_blob(field):
    return (
        bytes(native.field_blob_get_data_const(field))
        if native.field_blob_get_length(field)
        else b""
    )


def reader(kind):
    """A function that turns a native field of the class `kind` into a Python value.

    bt2's own field objects are ten times slower, and do not tell a string's length.
    """
    if kind is None:
        return lambda _: {}
    if isinstance(kind, field_class._UnsignedIntegerFieldClassConst):
        return native.field_integer_unsigned_get_value
    if isinstance(kind, field_class._SignedIntegerFieldClassConst):
        return native.field_integer_signed_get_value
    if isinstance(kind, field_class._SinglePrecisionRealFieldClassConst):
        return native.field_real_single_precision_get_value
    if isinstance(kind, field_class._DoublePrecisionRealFieldClassConst):
        return native.field_real_double_precision_get_value
    if isinstance(kind, field_class._StringFieldClassConst):
        return read_string
    if isinstance(kind, field_class._StructureFieldClassConst):
        members = [(name, reader(member.field_class)) for name, member in kind.items()]
        member = native.field_structure_borrow_member_field_by_index_const
        return lambda field: {
            name: read(member(field, i)) for i, (name, read) in enumerate(members)
        }
    if isinstance(kind, field_class._ArrayFieldClassConst):
        read = reader(kind.element_field_class)
        element = native.field_array_borrow_element_field_by_index_const
        length = native.field_array_get_length
        return lambda field: [read(element(field, i)) for i in range(length(field))]
    if isinstance(kind, field_class._BoolFieldClassConst):
        return lambda field: bool(native.field_bool_get_value(field))
    if isinstance(kind, field_class._BitArrayFieldClassConst):
        return native.field_bit_array_get_value_as_integer
    if isinstance(kind, field_class._OptionFieldClassConst):
        read, content = reader(kind.field_class), native.field_option_borrow_field_const
        return lambda field: None if content(field) is None else read(content(field))
    if not isinstance(kind, field_class._VariantFieldClassConst):
        return read_blob
    options = [reader(option.field_class) for option in kind.values()]
    index = native.field_variant_get_selected_option_index
    selected = native.field_variant_borrow_selected_option_field_const
    return lambda field: options[index(field)](selected(field))


class Contents:
    """All that one pass over a trace finds."""

    def __init__(self, path):
        self.events = []
        self.packets = []
        self.classes = {}
        self.discards = []
        self.packet_losses = []
        self.open_packets = {}
        self.readers = {}
        for message in bt2.TraceCollectionMessageIterator(str(path)):
            match message:
                case bt2._EventMessageConst():
                    self.add_event(message)
                case bt2._StreamBeginningMessageConst():
                    self.add_classes(message.stream.cls)
                case bt2._PacketBeginningMessageConst():
                    self.begin_packet(message)
                case bt2._PacketEndMessageConst():
                    self.end_packet(message)
                case bt2._DiscardedEventsMessageConst():
                    self.discards.append(message.count)
                case bt2._DiscardedPacketsMessageConst():
                    self.packet_losses.append(message.count)

    def add_classes(self, stream_class):
        for event_class in stream_class.values():
            self.classes[event_class.name] = event_class.payload_field_class

    def begin_packet(self, message):
        stream, context = message.packet.stream, message.packet.context_field
        cpu = int(context["cpu_id"]) if context is not None and "cpu_id" in context else None
        timed = stream.cls.packets_have_beginning_default_clock_snapshot
        packet = Packet(stream.name, cpu, message.default_clock_snapshot.value if timed else None)
        self.open_packets[stream.addr] = packet
        self.packets.append(packet)

    def end_packet(self, message):
        stream = message.packet.stream
        packet = self.open_packets.pop(stream.addr)
        if stream.cls.packets_have_end_default_clock_snapshot:
            packet.end = message.default_clock_snapshot.value

    def add_event(self, message):
        source = native.message_event_borrow_event_const(message._ptr)
        address = int(native.event_borrow_class_const(source))
        if address not in self.readers:
            kind = message.event.cls
            payload = reader(kind.payload_field_class)
            context = reader(kind.stream_class.event_common_context_field_class)
            # Holding the class keeps its address from being used again.
            self.readers[address] = kind.name, payload, context, kind
        name, read_payload, read_context, _ = self.readers[address]

        packet = self.open_packets[int(native.event_borrow_stream_const(source))]
        clock = native.message_event_borrow_default_clock_snapshot_const(message._ptr)
        overflow, wall = native.clock_snapshot_get_ns_from_origin(clock)
        if overflow:
            raise HarnessError(f"the time of a {name} event is out of range")
        fields = read_payload(native.event_borrow_payload_field_const(source))
        context = read_context(native.event_borrow_common_context_field_const(source))
        time = native.clock_snapshot_get_value(clock)
        event = Event(name, time, wall, packet.cpu, fields, context)
        packet.events.append(event)
        self.events.append(event)


def total(counts):
    if None in counts:
        raise HarnessError("a stream's first packet reports a loss, which babeltrace2 cannot count")
    return sum(counts)


def dump_events():
    """The other process of Trace.events_by_2_0()."""
    pickle.dump(Trace(sys.argv[1]).events, sys.stdout.buffer)


class Trace:
    """The trace in or under `path`, read when first asked about."""

    def __init__(self, path, output=""):
        self.path = Path(path)
        self.output = output

    @functools.cached_property
    def contents(self):
        return Contents(self.path)

    @functools.cached_property
    def events(self):
        """But for the mappings that user stacks bring along, which named() finds."""
        return [e for e in self.contents.events if not e.name.startswith("ktrail_mapping")]

    @property
    def packets(self):
        return self.contents.packets

    @property
    def classes(self):
        """The field class of each event's payload, by the event's name."""
        return self.contents.classes

    @property
    def discarded(self):
        return total(self.contents.discards)

    @property
    def lost_packets(self):
        return total(self.contents.packet_losses)

    @functools.cached_property
    def metadata(self):
        folder = min(self.path.rglob("metadata")).parent
        return run(*babeltrace.command(), "--output-format=ctf-metadata", folder)

    @functools.cached_property
    def ctf(self):
        """The major version of the trace's format."""
        return 2 if self.metadata.startswith("\x1e") else 1

    def fragments(self, kind):
        """The fragments of CTF 2 metadata that have this type."""
        found = map(json.loads, self.metadata.split("\x1e")[1:])
        return [fragment for fragment in found if fragment["type"] == kind]

    def declarations(self, name):
        """The id of each event of this name that the metadata declares."""
        if self.ctf == 2:
            return [f["id"] for f in self.fragments("event-record-class") if f["name"] == name]
        pattern = rf'name = "{re.escape(name)}";\s+id = (\d+);'
        return list(map(int, re.findall(pattern, self.metadata)))

    @property
    def uuid(self):
        """What the metadata says that each packet's header holds."""
        if self.ctf == 2:
            return uuid.UUID(bytes=bytes(self.fragments("preamble")[0]["uuid"]))
        return uuid.UUID(re.search(r'(?s)\btrace {.*?uuid = "(.*?)"', self.metadata)[1])

    def events_by_2_0(self):
        """The events as babeltrace2 2.0 reads them, which it does in CTF 1.8 only."""
        dump = "from harness.trace import dump_events; dump_events()"
        command = [*babeltrace.python("2.0"), "-c", dump, self.path.absolute()]
        return pickle.loads(subprocess.check_output(command, cwd=ROOT / "tests"))

    def named(self, *names):
        return [event for event in self.contents.events if event.name in names]
