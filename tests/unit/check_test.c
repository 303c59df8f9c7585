// SPDX-License-Identifier: GPL-2.0
/* Each refusal names its field and its reason; the nearest good case passes. */
#include "lib/ctf/check.h"
#include "lib/ctf/layout.h"
#include "tests/unit/unit.h"

#define FIELDS(...) ((const struct ctf_field[]){ __VA_ARGS__ })
#define LABELS(...) ((const struct ctf_mapping[]){ __VA_ARGS__ })
#define TYPE(...) (&(const struct ctf_type)__VA_ARGS__)
#define STRUCT(...) CTF_STRUCT_OF(FIELDS(__VA_ARGS__))
#define VARIANT(tag, ...) CTF_VARIANT_OF(FIELDS(__VA_ARGS__), tag)
#define PAYLOAD(...) TYPE(STRUCT(__VA_ARGS__))
#define LITTLE(n) CTF_UINT(n, .order = CTF_LITTLE_ENDIAN, .align = 1)
#define BIG(n) CTF_UINT(n, .order = CTF_BIG_ENDIAN, .align = 1)

#define ACCEPTS(...) CHECK(accepts(PAYLOAD(__VA_ARGS__)))
#define REFUSES(field, words, ...) \
	CHECK(refuses(PAYLOAD(__VA_ARGS__), field, words))

static const struct ctf_type byte = CTF_UINT(8);
static const struct ctf_field length = { "n", CTF_UINT(8) };
static const struct ctf_mapping a_or_b[] = { { "a", 0, 0 }, { "b", 1, 9 } };
static const struct ctf_field tag = { "t", CTF_ENUM_OF(8, a_or_b) };
static const struct ctf_field a = { "a", CTF_TEXT }, b = { "b", CTF_TEXT };

static bool accepts(const struct ctf_type *payload)
{
	struct ctf_fault fault;

	return kt_ctf_is_valid(payload, &fault);
}

static bool refuses(const struct ctf_type *payload, const char *field,
		    const char *words)
{
	struct ctf_fault fault;

	return !kt_ctf_is_valid(payload, &fault) &&
	       !strcmp(fault.field, field) && strstr(fault.reason, words);
}

static void test_payloads(void)
{
	CHECK(accepts(TYPE({ .kind = CTF_STRUCT })));
	CHECK(refuses(NULL, "(payload)", "not a struct"));
	CHECK(refuses(&byte, "(payload)", "not a struct"));
	REFUSES("x", "kind", { "x", { .kind = CTF_OPTIONAL + 1 } });
	REFUSES("x", "missing", { "x", { .kind = CTF_STRUCT, .count = 1 } });
	REFUSES("x", "alignment", { "x", { .kind = CTF_STRUCT, .align = 3 } });
}

static void test_names(void)
{
	ACCEPTS({ "x", byte }, { "_x", byte }, { "struct", STRUCT(a) }, a);
	ACCEPTS({ "1x", byte }, { "x.y", byte }, { "x y", byte },
		{ "\xe9", byte });
	REFUSES("(unnamed)", "empty", { NULL, byte });
	REFUSES("", "empty", { "", byte });
	REFUSES("x_x2ey", "spelt", { "x.y", byte }, { "x_x2ey", byte });
	REFUSES("\xc3\xa9", "spelt", { "_xc3\xa9", byte },
		{ "\xc3\xa9", byte });
	REFUSES("a", "twice", { "s", STRUCT(a, b, a) });
	REFUSES("x", "underscore", { "_x", byte }, { "x", byte });
	REFUSES("xff", "underscore", { "\xff", byte }, { "xff", byte });
	REFUSES("__padding", "reserved", { "__padding", byte });
	REFUSES("_padding", "reserved", { "_padding", byte });
}

