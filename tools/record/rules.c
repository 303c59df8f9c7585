// SPDX-License-Identifier: GPL-2.0
#include "tools/record/rules.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "tools/client/catalogue.h"
#include "tools/command.h"
#include "tools/text.h"

/* What the reports need, besides all system calls. */
static const char *const usual_events[] = {
	"sched_switch",	      "sched_waking",	    "sched_wakeup_new",
	"sched_process_fork", "sched_process_exec", "sched_process_exit",
	"signal_deliver",     "block_rq_insert",    "block_rq_issue",
	"block_rq_complete",
};

/* With --stacks. It does not beat in step with work that recurs at round times. */
#define USUAL_SAMPLES "sample:cpu-clock@997"

/* Events with such a field get the kernel's symbols, which take a tenth of a second. */
static const char *const fields_of_code[] = {
	"__probe_func", "__probe_ip", "__probe_ret_ip", "call_site", "callback",
	"caller",	"fn",	      "func",		"function",  "handler",
	"ip",		"location",   "parent_ip",
};

/* What was there before the start. No filter applies to these. */
static const char *const usual_state[] = {
	"lttng_statedump_process_state",
	"lttng_statedump_file_descriptor",
	"lttng_statedump_block_device",
	"ktrail_clock_step",
};

/* Where @name stands in @filter as a whole word, or else the filter's start. */
static const char *find_name(const char *filter, const char *name)
{
	size_t length = strlen(name);

	for (const char *at = filter; *name && (at = strstr(at, name)); at++) {
		if ((at == filter ||
		     (!isalnum((unsigned char)at[-1]) && at[-1] != '_')) &&
		    !isalnum((unsigned char)at[length]) && at[length] != '_')
			return at;
	}
	return filter;
}

/* @events are those for which the filter can never be true. */
_Noreturn static void explain_filter(const char *filter, const char *pattern,
				     const struct catalogue *events,
				     const struct ktrail_abi_filter_test *test)
{
	struct suggestion best = {};
	const char *hint = "";
	struct item item;

	for (size_t offset = 0; catalogue_next(events, &offset, &item);) {
		if (item.head.kind == KTRAIL_ITEM_FIELD)
			suggest(&best, test->name, item.name);
	}
	if (best.name && strcmp(best.name, test->name))
		hint = text_of(". The nearest field is '%s'", best.name);
	refuse_filter(
		filter, find_name(filter, test->name),
		text_of("no event that '%s' matches can pass it: %s: %s%s",
			pattern, *test->name ? test->name : "the expression",
			test->reason, hint));
}

/*
 * Leaves the rule's descriptor open, since the rule ends with it. Gives false, and fills
 * @test, if none of its events can pass @bytecode.
 */
static bool add_rule(struct session *session, unsigned int kind,
		     const char *pattern,
		     const struct ktrail_abi_bytecode *bytecode,
		     struct ktrail_abi_filter_test *test)
{
	int rule = session_add_rule(session, kind, pattern);

	if (bytecode) {
		if (ioctl(rule, KTRAIL_FILTER, bytecode) ||
		    ioctl(rule, KTRAIL_TEST_FILTER, test)) {
			complain(
				"the module refuses the filter: %m. dmesg has the reason");
			exit(STATUS_USAGE);
		}
		if (!test->nr_events)
			return false;
	}
	if (ioctl(rule, KTRAIL_ENABLE)) {
		complain(
			"'%s' cannot be recorded: %m. dmesg has the cause and the remedy",
			pattern);
		exit(STATUS_FAILED);
	}
	return true;
}

static bool holds_code(const struct item *field)
{
	for (size_t i = 0; i < ARRAY_SIZE(fields_of_code); i++) {
		if (!strcmp(field->name, fields_of_code[i]))
			return !strncmp(field->detail, "u", 1);
	}
	return false;
}

/*
 * One pattern serves for tracepoints and system calls, where lttng needs --syscall.
 * Gives true if it selects samples.
 */
static bool add_pattern(struct session *session,
			const struct record_options *options,
			const char *pattern)
{
	bool has_calls = false, has_others = false, can_pass = false;
	bool has_samples = false, has_code = false;
	struct ktrail_abi_filter_test test;
	struct catalogue events = {};
	struct item item;

	if (!catalogue_add_matches(&events, pattern, pattern))
		exit(STATUS_USAGE);
	for (size_t offset = 0; catalogue_next(&events, &offset, &item);) {
		has_code |= item.head.kind == KTRAIL_ITEM_FIELD &&
			    holds_code(&item);
		if (item.head.kind != KTRAIL_ITEM_EVENT)
			continue;
		has_samples |= !strcmp(item.name, "cpu_sample");
		has_calls |= item.head.route == KTRAIL_ROUTE_SYSCALL;
		has_others |= item.head.route != KTRAIL_ROUTE_SYSCALL;
	}

	if (has_code)
		ioctl(session->fd, KTRAIL_NAME_KERNEL);
	if (has_others)
		can_pass |= add_rule(session, KTRAIL_ABI_TRACEPOINT, pattern,
				     options->bytecode, &test);
	if (has_calls)
		can_pass |= add_rule(session, KTRAIL_ABI_SYSCALL, pattern,
				     options->bytecode, &test);
	if (!can_pass)
		explain_filter(options->filter, pattern, &events, &test);
	free(events.bytes);
	return has_samples;
}

/* A kernel may lack some of them, such as the block layer's. */
static bool exists(const char *name)
{
	struct catalogue events = {};

	catalogue_fetch(&events, name);
	free(events.bytes);
	return events.size;
}

static void add_usual(struct session *session,
		      const struct record_options *options)
{
	struct ktrail_abi_filter_test test, unused;
	bool can_pass = add_rule(session, KTRAIL_ABI_SYSCALL, "*",
				 options->bytecode, &test);

	for (size_t i = 0; i < ARRAY_SIZE(usual_events); i++) {
		if (exists(usual_events[i]))
			can_pass |= add_rule(session, KTRAIL_ABI_TRACEPOINT,
					     usual_events[i], options->bytecode,
					     &unused);
	}
	if (options->has_stacks)
		can_pass |= add_rule(session, KTRAIL_ABI_TRACEPOINT,
				     USUAL_SAMPLES, options->bytecode, &unused);
	for (size_t i = 0; i < ARRAY_SIZE(usual_state); i++)
		add_rule(session, KTRAIL_ABI_TRACEPOINT, usual_state[i], NULL,
			 NULL);

	if (!can_pass) {
		struct catalogue calls = {};

		catalogue_fetch(&calls, "syscalls:*");
		explain_filter(options->filter, "*", &calls, &test);
	}
}

bool add_rules(struct session *session, const struct record_options *options)
{
	bool has_samples = false;

	for (size_t i = 0; i < options->nr_patterns; i++)
		has_samples |=
			add_pattern(session, options, options->patterns[i]);
	if (!options->nr_patterns)
		add_usual(session, options);
	return has_samples || options->has_stacks;
}
