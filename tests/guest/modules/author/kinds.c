// SPDX-License-Identifier: GPL-2.0
/* Every kind of field, given in every way that it can be. */
#include "author.h"

#define BE .order = CTF_BIG_ENDIAN
#define LE .order = CTF_LITTLE_ENDIAN

/* clang-format off */
static const struct ctf_mapping levels[] = {
	{ "below", -100, -1 }, { "zero", 0, 0 }, { "above", 1, 100 },
};
static const struct ctf_mapping rights[] = {
	{ "read", 0, 0 }, { "write", 1, 1 },
};
static const struct ctf_attribute notes[] = {
	{ "example.org", "unit", "ms" }, { "example.org", "scale", .number = -3 },
};

static const struct ctf_field number_fields[] = {
	{ "u3", CTF_UINT(3, LE) },
	{ "s5", CTF_SINT(5, LE) },
	{ "big4", CTF_UINT(4, BE) },
	{ "big13", CTF_SINT(13, BE) },
	{ "big24", CTF_HEX(24, BE) },
	{ "cut", CTF_UINT(8) },
	{ "u64", CTF_UINT(64, BE) },
	{ "s64", CTF_SINT(64, LE, CTF_ATTRIBUTES(notes)) },
	{ "level", CTF_ENUM_OF(9, levels, .is_signed = true) },
	{ "single", CTF_REAL(32, BE) },
	{ "double", CTF_REAL(64) },
	{ "yes", CTF_BOOLEAN(1) },
	{ "no", CTF_BOOLEAN(8) },
	{ "bits", CTF_BITS(12) },
	{ "rights", CTF_FLAGS_OF(2, rights) },
	{ "last", CTF_UINT(1) },
};

static const struct ctf_field varint_fields[] = {
	{ "bit", CTF_UINT(1) },
	{ "small", CTF_VAR_UINT() },
	{ "large", CTF_VAR_UINT() },
	{ "negative", CTF_VAR_SINT() },
};

static const struct ctf_type letter = CTF_UINT(8, .is_text = true);
static const struct ctf_type text = CTF_TEXT, single = CTF_REAL(32);
static const struct ctf_type s32_type = CTF_SINT(32), big16 = CTF_UINT(16, BE);
static const struct ctf_type bit = CTF_UINT(1), flag = CTF_BOOLEAN(8);
static const struct ctf_type row = CTF_SEQUENCE_OF(&s32_type, "n");

static const struct ctf_field list_fields[] = {
	{ "odd", CTF_UINT(3) },
	{ "string", CTF_TEXT },
	{ "part", CTF_TEXT },
	{ "null", CTF_TEXT },
	{ "padded", CTF_ARRAY_OF(&letter, 6) },
	{ "full", CTF_ARRAY_OF(&letter, 4) },
	{ "n", CTF_UINT(2) },
	{ "word", CTF_SEQUENCE_OF(&letter, "n") },
	{ "widened", CTF_SEQUENCE_OF(&s32_type, "n") },
	{ "swapped", CTF_SEQUENCE_OF(&big16, "n") },
	{ "floats", CTF_ARRAY_OF(&single, 1) },
	{ "flags", CTF_ARRAY_OF(&flag, 3) },
	{ "bits", CTF_ARRAY_OF(&bit, 70) },
	{ "texts", CTF_SEQUENCE_OF(&text, "n") },
	{ "rows", CTF_ARRAY_OF(&row, 2) },
	{ "none", CTF_UINT(8) },
	{ "empty", CTF_SEQUENCE_OF(&s32_type, "none") },
	{ "magic", CTF_STATIC_BLOB(3) },
	{ "image", CTF_DYNAMIC_BLOB("n", .media_type = "image/png") },
};

static const struct ctf_field point_fields[] = {
	{ "x", CTF_SINT(4) }, { "y", CTF_SINT(16) },
};
static const struct ctf_mapping choices[] = {
	{ "text", 0, 0 }, { "number", 1, 1 }, { "point", 2, 100 },
};
static const struct ctf_field options[] = {
	{ "point", CTF_STRUCT_OF(point_fields) },
	{ "text", CTF_TEXT },
	{ "number", CTF_UINT(3) },
};
static const struct ctf_field item_fields[] = {
	{ "tag", CTF_ENUM_OF(8, choices) },
	{ "value", CTF_VARIANT_OF(options, "tag") },
	{ "has_note", CTF_BOOLEAN(1) },
	{ "note", CTF_OPTIONAL_OF(&text, "has_note") },
};
static const struct ctf_type item = CTF_STRUCT_OF(item_fields);
static const struct ctf_field nested_fields[] = {
	{ "n", CTF_UINT(8) },
	{ "items", CTF_SEQUENCE_OF(&item, "n") },
	{ "after", CTF_SEQUENCE_OF(&bit, "n") },
};

