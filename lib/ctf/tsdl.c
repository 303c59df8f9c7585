// SPDX-License-Identifier: GPL-2.0
/*
 * CTF 1.8's metadata, in TSDL. The text is pure ASCII. Each event takes one
 * line, since a session may declare thousands and a live viewer fetches them all.
 *
 * A kind that only CTF 2 has is declared as older kinds that take the same
 * bytes. What TSDL cannot say about a field follows it in a comment.
 */
#include "lib/ctf/language.h"
#include "lib/ctf/layout.h"

/* As babeltrace2 shows such a value. */
#define UNLABELLED "<unknown>"

static size_t string_char(const char *text)
{
	u8 c = *text;

	return c >= ' ' && c <= '~' && c != '"' && c != '\\' &&
	       !(c == '*' && text[1] == '/');
}

/* An octal escape ends after three digits; a hexadecimal one has no limit. */
static void escape_in_string(struct ctf_output *out, u8 byte)
{
	kt_ctf_print(out, byte == '"' || byte == '\\' ? "\\%c" : "\\%03o",
		     byte);
}

/* Quotes any bytes, so that the string may also stand inside a comment. */
static void put_quoted(struct ctf_output *out, const char *text)
{
	kt_ctf_put(out, "\"");
	kt_ctf_put_escaped(out, text, string_char, escape_in_string);
	kt_ctf_put(out, "\"");
}

/*
 * Readers strip one leading underscore, so adding one keeps a name apart from
 * the keywords, except where it would make _Bool, _Complex or _Imaginary.
 */
static void put_name(struct ctf_output *out, const char *name)
{
	if (strcmp(name, "Bool") && strcmp(name, "Complex") &&
	    strcmp(name, "Imaginary"))
		kt_ctf_put(out, "_");
	kt_ctf_put_escaped(out, name, kt_ctf_identifier_char,
			   kt_ctf_spell_byte);
}

static void put_order(struct ctf_output *out, const struct ctf_type *type)
{
	if (ctf_is_big_endian(type) != PORT_BIG_ENDIAN)
		kt_ctf_print(out, " byte_order = %s;",
			     PORT_BIG_ENDIAN ? "le" : "be");
}

static void put_integer_in_full(struct ctf_output *out,
				const struct ctf_type *type)
{
	kt_ctf_print(out, "integer { size = %u; align = %u;", type->bits,
		     kt_ctf_align(type));
	if (type->is_signed)
		kt_ctf_put(out, " signed = true;");
	/* ctf2ctf warns about each integer that has no base. */
	kt_ctf_print(out, " base = %u;", ctf_base(type));
	if (type->is_text)
		kt_ctf_put(out, " encoding = UTF8;");
	put_order(out, type);
	kt_ctf_put(out, " }");
}

static void put_aliases(struct ctf_output *out)
{
	const struct ctf_alias *alias;

	for (alias = kt_ctf_aliases; alias->name; alias++) {
		kt_ctf_put(out, "typealias ");
		put_integer_in_full(out, &alias->type);
		kt_ctf_print(out, " := %s;\n", alias->name);
	}
}

static void put_integer(struct ctf_output *out, const struct ctf_type *type)
{
	const char *alias = kt_ctf_find_alias(type);

	if (alias)
		kt_ctf_put(out, alias);
	else
		put_integer_in_full(out, type);
}

/* An unsigned integer with the size and place of @type. */
static void put_bits(struct ctf_output *out, const struct ctf_type *type,
		     u8 base)
{
	const struct ctf_type integer =
		CTF_UINT(type->bits, .order = type->order, .align = type->align,
			 .base = base);

	put_integer(out, &integer);
}

static void put_float(struct ctf_output *out, const struct ctf_type *type)
{
	unsigned int exponent_bits = type->bits == 32 ? 8 : 11;

	kt_ctf_print(
		out,
		"floating_point { exp_dig = %u; mant_dig = %u; align = %u;",
		exponent_bits, type->bits - exponent_bits, kt_ctf_align(type));
	put_order(out, type);
	kt_ctf_put(out, " }");
}

static void put_range(struct ctf_output *out, const struct ctf_type *type,
		      s64 first, s64 last)
{
	kt_ctf_put(out, " = ");
	kt_ctf_put_value(out, type, first);
	if (last != first) {
		kt_ctf_put(out, " ... ");
		kt_ctf_put_value(out, type, last);
	}
}

/*
 * Microsoft's reader cannot parse a negative value in an enumeration, and Trace
 * Compass's values end where an s64 does. Either would refuse the whole trace.
 */
static bool is_declarable(const struct ctf_mapping *mapping)
{
	return mapping->first >= 0 && mapping->last >= 0;
}

static u32 count_declarable(const struct ctf_type *type)
{
	u32 i, count = 0;

	for (i = 0; i < type->count; i++)
		count += is_declarable(&type->mappings[i]);
	return count;
}

