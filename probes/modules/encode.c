// SPDX-License-Identifier: GPL-2.0
/*
 * Walks a description and its values side by side. The description alone
 * decides what is written, so no mistake in the values can give bytes that a
 * reader would take for something else.
 */
#include "probes/modules/modules.h"

#include <linux/bitops.h>
#include <linux/export.h>

#include "lib/ctf/bits.h"
#include "lib/ctf/layout.h"

/* The most elements that a payload can hold, at one bit each. */
#define ELEMENTS_MAX (KTRAIL_PAYLOAD_MAX * BITS_PER_BYTE)

/* The nearest struct, in which selectors are found. @index is being written. */
struct scope {
	const struct ctf_field *fields;
	const struct ktrail_value *values;
	u32 index;
};

/* Only the first @error is kept, and nothing is written after it. */
struct encoder {
	struct ctf_writer writer;
	struct scope scope;
	const char *error;
};

struct ktrail_element {
	struct encoder *encoder;
	const struct ctf_type *type;
	bool is_given;
};

static const char wrong_kind[] = "the value is of the wrong kind";
static const char too_large[] = "the payload exceeds 16 KiB";

/* Each put_*() returns false after an error. */
static bool fail(struct encoder *encoder, const char *error)
{
	if (!encoder->error)
		encoder->error = error;
	return false;
}

static bool fail_on_overflow(struct encoder *encoder)
{
	return !encoder->writer.overflow || fail(encoder, too_large);
}

static bool is_byte_aligned(const struct encoder *encoder)
{
	return !(encoder->writer.offset % BITS_PER_BYTE);
}

/* Nothing is aligned on more than a byte. */
static void align(struct encoder *encoder, const struct ctf_type *type)
{
	if (!is_byte_aligned(encoder))
		kt_ctf_write_padding(&encoder->writer, kt_ctf_align(type));
}

static bool is_number(const struct ctf_type *type)
{
	return BIT(type->kind) &
	       (BIT(CTF_INTEGER) | BIT(CTF_FLOAT) | BIT(CTF_ENUM) |
		BIT(CTF_BOOL) | BIT(CTF_BIT_ARRAY) | BIT(CTF_VARINT));
}

/* Is a value stored as its low bits, without conversion? */
static bool is_plain_number(const struct ctf_type *type)
{
	return is_number(type) && type->kind != CTF_BOOL &&
	       type->kind != CTF_VARINT;
}

static __always_inline bool put_number(struct encoder *encoder,
				       const struct ctf_type *type, u64 number)
{
	struct ctf_writer *writer = &encoder->writer;

	if (type->kind == CTF_BOOL)
		number = !!number;

	/* Whole bytes take one store. Later fields overwrite its excess. */
	if (likely(type->kind != CTF_VARINT &&
		   !((writer->offset | type->bits) % BITS_PER_BYTE) &&
		   writer->limit - writer->offset >= 64)) {
		if (ctf_is_big_endian(type))
			number = (__force u64)cpu_to_be64(number
							  << (64 - type->bits));
		else
			number = (__force u64)cpu_to_le64(number);
		memcpy(writer->data + writer->offset / BITS_PER_BYTE, &number,
		       sizeof(number));
		writer->offset += type->bits;
		return true;
	}
	kt_ctf_write_number(writer, type, number);
	return fail_on_overflow(encoder);
}

/* Returns @type's selector, and sets *@value to what a reader will see. */
static const struct ctf_type *selector_of(const struct encoder *encoder,
					  const struct ctf_type *type,
					  u64 *value)
{
	const struct scope *scope = &encoder->scope;
	const struct ctf_type *selector;
	u32 i = scope->index;

	while (strcmp(scope->fields[--i].name, type->selector))
		;
	selector = &scope->fields[i].type;
	*value = scope->values[i].number;
	if (selector->kind != CTF_BOOL)
		*value &= GENMASK_ULL(selector->bits - 1, 0);
	return selector;
}

/* @type is an array, a sequence or a blob. */
static u64 length_of(const struct encoder *encoder, const struct ctf_type *type)
{
	u64 length = type->count;

	if (!ctf_has_fixed_length(type))
		selector_of(encoder, type, &length);
	return length;
}

/*
 * Copies at most @limit bytes of a text, and no NUL. Its length is taken from
 * the copy, since the original may be changing.
 */
static size_t copy_text(struct encoder *encoder,
			const struct ktrail_value *value, size_t limit,
			bool *is_whole)
{
	struct ctf_writer *writer = &encoder->writer;
	char *to = (char *)writer->data + ctf_writer_size(writer);
	const char *text = value->data ?: "(null)";
	size_t max = value->data ? value->count : SIZE_MAX;
	/* Not a size_t, for which GCC imagines a copy of all memory. */
	unsigned int length = strnlen(text, min(max, limit + 1));

	*is_whole = length <= limit;
	length = min_t(size_t, length, limit);
	memcpy(to, text, length);
	return strnlen(to, length);
}

