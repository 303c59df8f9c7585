/* SPDX-License-Identifier: GPL-2.0 */
/* Queries on field descriptions: kinds, alignment, dependencies, layout. */
#ifndef KTRAIL_LIB_CTF_LAYOUT_H
#define KTRAIL_LIB_CTF_LAYOUT_H

#include "lib/port.h"

/*
 * Packets are measured in bytes, and a reader takes bits left over after the
 * last event for another event. So the metadata of a payload that may end
 * inside a byte gains a last member of this name: empty, but byte-aligned.
 */
#define CTF_PADDING_NAME "_padding"

/* The element of an array or a sequence that reads as text. */
extern const struct ctf_type kt_ctf_char;

static inline bool ctf_is_repeated(const struct ctf_type *type)
{
	return type->kind == CTF_ARRAY || type->kind == CTF_SEQUENCE;
}

static inline bool ctf_has_element(const struct ctf_type *type)
{
	return ctf_is_repeated(type) || type->kind == CTF_OPTIONAL;
}

static inline bool ctf_has_selector(const struct ctf_type *type)
{
	return type->kind == CTF_SEQUENCE || type->kind == CTF_VARIANT ||
	       type->kind == CTF_OPTIONAL ||
	       (type->kind == CTF_BLOB && type->selector);
}

/* @type is an array, a sequence or a blob. */
static inline bool ctf_has_fixed_length(const struct ctf_type *type)
{
	return type->kind == CTF_ARRAY ||
	       (type->kind == CTF_BLOB && !type->selector);
}

/* Is @type an array or a sequence that reads as text? */
static inline bool ctf_is_text(const struct ctf_type *type)
{
	return ctf_is_repeated(type) && type->element->kind == CTF_INTEGER &&
	       type->element->is_text;
}

/* Strips all array and sequence dimensions from @type. */
static inline const struct ctf_type *ctf_innermost(const struct ctf_type *type)
{
	while (ctf_is_repeated(type))
		type = type->element;
	return type;
}

/* @type is a number of fixed size. */
static inline bool ctf_is_big_endian(const struct ctf_type *type)
{
	if (type->order == CTF_NATIVE)
		return PORT_BIG_ENDIAN;
	return type->order == CTF_BIG_ENDIAN;
}

static inline bool ctf_has_mappings(const struct ctf_type *type)
{
	return type->kind == CTF_ENUM || type->kind == CTF_BIT_ARRAY ||
	       type->kind == CTF_VARINT;
}

static inline bool ctf_has_fields(const struct ctf_type *type)
{
	return type->kind == CTF_STRUCT || type->kind == CTF_VARIANT;
}

/* Is @value in the range of @type, an integer of fixed size? */
static inline bool ctf_can_hold(const struct ctf_type *type, s64 value)
{
	if (type->is_signed)
		return !((value < 0 ? ~value : value) >> (type->bits - 1));
	return (u64)value >> (type->bits - 1) <= 1;
}

/* Would one declaration in the metadata serve for both valid types? */
bool kt_ctf_are_equal(const struct ctf_type *a, const struct ctf_type *b);

/* Among the first @count fields of @parent. NULL if it is not there. */
const struct ctf_field *kt_ctf_find_field(const struct ctf_type *parent,
					  u32 count, const char *name);

/* The first mapping of @type that has this @label, or NULL. */
const struct ctf_mapping *kt_ctf_find_label(const struct ctf_type *type,
					    const char *label);

/* Is a field of @type sized or selected by its sibling @name (NULL: any)? */
bool kt_ctf_depends_on(const struct ctf_type *type, const char *name);

/* Does a later member of @parent depend on the value of @field? */
bool kt_ctf_is_selector(const struct ctf_type *parent,
			const struct ctf_field *field);

/* The boundary on which a value of @type starts, in bits. */
unsigned int kt_ctf_align(const struct ctf_type *type);

/* What is wrong with where @payload's bits fall, or NULL. May set @field. */
const char *kt_ctf_layout_fault(const struct ctf_type *payload,
				const char **field);

/* @payload must have passed kt_ctf_layout_fault(). */
bool kt_ctf_may_end_inside_byte(const struct ctf_type *payload);

#endif
