// SPDX-License-Identifier: GPL-2.0
/*
 * CTF 1.8's metadata, in TSDL. The text is pure ASCII. Each event takes one
 * line, since a session may declare thousands and a live viewer fetches them all.
 */
#include "lib/ctf/layout.h"
#include "lib/ctf/tsdl_types.h"

/* By number. CTF 2 gives a level by name. */
static const char *const log_levels[] = {
	"emergency",	  "alert",	   "critical",	   "error",
	"warning",	  "notice",	   "info",	   "debug:system",
	"debug:program",  "debug:process", "debug:module", "debug:unit",
	"debug:function", "debug:line",	   "debug",
};

static void put_uuid_entry(struct ctf_output *out, const u8 *uuid)
{
	kt_ctf_put(out, "\tuuid = ");
	kt_ctf_put_uuid(out, uuid);
	kt_ctf_put(out, ";\n");
}

static void put_text_entry(struct ctf_output *out, const char *name,
			   const char *text)
{
	kt_ctf_print(out, "\t%s = ", name);
	kt_tsdl_put_quoted(out, text);
	kt_ctf_put(out, ";\n");
}

static void put_env(struct ctf_output *out, const struct ctf_trace *trace)
{
	size_t i;

	kt_ctf_put(out, "\nenv {\n");
	for (i = 0; i < trace->nr_env; i++) {
		const struct ctf_env_entry *entry = &trace->env[i];

		if (entry->text)
			put_text_entry(out, entry->name, entry->text);
		else
			kt_ctf_print(out, "\t%s = %lld;\n", entry->name,
				     entry->number);
	}
	kt_ctf_put(out, "};\n");
}

/* Cycles alone where they can say it. babeltrace2 takes no sign on them. */
static void put_clock_offset(struct ctf_output *out,
			     const struct ctf_clock *clock)
{
	u64 cycles;
	s64 seconds = kt_ctf_split_offset(clock, &cycles);

	if (seconds >= 0 &&
	    (u64)seconds < div64_u64(~0ULL >> 1, clock->frequency))
		cycles += seconds * clock->frequency;
	else
		kt_ctf_print(out, "\toffset_s = %lld;\n", seconds);
	kt_ctf_print(out, "\toffset = %llu;\n", cycles);
}

static void put_clock(struct ctf_output *out, const struct ctf_clock *clock)
{
	kt_ctf_put(out, "\nclock {\n");
	put_text_entry(out, "name", clock->name);
	if (clock->uuid)
		put_uuid_entry(out, clock->uuid);
	if (clock->description)
		put_text_entry(out, "description", clock->description);
	kt_ctf_print(out, "\tfreq = %llu;\n", clock->frequency);
	put_clock_offset(out, clock);
	/* With "absolute", which lttng-ust lacks, babeltrace 1 keeps the two apart. */
	kt_ctf_put(out, "};\n\n");
}

static void put_time_alias(struct ctf_output *out,
			   const struct ctf_clock *clock, unsigned int bits)
{
	const struct ctf_type type = CTF_UINT(bits);

	kt_ctf_print(
		out,
		"typealias integer { size = %u; align = %u; base = 10; map = clock.",
		bits, kt_ctf_align(&type));
	kt_ctf_put(out, clock->name);
	kt_ctf_print(out, ".value; } := time%u;\n", bits);
}

static void put_event_header(struct ctf_output *out,
			     const struct ctf_header_shape *shape)
{
	const struct ctf_type id = CTF_UINT(shape->id_bits);

	kt_ctf_print(out, "\nstruct %s {\n\tenum : ", shape->name);
	kt_tsdl_put_integer(out, &id);
	kt_ctf_print(out, " { compact = 0 ... %u, extended = %u } id;\n",
		     shape->escape - 1, shape->escape);
	kt_ctf_put(out, "\tvariant <id> {\n");
	kt_ctf_print(out, "\t\tstruct { time%u timestamp; } compact;\n",
		     shape->time_bits);
	kt_ctf_put(out, "\t\tstruct { u32 id; time64 timestamp; } extended;\n"
			"\t} v;\n"
			"} align(8);\n");
}