/* babeltrace 1 warns about each value that has no label. */
static void put_unlabelled(struct ctf_output *out, const struct ctf_type *type)
{
	u64 next = 0, top = ctf_last_labelled(type);
	u32 i;

	while (next <= top) {
		u64 gap_end = top + 1, labelled_end = next;

		for (i = 0; i < type->count; i++) {
			u64 first = type->mappings[i].first;
			u64 end = (u64)type->mappings[i].last + 1;

			if (!is_declarable(&type->mappings[i]))
				continue;
			if (first > next)
				gap_end = min(gap_end, first);
			else
				labelled_end = max(labelled_end, end);
		}
		if (labelled_end > next) {
			next = labelled_end;
			continue;
		}
		kt_ctf_put(out, ", \"" UNLABELLED "\"");
		put_range(out, type, next, gap_end - 1);
		next = gap_end;
	}
}

enum mappings_use {
	/* Leaves out what is not declarable, and labels the gaps. */
	FOR_ENUM,
	/* Spells labels as names: readers match them with the options' names. */
	FOR_TAG,
	FOR_COMMENT,
};

static void put_mappings(struct ctf_output *out, const struct ctf_type *type,
			 enum mappings_use use)
{
	const char *separator = " { ";
	u32 i;

	for (i = 0; i < type->count; i++) {
		const struct ctf_mapping *mapping = &type->mappings[i];

		if (use == FOR_ENUM && !is_declarable(mapping))
			continue;
		kt_ctf_put(out, separator);
		if (use == FOR_TAG) {
			kt_ctf_put(out, "\"");
			put_name(out, mapping->label);
			kt_ctf_put(out, "\"");
		} else {
			put_quoted(out, mapping->label);
		}
		put_range(out, type, mapping->first, mapping->last);
		separator = ", ";
	}
	if (use == FOR_ENUM)
		put_unlabelled(out, type);
	kt_ctf_put(out, " }");
}

static void put_enum(struct ctf_output *out, const struct ctf_type *type,
		     bool is_tag)
{
	/* If most labels must go, as with error codes, declare an integer. */
	if (!is_tag && count_declarable(type) <= type->count / 2) {
		put_integer(out, type);
		return;
	}
	kt_ctf_put(out, "enum : ");
	put_integer(out, type);
	put_mappings(out, type, is_tag ? FOR_TAG : FOR_ENUM);
}

static void put_bool(struct ctf_output *out, const struct ctf_type *type)
{
	kt_ctf_put(out, "enum : ");
	put_bits(out, type, 10);
	kt_ctf_print(out, " { \"false\" = 0, \"true\" = 1 ... %llu }",
		     ctf_last_labelled(type));
}

/* TSDL has no LEB128: each continuation bit is a nested sequence's length. */
static void put_varint(struct ctf_output *out, const struct ctf_type *type)
{
	static const struct ctf_type digit =
		CTF_HEX(7, .order = CTF_LITTLE_ENDIAN, .align = BITS_PER_BYTE);
	static const struct ctf_type more =
		CTF_UINT(1, .order = CTF_LITTLE_ENDIAN);
	unsigned int i;

	for (i = 0; i < CTF_VARINT_MAX; i++) {
		kt_ctf_put(out, "struct { ");
		put_integer(out, &digit);
		kt_ctf_put(out, type->is_signed ? " sleb128; " : " uleb128; ");
		put_integer(out, &more);
		kt_ctf_put(out, " more; ");
	}
	for (i = 1; i < CTF_VARINT_MAX; i++)
		kt_ctf_put(out, "} next[more]; ");
	kt_ctf_put(out, "}");
}

static void put_attributes(struct ctf_output *out, const struct ctf_type *type)
{
	u32 i;

	for (i = 0; i < type->nr_attributes; i++) {
		const struct ctf_attribute *attribute = &type->attributes[i];

		kt_ctf_put(out, " /* attribute ");
		put_quoted(out, attribute->space);
		kt_ctf_put(out, " ");
		put_quoted(out, attribute->name);
		kt_ctf_put(out, " = ");
		if (attribute->text)
			put_quoted(out, attribute->text);
		else
			kt_ctf_print(out, "%lld", attribute->number);
		kt_ctf_put(out, " */");
	}
}

static void put_comments(struct ctf_output *out, const struct ctf_type *type)
{
	for (; ctf_is_repeated(type); type = type->element)
		put_attributes(out, type);
	put_attributes(out, type);

	if (type->kind == CTF_BLOB && type->media_type) {
		kt_ctf_put(out, " /* media-type ");
		put_quoted(out, type->media_type);
		kt_ctf_put(out, " */");
	}
	if (ctf_has_mappings(type) && type->count &&
	    (type->kind != CTF_ENUM || count_declarable(type) < type->count)) {
		kt_ctf_put(out, type->kind == CTF_BIT_ARRAY ? " /* flags" :
							      " /* mappings");
		put_mappings(out, type, FOR_COMMENT);
		kt_ctf_put(out, " */");
	}
}

static void put_dimension(struct ctf_output *out, const struct ctf_type *type)
{
	kt_ctf_put(out, "[");
	if (ctf_has_fixed_length(type))
		kt_ctf_print(out, "%u", type->count);
	else
		put_name(out, type->selector);
	kt_ctf_put(out, "]");
}

