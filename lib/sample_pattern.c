// SPDX-License-Identifier: GPL-2.0
#include "lib/sample_pattern.h"

#define BLANKS " \t"

const struct ctf_mapping kt_sample_counters[NR_SAMPLE_COUNTERS] = {
	{ "cpu-clock", 0, 0 },	   { "cycles", 1, 1 },
	{ "instructions", 2, 2 },  { "cache-references", 3, 3 },
	{ "cache-misses", 4, 4 },  { "branches", 5, 5 },
	{ "branch-misses", 6, 6 },
};

static bool is_named(const char *name, const char *typed, size_t length)
{
	size_t i;

	for (i = 0; i < length; i++) {
		if (name[i] != (typed[i] == '_' ? '-' : typed[i]))
			return false;
	}
	return !name[length];
}

/* Returns 0 unless it is a number within the limit, with "Hz" or "kHz" at most. */
static unsigned int read_rate(const char *text)
{
	unsigned int hz = 0;

	for (text += strspn(text, BLANKS);
	     *text >= '0' && *text <= '9' && hz <= SAMPLE_HZ_MAX; text++)
		hz = 10 * hz + (*text - '0');
	text += strspn(text, BLANKS);
	if (*text == 'k') {
		hz *= 1000;
		text++;
	}
	return (!*text || !strcmp(text, "hz")) && hz <= SAMPLE_HZ_MAX ? hz : 0;
}

bool kt_sample_pattern_parse(struct sample_pattern *samples,
			     const struct pattern *pattern, const char **fault)
{
	const char *name = pattern->name, *rate;
	size_t length;

	*samples = (struct sample_pattern){ .hz = SAMPLE_HZ_USUAL };
	*fault = NULL;
	if (!(pattern->kinds & PATTERN_TRACEPOINT))
		return false;
	if (!pattern->group)
		return !strcmp(name, SAMPLE_EVENT);
	if (strcmp(pattern->group, "sample"))
		return false;

	length = strcspn(name, BLANKS "@");
	rate = strchr(name, '@');
	while (samples->counter < NR_SAMPLE_COUNTERS &&
	       !is_named(kt_sample_counters[samples->counter].label, name,
			 length))
		samples->counter++;
	/* A module's trace events may have this group too. */
	if (samples->counter == NR_SAMPLE_COUNTERS) {
		*fault =
			"the counters are cpu-clock, cycles, instructions, cache-references, cache-misses, branches and branch-misses";
		return rate;
	}

	if (rate || name[length])
		samples->hz = rate ? read_rate(rate + 1) : 0;
	if (!samples->hz)
		*fault =
			"the rate is written as in @99, from 1 to " __stringify(
				SAMPLE_HZ_MAX) " samples a second";
	return true;
}
