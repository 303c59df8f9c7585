// SPDX-License-Identifier: GPL-2.0
/*
 * CTF 2's metadata: a sequence of JSON fragments in UTF-8, one to a line. The
 * first byte is a fragment's separator, by which readers tell the format.
 *
 * Each open_*() leaves its JSON object open, and each add_*() appends members
 * to an open object. @scope is the nearest struct, which holds the selectors.
 */
#include "lib/ctf/language.h"
#include "lib/ctf/layout.h"

#define OPEN_STRUCT "{\"type\":\"structure\",\"member-classes\":["

/* JSON allows a bare DEL, but babeltrace2 does not. */
static bool is_control(u8 byte)
{
	return byte < ' ' || byte == 0x7f;
}

static size_t string_char(const char *text)
{
	if (is_control(*text) || *text == '"' || *text == '\\')
		return 0;
	return kt_ctf_utf8_char(text);
}

static void escape_in_string(struct ctf_output *out, u8 byte)
{
	if (isascii(byte))
		kt_ctf_print(out, is_control(byte) ? "\\u%04x" : "\\%c", byte);
	else
		kt_ctf_spell_byte(out, byte);
}

static void put_quoted(struct ctf_output *out, const char *text)
{
	kt_ctf_put(out, "\"");
	kt_ctf_put_escaped(out, text, string_char, escape_in_string);
	kt_ctf_put(out, "\"");
}

/* An object's member whose value is @text or, if that is NULL, @number. */
static void put_entry(struct ctf_output *out, const char *name,
		      const char *text, s64 number)
{
	put_quoted(out, name);
	kt_ctf_put(out, ":");
	if (text)
		put_quoted(out, text);
	else
		kt_ctf_print(out, "%lld", number);
}

static void add_text(struct ctf_output *out, const char *name, const char *text)
{
	kt_ctf_put(out, ",");
	put_entry(out, name, text, 0);
}

/*
 * Trace Compass puts an alias's class in place of every string that equals its
 * name, such as the member "u64" of an epoll_event. No C name has a hyphen.
 */
static void add_alias(struct ctf_output *out, const char *name,
		      const char *alias)
{
	kt_ctf_print(out, ",\"%s\":\"k-%s\"", name, alias);
}

static bool is_first_of_space(const struct ctf_type *type, u32 index)
{
	u32 i;

	for (i = 0; i < index; i++) {
		if (!strcmp(type->attributes[i].space,
			    type->attributes[index].space))
			return false;
	}
	return true;
}

static void put_space(struct ctf_output *out, const struct ctf_type *type,
		      const char *space)
{
	const char *separator = ":{";
	u32 i;

	put_quoted(out, space);
	for (i = 0; i < type->nr_attributes; i++) {
		const struct ctf_attribute *attribute = &type->attributes[i];

		if (strcmp(attribute->space, space))
			continue;
		kt_ctf_put(out, separator);
		put_entry(out, attribute->name, attribute->text,
			  attribute->number);
		separator = ",";
	}
	kt_ctf_put(out, "}");
}

static void add_attributes(struct ctf_output *out, const struct ctf_type *type)
{
	u32 i;

	for (i = 0; i < type->nr_attributes; i++) {
		if (!is_first_of_space(type, i))
			continue;
		kt_ctf_put(out, i ? "," : ",\"attributes\":{");
		put_space(out, type, type->attributes[i].space);
	}
	if (type->nr_attributes)
		kt_ctf_put(out, "}");
}

static void put_ranges(struct ctf_output *out, const struct ctf_type *type,
		       const char *label)
{
	const char *separator = "[[";
	u32 i;

	for (i = 0; i < type->count; i++) {
		const struct ctf_mapping *mapping = &type->mappings[i];

		if (strcmp(mapping->label, label))
			continue;
		kt_ctf_put(out, separator);
		kt_ctf_put_value(out, type, mapping->first);
		kt_ctf_put(out, ",");
		kt_ctf_put_value(out, type, mapping->last);
		separator = "],[";
	}
	kt_ctf_put(out, "]]");
}

