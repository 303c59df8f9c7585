// SPDX-License-Identifier: GPL-2.0
/* A libFuzzer target for the patterns of rules. */
#include <stdlib.h>

#include "lib/pattern.h"

int LLVMFuzzerTestOneInput(const u8 *input, size_t size);

static const struct event_names events[] = {
	{ "irq_softirq_entry", "softirq_entry", .group = "irq" },
	{ "compat_syscall_exit_stat64", "stat64", .synonyms = "old stat",
	  .is_compat = true, .side = PATTERN_EXIT },
};

/* Blanks and the case of letters change nothing, and a suggestion selects. */
static void check(const char *typed, const char *other, unsigned int kinds,
		  const struct event_names *event)
{
	struct nearest_name nearest = {};
	struct pattern pattern;
	bool matches;

	kt_pattern_parse(&pattern, typed, kinds);
	matches = kt_pattern_matches(&pattern, event);
	kt_pattern_consider(&pattern, event, &nearest);

	kt_pattern_parse(&pattern, other, kinds);
	if (kt_pattern_matches(&pattern, event) != matches)
		abort();

	kt_pattern_parse(&pattern, nearest.name ?: "", kinds);
	if (nearest.name && !kt_pattern_matches(&pattern, event))
		abort();
}

int LLVMFuzzerTestOneInput(const u8 *input, size_t size)
{
	char *typed = strndup((const char *)input, min(size, (size_t)253));
	char other[PATTERN_SIZE];

	snprintf(other, sizeof(other), " %s ", typed);
	for (char *c = other; *c; c++)
		*c = toupper((u8)*c);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		check(typed, other, PATTERN_TRACEPOINT, &events[i]);
		check(typed, other, PATTERN_CALL, &events[i]);
	}
	free(typed);
	return 0;
}