static size_t room_left(const struct encoder *encoder)
{
	return KTRAIL_PAYLOAD_MAX - ctf_writer_size(&encoder->writer);
}

/* Ends a field of @size bytes, of which @length are in place, with NULs. */
static void end_text(struct encoder *encoder, size_t length, size_t size)
{
	struct ctf_writer *writer = &encoder->writer;
	size_t start = ctf_writer_size(writer);

	memset(writer->data + start + length, 0, size - length);
	writer->offset = (u64)(start + size) * BITS_PER_BYTE;
}

static bool put_string(struct encoder *encoder,
		       const struct ktrail_value *value)
{
	size_t room = room_left(encoder), length;
	bool is_whole;

	if (!room)
		return fail(encoder, too_large);
	length = copy_text(encoder, value, room - 1, &is_whole);
	end_text(encoder, length, length + 1);
	return is_whole || fail(encoder, too_large);
}

static bool put_padded_text(struct encoder *encoder,
			    const struct ktrail_value *value, u64 size)
{
	bool is_whole;

	if (size > room_left(encoder))
		return fail(encoder, too_large);
	end_text(encoder, copy_text(encoder, value, size, &is_whole), size);
	return is_whole || fail(encoder, "the text is longer than the field");
}

static u64 item_at(const struct ktrail_value *array, u32 i)
{
	u64 item;

	switch (array->item_size) {
	case sizeof(u8):
		item = ((const u8 *)array->data)[i];
		break;
	case sizeof(u16):
		item = ((const u16 *)array->data)[i];
		break;
	case sizeof(u32):
		item = ((const u32 *)array->data)[i];
		break;
	default:
		return ((const u64 *)array->data)[i];
	}
	if (array->is_signed)
		item = sign_extend64(item,
				     array->item_size * BITS_PER_BYTE - 1);
	return item;
}

static bool put_bytes(struct encoder *encoder, const struct ktrail_value *array)
{
	kt_ctf_write_bytes(&encoder->writer, array->data,
			   (size_t)array->count * array->item_size);
	return fail_on_overflow(encoder);
}

static bool put_array(struct encoder *encoder, const struct ctf_type *element,
		      const struct ktrail_value *array)
{
	bool has_same_size = element->bits == array->item_size * BITS_PER_BYTE;
	u32 i;

	if (!is_number(element) || array->item_size > sizeof(u64) ||
	    (element->kind == CTF_FLOAT && !has_same_size))
		return fail(encoder, wrong_kind);
	if (is_plain_number(element) && has_same_size &&
	    is_byte_aligned(encoder) &&
	    ctf_is_big_endian(element) == PORT_BIG_ENDIAN)
		return put_bytes(encoder, array);

	for (i = 0; i < array->count; i++)
		if (!put_number(encoder, element, item_at(array, i)))
			return false;
	return true;
}

static bool put_bitmap(struct encoder *encoder, const struct ctf_type *element,
		       const struct ktrail_value *value)
{
	const unsigned long *bitmap = value->data;
	u32 i;

	if (!is_number(element) || element->kind == CTF_FLOAT)
		return fail(encoder, wrong_kind);

	/* Packed little-endian bits can be written a long at a time. */
	if (kt_ctf_align(element) == 1 && element->bits == 1 &&
	    !ctf_is_big_endian(element)) {
		for (i = 0; i < value->count; i += BITS_PER_LONG)
			kt_ctf_write_bits(&encoder->writer, bitmap[BIT_WORD(i)],
					  min_t(u32, value->count - i,
						BITS_PER_LONG),
					  false);
		return fail_on_overflow(encoder);
	}

	for (i = 0; i < value->count; i++)
		if (!put_number(encoder, element, test_bit(i, bitmap)))
			return false;
	return true;
}

static bool put_value(struct encoder *encoder, const struct ctf_type *type,
		      const struct ktrail_value *value);

void ktrail_put(struct ktrail_element *element, struct ktrail_value value)
{
	if (element->is_given)
		fail(element->encoder, "ktrail_put() was called twice");
	else
		put_value(element->encoder, element->type, &value);
	element->is_given = true;
}
EXPORT_SYMBOL_GPL(ktrail_put);

static bool put_by_callback(struct encoder *encoder,
			    const struct ctf_type *type,
			    const struct ktrail_value *value)
{
	const struct __ktrail_each *each = value->data;
	u32 i;

	for (i = 0; i < value->count && !encoder->error; i++) {
		struct ktrail_element element = { encoder, type };

		if (each->give)
			each->give(&element, each->data, i);
		if (!element.is_given)
			fail(encoder, "ktrail_put() was not called");
	}
	return !encoder->error;
}