static void add_mappings(struct ctf_output *out, const char *name,
			 const struct ctf_type *type)
{
	u32 i;

	if (!type->count)
		return;
	kt_ctf_print(out, ",\"%s\":{", name);
	for (i = 0; i < type->count; i++) {
		const char *label = type->mappings[i].label;

		if (kt_ctf_find_label(type, label) != &type->mappings[i])
			continue;
		if (i)
			kt_ctf_put(out, ",");
		put_quoted(out, label);
		kt_ctf_put(out, ":");
		put_ranges(out, type, label);
	}
	kt_ctf_put(out, "}");
}

static void add_selector(struct ctf_output *out, const char *purpose,
			 const struct ctf_type *type)
{
	kt_ctf_print(out, ",\"%s-field-location\":{\"path\":[", purpose);
	put_quoted(out, type->selector);
	kt_ctf_put(out, "]}");
}

static void open_number(struct ctf_output *out, const char *name,
			const struct ctf_type *type)
{
	kt_ctf_print(out, "{\"type\":\"fixed-length-%s\",\"length\":%u", name,
		     type->bits);
	kt_ctf_print(out, ",\"byte-order\":\"%s-endian\",\"alignment\":%u",
		     ctf_is_big_endian(type) ? "big" : "little",
		     kt_ctf_align(type));
}

static void open_integer(struct ctf_output *out, const struct ctf_type *type)
{
	const char *name = type->is_signed ? "signed-integer" :
					     "unsigned-integer";

	if (type->kind == CTF_VARINT)
		kt_ctf_print(out, "{\"type\":\"variable-length-%s\"", name);
	else
		open_number(out, name, type);
	if (ctf_base(type) != 10)
		kt_ctf_print(out, ",\"preferred-display-base\":%u", type->base);
	if (type->kind != CTF_INTEGER)
		add_mappings(out, "mappings", type);
}

/* An array, a sequence or a blob. */
static void open_sized(struct ctf_output *out, const char *name,
		       const struct ctf_type *type)
{
	if (ctf_has_fixed_length(type)) {
		kt_ctf_print(out,
			     "{\"type\":\"static-length-%s\",\"length\":%u",
			     name, type->count);
	} else {
		kt_ctf_print(out, "{\"type\":\"dynamic-length-%s\"", name);
		add_selector(out, "length", type);
	}
}

static void add_class(struct ctf_output *out, const char *name,
		      const struct ctf_type *type,
		      const struct ctf_type *scope);

/*
 * babeltrace2 2.1 forgets a boolean selector, or crashes, if a number comes
 * right after it. So a flag stays a boolean only right before an optional.
 */
static bool is_integer_flag(const struct ctf_type *parent,
			    const struct ctf_field *field)
{
	return field->type.kind == CTF_BOOL &&
	       kt_ctf_is_selector(parent, field) &&
	       field[1].type.kind != CTF_OPTIONAL;
}

static void add_integer_flag(struct ctf_output *out,
			     const struct ctf_type *flag)
{
	const struct ctf_mapping truth[] = {
		{ "false", 0, 0 }, { "true", 1, ctf_last_labelled(flag) }
	};
	struct ctf_type integer = CTF_ENUM_OF(
		flag->bits, truth, .order = flag->order, .align = flag->align,
		.attributes = flag->attributes,
		.nr_attributes = flag->nr_attributes);

	add_class(out, "field-class", &integer, NULL);
}

static void open_field(struct ctf_output *out, const struct ctf_type *parent,
		       u32 index, const struct ctf_type *scope)
{
	const struct ctf_field *field = &parent->fields[index];

	kt_ctf_put(out, index ? ",{\"name\":" : "{\"name\":");
	put_quoted(out, field->name);
	if (is_integer_flag(parent, field))
		add_integer_flag(out, &field->type);
	else
		add_class(out, "field-class", &field->type, scope);
}

static void open_struct(struct ctf_output *out, const struct ctf_type *type,
			bool pad_to_byte)
{
	u32 i;

	kt_ctf_put(out, OPEN_STRUCT);
	for (i = 0; i < type->count; i++) {
		open_field(out, type, i, type);
		kt_ctf_put(out, "}");
	}
	if (pad_to_byte)
		kt_ctf_put(out,
			   ",{\"name\":\"" CTF_PADDING_NAME
			   "\",\"field-class\":"
			   "{\"type\":\"structure\",\"minimum-alignment\":8}}");
	kt_ctf_put(out, "]");
	if (type->align)
		kt_ctf_print(out, ",\"minimum-alignment\":%u", type->align);
}

