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
	ctf_print(out, "\036{\"type\":\"%s\"", type);
}

static void close_fragment(struct ctf_output *out)
{
	ctf_put(out, "}\n");
}

static void put_member(struct ctf_output *out, const char *name,
		       const struct ctf_type *type, const char *role)
{
	ctf_print(out, "{\"name\":\"%s\",\"field-class\":", name);
	json_open_integer(out, type);
	if (role)
		ctf_print(out, ",\"roles\":[\"%s\"]", role);
	ctf_put(out, "}}");
}

static void put_members(struct ctf_output *out,
			const struct header_field *fields, size_t count)
{
	size_t i;

	for (i = 0; i < count; i++) {
		const struct ctf_type type = CTF_UINT(fields[i].bits);

		if (i)
			ctf_put(out, ",");
		put_member(out, fields[i].name, &type, fields[i].role);
	}
}

static void put_preamble(struct ctf_output *out, const u8 *uuid)
{
	unsigned int i;

	open_fragment(out, "preamble");
	ctf_put(out, ",\"version\":2,\"uuid\":");
	for (i = 0; i < CTF_UUID_SIZE; i++)
		ctf_print(out, "%c%u", i ? ',' : '[', uuid[i]);
	ctf_put(out, "]");
	close_fragment(out);
}

static void put_alias(struct ctf_output *out, const struct ctf_alias *alias)
{
	open_fragment(out, "field-class-alias");
	json_add_alias(out, "name", alias->name);
	ctf_put(out, ",\"field-class\":");
	json_open_integer(out, &alias->type);
	ctf_put(out, "}");
	close_fragment(out);
}

static void put_trace_class(struct ctf_output *out,
			    const struct ctf_trace *trace)
{
	size_t i;

	open_fragment(out, "trace-class");
	/* Readers join chunks and snapshots only if all three are there. */
	ctf_put(out, ",\"namespace\":\"" CTF_LTTNG_SPACE
		     "\",\"name\":\"\",\"uid\":");
	ctf_put_uuid(out, trace->uuid);

	ctf_put(out, ",\"environment\":{");
	for (i = 0; i < trace->nr_env; i++) {
		const struct ctf_env_entry *entry = &trace->env[i];

		if (i)
			ctf_put(out, ",");
		json_put_entry(out, entry->name, entry->text, entry->number);
	}

	ctf_put(out, "},\"packet-header-field-class\":" OPEN_STRUCT);
	put_members(out, &magic, 1);
	ctf_put(out, ",{\"name\":\"uuid\",\"field-class\":"
		     "{\"type\":\"static-length-blob\",\"length\":16,"
		     "\"roles\":[\"metadata-stream-uuid\"]}},");
	put_members(out, stream_ids, ARRAY_SIZE(stream_ids));
	ctf_put(out, "]}");
	close_fragment(out);
}

static void put_clock(struct ctf_output *out, const struct ctf_clock *clock)
{
	u64 cycles;
	s64 seconds = ctf_split_offset(clock, &cycles);

	open_fragment(out, "clock-class");
	json_add_text(out, "id", clock->name);
	json_add_text(out, "name", clock->name);
	if (clock->uuid) {
		ctf_put(out, ",\"uid\":");
		ctf_put_uuid(out, clock->uuid);
	}
	if (clock->description)
		json_add_text(out, "description", clock->description);
	ctf_print(out, ",\"frequency\":%llu,\"origin\":\"unix-epoch\"",
		  clock->frequency);
	ctf_print(out,
		  ",\"offset-from-origin\":{\"seconds\":%lld,\"cycles\":%llu}",
		  seconds, cycles);
	close_fragment(out);
}

static void put_trace(struct ctf_output *out, const struct ctf_trace *trace)
{
	const struct ctf_alias *alias;

	put_preamble(out, trace->uuid);
	for (alias = ctf_aliases; alias->name; alias++)
		put_alias(out, alias);
	put_trace_class(out, trace);
	put_clock(out, &trace->clock);
}

static void put_header_option(struct ctf_output *out,
			      const struct ctf_mapping *ids,
			      const struct header_field *fields, size_t count)
{
	ctf_print(out,
		  "{\"name\":\"%s\",\"selector-field-ranges\":[[%lld,%lld]]",
		  ids->label, ids->first, ids->last);
	ctf_put(out, ",\"field-class\":" OPEN_STRUCT);
	put_members(out, fields, count);
	ctf_put(out, "]}}");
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

	ctf_put(out, OPEN_STRUCT);
	put_member(out, "id", &id, ID_ROLE);
	ctf_put(out,
		",{\"name\":\"v\",\"field-class\":{\"type\":\"variant\","
		"\"selector-field-location\":{\"path\":[\"id\"]},\"options\":[");
	put_header_option(out, &ids[0], &time, 1);
	ctf_put(out, ",");
	put_header_option(out, &ids[1], header_extension,
			  ARRAY_SIZE(header_extension));
	ctf_put(out, "]}}],\"minimum-alignment\":8}");
}

static void put_stream(struct ctf_output *out, const struct ctf_stream *stream)
{
	open_fragment(out, "data-stream-class");
	ctf_print(out, ",\"id\":%u", stream->id);
	json_add_text(out, "default-clock-class-id", stream->clock_name);
	ctf_put(out, ",\"packet-context-field-class\":" OPEN_STRUCT);
	put_members(out, packet_context, ARRAY_SIZE(packet_context));
	ctf_put(out, "]},\"event-record-header-field-class\":");
	put_event_header(out, &ctf_header_shapes[stream->form]);
	if (stream->context) {
		ctf_put(out, ",\"event-record-common-context-field-class\":");
		json_open_scope(out, stream->context);
		json_add_attributes(out, stream->context);
		ctf_put(out, "}");
	}
	close_fragment(out);
}

static void put_event(struct ctf_output *out, u32 stream_id, u32 id,
		      const char *name, const struct ctf_type *payload)
{
	open_fragment(out, "event-record-class");
	json_add_text(out, "name", name);
	ctf_print(out, ",\"id\":%u,\"data-stream-class-id\":%u", id, stream_id);
	json_add_attributes(out, payload);
	ctf_put(out, ",\"payload-field-class\":");
	json_open_scope(out, payload);
	ctf_put(out, "}");
	close_fragment(out);
}

const struct ctf_language ctf_json = {
	.major = 2,
	.minor = 0,
	.trace = put_trace,
	.stream = put_stream,
	.event = put_event,
};