static bool put_group(struct encoder *encoder, const struct ctf_type *element,
		      const struct ktrail_value *group)
{
	const struct ktrail_value *values = group->data;
	u32 i;

	for (i = 0; i < group->count; i++)
		if (!put_value(encoder, element, &values[i]))
			return false;
	return true;
}

/* An array, sequence or blob. */
static bool put_elements(struct encoder *encoder, const struct ctf_type *type,
			 const struct ktrail_value *value)
{
	const bool is_blob = type->kind == CTF_BLOB;
	u64 length = length_of(encoder, type);

	align(encoder, type);
	if (value->kind == __KTRAIL_TEXT && ctf_is_text(type))
		return put_padded_text(encoder, value, length);

	if (value->kind < __KTRAIL_ARRAY ||
	    (is_blob &&
	     (value->kind != __KTRAIL_ARRAY || value->item_size != 1)))
		return fail(encoder, wrong_kind);
	if (value->count != length)
		return fail(encoder,
			    "the number of elements is not the field's length");
	if (length > ELEMENTS_MAX)
		return fail(encoder, too_large);
	if (!length)
		return true;
	if (!value->data)
		return fail(encoder, "the elements are at NULL");

	switch (value->kind) {
	case __KTRAIL_ARRAY:
		return is_blob ? put_bytes(encoder, value) :
				 put_array(encoder, type->element, value);
	case __KTRAIL_BITMAP:
		return put_bitmap(encoder, type->element, value);
	case __KTRAIL_GROUP:
		return put_group(encoder, type->element, value);
	case __KTRAIL_EACH:
		return put_by_callback(encoder, type->element, value);
	default:
		return fail(encoder, wrong_kind);
	}
}

/* On an error the scope is not restored, so that it names the bad field. */
static bool put_struct(struct encoder *encoder, const struct ctf_type *type,
		       const struct ktrail_value *group)
{
	const struct ktrail_value *values = group->data;
	const struct scope outer = encoder->scope;
	u32 i;

	if (group->kind != __KTRAIL_GROUP)
		return fail(encoder, wrong_kind);
	if (group->count != type->count)
		return fail(encoder,
			    "the number of values is not that of the fields");

	align(encoder, type);
	encoder->scope = (struct scope){ type->fields, values };
	for (i = 0; i < type->count; i++) {
		encoder->scope.index = i;
		if (!put_value(encoder, &type->fields[i].type, &values[i]))
			return false;
	}
	encoder->scope = outer;
	return true;
}

static bool put_variant(struct encoder *encoder, const struct ctf_type *type,
			const struct ktrail_value *value)
{
	const struct ctf_mapping *mapping;
	const struct ctf_field *option;
	const struct ctf_type *tag;
	u64 number;

	tag = selector_of(encoder, type, &number);
	for (mapping = tag->mappings; mapping < tag->mappings + tag->count;
	     mapping++) {
		if (number < (u64)mapping->first || number > (u64)mapping->last)
			continue;
		for (option = type->fields; option < type->fields + type->count;
		     option++)
			if (!strcmp(option->name, mapping->label))
				return put_value(encoder, &option->type, value);
	}
	return fail(encoder, "the tag's value has no option");
}

static bool put_value(struct encoder *encoder, const struct ctf_type *type,
		      const struct ktrail_value *value)
{
	u64 is_present;

	switch ((enum ctf_kind)type->kind) {
	case CTF_INTEGER:
	case CTF_ENUM:
	case CTF_BOOL:
	case CTF_BIT_ARRAY:
	case CTF_VARINT:
		if (value->kind == __KTRAIL_INT)
			return put_number(encoder, type, value->number);
		break;
	case CTF_FLOAT:
		if (value->kind == __KTRAIL_FLOAT)
			return put_number(encoder, type, value->number);
		break;
	case CTF_STRING:
		if (value->kind == __KTRAIL_TEXT)
			return put_string(encoder, value);
		break;
	case CTF_ARRAY:
	case CTF_SEQUENCE:
	case CTF_BLOB:
		return put_elements(encoder, type, value);
	case CTF_STRUCT:
		return put_struct(encoder, type, value);
	case CTF_VARIANT:
		return put_variant(encoder, type, value);
	case CTF_OPTIONAL:
		selector_of(encoder, type, &is_present);
		return !is_present || put_value(encoder, type->element, value);
	}
	return fail(encoder, wrong_kind);
}

size_t kt_encode(void *to, const struct ctf_type *payload,
		 const struct ktrail_value *values, struct ctf_fault *fault)
{
	struct encoder encoder = {};
	const struct scope *scope = &encoder.scope;

	ctf_writer_init(&encoder.writer, to, KTRAIL_PAYLOAD_MAX);
	put_struct(&encoder, payload, values);
	fault->reason = encoder.error;
	fault->field = scope->fields ? scope->fields[scope->index].name :
				       "(payload)";
	return ctf_writer_size(&encoder.writer);
}
