// SPDX-License-Identifier: GPL-2.0
/* Symbols in print formats. The compiler says what each expression is worth. */
#include "lib/format/symbols.h"
#include "tests/unit/unit.h"

#pragma GCC diagnostic ignored "-Wparentheses"
#pragma GCC diagnostic ignored "-Wsign-compare"

typedef unsigned int gfp_t;

enum {
	KNOWN = -3
};

static bool find_known(const void *data, const char *name, size_t length,
		       long *value)
{
	*value = KNOWN;
	return length == strlen(data) && !memcmp(name, data, length);
}

static const struct format_reader knowing = {
	.find_enumerator = find_known,
	.data = "KNOWN",
};

static bool evaluate(const char *text, u64 *value)
{
	struct format_reader reader = knowing;

	reader.at = text;
	return kt_format_constant(&reader, value) && !*reader.at;
}

#define AGREES(expression) \
	CHECK(evaluate(#expression, &value) && value == (u64)(expression))

static void test_constants(void)
{
	static const char *const uncertain[] = {
		"",	   "UNKNOWN",  "KNOWN_TOO",   "(pid_t)1",
		"1 << 32", "1 << -1",  "1 || 0",      "1 && 1",
		"1 < 2",   "4 / 2",    "sizeof(int)", "1 ? 2 : 3",
		"(1",	   "09",       "0x",	      "1.5",
		"1e3",	   "(int *)0", "(long int)1", "0x10000000000000000",
	};
	char deep[4096];
	u64 value;
	size_t i;

	/* clang-format off */
	AGREES(0); AGREES(017); AGREES(0XfF); AGREES(-1); AGREES(-1U); AGREES(~0UL);
	AGREES(-2147483648); AGREES(-0x80000000); AGREES(-0x100000000);
	AGREES(18446744073709551615ULL); AGREES(~0U >> 4); AGREES(-16 >> 2);
	AGREES(1U << 31); AGREES(3U << 31); AGREES(1ULL << 63); AGREES((int)(1U << 31));
	AGREES(1 + 2 * 3); AGREES(9 - 2 - 3); AGREES(1 << 2 + 1); AGREES(1 | 6 ^ 3 & 2);
	AGREES(1 * 2 << 3 | 1); AGREES(0U - 1); AGREES(0U - 1L); AGREES(-1 + 0UL);
	AGREES((u8)0x1ff); AGREES(-(u8)1); AGREES((s8)0x80); AGREES((unsigned)-1);
	AGREES((unsigned short)-1 + 1); AGREES((unsigned long)-1 >> 1);
	AGREES(( unsigned long)((( gfp_t)(0x400u|0x800u)) & ~(( gfp_t)0x800u)));
	AGREES(((((1UL))) << (5))); AGREES(-KNOWN); AGREES((KNOWN) - 1);
	/* clang-format on */

	for (i = 0; i < ARRAY_SIZE(uncertain); i++)
		CHECK(!evaluate(uncertain[i], &value));

	memset(deep, '~', sizeof(deep));
	strcpy(deep + sizeof(deep) - 2, "1");
	CHECK(!evaluate(deep, &value));
}

/* All that @format says, with buffers of exactly the promised size. */
static const char *labels_of(const char *format, struct ctf_type integer)
{
	static char result[1024];
	struct format_table table;
	char *end = result;
	size_t count, i;

	*end = '\0';
	while (kt_format_next_table(&format, &table)) {
		struct ctf_mapping *mappings =
			malloc(table.max_count * sizeof(*mappings));
		char *text = malloc(table.size);

		count = kt_format_read_table(&table, knowing, &integer,
					     mappings, text);
		for (i = 0; i < count; i++)
			end += sprintf(end, "%.*s:%s=%lld ",
				       (int)table.field_length, table.field,
				       mappings[i].label, mappings[i].first);
		free(mappings);
		free(text);
	}
	return result;
}

static const struct ctf_type s32_type = CTF_SINT(32), u8_type = CTF_UINT(8);

#define GIVES(type, labels, ...) \
	CHECK(!strcmp(labels_of("\"%s, (\", " #__VA_ARGS__, type), labels))

static void test_tables(void)
{
	/* clang-format off */
	GIVES(s32_type, "a:x=1 a:yz=-3 b:\"},=2 ", REC->c, ',',
	      __print_symbolic(REC->a, { 1, "x" }, { KNOWN, "y" "z" }, { 1, "again" }),
	      __print_symbolic_u64((unsigned long)(REC->b), { 2, "\"}," }, ));
	GIVES(s32_type, "a:A=1 a:AB=3 ",
	      (REC->a) ? __print_flags(REC->a, "|", { 0, "no" }, { 1, "A" }, { 3, "AB" }) : "-");
	GIVES(s32_type, "a:x=1 ",
	      __print_symbolic(REC->a, { 1, "x" }, { 2, "" }, { -1, ((void *)0) }, { 3, "y" }));
	GIVES(s32_type, "a:x=1 ", __print_symbolic(REC->a, { 1, "x" }, { }, { 3, "y" }));

	/* Values that the field cannot have. */
	GIVES(u8_type, "a:z=255 ",
	      __print_symbolic(REC->a, { -1, "x" }, { 256, "y" }, { 255, "z" }));
	GIVES(s32_type, "a:y=-1 ", __print_symbolic(REC->a, { ~0U, "x" }, { ~0, "y" }));

	/* Tables that are not about the field's own value, or not always. */
	GIVES(s32_type, "", __print_symbolic(REC->a & 1, { 1, "x" }));
	GIVES(s32_type, "", __print_symbolic(-REC->a, { 1, "x" }));
	GIVES(s32_type, "", __print_symbolic((u8)REC->a, { 1, "x" }));
	GIVES(s32_type, "", __print_symbolic(REC->a[0], { 1, "x" }));
	GIVES(s32_type, "", REC->b ? __print_flags(REC->a, "|", { 1, "x" }) : "");
	GIVES(s32_type, "", REC->a ? "" : __print_symbolic(REC->a, { 1, "x" }));
	GIVES(s32_type, "", pick(0, __print_symbolic(REC->a, { 1, "x" })));

	/* One entry that is not understood spoils its table. */
	GIVES(s32_type, "", __print_symbolic(REC->a, { 1, "x" }, { OTHER, "y" }));
	GIVES(s32_type, "", __print_symbolic(REC->a, { 1, "x" }, { 2, name }));
	GIVES(s32_type, "", __print_symbolic(REC->a, { 1, "x" }, { 2, "\101" }));
	GIVES(s32_type, "", __print_symbolic(REC->a, { 1, "x" }, { 2, 0 ? "y" : "z" }));
	/* clang-format on */
}

/* The sanitizers watch over formats that are cut short and damaged. */
static void test_damaged_formats(void)
{
	static const char whole[] =
		"\"%s\", REC->a ? __print_flags(REC->a, \"|\", { (u8)1 << 2, \"\\\"x\" }, {8,\"y\"}) : \"\","
		"__print_symbolic(REC->b, { -KNOWN, \"z\" }, { 0x1, \"w\" })";
	struct prng prng = { 1 };
	unsigned int round, damage;

	CHECK(!strcmp(labels_of(whole, s32_type),
		      "a:\"x=4 a:y=8 b:z=3 b:w=1 "));
	for (round = 0; round < 50000; round++) {
		size_t length = 1 + prng_below(&prng, sizeof(whole) - 1);
		char *format = strndup(whole, length);

		for (damage = prng_below(&prng, 4); damage; damage--)
			format[prng_below(&prng, length)] =
				whole[prng_below(&prng, sizeof(whole) - 1)];
		labels_of(format, s32_type);
		free(format);
	}
}

int main(void)
{
	test_constants();
	test_tables();
	test_damaged_formats();
	return 0;
}
