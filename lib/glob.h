/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_LIB_GLOB_H
#define KTRAIL_LIB_GLOB_H

#include "lib/port.h"

/*
 * LTTng's patterns: '*' matches any run of characters, and a backslash makes
 * the next one literal. Unlike in the kernel's glob_match(), '?' and '[' are
 * ordinary. Time is at most the product of the two lengths. @text ends at a
 * NUL or after @size bytes.
 */
bool kt_glob_matches_within(const char *pattern, const char *text, size_t size);

/* The same, but an ASCII letter also matches its other case. */
bool kt_glob_matches_any_case(const char *pattern, const char *text,
			      size_t size);

static inline bool kt_glob_matches(const char *pattern, const char *text)
{
	return kt_glob_matches_within(pattern, text, SIZE_MAX);
}

#endif
