// SPDX-License-Identifier: GPL-2.0
/*
 * Each open_*() leaves its class's object open, and each add_*() puts members
 * into such an object. @scope is the nearest struct, where selectors are.
 */
#include "lib/ctf/json_types.h"
#include "lib/ctf/layout.h"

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

void kt_json_put_quoted(struct ctf_output *out, const char *text)
{
	kt_ctf_put(out, "\"");
	kt_ctf_put_escaped(out, text, string_char, escape_in_string);
	kt_ctf_put(out, "\"");
}

void kt_json_put_entry(struct ctf_output *out, const char *name,
		       const char *text, s64 number)
{
	kt_json_put_quoted(out, name);
	kt_ctf_put(out, ":");
	if (text)
		kt_json_put_quoted(out, text);
	else
		kt_ctf_print(out, "%lld", number);
}

void kt_json_add_text(struct ctf_output *out, const char *name,
		      const char *text)
{
	kt_ctf_put(out, ",");
	kt_json_put_entry(out, name, text, 0);
}

/*
 * Trace Compass puts an alias's class in place of every string that equals its
 * name, such as the member "u64" of an epoll_event. No C name has a hyphen.
 */
void kt_json_add_alias(struct ctf_output *out, const char *name,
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

	kt_json_put_quoted(out, space);
	for (i = 0; i < type->nr_attributes; i++) {
		const struct ctf_attribute *attribute = &type->attributes[i];

		if (strcmp(attribute->space, space))
			continue;
		kt_ctf_put(out, separator);
		kt_json_put_entry(out, attribute->name, attribute->text,
				  attribute->number);
		separator = ",";
	}
	kt_ctf_put(out, "}");
}

void kt_json_add_attributes(struct ctf_output *out, const struct ctf_type *type)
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

static bool is_first_of_label(const struct ctf_type *type, u32 index)
{
	u32 i;

	for (i = 0; i < index; i++) {
		if (!strcmp(type->mappings[i].label,
			    type->mappings[index].label))
			return false;
	}
	return true;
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
		if (!is_first_of_label(type, i))
			continue;
		if (i)
			kt_ctf_put(out, ",");
		kt_json_put_quoted(out, type->mappings[i].label);
		kt_ctf_put(out, ":");
		put_ranges(out, type, type->mappings[i].label);
	}
	kt_ctf_put(out, "}");
}

static void add_selector(struct ctf_output *out, const char *purpose,
			 const struct ctf_type *type)
{
	kt_ctf_print(out, ",\"%s-field-location\":{\"path\":[", purpose);
	kt_json_put_quoted(out, type->selector);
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

void kt_json_open_integer(struct ctf_output *out, const struct ctf_type *type)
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
	kt_json_put_quoted(out, field->name);
	if (is_integer_flag(parent, field))
		add_integer_flag(out, &field->type);
	else
		add_class(out, "field-class", &field->type, scope);
}

static void open_struct(struct ctf_output *out, const struct ctf_type *type,
			bool pad_to_byte)
{
	u32 i;

	kt_ctf_put(out, "{\"type\":\"structure\",\"member-classes\":[");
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
		kt_json_open_integer(out, type);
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
			kt_json_add_text(out, "media-type", type->media_type);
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
		kt_json_add_alias(out, name, alias);
		return;
	}
	kt_ctf_print(out, ",\"%s\":", name);
	open_class(out, type, scope);
	kt_json_add_attributes(out, type);
	kt_ctf_put(out, "}");
}

void kt_json_open_scope(struct ctf_output *out, const struct ctf_type *type)
{
	open_struct(out, type, kt_ctf_may_end_inside_byte(type));
}
