// SPDX-License-Identifier: GPL-2.0
/*
 * Sequences, variants and optionals make a field's position depend on the
 * values before it. So each after_*() maps the set of bit positions within a
 * byte at which a value may start to the set at which it may end. A set is a
 * mask in which bit n means that n bits of the byte are used. The low byte of
 * the mask is for little-endian bits, the next for big-endian ones.
 */
#include "lib/ctf/layout.h"

const struct ctf_type kt_ctf_char = CTF_UINT(8, .is_text = true);

static bool are_same_text(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

static bool are_same_attribute(const struct ctf_attribute *a,
			       const struct ctf_attribute *b)
{
	return are_same_text(a->space, b->space) &&
	       are_same_text(a->name, b->name) &&
	       are_same_text(a->text, b->text) && a->number == b->number;
}

static bool are_same_mapping(const struct ctf_mapping *a,
			     const struct ctf_mapping *b)
{
	return are_same_text(a->label, b->label) && a->first == b->first &&
	       a->last == b->last;
}

bool kt_ctf_are_equal(const struct ctf_type *a, const struct ctf_type *b)
{
	/* The members before the pointers are numbers, with no padding. */
	bool is_same = !memcmp(a, b, offsetof(struct ctf_type, element)) &&
		       are_same_text(a->selector, b->selector);
	u32 i;

	for (i = 0; is_same && i < a->nr_attributes; i++)
		is_same = are_same_attribute(&a->attributes[i],
					     &b->attributes[i]);
	for (i = 0; is_same && ctf_has_mappings(a) && i < a->count; i++)
		is_same = are_same_mapping(&a->mappings[i], &b->mappings[i]);
	for (i = 0; is_same && ctf_has_fields(a) && i < a->count; i++)
		is_same = !strcmp(a->fields[i].name, b->fields[i].name) &&
			  kt_ctf_are_equal(&a->fields[i].type,
					   &b->fields[i].type);

	if (is_same && ctf_has_element(a))
		return kt_ctf_are_equal(a->element, b->element);
	return is_same && (a->kind != CTF_BLOB ||
			   are_same_text(a->media_type, b->media_type));
}

#define ON_BOUNDARY 1U
#define BIG_ENDIAN_SHIFT BITS_PER_BYTE

/* Nested arrays of bit fields multiply the work. Real payloads need less. */
#define MAX_STEPS (1U << 20)

struct walk {
	u32 steps;
	const char *field;
	const char *clash;
};

const struct ctf_field *kt_ctf_find_field(const struct ctf_type *parent,
					  u32 count, const char *name)
{
	u32 i;

	for (i = 0; i < count; i++) {
		const struct ctf_field *field = &parent->fields[i];

		if (field->name && !strcmp(field->name, name))
			return field;
	}
	return NULL;
}

const struct ctf_mapping *kt_ctf_find_label(const struct ctf_type *type,
					    const char *label)
{
	u32 i;

	for (i = 0; i < type->count; i++) {
		if (!strcmp(type->mappings[i].label, label))
			return &type->mappings[i];
	}
	return NULL;
}

/* A struct within @type has selectors of its own, and so is not searched. */
bool kt_ctf_depends_on(const struct ctf_type *type, const char *name)
{
	u32 i;

	if (ctf_has_selector(type) && (!name || !strcmp(type->selector, name)))
		return true;
	if (ctf_has_element(type))
		return kt_ctf_depends_on(type->element, name);
	for (i = 0; type->kind == CTF_VARIANT && i < type->count; i++) {
		if (kt_ctf_depends_on(&type->fields[i].type, name))
			return true;
	}
	return false;
}

bool kt_ctf_is_selector(const struct ctf_type *parent,
			const struct ctf_field *field)
{
	const struct ctf_field *later = field;

	while (parent->kind == CTF_STRUCT &&
	       ++later < parent->fields + parent->count) {
		if (kt_ctf_depends_on(&later->type, field->name))
			return true;
	}
	return false;
}

unsigned int kt_ctf_align(const struct ctf_type *type)
{
	unsigned int align;
	u32 i;

	type = ctf_innermost(type);
	switch (type->kind) {
	case CTF_STRING:
	case CTF_VARINT:
	case CTF_BLOB:
		return BITS_PER_BYTE;
	case CTF_VARIANT:
	case CTF_OPTIONAL:
		/* Only what is chosen is aligned. */
		return 1;
	case CTF_STRUCT:
		align = type->align ?: 1;
		for (i = 0; i < type->count; i++) {
			unsigned int member =
				kt_ctf_align(&type->fields[i].type);

			align = max(align, member);
		}
		return align;
	default:
		if (type->align)
			return type->align;
		return type->bits % BITS_PER_BYTE ? 1 : BITS_PER_BYTE;
	}
}

static unsigned int position_bit(unsigned int offset, bool big_endian)
{
	offset %= BITS_PER_BYTE;
	if (!offset)
		return ON_BOUNDARY;
	return 1U << (offset + (big_endian ? BIG_ENDIAN_SHIFT : 0));
}

static unsigned int after_padding(unsigned int from, unsigned int align)
{
	unsigned int to = 0, i;

	for (i = 0; from >> i; i++) {
		if (from >> i & 1)
			to |= position_bit(ALIGN(i % BITS_PER_BYTE, align),
					   i >= BIG_ENDIAN_SHIFT);
	}
	return to;
}

static unsigned int after_number(struct walk *walk, unsigned int from,
				 const struct ctf_type *type)
{
	bool big_endian = ctf_is_big_endian(type);
	unsigned int to = 0, i;

	for (i = 0; from >> i; i++) {
		if (!(from >> i & 1))
			continue;
		if (position_bit(i, big_endian) != 1U << i && !walk->clash)
			walk->clash = walk->field;
		to |= position_bit(i + type->bits, big_endian);
	}
	return to;
}

static unsigned int after_type(struct walk *walk, unsigned int from,
			       const struct ctf_type *type);

static unsigned int after_elements(struct walk *walk, unsigned int from,
				   const struct ctf_type *element, u32 count)
{
	while (count--) {
		unsigned int to = after_type(walk, from, element);

		if (to == from)
			break;
		from = to;
	}
	return from;
}

/* After any multiple of @stride elements, including zero. */
static unsigned int after_strides(struct walk *walk, unsigned int from,
				  const struct ctf_type *element, u32 stride)
{
	unsigned int known;

	do {
		known = from;
		from |= after_elements(walk, from, element, stride);
	} while (from != known);
	return from;
}

/* Positions recur after eight elements, which spares walking a long array. */
static unsigned int after_array(struct walk *walk, unsigned int from,
				const struct ctf_type *array)
{
	if (array->count <= 2 * BITS_PER_BYTE)
		return after_elements(walk, from, array->element, array->count);

	from = after_elements(walk, from, array->element,
			      BITS_PER_BYTE + array->count % BITS_PER_BYTE);
	return after_strides(walk, from, array->element, BITS_PER_BYTE);
}

static unsigned int after_field(struct walk *walk, unsigned int from,
				const struct ctf_field *field)
{
	walk->field = field->name;
	return after_type(walk, from, &field->type);
}

static unsigned int after_type(struct walk *walk, unsigned int from,
			       const struct ctf_type *type)
{
	unsigned int to = 0;
	u32 i;

	if (++walk->steps > MAX_STEPS)
		return from;

	from = after_padding(from, kt_ctf_align(type));
	switch (type->kind) {
	case CTF_STRING:
	case CTF_VARINT:
	case CTF_BLOB:
		return from;
	case CTF_OPTIONAL:
		return from | after_type(walk, from, type->element);
	case CTF_ARRAY:
		return after_array(walk, from, type);
	case CTF_SEQUENCE:
		return after_strides(walk, from, type->element, 1);
	case CTF_STRUCT:
		for (i = 0; i < type->count; i++)
			from = after_field(walk, from, &type->fields[i]);
		return from;
	case CTF_VARIANT:
		for (i = 0; i < type->count; i++)
			to |= after_field(walk, from, &type->fields[i]);
		return to;
	default:
		return after_number(walk, from, type);
	}
}

const char *kt_ctf_layout_fault(const struct ctf_type *payload,
				const char **field)
{
	struct walk walk = {};

	after_type(&walk, ON_BOUNDARY, payload);
	if (walk.steps > MAX_STEPS)
		return "arrays of odd bits nest too deeply";
	*field = walk.clash;
	return walk.clash ? "byte order changes inside a byte" : NULL;
}

bool kt_ctf_may_end_inside_byte(const struct ctf_type *payload)
{
	struct walk walk = {};

	return after_type(&walk, ON_BOUNDARY, payload) != ON_BOUNDARY;
}