static void test_numbers(void)
{
	ACCEPTS({ "x", CTF_UINT(1) }, { "y", CTF_SINT(64, .align = 256) });
	REFUSES("x", "size", { "x", CTF_UINT(0) });
	REFUSES("x", "size", { "x", CTF_UINT(65) });
	REFUSES("x", "size", { "x", { .kind = CTF_FLOAT, .bits = 16 } });
	REFUSES("x", "alignment", { "x", CTF_UINT(8, .align = 24) });
	REFUSES("x", "base", { "x", CTF_UINT(8, .base = 3) });
	REFUSES("x", "byte order", { "x", CTF_UINT(8, .order = 3) });
	REFUSES("x", "text", { "x", CTF_UINT(16, .is_text = true) });
	REFUSES("x", "text", { "x", CTF_UINT(8, .is_text = true, .align = 1) });
}

static const char *range_fault(u8 bits, bool is_signed, s64 first, s64 last)
{
	const struct ctf_mapping list[] = { { "label", first, last } };
	const struct ctf_field fields[] = {
		{ "x", CTF_ENUM_OF(bits, list, .is_signed = is_signed) },
	};
	struct ctf_fault fault;

	if (kt_ctf_is_valid(TYPE(CTF_STRUCT_OF(fields)), &fault))
		return "none";
	return fault.reason;
}

static void test_enumerations(void)
{
	CHECK(strstr(range_fault(3, false, 0, 7), "none"));
	CHECK(strstr(range_fault(3, false, 0, 8), "fit"));
	CHECK(strstr(range_fault(3, false, -1, 0), "fit"));
	CHECK(strstr(range_fault(3, true, -4, 3), "none"));
	CHECK(strstr(range_fault(3, true, -5, 3), "fit"));
	CHECK(strstr(range_fault(3, true, -4, 4), "fit"));
	CHECK(strstr(range_fault(64, true, INT64_MIN, INT64_MAX), "none"));
	CHECK(strstr(range_fault(64, false, 0, -1), "none"));
	CHECK(strstr(range_fault(64, true, 0, -1), "ends before"));
	REFUSES("x", "no labels", { "x", { .kind = CTF_ENUM, .bits = 8 } });
	REFUSES("x", "empty", { "x", CTF_ENUM_OF(8, LABELS({ "", 0, 0 })) });
	REFUSES("x", "spelt",
		{ "x",
		  CTF_ENUM_OF(8, LABELS({ "_xe9", 0, 0 }, { "\xe9", 1, 1 })) });
}

static void test_arrays_and_sequences(void)
{
	const struct ctf_type sequence = CTF_SEQUENCE_OF(&byte, "n");

	ACCEPTS(length, { "x", sequence }, { "y", CTF_ARRAY_OF(&sequence, 2) });
	REFUSES("x", "no elements", { "x", CTF_ARRAY_OF(&byte, 0) });
	REFUSES("x", "missing", { "x", CTF_ARRAY_OF(NULL, 1) });
	REFUSES("x", "size", { "x", CTF_ARRAY_OF(TYPE(CTF_UINT(0)), 1) });
	REFUSES("x", "earlier", length, { "x", CTF_SEQUENCE_OF(&byte, NULL) });
	REFUSES("x", "earlier", { "x", sequence }, length);
	REFUSES("n", "earlier", { "n", sequence });
	REFUSES("x", "earlier", length, { "s", STRUCT({ "x", sequence }) });
	REFUSES("x", "unsigned", { "n", CTF_SINT(8) }, { "x", sequence });
	REFUSES("x", "unsigned", { "n", CTF_TEXT }, { "x", sequence });
}

