// SPDX-License-Identifier: GPL-2.0
#include "tools/read/decode.h"

#include <glib.h>

enum form {
	FORM_SIGNED,
	FORM_UNSIGNED,
	FORM_BOOLEAN,
	FORM_BITS,
	FORM_FLOAT,
	FORM_DOUBLE,
	FORM_STRING,
	FORM_BLOB,
	FORM_STRUCT,
	FORM_ARRAY,
	FORM_OPTION,
	FORM_VARIANT,
	FORM_UNKNOWN,
};

/* @parts are a struct's members, a variant's options, or the one thing that it holds. */
struct shape {
	struct value model;
	enum form form;
	bool has_labels;
	size_t nr_parts;
	struct shape *parts;
};

static bool names_descriptor(const char *name)
{
	static const char *const others[] = { "fildes", "fdin",	  "fdout",
					      "fd_in",	"fd_out", NULL };

	return (g_str_has_suffix(name, "fd") && strcmp(name, "max_fd")) ||
	       g_strv_contains(others, name);
}

static void describe_integer(struct shape *shape, const bt_field_class *class)
{
	bt_field_class_type type = bt_field_class_get_type(class);
	int base = bt_field_class_integer_get_preferred_display_base(class);
	bool is_signed = bt_field_class_type_is(
		type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER);

	shape->form = is_signed ? FORM_SIGNED : FORM_UNSIGNED;
	shape->has_labels =
		bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ENUMERATION);
	if (is_signed)
		shape->model.kind = VALUE_SIGNED;
	else if (base == BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_DECIMAL)
		shape->model.kind = VALUE_UNSIGNED;
	else if (base == BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_OCTAL)
		shape->model.kind = VALUE_OCTAL;
	else
		shape->model.kind = VALUE_HEX;
}

static void set_form(struct shape *shape, enum form form, enum value_kind kind,
		     size_t nr_parts)
{
	shape->form = form;
	shape->model.kind = kind;
	shape->nr_parts = nr_parts;
	shape->parts = g_new0(struct shape, nr_parts);
}

static void describe(struct shape *shape, const bt_field_class *class,
		     const char *name);

static void describe_members(struct shape *shape, const bt_field_class *class)
{
	set_form(shape, FORM_STRUCT, VALUE_STRUCT,
		 bt_field_class_structure_get_member_count(class));
	for (size_t i = 0; i < shape->nr_parts; i++) {
		const bt_field_class_structure_member *member =
			bt_field_class_structure_borrow_member_by_index_const(
				class, i);

		describe(
			&shape->parts[i],
			bt_field_class_structure_member_borrow_field_class_const(
				member),
			g_intern_string(
				bt_field_class_structure_member_get_name(
					member)));
	}
}

/* A variant or an option becomes what it holds, under its own name. */
static void describe_options(struct shape *shape, const bt_field_class *class)
{
	set_form(shape, FORM_VARIANT, VALUE_ABSENT,
		 bt_field_class_variant_get_option_count(class));
	for (size_t i = 0; i < shape->nr_parts; i++)
		describe(
			&shape->parts[i],
			bt_field_class_variant_option_borrow_field_class_const(
				bt_field_class_variant_borrow_option_by_index_const(
					class, i)),
			shape->model.name);
}

static void describe(struct shape *shape, const bt_field_class *class,
		     const char *name)
{
	bt_field_class_type type = bt_field_class_get_type(class);

	shape->model = (struct value){ .name = name, .span = 1 };
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_INTEGER)) {
		describe_integer(shape, class);
	} else if (type == BT_FIELD_CLASS_TYPE_STRING) {
		set_form(shape, FORM_STRING, VALUE_TEXT, 0);
	} else if (type == BT_FIELD_CLASS_TYPE_STRUCTURE) {
		describe_members(shape, class);
	} else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ARRAY)) {
		set_form(shape, FORM_ARRAY, VALUE_LIST, 1);
		describe(shape->parts,
			 bt_field_class_array_borrow_element_field_class_const(
				 class),
			 NULL);
	} else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_VARIANT)) {
		describe_options(shape, class);
	} else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_OPTION)) {
		set_form(shape, FORM_OPTION, VALUE_ABSENT, 1);
		describe(shape->parts,
			 bt_field_class_option_borrow_field_class_const(class),
			 name);
	} else if (type == BT_FIELD_CLASS_TYPE_BOOL) {
		set_form(shape, FORM_BOOLEAN, VALUE_UNSIGNED, 0);
	} else if (type == BT_FIELD_CLASS_TYPE_BIT_ARRAY) {
		set_form(shape, FORM_BITS, VALUE_HEX, 0);
	} else if (type == BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL) {
		set_form(shape, FORM_FLOAT, VALUE_REAL, 0);
	} else if (type == BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL) {
		set_form(shape, FORM_DOUBLE, VALUE_REAL, 0);
#ifdef HAVE_BLOBS
	} else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_BLOB)) {
		set_form(shape, FORM_BLOB, VALUE_LIST, 0);
#endif
	} else {
		set_form(shape, FORM_UNKNOWN, VALUE_ABSENT, 0);
	}
}

