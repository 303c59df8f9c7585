/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names that people type for events: LTTng's, the kernel's, and those of
 * perf, trace-cmd, strace and the manual. docs/events.md has the table.
 */
#ifndef KTRAIL_LIB_PATTERN_H
#define KTRAIL_LIB_PATTERN_H

#include "lib/port.h"

/* The longest pattern or name, with its NUL. */
#define PATTERN_SIZE 256

/* All that follows "func:" is the name: see lib/function_pattern.h. */
#define PATTERN_FUNCTION_GROUP "func"

/* Bits, so that a pattern can have a set of them. */
enum pattern_kind {
	PATTERN_TRACEPOINT = 1,
	PATTERN_ENTRY = 2,
	PATTERN_EXIT = 4,
	PATTERN_CALL = PATTERN_ENTRY | PATTERN_EXIT,
};

/**
 * struct event_names - all that a pattern sees of an event
 * @name: in traces
 * @alias: tracepoint: the kernel's name, or NULL. System call: the bare name
 * @group: tracepoint: its folder in tracefs, or NULL
 * @synonyms: system call: more bare names, with blanks between, or NULL
 * @index: system call: its place in lttng's list
 * @side: PATTERN_ENTRY or PATTERN_EXIT for a system call, 0 for a tracepoint
 * @is_compat: system call: of a 32-bit program on a 64-bit kernel
 * @is_not_for_star: "*" does not select it, as it repeats other events
 * @is_on_request: only its @name selects it, or a pattern that begins with its @group
 * @is_nameless: system call: it stands for those without a name, so of the
 *	bare names only "*" selects it
 */
struct event_names {
	const char *name;
	const char *alias;
	const char *group;
	const char *synonyms;
	u16 index;
	u8 side;
	bool is_compat;
	bool is_not_for_star;
	bool is_on_request;
	bool is_nameless;
};

/**
 * struct pattern - a name or a star glob, taken apart. It must not be copied.
 *	One without @kinds matches nothing
 * @text: as typed, less the blanks around it
 * @parts: what @group, @name and @call point into, in lower case
 * @group: what stood before the name, or NULL
 * @name: the rest
 * @call: the end of @name that may be a system call's bare name, or NULL
 * @kinds: those that were asked for
 * @sides: of system calls, those that it can select
 * @names_side: @name may be that of an entry or an exit, as "sys_enter_read" is
 */
struct pattern {
	char text[PATTERN_SIZE];
	char parts[PATTERN_SIZE];
	const char *group;
	const char *name;
	const char *call;
	unsigned int kinds;
	unsigned int sides;
	bool names_side;
};

/*
 * @typed is shorter than PATTERN_SIZE. A pattern for tracepoints also selects
 * system calls if it is spelt as only they are.
 */
void kt_pattern_parse(struct pattern *pattern, const char *typed,
		      unsigned int kinds);

bool kt_pattern_matches(const struct pattern *pattern,
			const struct event_names *event);

/* For messages. */
static inline const char *pattern_noun(const struct pattern *pattern)
{
	return pattern->kinds & PATTERN_TRACEPOINT ? "tracepoint" :
						     "system call";
}

/* Could it match events yet to come, as a glob or the name of @event's group? */
bool kt_pattern_is_open(const struct pattern *pattern,
			const struct event_names *event);

/* The best suggestion so far. It starts as all zeros. */
struct nearest_name {
	const char *name;
	unsigned int distance;
};

/* Makes a name that selects @event the suggestion, if it is a nearer one. */
void kt_pattern_consider(const struct pattern *pattern,
			 const struct event_names *event,
			 struct nearest_name *nearest);

#endif
