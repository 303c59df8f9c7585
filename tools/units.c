// SPDX-License-Identifier: GPL-2.0
#include "tools/units.h"

#include <errno.h>
#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tools/command.h"

#define BLANKS " \t\r\n"
#define BETWEEN_ITEMS "," BLANKS

/* Sums of two times must fit, and no trace lasts a century. */
#define DURATION_MAX (100.0 * 365 * 24 * 3600 * SECOND)

struct spelling spell_duration(int64_t nanoseconds)
{
	struct spelling result;
	char *to = result.text;

	if (nanoseconds < MICROSECOND)
		sprintf(to, "%" PRId64 " ns", nanoseconds);
	else if (nanoseconds < MILLISECOND)
		sprintf(to, "%d us", (int)(nanoseconds / MICROSECOND));
	else if (nanoseconds < SECOND)
		sprintf(to, "%.*f ms", nanoseconds < 10 * MILLISECOND ? 2 : 1,
			(double)nanoseconds / MILLISECOND);
	else
		sprintf(to, "%.3f s", (double)nanoseconds / SECOND);
	return result;
}

struct spelling spell_size(uint64_t bytes)
{
	struct spelling result;
	const char *prefix = "KMGTPE";
	double size = bytes / 1024.0;

	for (; size >= 1024; size /= 1024)
		prefix++;
	if (bytes < 1024)
		sprintf(result.text, "%" PRIu64 " B", bytes);
	else
		sprintf(result.text, "%.1f %ciB", size, *prefix);
	return result;
}

/* In nanoseconds, or 0 if @name is no unit. */
static int64_t unit_named(const char *name, size_t length)
{
	static const struct {
		const char *name;
		int64_t size;
	} units[] = {
		{ "ns", 1 },
		{ "us", MICROSECOND },
		{ "\u00b5s", MICROSECOND },
		{ "\u03bcs", MICROSECOND },
		{ "ms", MILLISECOND },
		{ "s", SECOND },
		{ "sec", SECOND },
		{ "m", 60 * SECOND },
		{ "min", 60 * SECOND },
		{ "h", 3600 * SECOND },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (strlen(units[i].name) == length &&
		    !strncasecmp(units[i].name, name, length))
			return units[i].size;
	}
	return 0;
}

int64_t parse_duration(const char *option, const char *text, bool needs_unit)
{
	const char *start = text + strspn(text, BLANKS), *name;
	char *end;
	double number = strtod(start, &end);
	size_t length;
	int64_t unit;

	if (*end == ',')
		usage_error(
			"%s %s: write a fraction with a point, and no commas",
			option, text);
	name = end + strspn(end, BLANKS);
	length = strcspn(name, BLANKS);
	unit = length ? unit_named(name, length) : SECOND;

	if (end == start || end != start + strspn(start, "0123456789.") ||
	    !unit || name[length + strspn(name + length, BLANKS)])
		usage_error(
			"%s %s: a time is a number and one of ns, us, ms, s, min and h",
			option, text);
	if (!length && needs_unit && number)
		usage_error("%s %s needs a unit, as in %gms", option, text,
			    number);
	if (number * unit > DURATION_MAX)
		usage_error("%s %s is over a century", option, text);
	return number * unit + 0.5;
}

uint64_t parse_size(const char *option, const char *text)
{
	static const char units[] = "kmgt";
	char *end;
	double number = strtod(text, &end);
	const char *name = end + strspn(end, BLANKS);
	const char *unit =
		*name ? strchr(units, tolower((unsigned char)*name)) : NULL;

	if (end != text + strspn(text, "0123456789.") || number <= 0 || !unit ||
	    (name[1] && strcasecmp(name + 1, "B") &&
	     strcasecmp(name + 1, "iB")))
		usage_error(
			"%s %s: a size is a number and one of K, M, G and T",
			option, text);
	number *= UINT64_C(1) << 10 * (unit - units + 1);
	if (number >= (double)(INT64_MAX / 2))
		usage_error("%s %s is too large", option, text);
	return number < 1 ? 1 : number;
}

void parse_ids(struct ids *ids, const char *text)
{
	const char *at = text + strspn(text, BETWEEN_ITEMS);

	do {
		char *end;
		long id = strtol(at, &end, 10);

		if (id <= 0 || id > INT_MAX || !strchr(BETWEEN_ITEMS, *end))
			usage_error(
				"-p takes process ids, not '%s'. pidof finds them by name",
				text);
		ids->each = allocated(reallocarray(ids->each, ids->count + 1,
						   sizeof(*ids->each)));
		ids->each[ids->count++] = id;
		at = end + strspn(end, BETWEEN_ITEMS);
	} while (*at);
}

bool ids_have(const struct ids *ids, pid_t id)
{
	for (size_t i = 0; i < ids->count; i++) {
		if (ids->each[i] == id)
			return true;
	}
	return false;
}

/* A function's members, in brackets, belong to its pattern whatever is between them. */
static char *end_of_pattern(char *pattern)
{
	char *end = pattern + strcspn(pattern, BETWEEN_ITEMS "(");
	char *bracket = end + strspn(end, BLANKS);

	if (*bracket != '(')
		return end;
	end = bracket + strcspn(bracket, ")");
	return end + strcspn(end, BETWEEN_ITEMS);
}

void parse_patterns(char ***patterns, size_t *count, char *text)
{
	if (!text[strspn(text, BETWEEN_ITEMS)])
		usage_error("a pattern is empty");
	while (*(text += strspn(text, BETWEEN_ITEMS))) {
		*patterns = allocated(reallocarray(*patterns, *count + 1,
						   sizeof(**patterns)));
		(*patterns)[(*count)++] = text;
		text = end_of_pattern(text);
		if (*text)
			*text++ = '\0';
	}
}