static void test_variants(void)
{
	const struct ctf_mapping overlap[] = { { "a", 0, 1 }, { "b", 1, 2 } };
	const struct ctf_field counted = { "b", CTF_SEQUENCE_OF(&byte, "n") };
	const struct ctf_field hidden = { "b", CTF_SEQUENCE_OF(&byte, "a") };
	const struct ctf_field v = { "v", VARIANT("t", a, b) };

	ACCEPTS(tag, v);
	ACCEPTS(tag, length, { "v", VARIANT("t", a, counted) });
	ACCEPTS({ "t", CTF_ENUM_OF(8, overlap) });
	REFUSES("v", "overlap", { "t", CTF_ENUM_OF(8, overlap) }, v);
	REFUSES("v", "earlier", v, tag);
	REFUSES("v", "enumeration", { "t", byte }, v);
	REFUSES("v", "signed",
		{ "t", CTF_ENUM_OF(8, a_or_b, .is_signed = true) }, v);
	REFUSES("v", "no option", tag, { "v", VARIANT("t", a) });
	REFUSES("v", "no label", tag, { "v", VARIANT("t", a, b, length) });
	REFUSES("a", "twice", tag, { "v", VARIANT("t", a, b, a) });
	REFUSES("b", "earlier", tag, { "a", byte },
		{ "v", VARIANT("t", a, hidden) });
}

static void test_ctf2_kinds(void)
{
	const struct ctf_field flag = { "f", CTF_BOOLEAN(1) };
	const struct ctf_field maybe = { "x", CTF_OPTIONAL_OF(&byte, "f") };

	ACCEPTS(flag, maybe, length, { "y", CTF_DYNAMIC_BLOB("n") });
	ACCEPTS({ "x", CTF_FLAGS_OF(3, LABELS({ "top", 2, 2 })) });
	ACCEPTS({ "x",
		  CTF_VAR_SINT(CTF_MAPPINGS(LABELS({ "m", INT64_MIN, -1 }))) });
	REFUSES("x", "size", { "x", CTF_BOOLEAN(0) });
	REFUSES("x", "size", { "x", CTF_BITS(65) });
	REFUSES("x", "fit", { "x", CTF_FLAGS_OF(3, LABELS({ "top", 2, 3 })) });
	REFUSES("x", "no labels", { "x", CTF_BITS(3, .count = 1) });
	REFUSES("x", "base", { "x", CTF_VAR_UINT(.base = 3) });
	REFUSES("x", "no elements", { "x", CTF_STATIC_BLOB(0) });
	REFUSES("x", "earlier", { "x", CTF_DYNAMIC_BLOB("n") });
	REFUSES("x", "fixed size", { "n", CTF_VAR_UINT() },
		{ "x", CTF_DYNAMIC_BLOB("n") });
	REFUSES("x", "earlier", maybe, flag);
	REFUSES("x", "boolean", { "f", byte }, maybe);
	REFUSES("x", "missing", flag, { "x", CTF_OPTIONAL_OF(NULL, "f") });
	REFUSES("big", "inside a byte", { "f", CTF_BOOLEAN(8) },
		{ "x", CTF_OPTIONAL_OF(TYPE(LITTLE(4)), "f") },
		{ "big", BIG(8) });
}

static void test_attributes(void)
{
	const struct ctf_attribute good[] = { { "s", "k", "v", 0 },
					      { "t", "k", NULL, 1 } };
	const struct ctf_attribute twice[] = { good[0], good[1], good[0] };
	const struct ctf_attribute nameless[] = { { "s", NULL, "v", 0 } };
	const struct ctf_attribute latin[] = { { "caf\xe9", "k", "v", 0 } };
	const struct ctf_type letter =
		CTF_UINT(8, .is_text = true, CTF_ATTRIBUTES(good));

	ACCEPTS({ "x", letter });
	REFUSES("x", "characters", { "x", CTF_ARRAY_OF(&letter, 2) });
	REFUSES("x", "twice", { "x", CTF_UINT(8, CTF_ATTRIBUTES(twice)) });
	REFUSES("x", "empty", { "x", CTF_UINT(8, CTF_ATTRIBUTES(nameless)) });
	REFUSES("x", "UTF-8", { "x", CTF_UINT(8, CTF_ATTRIBUTES(latin)) });
	REFUSES("x", "missing", { "x", CTF_UINT(8, .nr_attributes = 1) });
	CHECK(refuses(TYPE(CTF_TYPE(CTF_STRUCT, CTF_ATTRIBUTES(twice))),
		      "(payload)", "twice"));
}

