// SPDX-License-Identifier: GPL-2.0
/*
 * The text is pure ASCII. Each event takes one line, since a session may
 * declare thousands and a live viewer fetches them all.
 */
#include "lib/ctf/tsdl.h"
#include "lib/ctf/layout.h"

/* Room for the longest piece that print() is given. */
#define PIECE_SIZE 96

static const struct {
	const char *name;
	struct ctf_type type;
} aliases[] = {
	{ "u8", CTF_UINT(8) },
	{ "u16", CTF_UINT(16) },
	{ "u32", CTF_UINT(32) },
	{ "u64", CTF_UINT(64) },
	{ "s8", CTF_SINT(8) },
	{ "s16", CTF_SINT(16) },
	{ "s32", CTF_SINT(32) },
	{ "s64", CTF_SINT(64) },
	{ "x8", CTF_HEX(8) },
	{ "x16", CTF_HEX(16) },
	{ "x32", CTF_HEX(32) },
	{ "x64", CTF_HEX(64) },
	{ "utf8", CTF_UINT(8, .is_text = true) },
	{ "sutf8", CTF_SINT(8, .is_text = true) },
};

static const struct header_form {
	const char *name;
	unsigned int id_bits;
	unsigned int time_bits;
	unsigned int escape;
} header_forms[] = {
	[CTF_HEADER_COMPACT] = { "event_header_compact", CTF_COMPACT_ID_BITS,
				 CTF_COMPACT_TIME_BITS, CTF_COMPACT_ESCAPE },
	[CTF_HEADER_LARGE] = { "event_header_large", CTF_LARGE_ID_BITS,
			       CTF_LARGE_TIME_BITS, CTF_LARGE_ESCAPE },
};

static void put(struct ctf_output *out, const char *text)
{
	out->write(out, text, strlen(text));
}

/* For numbers and this file's own words. Text of any length goes by put(). */
__printf(2, 3) static void print(struct ctf_output *out, const char *format,
				 ...)
{
	char piece[PIECE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(piece, sizeof(piece), format, args);
	va_end(args);
	put(out, piece);
}

static bool needs_escape(u8 c)
{
	return c < ' ' || c > '~' || c == '"' || c == '\\';
}

static void put_quoted(struct ctf_output *out, const char *text)
{
	put(out, "\"");
	while (*text) {
		size_t size = 0;

		while (!needs_escape(text[size]))
			size++;
		if (size)
			out->write(out, text, size);
		text += size;

		/* Octal ends after three digits; hexadecimal would run on. */
		if (*text == '"' || *text == '\\')
			print(out, "\\%c", *text++);
		else if (*text)
			print(out, "\\%03o", (u8)*text++);
	}
	put(out, "\"");
}

/*
 * Readers strip one leading underscore, which keeps a name apart from the
 * keywords. Three keywords begin with one themselves.
 */
static void put_name(struct ctf_output *out, const char *name)
{
	if (strcmp(name, "Bool") && strcmp(name, "Complex") &&
	    strcmp(name, "Imaginary"))
		put(out, "_");
	put(out, name);
}

static void put_order(struct ctf_output *out, const struct ctf_type *type)
{
	if (ctf_is_big_endian(type) != PORT_BIG_ENDIAN)
		print(out, " byte_order = %s;", PORT_BIG_ENDIAN ? "le" : "be");
}

static unsigned int base_of(const struct ctf_type *type)
{
	return type->base ?: 10;
}

static void put_integer_in_full(struct ctf_output *out,
				const struct ctf_type *type)
{
	print(out, "integer { size = %u; align = %u;", type->bits,
	      ctf_align(type));
	if (type->is_signed)
		put(out, " signed = true;");
	if (base_of(type) != 10)
		print(out, " base = %u;", type->base);
	if (type->is_text)
		put(out, " encoding = UTF8;");
	put_order(out, type);
	put(out, " }");
}

static bool is_same_integer(const struct ctf_type *a, const struct ctf_type *b)
{
	return a->bits == b->bits && a->is_signed == b->is_signed &&
	       a->is_text == b->is_text && base_of(a) == base_of(b) &&
	       ctf_align(a) == ctf_align(b) &&
	       ctf_is_big_endian(a) == ctf_is_big_endian(b);
}

static void put_integer(struct ctf_output *out, const struct ctf_type *type)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(aliases); i++) {
		if (is_same_integer(type, &aliases[i].type)) {
			put(out, aliases[i].name);
			return;
		}
	}
	put_integer_in_full(out, type);
}

