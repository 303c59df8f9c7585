// SPDX-License-Identifier: GPL-2.0
#include "lib/glob.h"
#include "tests/unit/unit.h"

#define MAX_LENGTH 8

static const struct {
	const char *pattern;
	const char *text;
	bool matches;
} cases[] = {
	{ "", "", true },
	{ "", "a", false },
	{ "*", "", true },
	{ "**", "sched_switch", true },
	{ "sched_switch", "sched_switch", true },
	{ "sched_switch", "sched_switc", false },
	{ "sched_switc", "sched_switch", false },
	{ "Sched_switch", "sched_switch", false },
	{ "sched_*", "sched_", true },
	{ "sched_*", "sched_waking", true },
	{ "sched_*", "xsched_waking", false },
	{ "*_exit", "irq_exit_exit", true },
	{ "*_exit", "irq_exit_x", false },
	{ "s*_*_e*y", "syscall_x_entry", true },
	{ "*aab", "aaab", true },
	{ "a*a", "a", false },
	{ "a?c", "abc", false },
	{ "a?c", "a?c", true },
	{ "[ab]", "a", false },
	{ "[ab]", "[ab]", true },
	{ "a\\*", "a*", true },
	{ "a\\*", "ab", false },
	{ "a\\*", "a", false },
	{ "*\\*b", "a*a*b", true },
	{ "\\\\*", "\\a", true },
	{ "\\a", "a", true },
	{ "a\\", "a\\", true },
	{ "a\\", "a", false },
	{ "\xff*", "\xff\x80", true },
};

/* Only the ring, which is linked in too, reads the clock. */
u64 port_clock(void)
{
	abort();
}

static bool reference_matches(const char *pattern, const char *text)
{
	if (!*pattern)
		return !*text;
	if (*pattern == '*')
		return reference_matches(pattern + 1, text) ||
		       (*text && reference_matches(pattern, text + 1));
	if (*pattern == '\\' && pattern[1])
		pattern++;
	return *pattern == *text && reference_matches(pattern + 1, text + 1);
}

static void check_glob(const char *pattern, const char *text, bool expected)
{
	bool matches = kt_glob_matches(pattern, text);

	if (matches != expected)
		fprintf(stderr, "pattern '%s', text '%s'\n", pattern, text);
	CHECK(matches == expected);
}

/* On the heap and no longer than it must be, so that ASan sees an overrun. */
static char *random_string(struct prng *prng, const char *alphabet)
{
	size_t i, length = prng_below(prng, MAX_LENGTH + 1);
	char *string = calloc(length + 1, 1);

	CHECK(string);
	for (i = 0; i < length; i++)
		string[i] = alphabet[prng_below(prng, strlen(alphabet))];
	return string;
}

static void test_against_reference(void)
{
	const unsigned int rounds = 200000;
	unsigned int i, matched = 0;
	struct prng prng = { 1 };

	for (i = 0; i < rounds; i++) {
		char *pattern = random_string(&prng, "aab***\\");
		char *text = random_string(&prng, "aaaabb*\\");
		bool expected = reference_matches(pattern, text);

		check_glob(pattern, text, expected);
		matched += expected;
		free(pattern);
		free(text);
	}
	CHECK(matched > rounds / 10 && matched < rounds / 2);
}

/* A matcher that tried every way to share out the text would never finish. */
static void test_many_stars(void)
{
	char pattern[256] = "", text[256] = "";

	memset(text, 'a', sizeof(text) - 1);
	while (strlen(pattern) < sizeof(pattern) / 2)
		strcat(pattern, "*a");
	check_glob(pattern, text, true);
	check_glob(strcat(pattern, "b"), text, false);
}

int main(void)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++)
		check_glob(cases[i].pattern, cases[i].text, cases[i].matches);
	test_against_reference();
	test_many_stars();
	return 0;
}
