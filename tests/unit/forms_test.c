// SPDX-License-Identifier: GPL-2.0
/* What the round trip cannot see: TSDL's comments, and the edges of UTF-8. */
#include "lib/ctf/language.h"
#include "tests/unit/unit.h"

static char text[8192];

static void append(struct ctf_output *out, const char *piece, size_t size)
{
	(void)out;
	CHECK(strlen(text) + size < sizeof(text));
	strncat(text, piece, size);
}

static bool declares(struct ctf_type type, const char *tsdl)
{
	const struct ctf_field fields[] = { { "x", type } };
	const struct ctf_type payload = CTF_STRUCT_OF(fields);
	struct ctf_output out = { append };

	text[0] = '\0';
	kt_ctf_tsdl.event(&out, 0, 0, "e", &payload);
	return strstr(text, tsdl);
}

#define DECLARES(type, tsdl) CHECK(declares((struct ctf_type)type, tsdl))

static void test_comments(void)
{
	const struct ctf_attribute notes[] = { { "s", "unit", "*/", 0 },
					       { "s", "scale", NULL, -3 } };
	const struct ctf_mapping labels[] = { { "a", 0, 0 }, { "b", 1, 3 } };

	DECLARES(CTF_UINT(8, CTF_ATTRIBUTES(notes)),
		 "u8 _x; /* attribute \"s\" \"unit\" = \"\\052/\" */"
		 " /* attribute \"s\" \"scale\" = -3 */");
	DECLARES(CTF_STATIC_BLOB(4, .media_type = "image/png"),
		 "x8 _x[4]; /* media-type \"image/png\" */");
	DECLARES(CTF_FLAGS_OF(8, labels),
		 "base = 2; } _x; /* flags { \"a\" = 0, \"b\" = 1 ... 3 } */");
	DECLARES(CTF_VAR_UINT(CTF_MAPPINGS(labels)),
		 "} _x; /* mappings { \"a\" = 0, \"b\" = 1 ... 3 } */");
}

static void test_utf8(void)
{
	static const char *const good[] = { "\x7f",
					    "\xc2\x80",
					    "\xdf\xbf",
					    "\xe0\xa0\x80",
					    "\xed\x9f\xbf",
					    "\xee\x80\x80",
					    "\xf0\x90\x80\x80",
					    "\xf4\x8f\xbf\xbf" };
	static const char *const bad[] = { "",
					   "\x80",
					   "\xc1\xbf",
					   "\xc2",
					   "\xc2x",
					   "\xe0\x9f\xbf",
					   "\xed\xa0\x80",
					   "\xed\xbf\xbf",
					   "\xf0\x8f\xbf\xbf",
					   "\xf4\x90\x80\x80",
					   "\xf8\x90\x80\x80" };

	for (size_t i = 0; i < ARRAY_SIZE(good); i++)
		CHECK(kt_ctf_utf8_char(good[i]) == strlen(good[i]));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		CHECK(!kt_ctf_utf8_char(bad[i]));
}

int main(void)
{
	test_comments();
	test_utf8();
	return 0;
}