/* All of a declaration that follows the name. */
static void put_ending(struct ctf_output *out, const struct ctf_type *type)
{
	const struct ctf_type *inner;

	for (inner = type; ctf_is_repeated(inner); inner = inner->element)
		put_dimension(out, inner);
	if (inner->kind == CTF_BLOB)
		put_dimension(out, inner);
	kt_ctf_put(out, ";");
	put_comments(out, type);
}

static void put_fields(struct ctf_output *out, const struct ctf_type *parent);

static void put_struct(struct ctf_output *out, const struct ctf_type *type,
		       bool pad_to_byte)
{
	kt_ctf_put(out, "struct {");
	put_fields(out, type);
	if (pad_to_byte)
		kt_ctf_put(out, " struct { } align(8) _" CTF_PADDING_NAME ";");
	kt_ctf_put(out, " }");
	if (type->align)
		kt_ctf_print(out, " align(%u)", type->align);
}

static void open_variant(struct ctf_output *out, const struct ctf_type *type)
{
	kt_ctf_put(out, "variant <");
	put_name(out, type->selector);
	kt_ctf_put(out, "> {");
}

/* All of a declaration that precedes the name. */
static void put_type(struct ctf_output *out, const struct ctf_type *type,
		     bool is_tag)
{
	type = ctf_innermost(type);
	switch (type->kind) {
	case CTF_INTEGER:
		put_integer(out, type);
		break;
	case CTF_FLOAT:
		put_float(out, type);
		break;
	case CTF_ENUM:
		put_enum(out, type, is_tag);
		break;
	case CTF_STRING:
		kt_ctf_put(out, "string");
		break;
	case CTF_STRUCT:
		put_struct(out, type, false);
		break;
	case CTF_VARIANT:
		open_variant(out, type);
		put_fields(out, type);
		kt_ctf_put(out, " }");
		break;
	case CTF_BOOL:
		put_bool(out, type);
		break;
	case CTF_BIT_ARRAY:
		put_bits(out, type, 2);
		break;
	case CTF_VARINT:
		put_varint(out, type);
		break;
	case CTF_BLOB:
		kt_ctf_put(out, "x8");
		break;
	case CTF_OPTIONAL:
		open_variant(out, type);
		kt_ctf_put(out, " struct { } false; ");
		put_type(out, type->element, false);
		kt_ctf_put(out, " true");
		put_ending(out, type->element);
		kt_ctf_put(out, " }");
		break;
	}
}

static void put_fields(struct ctf_output *out, const struct ctf_type *parent)
{
	u32 i;

	for (i = 0; i < parent->count; i++) {
		const struct ctf_field *field = &parent->fields[i];

		kt_ctf_put(out, " ");
		put_type(out, &field->type,
			 field->type.kind == CTF_ENUM &&
				 kt_ctf_is_selector(parent, field));
		kt_ctf_put(out, " ");
		put_name(out, field->name);
		put_ending(out, &field->type);
	}
}

/* The struct of a payload or a context, padded to end on a byte. */
static void put_scope(struct ctf_output *out, const struct ctf_type *type)
{
	put_struct(out, type, kt_ctf_may_end_inside_byte(type));
	kt_ctf_put(out, ";");
	put_attributes(out, type);
}

/* Indexed by TSDL's level number. CTF 2 gives a level by name. */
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
	put_quoted(out, text);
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

/*
 * Give the offset in cycles alone, unless it would overflow or is negative:
 * babeltrace2 accepts a sign only on offset_s.
 */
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
	/*
	 * No "absolute" entry: lttng-ust writes none, and babeltrace 1 would
	 * then keep its clock and ours apart.
	 */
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
	put_integer(out, &id);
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
	put_aliases(out);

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
		put_scope(out, stream->context);
		kt_ctf_put(out, "\n");
	}
	kt_ctf_put(out, "};\n\n");
}

/* TSDL has keywords for LTTng's attributes emf-uri and log-level. */
static void put_known_attribute(struct ctf_output *out,
				const struct ctf_attribute *attribute)
{
	size_t level;

	if (!attribute->text || strcmp(attribute->space, CTF_LTTNG_SPACE))
		return;

	if (!strcmp(attribute->name, "emf-uri")) {
		kt_ctf_put(out, " model.emf.uri = ");
		put_quoted(out, attribute->text);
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
	put_quoted(out, name);
	kt_ctf_print(out, "; id = %u; stream_id = %u;", id, stream_id);
	for (i = 0; i < payload->nr_attributes; i++)
		put_known_attribute(out, &payload->attributes[i]);
	kt_ctf_put(out, " fields := ");
	put_scope(out, payload);
	kt_ctf_put(out, " };\n");
}

static void put_note(struct ctf_output *out, u32 number __always_unused,
		     const char *text)
{
	kt_ctf_put(out, KTRAIL_NOTE_IN_TSDL);
	kt_ctf_put(out, text);
	kt_ctf_put(out, " */\n");
}

const struct ctf_language kt_ctf_tsdl = {
	.major = 1,
	.minor = 8,
	.trace = put_trace,
	.stream = put_stream,
	.event = put_event,
	.note = put_note,
};
