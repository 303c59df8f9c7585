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
	return ctf_utf8_char(text);
}

static void escape_in_string(struct ctf_output *out, u8 byte)
{
	if (isascii(byte))
		ctf_print(out, is_control(byte) ? "\\u%04x" : "\\%c", byte);
	else
		ctf_spell_byte(out, byte);
}

void json_put_quoted(struct ctf_output *out, const char *text)
{
	ctf_put(out, "\"");
	ctf_put_escaped(out, text, string_char, escape_in_string);
	ctf_put(out, "\"");
}

void json_put_entry(struct ctf_output *out, const char *name, const char *text,
		    s64 number)
{
	json_put_quoted(out, name);
	ctf_put(out, ":");
	if (text)
		json_put_quoted(out, text);
	else
		ctf_print(out, "%lld", number);
}

void json_add_text(struct ctf_output *out, const char *name, const char *text)
{
	ctf_put(out, ",");
	json_put_entry(out, name, text, 0);
}

/*
 * Trace Compass puts an alias's class in place of every string that equals its
 * name, such as the member "u64" of an epoll_event. No C name has a hyphen.
 */
void json_add_alias(struct ctf_output *out, const char *name, const char *alias)
{
	ctf_print(out, ",\"%s\":\"k-%s\"", name, alias);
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

	json_put_quoted(out, space);
	for (i = 0; i < type->nr_attributes; i++) {
		const struct ctf_attribute *attribute = &type->attributes[i];

		if (strcmp(attribute->space, space))
			continue;
		ctf_put(out, separator);
		json_put_entry(out, attribute->name, attribute->text,
			       attribute->number);
		separator = ",";
	}
	ctf_put(out, "}");
}

void json_add_attributes(struct ctf_output *out, const struct ctf_type *type)
{
	u32 i;

	for (i = 0; i < type->nr_attributes; i++) {
		if (!is_first_of_space(type, i))
			continue;
		ctf_put(out, i ? "," : ",\"attributes\":{");
		put_space(out, type, type->attributes[i].space);
	}
	if (type->nr_attributes)
		ctf_put(out, "}");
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
		ctf_put(out, separator);
		ctf_put_value(out, type, mapping->first);
		ctf_put(out, ",");
		ctf_put_value(out, type, mapping->last);
		separator = "],[";
	}
	ctf_put(out, "]]");
}

static void add_mappings(struct ctf_output *out, const char *name,
			 const struct ctf_type *type)
{
	u32 i;

	if (!type->count)
		return;
	ctf_print(out, ",\"%s\":{", name);
	for (i = 0; i < type->count; i++) {
		if (!is_first_of_label(type, i))
			continue;
		if (i)
			ctf_put(out, ",");
		json_put_quoted(out, type->mappings[i].label);
		ctf_put(out, ":");
		put_ranges(out, type, type->mappings[i].label);
	}
	ctf_put(out, "}");
}

static void add_selector(struct ctf_output *out, const char *purpose,
			 const struct ctf_type *type)
{
	ctf_print(out, ",\"%s-field-location\":{\"path\":[", purpose);
	json_put_quoted(out, type->selector);
	ctf_put(out, "]}");
}

static void open_number(struct ctf_output *out, const char *name,
			const struct ctf_type *type)
{
	ctf_print(out, "{\"type\":\"fixed-length-%s\",\"length\":%u", name,
		  type->bits);
	ctf_print(out, ",\"byte-order\":\"%s-endian\",\"alignment\":%u",
		  ctf_is_big_endian(type) ? "big" : "little", ctf_align(type));
}

void json_open_integer(struct ctf_output *out, const struct ctf_type *type)
{
	const char *name = type->is_signed ? "signed-integer" :
					     "unsigned-integer";

	if (type->kind == CTF_VARINT)
		ctf_print(out, "{\"type\":\"variable-length-%s\"", name);
	else
		open_number(out, name, type);
	if (ctf_base(type) != 10)
		ctf_print(out, ",\"preferred-display-base\":%u", type->base);
	if (type->kind != CTF_INTEGER)
		add_mappings(out, "mappings", type);
}

/* An array, a sequence or a blob. */
static void open_sized(struct ctf_output *out, const char *name,
		       const struct ctf_type *type)
{
	if (ctf_has_fixed_length(type)) {
		ctf_print(out, "{\"type\":\"static-length-%s\",\"length\":%u",
			  name, type->count);
	} else {
		ctf_print(out, "{\"type\":\"dynamic-length-%s\"", name);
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
	return field->type.kind == CTF_BOOL && ctf_is_selector(parent, field) &&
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

	ctf_put(out, index ? ",{\"name\":" : "{\"name\":");
	json_put_quoted(out, field->name);
	if (is_integer_flag(parent, field))
		add_integer_flag(out, &field->type);
	else
		add_class(out, "field-class", &field->type, scope);
}

static void open_struct(struct ctf_output *out, const struct ctf_type *type,
			bool pad_to_byte)
{
	u32 i;

	ctf_put(out, "{\"type\":\"structure\",\"member-classes\":[");
	for (i = 0; i < type->count; i++) {
		open_field(out, type, i, type);
		ctf_put(out, "}");
	}
	if (pad_to_byte)
		ctf_put(out,
			",{\"name\":\"" CTF_PADDING_NAME "\",\"field-class\":"
			"{\"type\":\"structure\",\"minimum-alignment\":8}}");
	ctf_put(out, "]");
	if (type->align)
		ctf_print(out, ",\"minimum-alignment\":%u", type->align);
}

static void open_variant(struct ctf_output *out, const struct ctf_type *type,
			 const struct ctf_type *scope)
{
	const struct ctf_field *tag =
		ctf_find_field(scope, scope->count, type->selector);
	u32 i;

	ctf_put(out, "{\"type\":\"variant\"");
	add_selector(out, "selector", type);
	ctf_put(out, ",\"options\":[");
	for (i = 0; i < type->count; i++) {
		open_field(out, type, i, scope);
		ctf_put(out, ",\"selector-field-ranges\":");
		put_ranges(out, &tag->type, type->fields[i].name);
		ctf_put(out, "}");
	}
	ctf_put(out, "]");
}

static void open_optional(struct ctf_output *out, const struct ctf_type *type,
			  const struct ctf_type *scope)
{
	const struct ctf_field *flag =
		ctf_find_field(scope, scope->count, type->selector);

	ctf_put(out, "{\"type\":\"optional\"");
	add_selector(out, "selector", type);
	if (is_integer_flag(scope, flag))
		ctf_print(out, ",\"selector-field-ranges\":[[1,%llu]]",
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
		json_open_integer(out, type);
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
		ctf_put(out, "{\"type\":\"null-terminated-string\"");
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
			json_add_text(out, "media-type", type->media_type);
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
	const char *alias = is_plain ? ctf_find_alias(type) : NULL;

	if (alias) {
		json_add_alias(out, name, alias);
		return;
	}
	ctf_print(out, ",\"%s\":", name);
	open_class(out, type, scope);
	json_add_attributes(out, type);
	ctf_put(out, "}");
}

void json_open_scope(struct ctf_output *out, const struct ctf_type *type)
{
	open_struct(out, type, ctf_may_end_inside_byte(type));
}
