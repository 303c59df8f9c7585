/* SPDX-License-Identifier: GPL-2.0 */
/* Random descriptions of every kind, for random_trace.c. */
#ifndef KTRAIL_TESTS_RANDOM_TYPES_H
#define KTRAIL_TESTS_RANDOM_TYPES_H

#include "lib/ctf/check.h"
#include "lib/ctf/layout.h"
#include "tests/unit/unit.h"

#define MAX_NESTING 4
#define MAX_FIELDS 7
#define MAX_ELEMENTS 3
#define MAX_TEXT 12

static struct prng prng;

/*
 * Keywords, the metadata's own names, names an underscore apart, and names that
 * one language or both cannot hold as they are.
 */
static const char *const names[] = {
	"x",
	"_x",
	"__x",
	"_x_length",
	"struct",
	"a \"b\" \\",
	"event",
	"align",
	"u32",
	"9",
	"id",
	"v",
	"\xff\xc0\x80",
	"timestamp",
	"Bool",
	"_Bool",
	"true",
	"ipv4",
	"Complex",
	"caf\xc3\xa9",
	"Imaginary",
	"false",
	"string",
	"*/\n\x1e",
	"padding",
	"more",
	"x.y[0]",
	"\xf0\x9f\x90\xa7\xed\xa0\x80\xe2\x82",
};

static u64 below(u64 limit)
{
	return prng_below(&prng, limit);
}

static bool one_in(u64 n)
{
	return !below(n);
}

/* Descriptions last as long as the program. */
static void *allocate(size_t size)
{
	static u64 pool[1 << 20];
	static size_t used;
	void *memory = &pool[used];

	used += ALIGN(size, sizeof(u64)) / sizeof(u64);
	CHECK(used <= ARRAY_SIZE(pool));
	return memory;
}

/* Never empty: babeltrace2 2.0 shows an earlier text for an empty one. */
static char *random_text(char *text, size_t size)
{
	static const char awkward[] = "\"\\\n\t07x%/* ";

	for (size_t i = 0; i < size; i++)
		text[i] = one_in(2) ? (char)(1 + below(255)) :
				      awkward[below(sizeof(awkward) - 1)];
	text[size] = '\0';
	return text;
}

static const char *new_text(void)
{
	return random_text(allocate(MAX_TEXT + 1), 1 + below(MAX_TEXT));
}

/* A number's values in rising order: rank 0 is the least that it can hold. */
static u64 last_rank(const struct ctf_type *type)
{
	return UINT64_MAX >> (64 - type->bits);
}

static u64 value_at(const struct ctf_type *type, u64 rank)
{
	return type->is_signed ? rank - (1ULL << (type->bits - 1)) : rank;
}

/* From @first to @last, favouring both ends. */
static u64 between(u64 first, u64 last)
{
	if (one_in(3))
		return one_in(2) ? first : last;
	if (last - first == UINT64_MAX)
		return prng_next(&prng);
	return first + below(last - first + 1);
}

static struct ctf_type random_integer(void)
{
	static const u8 bases[] = { 0, 0, 2, 8, 10, 16, 16 };
	struct ctf_type type = { .kind = CTF_INTEGER };

	type.bits = one_in(2) ? 8U << below(4) : 1 + below(64);
	type.order = one_in(2) ? CTF_NATIVE : 1 + below(2);
	type.base = bases[below(ARRAY_SIZE(bases))];
	type.is_signed = one_in(2);
	type.align = one_in(3) ? 1 << below(8) : 0;
	return type;
}

static struct ctf_type random_float(void)
{
	struct ctf_type type = random_integer();

	type.kind = CTF_FLOAT;
	type.bits = one_in(2) ? 32 : 64;
	return type;
}

/* Each range lies in its own quarter of the values, unless they may overlap. */
static struct ctf_type random_enum(bool is_tag)
{
	struct ctf_mapping *mappings = allocate(4 * sizeof(*mappings));
	struct ctf_type type = random_integer();
	size_t name = below(ARRAY_SIZE(names));

	type.kind = CTF_ENUM;
	type.is_signed &= !is_tag;
	type.bits = max(type.bits, 2);
	type.count = 1 + below(4);
	type.mappings = mappings;
	for (u32 i = 0; i < type.count; i++) {
		u64 quarter = last_rank(&type) / 4 + 1;
		u64 start = is_tag ? i * quarter : 0;
		u64 end = is_tag ? start + quarter - 1 : last_rank(&type);
		u64 first = between(start, end);

		mappings[i].first = value_at(&type, first);
		mappings[i].last = value_at(&type, between(first, end));
		if (i && one_in(4))
			mappings[i].label = mappings[below(i)].label;
		else if (is_tag)
			mappings[i].label = names[name++ % ARRAY_SIZE(names)];
		else
			mappings[i].label = new_text();
	}
	return type;
}

static struct ctf_type random_bool(void)
{
	struct ctf_type type = random_integer();

	type.kind = CTF_BOOL;
	type.is_signed = false;
	return type;
}

static struct ctf_type random_bit_array(void)
{
	struct ctf_mapping *flags = allocate(3 * sizeof(*flags));
	struct ctf_type type = random_bool();

	type.kind = CTF_BIT_ARRAY;
	type.count = below(4);
	type.mappings = flags;
	for (u32 i = 0; i < type.count; i++) {
		flags[i].label = i && one_in(4) ? flags[0].label : new_text();
		flags[i].first = below(type.bits);
		flags[i].last = between(flags[i].first, type.bits - 1);
	}
	return type;
}

/* Its size means nothing to the writers, and bounds the values chosen here. */
static struct ctf_type random_varint(void)
{
	struct ctf_type type = one_in(3) ? random_enum(false) :
					   random_integer();

