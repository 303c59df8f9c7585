// SPDX-License-Identifier: GPL-2.0
#include "lib/glob.h"

#include "lib/spelling.h"

static __always_inline bool matches(const char *pattern, const char *text,
				    size_t size, bool ignores_case)
{
	/* Backtrack only to the last star: it matches all that others could. */
	const char *after_star = NULL;
	size_t at = 0, star_end = 0;

	for (;;) {
		if (*pattern == '*') {
			after_star = ++pattern;
			star_end = at;
			continue;
		}
		if (at == size || !text[at])
			return !*pattern;

		if (*pattern == '\\' && pattern[1])
			pattern++;
		if (ignores_case ? is_same_letter(*pattern, text[at]) :
				   *pattern == text[at]) {
			pattern++;
			at++;
		} else if (after_star) {
			pattern = after_star;
			at = ++star_end;
		} else {
			return false;
		}
	}
}

bool kt_glob_matches_within(const char *pattern, const char *text, size_t size)
{
	return matches(pattern, text, size, false);
}

bool kt_glob_matches_any_case(const char *pattern, const char *text,
			      size_t size)
{
	return matches(pattern, text, size, true);
}