static void put_float(struct ctf_output *out, const struct ctf_type *type)
{
	unsigned int exponent_bits = type->bits == 32 ? 8 : 11;

	print(out, "floating_point { exp_dig = %u; mant_dig = %u; align = %u;",
	      exponent_bits, type->bits - exponent_bits, ctf_align(type));
	put_order(out, type);
	put(out, " }");
}

static void put_value(struct ctf_output *out, const struct ctf_type *type,
		      s64 value)
{
	print(out, type->is_signed ? "%lld" : "%llu", value);
}

/* Readers match a tag's labels with the options' names as they are written. */
static void put_enum(struct ctf_output *out, const struct ctf_type *type,
		     bool is_tag)
{
	u32 i;

	put(out, "enum : ");
	put_integer(out, type);
	for (i = 0; i < type->count; i++) {
		const struct ctf_mapping *mapping = &type->mappings[i];

		put(out, i ? ", " : " { ");
		if (is_tag) {
			put(out, "\"");
			put_name(out, mapping->label);
			put(out, "\"");
		} else {
			put_quoted(out, mapping->label);
		}
		put(out, " = ");
		put_value(out, type, mapping->first);
		if (mapping->last != mapping->first) {
			put(out, " ... ");
			put_value(out, type, mapping->last);
		}
	}
	put(out, " }");
}

/* Does @name select a variant among @parent's fields, or their options? */
static bool selects_variant(const struct ctf_type *parent, const char *name)
{
	u32 i;

	for (i = 0; i < parent->count; i++) {
		const struct ctf_type *type =
			ctf_innermost(&parent->fields[i].type);

		if (type->kind == CTF_VARIANT &&
		    (!strcmp(type->selector, name) ||
		     selects_variant(type, name)))
			return true;
	}
	return false;
}

static void put_dimensions(struct ctf_output *out, const struct ctf_type *type)
{
	for (; ctf_is_repeated(type); type = type->element) {
		put(out, "[");
		if (type->kind == CTF_ARRAY)
			print(out, "%u", type->count);
		else
			put_name(out, type->selector);
		put(out, "]");
	}
}

static void put_fields(struct ctf_output *out, const struct ctf_type *parent);

static void put_struct(struct ctf_output *out, const struct ctf_type *type,
		       bool pad_to_byte)
{
	put(out, "struct {");
	put_fields(out, type);
	if (pad_to_byte)
		put(out, " struct { } align(8) _" CTF_PADDING_NAME ";");
	put(out, " }");
	if (type->align)
		print(out, " align(%u)", type->align);
}

static void put_variant(struct ctf_output *out, const struct ctf_type *type)
{
	put(out, "variant <");
	put_name(out, type->selector);
	put(out, "> {");
	put_fields(out, type);
	put(out, " }");
}

static void put_fields(struct ctf_output *out, const struct ctf_type *parent)
{
	u32 i;

	for (i = 0; i < parent->count; i++) {
		const struct ctf_field *field = &parent->fields[i];
		const struct ctf_type *type = ctf_innermost(&field->type);

		put(out, " ");
		switch (type->kind) {
		case CTF_INTEGER:
			put_integer(out, type);
			break;
		case CTF_FLOAT:
			put_float(out, type);
			break;
		case CTF_ENUM:
			put_enum(out, type,
				 selects_variant(parent, field->name));
			break;
		case CTF_STRING:
			put(out, "string");
			break;
		case CTF_STRUCT:
			put_struct(out, type, false);
			break;
		case CTF_VARIANT:
			put_variant(out, type);
			break;
		}
		put(out, " ");
		put_name(out, field->name);
		put_dimensions(out, &field->type);
		put(out, ";");
	}
}

static void put_aliases(struct ctf_output *out)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(aliases); i++) {
		put(out, "typealias ");
		put_integer_in_full(out, &aliases[i].type);
		print(out, " := %s;\n", aliases[i].name);
	}
}

static void put_uuid(struct ctf_output *out, const u8 *uuid)
{
	unsigned int i;

	put(out, "\tuuid = \"");
	for (i = 0; i < CTF_UUID_SIZE; i++) {
		if (i == 4 || i == 6 || i == 8 || i == 10)
			put(out, "-");
		print(out, "%02x", uuid[i]);
	}
	put(out, "\";\n");
}

static void put_text_entry(struct ctf_output *out, const char *name,
			   const char *text)
{
	put(out, "\t");
	put(out, name);
	put(out, " = ");
	put_quoted(out, text);
	put(out, ";\n");
}

static void put_env(struct ctf_output *out, const struct ctf_trace *trace)
{
	size_t i;

	put(out, "\nenv {\n");
	for (i = 0; i < trace->nr_env; i++) {
		const struct ctf_env_entry *entry = &trace->env[i];

		if (entry->text) {
			put_text_entry(out, entry->name, entry->text);
		} else {
			put(out, "\t");
			put(out, entry->name);
			print(out, " = %lld;\n", entry->number);
		}
	}
	put(out, "};\n");
}