static void put_trace(struct ctf_output *out, const struct ctf_trace *trace)
{
	size_t i;

	kt_ctf_put(out, "/* CTF 1.8 */\n\n");
	kt_tsdl_put_aliases(out);

	kt_ctf_put(out, "\ntrace {\n\tmajor = 1;\n\tminor = 8;\n");
	put_uuid_entry(out, trace->uuid);
	kt_ctf_print(out, "\tbyte_order = %s;\n",
		     PORT_BIG_ENDIAN ? "be" : "le");
	kt_ctf_put(out, "\tpacket.header := struct {\n"
			"\t\tu32 magic;\n"
			"\t\tu8 uuid[16];\n"
			"\t\tu32 stream_id;\n"
			"\t\tu64 stream_instance_id;\n"
			"\t};\n"
			"};\n");

	put_env(out, trace);
	put_clock(out, &trace->clock);
	for (i = 0; i < ARRAY_SIZE(kt_ctf_header_shapes); i++)
		put_time_alias(out, &trace->clock,
			       kt_ctf_header_shapes[i].time_bits);
	put_time_alias(out, &trace->clock, 64);

	kt_ctf_put(out, "\nstruct packet_context {\n"
			"\ttime64 timestamp_begin;\n"
			"\ttime64 timestamp_end;\n"
			"\tu64 content_size;\n"
			"\tu64 packet_size;\n"
			"\tu64 packet_seq_num;\n"
			"\tu64 events_discarded;\n"
			"\tu32 cpu_id;\n"
			"};\n");
	for (i = 0; i < ARRAY_SIZE(kt_ctf_header_shapes); i++)
		put_event_header(out, &kt_ctf_header_shapes[i]);
}

static void put_stream(struct ctf_output *out, const struct ctf_stream *stream)
{
	kt_ctf_print(out, "\nstream {\n\tid = %u;\n", stream->id);
	kt_ctf_print(out, "\tevent.header := struct %s;\n",
		     kt_ctf_header_shapes[stream->form].name);
	kt_ctf_put(out, "\tpacket.context := struct packet_context;\n");
	if (stream->context) {
		kt_ctf_put(out, "\tevent.context := ");
		kt_tsdl_put_scope(out, stream->context);
		kt_ctf_put(out, "\n");
	}
	kt_ctf_put(out, "};\n\n");
}

/* Two of the attributes that readers know have a keyword in TSDL. */
static void put_known_attribute(struct ctf_output *out,
				const struct ctf_attribute *attribute)
{
	size_t level;

	if (!attribute->text || strcmp(attribute->space, CTF_LTTNG_SPACE))
		return;

	if (!strcmp(attribute->name, "emf-uri")) {
		kt_ctf_put(out, " model.emf.uri = ");
		kt_tsdl_put_quoted(out, attribute->text);
		kt_ctf_put(out, ";");
	} else if (!strcmp(attribute->name, "log-level")) {
		for (level = 0; level < ARRAY_SIZE(log_levels); level++) {
			if (!strcmp(attribute->text, log_levels[level]))
				kt_ctf_print(out, " loglevel = %zu;", level);
		}
	}
}

static void put_event(struct ctf_output *out, u32 stream_id, u32 id,
		      const char *name, const struct ctf_type *payload)
{
	u32 i;

	kt_ctf_put(out, "event { name = ");
	kt_tsdl_put_quoted(out, name);
	kt_ctf_print(out, "; id = %u; stream_id = %u;", id, stream_id);
	for (i = 0; i < payload->nr_attributes; i++)
		put_known_attribute(out, &payload->attributes[i]);
	kt_ctf_put(out, " fields := ");
	kt_tsdl_put_scope(out, payload);
	kt_ctf_put(out, " };\n");
}

const struct ctf_language kt_ctf_tsdl = {
	.major = 1,
	.minor = 8,
	.trace = put_trace,
	.stream = put_stream,
	.event = put_event,
};