static void open_variant(struct ctf_output *out, const struct ctf_type *type,
			 const struct ctf_type *scope)
{
	const struct ctf_field *tag =
		kt_ctf_find_field(scope, scope->count, type->selector);
	u32 i;

	kt_ctf_put(out, "{\"type\":\"variant\"");
	add_selector(out, "selector", type);
	kt_ctf_put(out, ",\"options\":[");
	for (i = 0; i < type->count; i++) {
		open_field(out, type, i, scope);
		kt_ctf_put(out, ",\"selector-field-ranges\":");
		put_ranges(out, &tag->type, type->fields[i].name);
		kt_ctf_put(out, "}");
	}
	kt_ctf_put(out, "]");
}

static void open_optional(struct ctf_output *out, const struct ctf_type *type,
			  const struct ctf_type *scope)
{
	const struct ctf_field *flag =
		kt_ctf_find_field(scope, scope->count, type->selector);

	kt_ctf_put(out, "{\"type\":\"optional\"");
	add_selector(out, "selector", type);
	if (is_integer_flag(scope, flag))
		kt_ctf_print(out, ",\"selector-field-ranges\":[[1,%llu]]",
			     ctf_last_labelled(&flag->type));
	add_class(out, "field-class", type->element, scope);
}

static void open_class(struct ctf_output *out, const struct ctf_type *type,
		       const struct ctf_type *scope)
{
	switch (type->kind) {
	case CTF_INTEGER:
	case CTF_ENUM:
	case CTF_VARINT:
		open_integer(out, type);
		break;
	case CTF_FLOAT:
		open_number(out, "floating-point-number", type);
		break;
	case CTF_BOOL:
		open_number(out, "boolean", type);
		break;
	case CTF_BIT_ARRAY:
		open_number(out, type->count ? "bit-map" : "bit-array", type);
		add_mappings(out, "flags", type);
		break;
	case CTF_STRING:
		kt_ctf_put(out, "{\"type\":\"null-terminated-string\"");
		break;
	case CTF_ARRAY:
	case CTF_SEQUENCE:
		open_sized(out, ctf_is_text(type) ? "string" : "array", type);
		if (!ctf_is_text(type))
			add_class(out, "element-field-class", type->element,
				  scope);
		break;
	case CTF_BLOB:
		open_sized(out, "blob", type);
		if (type->media_type)
			add_text(out, "media-type", type->media_type);
		break;
	case CTF_STRUCT:
		open_struct(out, type, false);
		break;
	case CTF_VARIANT:
		open_variant(out, type, scope);
		break;
	case CTF_OPTIONAL:
		open_optional(out, type, scope);
		break;
	}
}

static void add_class(struct ctf_output *out, const char *name,
		      const struct ctf_type *type, const struct ctf_type *scope)
{
	bool is_plain = type->kind == CTF_INTEGER && !type->nr_attributes;
	const char *alias = is_plain ? kt_ctf_find_alias(type) : NULL;

	if (alias) {
		add_alias(out, name, alias);
		return;
	}
	kt_ctf_print(out, ",\"%s\":", name);
	open_class(out, type, scope);
	add_attributes(out, type);
	kt_ctf_put(out, "}");
}

/* The struct of a payload or a context, padded to end on a byte. */
static void open_scope(struct ctf_output *out, const struct ctf_type *type)
{
	open_struct(out, type, kt_ctf_may_end_inside_byte(type));
}

/* A member of a header: an unsigned integer that readers know by its role. */
struct header_field {
	const char *name;
	u8 bits;
	const char *role;
};

#define ID_ROLE "event-record-class-id"
#define TIME_ROLE "default-clock-timestamp"

static const struct header_field magic = { "magic", 32, "packet-magic-number" };

static const struct header_field stream_ids[] = {
	{ "stream_id", 32, "data-stream-class-id" },
	{ "stream_instance_id", 64, "data-stream-id" },
};