static const struct ctf_mapping odd_labels[] = { { "a \"b\"\\", 1, 1 } };
static const struct ctf_field odd_options[] = { { "a \"b\"\\", CTF_UINT(8) } };
static const struct ctf_field odd_fields[] = {
	{ "struct", CTF_UINT(8) },
	{ "_Bool", CTF_UINT(8) },
	{ "9 lives", CTF_ENUM_OF(8, odd_labels) },
	{ "caf\xc3\xa9", CTF_VARIANT_OF(odd_options, "9 lives") },
	{ "\"\n\xff", CTF_SEQUENCE_OF(&bit, "struct") },
};

static const struct ctf_field no_fields[] = {};

enum { NUMBERS, VARINTS, LISTS, NESTED, ODD, EMPTY, NR_EVENTS };
static struct ktrail_module_event events[NR_EVENTS] = {
	KTRAIL_EVENT_INIT("author_numbers", number_fields, CTF_ATTRIBUTES(notes)),
	KTRAIL_EVENT_INIT("author_varints", varint_fields),
	KTRAIL_EVENT_INIT("author_lists", list_fields),
	KTRAIL_EVENT_INIT("author_nested", nested_fields),
	KTRAIL_EVENT_INIT("author_\"odd\" \\ {name}", odd_fields),
	KTRAIL_EVENT_INIT("author_empty", no_fields),
};

static noinline void emit_numbers(void)
{
	ktrail_emit(&events[NUMBERS],
		ktrail_int(5), ktrail_int(-16), ktrail_int(9), ktrail_int(-4000),
		ktrail_int(0xabcdef), ktrail_int(0x1234),
		ktrail_int(U64_MAX - 1), ktrail_int(S64_MIN), ktrail_int(-7),
		ktrail_float_bits(0x3fc00000), ktrail_float_bits(0xc002000000000000),
		ktrail_int(256), ktrail_int(false), ktrail_int(0x801), ktrail_int(2),
		ktrail_int(1));
	ktrail_emit(&events[VARINTS],
		ktrail_int(1), ktrail_int(5), ktrail_int(U64_MAX), ktrail_int(-300));
}

static noinline void emit_lists(void)
{
	static const unsigned long bitmap[BITS_TO_LONGS(70)] = {
		[0] = 5, [BIT_WORD(69)] = BIT_MASK(69) | BIT_MASK(70),
	};
	static const s8 small[] = { -2, 3 };
	static const u16 ports[] = { 80, 443 };
	static const s32 words[] = { -70000, 1 };
	static const u32 half = 0x3f000000;

	ktrail_emit(&events[LISTS],
		ktrail_int(7),
		ktrail_text("whole"), ktrail_text_n("partial", 4), ktrail_text(NULL),
		ktrail_text("ab"), ktrail_text("full"),
		ktrail_int(2), ktrail_text("hi"),
		ktrail_array(small, 2), ktrail_array(ports, 2), ktrail_array(&half, 1),
		ktrail_bitmap(bitmap, 3), ktrail_bitmap(bitmap, 70),
		ktrail_group(ktrail_text("a"), ktrail_text("b")),
		ktrail_group(ktrail_array(words, 2),
			     ktrail_group(ktrail_int(8), ktrail_int(9))),
		ktrail_int(0), ktrail_bytes(NULL, 0),
		ktrail_bytes("\1\0\2", 3), ktrail_bytes("\x89P", 2));
}

static void give_item(struct ktrail_element *element, const void *data, size_t index)
{
	int tag = ((const int *)data)[index];

	ktrail_put(element, ktrail_group(
		ktrail_int(tag),
		tag > 1 ? ktrail_group(ktrail_int(-1), ktrail_int(tag)) :
		tag == 1 ? ktrail_int(6) : ktrail_text("nothing"),
		ktrail_int(tag == 1), tag == 1 ? ktrail_text("low") : ktrail_none()));
}

static noinline void emit_others(void)
{
	static const int tags[] = { 100, 0, 1 };

	ktrail_emit(&events[NESTED],
		ktrail_int(3), ktrail_each(give_item, tags, 3), ktrail_bytes("\1\0\1", 3));
	ktrail_emit(&events[ODD],
		ktrail_int(1), ktrail_int(2), ktrail_int(1), ktrail_int(4),
		ktrail_group(ktrail_int(1)));
	ktrail_emit(&events[EMPTY]);
}
/* clang-format on */

int emit_kinds(void)
{
	int i, error = 0;

	for (i = 0; i < NR_EVENTS && !error; i++)
		error = ktrail_register(&events[i]);
	emit_numbers();
	emit_lists();
	emit_others();
	for (i = 0; i < NR_EVENTS; i++)
		ktrail_unregister(&events[i]);
	return error;
}