/* Each level uses the one below twice. */
static void test_size(void)
{
	struct ctf_field levels[13][2] = { { a, b } };

	for (size_t i = 1; i < ARRAY_SIZE(levels); i++) {
		const struct ctf_type below = CTF_STRUCT_OF(levels[i - 1]);

		levels[i][0] = (struct ctf_field){ "a", below };
		levels[i][1] = (struct ctf_field){ "b", below };
	}
	CHECK(accepts(TYPE(CTF_STRUCT_OF(levels[11]))));
	CHECK(refuses(TYPE(CTF_STRUCT_OF(levels[12])), "b", "more than 8192"));
}

static void test_clock_names(void)
{
	CHECK(kt_ctf_is_clock_name("board_2") && kt_ctf_is_clock_name("_"));
	CHECK(!kt_ctf_is_clock_name("") && !kt_ctf_is_clock_name("2board"));
	CHECK(!kt_ctf_is_clock_name("a-b") && !kt_ctf_is_clock_name("clock"));
}

static void test_byte_order(void)
{
	const struct ctf_type nibble = LITTLE(4), pair = LITTLE(2);
	const struct ctf_field big = { "big", BIG(8) };
	const struct ctf_type mixed = STRUCT(big, { "x", nibble });

	ACCEPTS({ "x", LITTLE(3) }, { "y", LITTLE(13) }, big);
	ACCEPTS({ "x", nibble }, a, big);
	ACCEPTS({ "x", CTF_ARRAY_OF(&pair, 4000000000) }, big);
	ACCEPTS({ "x", CTF_ARRAY_OF(&mixed, 1) });
	REFUSES("big", "inside a byte", { "x", nibble }, big);
	REFUSES("big", "inside a byte", { "x", CTF_ARRAY_OF(&mixed, 2) });
	REFUSES("big", "inside a byte",
		{ "x", CTF_ARRAY_OF(&pair, 4000000001) }, big);
	REFUSES("big", "inside a byte", length,
		{ "x", CTF_SEQUENCE_OF(&nibble, "n") }, big);
	REFUSES("big", "inside a byte", tag,
		{ "v", VARIANT("t", a, { "b", nibble }) }, big);
}

static void test_depth(void)
{
	struct ctf_type chain[16], cycle = CTF_ARRAY_OF(&cycle, 1);

	chain[0] = byte;
	for (size_t i = 1; i < ARRAY_SIZE(chain); i++)
		chain[i] = (struct ctf_type)CTF_ARRAY_OF(&chain[i - 1], 1);

	ACCEPTS({ "x", chain[14] });
	REFUSES("x", "16 deep", { "x", chain[15] });
	REFUSES("x", "16 deep", { "x", cycle });

	chain[0] = (struct ctf_type)CTF_UINT(1);
	for (size_t i = 1; i < ARRAY_SIZE(chain); i++)
		chain[i].count = 15;
	ACCEPTS({ "x", chain[4] });
	REFUSES("(payload)", "odd bits", { "x", chain[14] });
}

static void test_free_names(void)
{
	const struct ctf_field earlier[] = { { "_buf_length", CTF_UINT(8) } };

	CHECK(kt_ctf_is_name_free(earlier, 1, "buf"));
	CHECK(!kt_ctf_is_name_free(earlier, 1, "_buf_length"));
	CHECK(!kt_ctf_is_name_free(earlier, 1, "buf_length"));
	CHECK(!kt_ctf_is_name_free(earlier, 0, "_padding"));
}

