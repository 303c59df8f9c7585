// SPDX-License-Identifier: GPL-2.0
#include "lib/pattern.h"
#include "lib/spelling.h"
#include "tests/unit/unit.h"

/* clang-format off */
static const struct event_names events[] = {
	{ "sched_switch", .group = "sched" },
	{ "irq_softirq_entry", "softirq_entry", .group = "irq" },
	{ "sys_exit", NULL, "raw_syscalls", .is_not_for_star = true },
	{ .name = "Pump:speed" },
	{ "syscall_entry_newstat", "newstat", .synonyms = "stat", .side = PATTERN_ENTRY },
	{ "syscall_exit_newstat", "newstat", .synonyms = "stat", .side = PATTERN_EXIT },
	{ "compat_syscall_entry_stat64", "stat64",
	  .synonyms = "old stat", .is_compat = true, .side = PATTERN_ENTRY },
	{ "syscall_entry_exit_group", .alias = "exit_group", .side = PATTERN_ENTRY },
	{ "syscall_exit_unknown", "unknown", .is_nameless = true, .side = PATTERN_EXIT },
};

/* Each digit is the index of an event. */
static const struct {
	const char *typed, *as_tracepoint, *as_call;
} cases[] = {
	{ "*", "013", "45678" },
	{ " * ", "013", "45678" },
	{ "*:*", "013", "45678" },
	{ "**", "0123", "4567" },
	{ "", "", "" },
	{ ":", "", "" },
	{ "sched:sched_switch", "0", "" },
	{ "sched/sched_switch", "0", "" },
	{ "tracepoint:sched:sched_switch", "0", "" },
	{ "sched:sched_switch:", "0", "" },
	{ "sched_switch:", "0", "" },
	{ "sched : sched_switch", "0", "" },
	{ "\xef\xbb\xbf\tSCHED_Switch\xc2\xa0\r\n", "0", "" },
	{ "sched:*", "0", "" },
	{ "sched:", "0", "" },
	{ "sched", "0", "" },
	{ "sche*", "0", "" },
	{ "ir*:*", "1", "" },
	{ "irq:sched_switch", "", "" },
	{ "irq:softirq_entry", "1", "" },
	{ "softirq_*", "1", "" },
	{ "raw_syscalls:*", "2", "" },
	{ "pump:speed", "3", "" },
	{ "stat", "", "456" },
	{ "STAT", "", "456" },
	{ "stat64", "", "6" },
	{ "*stat*", "", "456" },
	{ "sys_newstat", "45", "45" },
	{ "SYS_stat", "456", "456" },
	{ "__x64_sys_newstat", "45", "45" },
	{ "__ia32_compat_sys_stat64", "6", "6" },
	{ "__NR_stat", "456", "456" },
	{ "sys_exit", "2", "" },
	{ "sys_*", "2", "45678" },
	{ "sys_exit_group", "7", "7" },
	{ "sys_exit_*", "58", "58" },
	{ "sys_enter_stat", "46", "46" },
	{ "syscalls:sys_exit_newstat", "5", "5" },
	{ "syscalls:sys_*_newstat", "45", "45" },
	{ "syscalls:s*", "456", "456" },
	{ "syscalls:*", "45678", "45678" },
	{ "syscalls", "45678", "45678" },
	{ "syscall_*", "45678", "45678" },
	{ "syscall_late_newstat", "4", "4" },
	{ "compat_syscall_entry_stat", "6", "6" },
	{ "syscall_exit_unknown", "8", "8" },
	{ "unknown", "", "" },
};
/* clang-format on */

static void check_selection(const char *typed, unsigned int kinds,
			    const char *expected)
{
	char found[ARRAY_SIZE(events) + 1] = "", *end = found;
	struct pattern pattern;

	kt_pattern_parse(&pattern, typed, kinds);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		if (kt_pattern_matches(&pattern, &events[i]))
			*end++ = '0' + i;
	}
	if (strcmp(found, expected))
		fprintf(stderr, "\"%s\" selects %s\n", typed, found);
	CHECK(!strcmp(found, expected));
}

static bool suggests(const char *typed, unsigned int kinds, const char *name)
{
	struct nearest_name nearest = {};
	struct pattern pattern;

	kt_pattern_parse(&pattern, typed, kinds);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		kt_pattern_consider(&pattern, &events[i], &nearest);
	return !strcmp(nearest.name, name);
}

static unsigned int distance(const char *typed, const char *name)
{
	return spelling_distance(typed, name, strlen(name), 10);
}

int main(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		check_selection(cases[i].typed, PATTERN_TRACEPOINT,
				cases[i].as_tracepoint);
		check_selection(cases[i].typed, PATTERN_CALL, cases[i].as_call);
	}
	check_selection("stat", PATTERN_EXIT, "5");
	check_selection("sys_enter_stat", PATTERN_EXIT, "");

	CHECK(suggests("sched_swich", PATTERN_TRACEPOINT, "sched_switch"));
	CHECK(suggests("sotfirq_*", PATTERN_TRACEPOINT, "irq_softirq_entry"));
	CHECK(suggests("stat", PATTERN_TRACEPOINT, "syscall_entry_newstat"));
	CHECK(suggests("sys_exit_stta", PATTERN_CALL, "syscall_exit_newstat"));
	CHECK(suggests("__NR_stta", PATTERN_CALL, "newstat"));

	CHECK(distance("kitten", "sitting") == 3);
	CHECK(distance("", "abc") == 3 && distance("abc", "") == 3);
	CHECK(distance("A*d", "abcd") == 0 && distance("a*e", "abcd") == 1);
	CHECK(distance("a", "bbbbbbbbbbbbbbbb") == 10);
	return 0;
}
