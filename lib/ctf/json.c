// SPDX-License-Identifier: GPL-2.0
/*
 * CTF 2's metadata: a sequence of JSON fragments in UTF-8, one to a line. The
 * first byte is a fragment's separator, by which readers tell the format.
 */
#include "lib/ctf/json_types.h"

#define OPEN_STRUCT "{\"type\":\"structure\",\"member-classes\":["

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
	kt_json_open_integer(out, type);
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
	kt_json_add_alias(out, "name", alias->name);
	kt_ctf_put(out, ",\"field-class\":");
	kt_json_open_integer(out, &alias->type);
	kt_ctf_put(out, "}");
	close_fragment(out);
}

static void put_trace_class(struct ctf_output *out,
			    const struct ctf_trace *trace)
{
	size_t i;

	open_fragment(out, "trace-class");
	/* Readers join chunks and snapshots only if all three are there. */
	kt_ctf_put(out, ",\"namespace\":\"" CTF_LTTNG_SPACE
			"\",\"name\":\"\",\"uid\":");
	kt_ctf_put_uuid(out, trace->uuid);

	kt_ctf_put(out, ",\"environment\":{");
	for (i = 0; i < trace->nr_env; i++) {
		const struct ctf_env_entry *entry = &trace->env[i];

		if (i)
			kt_ctf_put(out, ",");
		kt_json_put_entry(out, entry->name, entry->text, entry->number);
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
	kt_json_add_text(out, "id", clock->name);
	kt_json_add_text(out, "name", clock->name);
	if (clock->uuid) {
		kt_ctf_put(out, ",\"uid\":");
		kt_ctf_put_uuid(out, clock->uuid);
	}
	if (clock->description)
		kt_json_add_text(out, "description", clock->description);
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
	kt_json_add_text(out, "default-clock-class-id", stream->clock_name);
	kt_ctf_put(out, ",\"packet-context-field-class\":" OPEN_STRUCT);
	put_members(out, packet_context, ARRAY_SIZE(packet_context));
	kt_ctf_put(out, "]},\"event-record-header-field-class\":");
	put_event_header(out, &kt_ctf_header_shapes[stream->form]);
	if (stream->context) {
		kt_ctf_put(out,
			   ",\"event-record-common-context-field-class\":");
		kt_json_open_scope(out, stream->context);
		kt_json_add_attributes(out, stream->context);
		kt_ctf_put(out, "}");
	}
	close_fragment(out);
}

static void put_event(struct ctf_output *out, u32 stream_id, u32 id,
		      const char *name, const struct ctf_type *payload)
{
	open_fragment(out, "event-record-class");
	kt_json_add_text(out, "name", name);
	kt_ctf_print(out, ",\"id\":%u,\"data-stream-class-id\":%u", id,
		     stream_id);
	kt_json_add_attributes(out, payload);
	kt_ctf_put(out, ",\"payload-field-class\":");
	kt_json_open_scope(out, payload);
	kt_ctf_put(out, "}");
	close_fragment(out);
}

const struct ctf_language kt_ctf_json = {
	.major = 2,
	.minor = 0,
	.trace = put_trace,
	.stream = put_stream,
	.event = put_event,
};