	type.kind = CTF_VARINT;
	return type;
}

static void add_attributes(struct ctf_type *type)
{
	struct ctf_attribute *list = allocate(3 * sizeof(*list));
	static const char *const keys[] = { "k", "*/ \"\xc3\xa9\"", "emf-uri" };

	type->nr_attributes = one_in(5) ? 1 + below(3) : 0;
	type->attributes = list;
	for (u32 i = 0; i < type->nr_attributes; i++) {
		list[i].space = keys[below(2)];
		list[i].name = keys[i];
		list[i].text = one_in(2) ? new_text() : NULL;
		list[i].number = between(0, UINT64_MAX) + INT64_MIN;
	}
}

/* The selectors that the nearest struct has declared so far, or NULL. */
struct selectors {
	const struct ctf_field *length;
	const struct ctf_field *tag;
	const struct ctf_field *flag;
};

static struct ctf_type random_type(const struct selectors *selectors,
				   unsigned int nesting);

static struct ctf_type random_struct(unsigned int nesting)
{
	struct ctf_field *fields = allocate(MAX_FIELDS * sizeof(*fields));
	struct ctf_type type = { .kind = CTF_STRUCT, .fields = fields };
	size_t name = below(ARRAY_SIZE(names));
	size_t step = one_in(2) ? 1 : ARRAY_SIZE(names) - 1;
	struct selectors selectors = {};

	type.align = one_in(4) ? 1 << below(8) : 0;
	type.count = below(MAX_FIELDS + 1);
	for (u32 i = 0; i < type.count; i++) {
		struct ctf_field *field = &fields[i];

		name += step;
		field->name = names[name % ARRAY_SIZE(names)];
		if (!selectors.length && one_in(3)) {
			field->type = random_integer();
			field->type.is_signed = false;
			selectors.length = field;
		} else if (!selectors.tag && one_in(3)) {
			field->type = random_enum(true);
			selectors.tag = field;
		} else if (!selectors.flag && one_in(4)) {
			field->type = random_bool();
			selectors.flag = field;
		} else {
			field->type = random_type(&selectors, nesting + 1);
		}
	}
	return type;
}

static struct ctf_type random_variant(const struct selectors *selectors,
				      unsigned int nesting)
{
	const struct ctf_type *tag = &selectors->tag->type;
	struct ctf_field *options = allocate(tag->count * sizeof(*options));
	struct ctf_type type = { .kind = CTF_VARIANT,
				 .fields = options,
				 .selector = selectors->tag->name };

	for (u32 i = 0; i < tag->count; i++) {
		if (kt_ctf_find_field(&type, type.count,
				      tag->mappings[i].label))
			continue;
		options[type.count].name = tag->mappings[i].label;
		options[type.count].type = random_type(selectors, nesting + 1);
		type.count++;
	}
	return type;
}

static struct ctf_type random_repeated(const struct selectors *selectors,
				       unsigned int nesting)
{
	struct ctf_type *element = allocate(sizeof(*element));
	struct ctf_type type = CTF_ARRAY_OF(element, 1 + below(MAX_ELEMENTS));

	if (selectors->length && !one_in(3)) {
		type.kind = CTF_SEQUENCE;
		type.selector = selectors->length->name;
	}
	if (one_in(6))
		*element = (struct ctf_type)CTF_UINT(8, .is_text = true,
						     .is_signed = one_in(2));
	else
		*element = random_type(selectors, nesting + 1);
	return type;
}

static struct ctf_type random_optional(const struct selectors *selectors,
				       unsigned int nesting)
{
	struct ctf_type *element = allocate(sizeof(*element));

	*element = random_type(selectors, nesting + 1);
	return (struct ctf_type)CTF_OPTIONAL_OF(element, selectors->flag->name);
}

static struct ctf_type random_blob(const struct selectors *selectors)
{
	struct ctf_type type = CTF_STATIC_BLOB(1 + below(MAX_ELEMENTS));

	if (selectors->length && !one_in(3))
		type.selector = selectors->length->name;
	if (one_in(2))
		type.media_type = new_text();
	return type;
}

static struct ctf_type random_kind(const struct selectors *selectors,
				   unsigned int nesting)
{
	if (nesting < MAX_NESTING) {
		if (selectors->tag && one_in(3))
			return random_variant(selectors, nesting);
		if (selectors->flag && one_in(3))
			return random_optional(selectors, nesting);
		if (one_in(3))
			return random_repeated(selectors, nesting);
		if (one_in(3))
			return random_struct(nesting);
	}
	switch (below(9)) {
	case 0:
		return random_float();
	case 1:
		return random_enum(false);
	case 2:
		return (struct ctf_type)CTF_TEXT;
	case 3:
		return random_bool();
	case 4:
		return random_bit_array();
	case 5:
		return random_varint();
	case 6:
		return random_blob(selectors);
	default:
		return random_integer();
	}
}

static struct ctf_type random_type(const struct selectors *selectors,
				   unsigned int nesting)
{
	struct ctf_type type = random_kind(selectors, nesting);

	add_attributes(&type);
	return type;
}

/* The check sifts out clashing byte orders and names, and hidden selectors. */
static struct ctf_type random_payload(void)
{
	struct ctf_fault fault;
	struct ctf_type type;

	for (;;) {
		type = random_struct(0);
		add_attributes(&type);
		if (kt_ctf_is_valid(&type, &fault))
			return type;
		CHECK(strstr(fault.reason, "inside a byte") ||
		      strstr(fault.reason, "underscore") ||
		      strstr(fault.reason, "earlier member"));
	}
}

#endif
