// SPDX-License-Identifier: GPL-2.0
/* The letters of each operation that the block layer has, with and without flags. */
#include "lib/rwbs.h"
#include "tests/unit/unit.h"

static const struct spelling {
	const char *letters;
	u32 flags;
} operations[] = {
	{ "R", RWBS_READ },
	{ "W", RWBS_WRITE },
	{ "WZ", RWBS_WRITE },
	{ "D", RWBS_DISCARD },
	{ "DE", RWBS_DISCARD | RWBS_SECURE },
	{ "N", 0 },
	{ "ZA", RWBS_WRITE },
	{ "ZR", 0 },
	{ "ZRA", 0 },
	{ "ZF", 0 },
	{ "ZO", 0 },
	{ "ZC", 0 },
}, suffixes[] = {
	{ "", 0 },
	{ "S", RWBS_SYNC },
	{ "FSM", RWBS_FUA | RWBS_SYNC | RWBS_META },
	{ "SU", RWBS_SYNC },
};

int main(void)
{
	char text[16];

	for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(suffixes); j++) {
			u32 flags = operations[i].flags | suffixes[j].flags;

			sprintf(text, "F%s%s", operations[i].letters,
				suffixes[j].letters);
			CHECK(kt_rwbs_flags(text + 1, sizeof(text) - 1) ==
			      flags);
			CHECK(kt_rwbs_flags(text, sizeof(text)) ==
			      (flags | RWBS_PREFLUSH));
		}
	}
	CHECK(kt_rwbs_flags("RAM", 4) ==
	      (RWBS_READ | RWBS_READ_AHEAD | RWBS_META));
	CHECK(kt_rwbs_flags("F", 2) == RWBS_FLUSH);
	CHECK(kt_rwbs_flags("FF", 3) == (RWBS_PREFLUSH | RWBS_FLUSH));
	CHECK(kt_rwbs_flags("DE", 1) == RWBS_DISCARD);
	CHECK(kt_rwbs_flags("", 1) == 0);
	return 0;
}