struct shape *shape_create(const bt_field_class *class, bool is_of_call)
{
	struct shape *shape = g_new0(struct shape, 1);

	if (class)
		describe(shape, class, NULL);
	else
		set_form(shape, FORM_STRUCT, VALUE_STRUCT, 0);

	for (size_t i = 0; is_of_call && i < shape->nr_parts; i++) {
		struct value *model = &shape->parts[i].model;

		model->is_descriptor = value_is_integer(model) &&
				       names_descriptor(model->name);
	}
	return shape;
}

static void free_parts(struct shape *shape)
{
	for (size_t i = 0; i < shape->nr_parts; i++)
		free_parts(&shape->parts[i]);
	g_free(shape->parts);
}

void shape_free(struct shape *shape)
{
	free_parts(shape);
	g_free(shape);
}

/* The result lasts until the next claim. */
static struct value *claim(struct value_buffer *buffer, size_t count)
{
	buffer->count += count;
	if (buffer->count > buffer->room) {
		buffer->room = 2 * buffer->count;
		buffer->values =
			g_renew(struct value, buffer->values, buffer->room);
	}
	return buffer->values + buffer->count - count;
}

/* Release 2.0.4 leaves an earlier event's text in a string that is empty. */
const char *decode_text(const bt_field *field)
{
	return bt_field_string_get_length(field) ?
		       bt_field_string_get_value(field) :
		       "";
}

static const char *find_label(const struct shape *shape, const bt_field *field)
{
	bt_field_class_enumeration_mapping_label_array labels;
	uint64_t count = 0;

	if (shape->form == FORM_SIGNED)
		bt_field_enumeration_signed_get_mapping_labels(field, &labels,
							       &count);
	else
		bt_field_enumeration_unsigned_get_mapping_labels(field, &labels,
								 &count);
	return count ? g_intern_string(labels[0]) : NULL;
}

static uint64_t add_text(struct value_buffer *buffer, const bt_field *field)
{
	const char *text = decode_text(field);
	size_t length = strlen(text);

	memcpy(claim(buffer, length / sizeof(struct value) + 1), text,
	       length + 1);
	return length;
}

#ifdef HAVE_BLOBS
static uint64_t add_bytes(struct value_buffer *buffer, const bt_field *field)
{
	const uint8_t *bytes = bt_field_blob_get_data_const(field);
	uint64_t length = bt_field_blob_get_length(field);

	for (uint64_t i = 0; i < length; i++)
		*claim(buffer, 1) = (struct value){ .number = bytes[i],
						    .span = 1,
						    .kind = VALUE_HEX };
	return length;
}
#endif

static void add(struct value_buffer *buffer, const struct shape *shape,
		const bt_field *field)
{
	struct value value = shape->model;
	size_t place = buffer->count;

	if (shape->form == FORM_VARIANT)
		return add(
			buffer,
			&shape->parts[bt_field_variant_get_selected_option_index(
				field)],
			bt_field_variant_borrow_selected_option_field_const(
				field));
	if (shape->form == FORM_OPTION &&
	    bt_field_option_borrow_field_const(field))
		return add(buffer, shape->parts,
			   bt_field_option_borrow_field_const(field));

	claim(buffer, 1);
	switch (shape->form) {
	case FORM_SIGNED:
		value.number = bt_field_integer_signed_get_value(field);
		break;
	case FORM_UNSIGNED:
		value.number = bt_field_integer_unsigned_get_value(field);
		break;
	case FORM_BOOLEAN:
		value.number = bt_field_bool_get_value(field);
		break;
	case FORM_BITS:
		value.number = bt_field_bit_array_get_value_as_integer(field);
		break;
	case FORM_FLOAT:
		value.real = bt_field_real_single_precision_get_value(field);
		break;
	case FORM_DOUBLE:
		value.real = bt_field_real_double_precision_get_value(field);
		break;
	case FORM_STRING:
		value.number = add_text(buffer, field);
		break;
#ifdef HAVE_BLOBS
	case FORM_BLOB:
		value.number = add_bytes(buffer, field);
		break;
#endif
	case FORM_STRUCT:
		for (size_t i = 0; i < shape->nr_parts; i++)
			add(buffer, &shape->parts[i],
			    bt_field_structure_borrow_member_field_by_index_const(
				    field, i));
		break;
	case FORM_ARRAY:
		value.number = bt_field_array_get_length(field);
		for (uint64_t i = 0; i < value.number; i++)
			add(buffer, shape->parts,
			    bt_field_array_borrow_element_field_by_index_const(
				    field, i));
		break;
	default:
		break;
	}

	if (shape->has_labels)
		value.label = find_label(shape, field);
	value.span = buffer->count - place;
	buffer->values[place] = value;
}

struct value *decode(struct value_buffer *buffer, const struct shape *shape,
		     const bt_field *field)
{
	buffer->count = 0;
	add(buffer, shape, field);
	return buffer->values;
}

struct value *value_copy(struct value_buffer *buffer, const struct value *value)
{
	buffer->count = 0;
	return memcpy(claim(buffer, value->span), value,
		      value->span * sizeof(*value));
}
