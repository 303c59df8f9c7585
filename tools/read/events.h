/* SPDX-License-Identifier: GPL-2.0 */
/* What a trace holds, once it is decoded: its description, events and losses. */
#ifndef KTRAIL_READ_EVENTS_H
#define KTRAIL_READ_EVENTS_H

#include <glib.h>

#include "tools/read/value.h"

/* The events that say something about threads, calls and disks. */
enum role {
	ROLE_NONE,
	ROLE_ENTRY,
	ROLE_LATE_ENTRY,
	ROLE_EXIT,
	ROLE_SWITCH,
	ROLE_WAKING,
	ROLE_WAKEUP,
	ROLE_WAKEUP_NEW,
	ROLE_FORK,
	ROLE_EXEC,
	ROLE_THREAD_EXIT,
	ROLE_REQUEST_INSERT,
	ROLE_REQUEST_ISSUE,
	ROLE_REQUEST_COMPLETE,
	ROLE_FUNCTION_ENTRY,
	ROLE_FUNCTION_EXIT,
	ROLE_LATENCY,
	ROLE_SAMPLE,
	/* From here on they describe the machine, and belong to no thread. */
	ROLE_DUMP,
	ROLE_DUMP_THREAD,
	ROLE_DUMP_DESCRIPTOR,
	ROLE_DUMP_DEVICE,
	/* From here on they are for names.c. */
	ROLE_MAPPING,
	ROLE_MAPPING_FORK,
	ROLE_CGROUP,
	NR_ROLES,
};

/* The classes of one name. It lasts as long as the program. */
struct event_kind {
	const char *name;
	enum role role;
	/* A system call's. */
	const struct call_kind *call;
	/* A function's name and, for its entry, the kind of its exit. */
	const char *function;
	const struct event_kind *exit;
};

const struct event_kind *event_kind_named(const char *name);

#define NO_ID (-1)

/* The innermost first. */
struct addresses {
	const uint64_t *each;
	size_t count;
};

/**
 * struct function_call - one of a kernel function
 * @begin: its entry's time or, without one, what its exit's duration gives
 * @depth: how many of its thread's are under way around it
 * @entry: its arguments, or NULL if it began unseen
 * @exit_kind: what will end it
 * @has_exit: the trace has such events
 * @is_shown: the observer's, from the entry to the exit
 */
struct function_call {
	int64_t begin;
	unsigned int depth;
	const struct value *entry;
	const struct event_kind *exit_kind;
	bool has_exit;
	bool is_shown;
};

/**
 * struct event - lasts until the next
 * @kind: what it is
 * @time: in nanoseconds of the trace's clock
 * @cycles: the same, as the clock counts
 * @cpu: where it happened
 * @is_apart: it is of a recorder's state or log, and so of no CPU and no thread
 * @tid: from the contexts, or NO_ID
 * @pid: likewise
 * @comm: likewise, or NULL
 * @cgroup: likewise, or 0
 * @kernel_stack: likewise, or empty
 * @user_stack: likewise
 * @fields: a struct
 * @function: what a function's entry or exit belongs to, for observers; else NULL
 */
struct event {
	const struct event_kind *kind;
	int64_t time;
	uint64_t cycles;
	unsigned int cpu;
	bool is_apart;
	int tid;
	int pid;
	const char *comm;
	uint64_t cgroup;
	struct addresses kernel_stack;
	struct addresses user_stack;
	struct value *fields;
	struct function_call *function;
};

/* Results from minus this on are errors. */
#define ERRNO_MAX 4095

/* The errno that its field "ret" stands for, as a number or as a pointer; or 0. */
static inline int error_of(const struct event *event)
{
	int64_t result = field_number(event->fields, "ret", 0);

	return result < 0 && result >= -ERRNO_MAX ? -result : 0;
}

enum loss_kind {
	LOST_EVENTS,
	LOST_PACKETS,
	/* A flight recorder has kept less of this CPU than of another. */
	LOST_START,
};

/* It lies between @begin and the CPU's next event, and before @end. @count may be 0. */
struct loss {
	enum loss_kind kind;
	unsigned int cpu;
	uint64_t count;
	int64_t begin;
	int64_t end;
};

/**
 * struct description - from the metadata. Its texts last as long as the program
 * @release: of the kernel, or ""
 * @machine: as "uname -m" names it, or ""
 * @epoch: what to add to a time, for nanoseconds since 1970
 * @follows: it has only some threads, and the events that wake and run them
 * @has_state_stream: it is a recorder's, which repeats its state dump
 * @is_real_time: its kernel is PREEMPT_RT
 * @is_filtered: by "ktrail record". Of other traces, that is not known
 * @is_cut_short: its recorder was killed, or ran out of room
 * @subject: the process that it was recorded for, or 0
 * @subject_folder: where that was at the start, or NULL
 * @command: a process that was ktrail's own until its first exec, or 0
 * @recorder: the process that recorded it, or 0
 * @has_tids: every event has its thread's id
 * @has_stacks: some events have call stacks
 * @roles: those of its event classes
 * @kinds: the set of their struct event_kind
 */
struct description {
	const char *release;
	const char *machine;
	int64_t epoch;
	bool follows;
	bool has_state_stream;
	bool is_real_time;
	bool is_filtered;
	bool is_cut_short;
	int subject;
	const char *subject_folder;
	int command;
	int recorder;
	bool has_tids;
	bool has_stacks;
	bool roles[NR_ROLES];
	GHashTable *kinds;
};

#define CUT_SHORT \
	"the recording was cut short, so its last second may lack the events of some CPUs"

static inline bool has_event(const struct description *description,
			     const char *name)
{
	return g_hash_table_contains(description->kinds,
				     event_kind_named(name));
}

#endif
