// SPDX-License-Identifier: GPL-2.0
/* What a print format does with the field "x". */
#include "lib/format/conversions.h"
#include "tests/unit/unit.h"

#define USE(...) kt_format_use_of(#__VA_ARGS__, "x")

int main(void)
{
	/* clang-format off */
	CHECK(USE("%s", REC->x) == FORMAT_TEXT);
	CHECK(USE("%pU %-16s", REC->id, REC->x) == FORMAT_TEXT);
	CHECK(USE("%d%% %*.*s", 1, 2, f(3, 4), (char *)REC->x) == FORMAT_TEXT);
	CHECK(USE("\"%" "l" "u\" " "" "%s", 1, __get_str(x)) == FORMAT_TEXT);
	CHECK(USE("%s", REC->x[0] ? REC->x : ",") == FORMAT_TEXT);
	CHECK(USE("%s %s", __print_hex(REC->y, 2), __get_rel_str(x)) == FORMAT_TEXT);

	CHECK(USE("%pI4", REC->x) == FORMAT_BYTES);
	CHECK(USE("%s %pi6c", REC->y, &REC->x[4]) == FORMAT_BYTES);
	CHECK(USE("%*phN", __get_dynamic_array_len(x), __get_dynamic_array(x)) == FORMAT_BYTES);
	CHECK(USE("%p" "M", REC->x) == FORMAT_BYTES);
	CHECK(USE("%02x", REC->x[1]) == FORMAT_BYTES);
	CHECK(USE("%s", __print_array(REC->x, 2, 1)) == FORMAT_BYTES);
	CHECK(USE("%s", __print_hex_dump("", 0, 16, 1, REC->x, 4, 0)) == FORMAT_BYTES);
	CHECK(USE("%s %*pE", REC->x, 4, REC->x) == FORMAT_BYTES);

	CHECK(USE("%pM", REC->xy) == FORMAT_UNTOLD);
	CHECK(USE("%p", REC->x) == FORMAT_UNTOLD);
	CHECK(USE("%c", REC->x[0]) == FORMAT_UNTOLD);
	CHECK(USE("%pM", "REC->x") == FORMAT_UNTOLD);
	CHECK(USE("%*ph", __get_dynamic_array_len(x), REC->y) == FORMAT_UNTOLD);
	CHECK(USE("%pM") == FORMAT_UNTOLD);
	CHECK(USE("", REC->x) == FORMAT_UNTOLD);
	CHECK(USE() == FORMAT_UNTOLD);
	/* clang-format on */
	return 0;
}