static const struct header_field packet_context[] = {
	{ "timestamp_begin", 64, TIME_ROLE },
	{ "timestamp_end", 64, "packet-end-" TIME_ROLE },
	{ "content_size", 64, "packet-content-length" },
	{ "packet_size", 64, "packet-total-length" },
	{ "packet_seq_num", 64, "packet-sequence-number" },
	{ "events_discarded", 64, "discarded-event-record-counter-snapshot" },
	{ "cpu_id", 32, NULL },
};

static const struct header_field header_extension[] = {
	{ "id", 32, ID_ROLE },
	{ "timestamp", 64, TIME_ROLE },
};

static void open_fragment(struct ctf_output *out, const char *type)
{
	kt_ctf_print(out, "\036{\"type\":\"%s\"", type);
}

static void close_fragment(struct ctf_output *out)
{
	kt_ctf_put(out, "}\n");
}

static void put_member(struct ctf_output *out, const char *name,
		       const struct ctf_type *type, const char *role)
{
	kt_ctf_print(out, "{\"name\":\"%s\",\"field-class\":", name);
	open_integer(out, type);
	if (role)
		kt_ctf_print(out, ",\"roles\":[\"%s\"]", role);
	kt_ctf_put(out, "}}");
}

static void put_members(struct ctf_output *out,
			const struct header_field *fields, size_t count)
{
	size_t i;

	for (i = 0; i < count; i++) {
		const struct ctf_type type = CTF_UINT(fields[i].bits);

		if (i)
			kt_ctf_put(out, ",");
		put_member(out, fields[i].name, &type, fields[i].role);
	}
}

static void put_preamble(struct ctf_output *out, const u8 *uuid)
{
	unsigned int i;

	open_fragment(out, "preamble");
	kt_ctf_put(out, ",\"version\":2,\"uuid\":");
	for (i = 0; i < CTF_UUID_SIZE; i++)
		kt_ctf_print(out, "%c%u", i ? ',' : '[', uuid[i]);
	kt_ctf_put(out, "]");
	close_fragment(out);
}

static void put_alias(struct ctf_output *out, const struct ctf_alias *alias)
{
	open_fragment(out, "field-class-alias");
	add_alias(out, "name", alias->name);
	kt_ctf_put(out, ",\"field-class\":");
	open_integer(out, &alias->type);
	kt_ctf_put(out, "}");
	close_fragment(out);
}

static void put_trace_class(struct ctf_output *out,
			    const struct ctf_trace *trace)
{
	size_t i;

	open_fragment(out, "trace-class");
	/* Readers join chunks and snapshots by namespace, name and uid. */
	kt_ctf_put(out, ",\"namespace\":\"" CTF_LTTNG_SPACE
			"\",\"name\":\"\",\"uid\":");
	kt_ctf_put_uuid(out, trace->uuid);

	kt_ctf_put(out, ",\"environment\":{");
	for (i = 0; i < trace->nr_env; i++) {
		const struct ctf_env_entry *entry = &trace->env[i];

		if (i)
			kt_ctf_put(out, ",");
		put_entry(out, entry->name, entry->text, entry->number);
	}

	kt_ctf_put(out, "},\"packet-header-field-class\":" OPEN_STRUCT);
	put_members(out, &magic, 1);
	kt_ctf_put(out, ",{\"name\":\"uuid\",\"field-class\":"
			"{\"type\":\"static-length-blob\",\"length\":16,"
			"\"roles\":[\"metadata-stream-uuid\"]}},");
	put_members(out, stream_ids, ARRAY_SIZE(stream_ids));
	kt_ctf_put(out, "]}");
	close_fragment(out);
}

static void put_clock(struct ctf_output *out, const struct ctf_clock *clock)
{
	u64 cycles;
	s64 seconds = kt_ctf_split_offset(clock, &cycles);

	open_fragment(out, "clock-class");
	add_text(out, "id", clock->name);
	add_text(out, "name", clock->name);
	if (clock->uuid) {
		kt_ctf_put(out, ",\"uid\":");
		kt_ctf_put_uuid(out, clock->uuid);
	}
	if (clock->description)
		add_text(out, "description", clock->description);
	kt_ctf_print(out, ",\"frequency\":%llu,\"origin\":\"unix-epoch\"",
		     clock->frequency);
	kt_ctf_print(
		out,
		",\"offset-from-origin\":{\"seconds\":%lld,\"cycles\":%llu}",
		seconds, cycles);
	close_fragment(out);
}