static void test_layout(void)
{
	const struct ctf_type wide = CTF_UINT(8, .align = 64);
	const struct ctf_field option = { "b", CTF_ARRAY_OF(&wide, 2) };
	const struct ctf_field v = { "v", VARIANT("t", a, option) };

	CHECK(kt_ctf_align(PAYLOAD(tag, v)) == 8);
	CHECK(kt_ctf_strictest_align(PAYLOAD(tag, v)) == 64);
	CHECK(kt_ctf_strictest_align(TYPE(CTF_OPTIONAL_OF(&wide, "f"))) == 64);
	CHECK(kt_ctf_strictest_align(PAYLOAD({ "x", CTF_UINT(3) })) == 1);
	CHECK(kt_ctf_may_end_inside_byte(PAYLOAD({ "x", BIG(3) })));
	CHECK(!kt_ctf_may_end_inside_byte(PAYLOAD({ "x", BIG(3) }, a)));
}

static void test_equality(void)
{
	static const struct ctf_attribute units[][1] = {
		{ { "s", "unit", "ms", 0 } },
		{ { "s", "unit", "us", 0 } },
		{ { "s", "unit", NULL, 0 } },
		{ { "s", "unit", NULL, 1 } },
	};
	const struct ctf_type *const types[] = {
		PAYLOAD(a),
		PAYLOAD(b),
		PAYLOAD(a, b),
		PAYLOAD({ "a", CTF_UINT(8) }),
		PAYLOAD({ "a", CTF_SINT(8) }),
		PAYLOAD({ "a", CTF_HEX(8) }),
		PAYLOAD({ "a", CTF_UINT(8, CTF_ATTRIBUTES(units[0])) }),
		PAYLOAD({ "a", CTF_UINT(8, CTF_ATTRIBUTES(units[1])) }),
		PAYLOAD({ "a", CTF_UINT(8, CTF_ATTRIBUTES(units[2])) }),
		PAYLOAD({ "a", CTF_UINT(8, CTF_ATTRIBUTES(units[3])) }),
		PAYLOAD({ "a", CTF_ENUM_OF(8, LABELS({ "x", 0, 1 })) }),
		PAYLOAD({ "a", CTF_ENUM_OF(8, LABELS({ "x", 1, 1 })) }),
		PAYLOAD({ "a", CTF_ENUM_OF(8, LABELS({ "x", 0, 0 })) }),
		PAYLOAD({ "a", CTF_ENUM_OF(8, LABELS({ "y", 0, 1 })) }),
		PAYLOAD({ "a", CTF_ARRAY_OF(&byte, 2) }),
		PAYLOAD({ "a", CTF_ARRAY_OF(&byte, 3) }),
		PAYLOAD({ "a", CTF_ARRAY_OF(&kt_ctf_char, 2) }),
		PAYLOAD({ "a", CTF_SEQUENCE_OF(&byte, "m") }),
		PAYLOAD({ "a", CTF_SEQUENCE_OF(&byte, "n") }),
		PAYLOAD({ "a", CTF_STATIC_BLOB(2) }),
		PAYLOAD({ "a", CTF_STATIC_BLOB(2, .media_type = "image/png") }),
	};
	char name[] = "a";
	size_t i, j;

	for (i = 0; i < ARRAY_SIZE(types); i++) {
		for (j = 0; j < ARRAY_SIZE(types); j++)
			CHECK(kt_ctf_are_equal(types[i], types[j]) == (i == j));
	}
	CHECK(kt_ctf_are_equal(PAYLOAD(a), PAYLOAD({ name, CTF_TEXT })));
}

int main(void)
{
	test_payloads();
	test_names();
	test_numbers();
	test_enumerations();
	test_arrays_and_sequences();
	test_variants();
	test_ctf2_kinds();
	test_attributes();
	test_size();
	test_clock_names();
	test_byte_order();
	test_depth();
	test_free_names();
	test_layout();
	test_equality();
	return 0;
}
