// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "tools/export/stacks.h"
#include "tools/read/formats.h"

static void put_name(GString *line, const char *name)
{
	g_autoptr(GString) escaped = g_string_new(NULL);

	put_text(escaped, name);
	g_string_replace(escaped, ";", "\\x3b", 0);
	g_string_append_printf(line, "%s%s", line->len ? ";" : "",
			       escaped->str);
}

void write_folded(FILE *file, const struct profile *profile, bool is_time)
{
	g_autoptr(GPtrArray) totals = profile_sorted(profile);
	g_autoptr(GString) line = g_string_new(NULL);

	for (unsigned int i = 0; i < totals->len; i++) {
		const struct stack_total *total = totals->pdata[i];
		uint64_t weight = is_time ? (total->weight + MICROSECOND / 2) /
						    MICROSECOND :
					    total->weight;

		g_string_truncate(line, 0);
		if (total->comm)
			put_name(line, *total->comm ? total->comm : "?");
		for (size_t j = 0; j < total->count; j++)
			put_name(line, total->names[j]);
		if (weight)
			fprintf(file, "%s %" PRIu64 "\n", line->str, weight);
	}
}

bool is_folded(const char *text, size_t size)
{
	g_autoptr(GRegex) other_line =
		g_regex_new("^(?![^\\x00-\\x1f]+ \\d+$)",
			    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);

	return memchr(text, ';', size) &&
	       !g_regex_match_full(other_line, text, size, 0, 0, NULL, NULL);
}
