// SPDX-License-Identifier: GPL-2.0
/*
 * A kind that only CTF 2 has is declared as older kinds that take the same
 * bytes. What TSDL cannot say about a field follows it in a comment.
 */
#include "lib/ctf/tsdl_types.h"
#include "lib/ctf/layout.h"

/* As babeltrace2 shows such a value. */
#define UNLABELLED "<unknown>"

static size_t string_char(const char *text)
{
	u8 c = *text;

	return c >= ' ' && c <= '~' && c != '"' && c != '\\' &&
	       !(c == '*' && text[1] == '/');
}

/* Octal ends after three digits; hexadecimal would run on. */
static void escape_in_string(struct ctf_output *out, u8 byte)
{
	kt_ctf_print(out, byte == '"' || byte == '\\' ? "\\%c" : "\\%03o",
		     byte);
}

void kt_tsdl_put_quoted(struct ctf_output *out, const char *text)
{
	kt_ctf_put(out, "\"");
	kt_ctf_put_escaped(out, text, string_char, escape_in_string);
	kt_ctf_put(out, "\"");
}

/*
 * Readers strip one leading underscore, which keeps a name apart from the
 * keywords. Three keywords begin with one themselves.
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
	/* ctf2ctf warns about each integer without it. */
	kt_ctf_print(out, " base = %u;", ctf_base(type));
	if (type->is_text)
		kt_ctf_put(out, " encoding = UTF8;");
	put_order(out, type);
	kt_ctf_put(out, " }");
}

void kt_tsdl_put_aliases(struct ctf_output *out)
{
	const struct ctf_alias *alias;

	for (alias = kt_ctf_aliases; alias->name; alias++) {
		kt_ctf_put(out, "typealias ");
		put_integer_in_full(out, &alias->type);
		kt_ctf_print(out, " := %s;\n", alias->name);
	}
}

void kt_tsdl_put_integer(struct ctf_output *out, const struct ctf_type *type)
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

	kt_tsdl_put_integer(out, &integer);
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

/* All of them, for a comment. */
static void put_mappings(struct ctf_output *out, const struct ctf_type *type)
{
	u32 i;

	for (i = 0; i < type->count; i++) {
		const struct ctf_mapping *mapping = &type->mappings[i];

		kt_ctf_put(out, i ? ", " : " { ");
		kt_tsdl_put_quoted(out, mapping->label);
		put_range(out, type, mapping->first, mapping->last);
	}
	kt_ctf_put(out, " }");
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

static void put_enum(struct ctf_output *out, const struct ctf_type *type)
{
	const char *separator = " { ";
	u32 i;

	/* As in a list of error codes, most values would then have no label. */
	if (count_declarable(type) <= type->count / 2) {
		kt_tsdl_put_integer(out, type);
		return;
	}

	kt_ctf_put(out, "enum : ");
	kt_tsdl_put_integer(out, type);
	for (i = 0; i < type->count; i++) {
		const struct ctf_mapping *mapping = &type->mappings[i];

		if (!is_declarable(mapping))
			continue;
		kt_ctf_put(out, separator);
		kt_tsdl_put_quoted(out, mapping->label);
		put_range(out, type, mapping->first, mapping->last);
		separator = ", ";
	}
	put_unlabelled(out, type);
	kt_ctf_put(out, " }");
}

/* Readers match a tag's labels with the options' names as they are written. */
static void put_tag(struct ctf_output *out, const struct ctf_type *type)
{
	u32 i;

	kt_ctf_put(out, "enum : ");
	kt_tsdl_put_integer(out, type);
	for (i = 0; i < type->count; i++) {
		const struct ctf_mapping *mapping = &type->mappings[i];

		kt_ctf_put(out, i ? ", \"" : " { \"");
		put_name(out, mapping->label);
		kt_ctf_put(out, "\"");
		put_range(out, type, mapping->first, mapping->last);
	}
	kt_ctf_put(out, " }");
}

static void put_bool(struct ctf_output *out, const struct ctf_type *type)
{
	kt_ctf_put(out, "enum : ");
	put_bits(out, type, 10);
	kt_ctf_print(out, " { \"false\" = 0, \"true\" = 1 ... %llu }",
		     ctf_last_labelled(type));
}

/* A byte's last bit is the length of a sequence that holds the next byte. */
static void put_varint(struct ctf_output *out, const struct ctf_type *type)
{
	static const struct ctf_type digit =
		CTF_HEX(7, .order = CTF_LITTLE_ENDIAN, .align = BITS_PER_BYTE);
	static const struct ctf_type more =
		CTF_UINT(1, .order = CTF_LITTLE_ENDIAN);
	unsigned int i;

	for (i = 0; i < CTF_VARINT_MAX; i++) {
		kt_ctf_put(out, "struct { ");
		kt_tsdl_put_integer(out, &digit);
		kt_ctf_put(out, type->is_signed ? " sleb128; " : " uleb128; ");
		kt_tsdl_put_integer(out, &more);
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
		kt_tsdl_put_quoted(out, attribute->space);
		kt_ctf_put(out, " ");
		kt_tsdl_put_quoted(out, attribute->name);
		kt_ctf_put(out, " = ");
		if (attribute->text)
			kt_tsdl_put_quoted(out, attribute->text);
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
		kt_tsdl_put_quoted(out, type->media_type);
		kt_ctf_put(out, " */");
	}
	if ((type->kind == CTF_ENUM && count_declarable(type) < type->count) ||
	    ((type->kind == CTF_BIT_ARRAY || type->kind == CTF_VARINT) &&
	     type->count)) {
		kt_ctf_put(out, type->kind == CTF_BIT_ARRAY ? " /* flags" :
							      " /* mappings");
		put_mappings(out, type);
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
		kt_tsdl_put_integer(out, type);
		break;
	case CTF_FLOAT:
		put_float(out, type);
		break;
	case CTF_ENUM:
		if (is_tag)
			put_tag(out, type);
		else
			put_enum(out, type);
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

void kt_tsdl_put_scope(struct ctf_output *out, const struct ctf_type *type)
{
	put_struct(out, type, kt_ctf_may_end_inside_byte(type));
	kt_ctf_put(out, ";");
	put_attributes(out, type);
}