/* babeltrace2 takes a sign only on the seconds. */
static void put_clock_offset(struct ctf_output *out,
			     const struct ctf_clock *clock)
{
	u64 cycles = clock->offset;

	if (clock->offset < 0) {
		u64 seconds = div64_u64(-cycles - 1, clock->frequency) + 1;

		print(out, "\toffset_s = -%llu;\n", seconds);
		cycles += seconds * clock->frequency;
	}
	print(out, "\toffset = %llu;\n", cycles);
}

static void put_clock(struct ctf_output *out, const struct ctf_clock *clock)
{
	put(out, "\nclock {\n");
	put_text_entry(out, "name", clock->name);
	if (clock->uuid)
		put_uuid(out, clock->uuid);
	if (clock->description)
		put_text_entry(out, "description", clock->description);
	print(out, "\tfreq = %llu;\n", clock->frequency);
	put_clock_offset(out, clock);
	put(out, "\tabsolute = true;\n};\n\n");
}

static void put_time_alias(struct ctf_output *out,
			   const struct ctf_clock *clock, unsigned int bits)
{
	const struct ctf_type type = CTF_UINT(bits);

	print(out, "typealias integer { size = %u; align = %u; map = clock.",
	      bits, ctf_align(&type));
	put(out, clock->name);
	print(out, ".value; } := time%u;\n", bits);
}

static void put_event_header(struct ctf_output *out,
			     const struct header_form *form)
{
	const struct ctf_type id = CTF_UINT(form->id_bits);

	print(out, "\nstruct %s {\n\tenum : ", form->name);
	put_integer(out, &id);
	print(out, " { compact = 0 ... %u, extended = %u } id;\n",
	      form->escape - 1, form->escape);
	put(out, "\tvariant <id> {\n");
	print(out, "\t\tstruct { time%u timestamp; } compact;\n",
	      form->time_bits);
	put(out, "\t\tstruct { u32 id; time64 timestamp; } extended;\n"
		 "\t} v;\n"
		 "} align(8);\n");
}

void ctf_tsdl_trace(struct ctf_output *out, const struct ctf_trace *trace)
{
	size_t i;

	put(out, "/* CTF 1.8 */\n\n");
	put_aliases(out);

	put(out, "\ntrace {\n\tmajor = 1;\n\tminor = 8;\n");
	put_uuid(out, trace->uuid);
	print(out, "\tbyte_order = %s;\n", PORT_BIG_ENDIAN ? "be" : "le");
	put(out, "\tpacket.header := struct {\n"
		 "\t\tu32 magic;\n"
		 "\t\tu8 uuid[16];\n"
		 "\t\tu32 stream_id;\n"
		 "\t\tu64 stream_instance_id;\n"
		 "\t};\n"
		 "};\n");

	put_env(out, trace);
	put_clock(out, &trace->clock);
	for (i = 0; i < ARRAY_SIZE(header_forms); i++)
		put_time_alias(out, &trace->clock, header_forms[i].time_bits);
	put_time_alias(out, &trace->clock, 64);

	put(out, "\nstruct packet_context {\n"
		 "\ttime64 timestamp_begin;\n"
		 "\ttime64 timestamp_end;\n"
		 "\tu64 content_size;\n"
		 "\tu64 packet_size;\n"
		 "\tu64 packet_seq_num;\n"
		 "\tu64 events_discarded;\n"
		 "\tu32 cpu_id;\n"
		 "};\n");
	for (i = 0; i < ARRAY_SIZE(header_forms); i++)
		put_event_header(out, &header_forms[i]);
}

void ctf_tsdl_stream(struct ctf_output *out, u32 stream_id,
		     enum ctf_header_form form, const struct ctf_type *context)
{
	print(out, "\nstream {\n\tid = %u;\n", stream_id);
	print(out, "\tevent.header := struct %s;\n", header_forms[form].name);
	put(out, "\tpacket.context := struct packet_context;\n");
	if (context) {
		put(out, "\tevent.context := ");
		put_struct(out, context, ctf_may_end_inside_byte(context));
		put(out, ";\n");
	}
	put(out, "};\n\n");
}

void ctf_tsdl_event(struct ctf_output *out, u32 stream_id, u32 id,
		    const char *name, const struct ctf_type *payload)
{
	put(out, "event { name = ");
	put_quoted(out, name);
	print(out, "; id = %u; stream_id = %u; fields := ", id, stream_id);
	put_struct(out, payload, ctf_may_end_inside_byte(payload));
	put(out, "; };\n");
}