static void put_trace(struct ctf_output *out, const struct ctf_trace *trace)
{
	const struct ctf_alias *alias;

	put_preamble(out, trace->uuid);
	for (alias = kt_ctf_aliases; alias->name; alias++)
		put_alias(out, alias);
	put_trace_class(out, trace);
	put_clock(out, &trace->clock);
}

static void put_header_option(struct ctf_output *out,
			      const struct ctf_mapping *ids,
			      const struct header_field *fields, size_t count)
{
	kt_ctf_print(out,
		     "{\"name\":\"%s\",\"selector-field-ranges\":[[%lld,%lld]]",
		     ids->label, ids->first, ids->last);
	kt_ctf_put(out, ",\"field-class\":" OPEN_STRUCT);
	put_members(out, fields, count);
	kt_ctf_put(out, "]}}");
}

static void put_event_header(struct ctf_output *out,
			     const struct ctf_header_shape *shape)
{
	const struct ctf_mapping ids[] = {
		{ "compact", 0, shape->escape - 1 },
		{ "extended", shape->escape, shape->escape },
	};
	const struct ctf_type id = CTF_ENUM_OF(shape->id_bits, ids);
	const struct header_field time = { "timestamp", shape->time_bits,
					   TIME_ROLE };

	kt_ctf_put(out, OPEN_STRUCT);
	put_member(out, "id", &id, ID_ROLE);
	kt_ctf_put(
		out,
		",{\"name\":\"v\",\"field-class\":{\"type\":\"variant\","
		"\"selector-field-location\":{\"path\":[\"id\"]},\"options\":[");
	put_header_option(out, &ids[0], &time, 1);
	kt_ctf_put(out, ",");
	put_header_option(out, &ids[1], header_extension,
			  ARRAY_SIZE(header_extension));
	kt_ctf_put(out, "]}}],\"minimum-alignment\":8}");
}

static void put_stream(struct ctf_output *out, const struct ctf_stream *stream)
{
	open_fragment(out, "data-stream-class");
	kt_ctf_print(out, ",\"id\":%u", stream->id);
	add_text(out, "default-clock-class-id", stream->clock_name);
	kt_ctf_put(out, ",\"packet-context-field-class\":" OPEN_STRUCT);
	put_members(out, packet_context, ARRAY_SIZE(packet_context));
	kt_ctf_put(out, "]},\"event-record-header-field-class\":");
	put_event_header(out, &kt_ctf_header_shapes[stream->form]);
	if (stream->context) {
		kt_ctf_put(out,
			   ",\"event-record-common-context-field-class\":");
		open_scope(out, stream->context);
		add_attributes(out, stream->context);
		kt_ctf_put(out, "}");
	}
	close_fragment(out);
}

static void put_event(struct ctf_output *out, u32 stream_id, u32 id,
		      const char *name, const struct ctf_type *payload)
{
	open_fragment(out, "event-record-class");
	add_text(out, "name", name);
	kt_ctf_print(out, ",\"id\":%u,\"data-stream-class-id\":%u", id,
		     stream_id);
	add_attributes(out, payload);
	kt_ctf_put(out, ",\"payload-field-class\":");
	open_scope(out, payload);
	kt_ctf_put(out, "}");
	close_fragment(out);
}

/* The format has no comments, but an alias need not be used. */
static void put_note(struct ctf_output *out, u32 number, const char *text)
{
	open_fragment(out, "field-class-alias");
	kt_ctf_print(out, ",\"name\":\"ktrail-note-%u\"", number);
	kt_ctf_put(out, ",\"field-class\":{\"type\":\"null-terminated-string\"}"
			",\"attributes\":" KTRAIL_NOTE_IN_JSON);
	kt_ctf_put(out, text);
	kt_ctf_put(out, "\"}}");
	close_fragment(out);
}

const struct ctf_language kt_ctf_json = {
	.major = 2,
	.minor = 0,
	.trace = put_trace,
	.stream = put_stream,
	.event = put_event,
	.note = put_note,
};
