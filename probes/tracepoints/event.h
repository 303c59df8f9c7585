/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A trace event as both routes know it. The kernel's own code fills a "record"
 * in the kernel's layout, and a list of steps packs that into a CTF payload.
 */
#ifndef KTRAIL_TRACEPOINTS_EVENT_H
#define KTRAIL_TRACEPOINTS_EVENT_H

#include <linux/sched/prio.h>

#include "probes/common/common.h"
#include "src/base/clear_text.h"

enum tp_op {
	TP_COPY,
	/* A char array, cleared from its NUL on. */
	TP_TEXT,
	/* An int, less MAX_RT_PRIO. */
	TP_PRIORITY,
	/* The low byte of an int. In a plan, this has become a copy. */
	TP_LOW_BYTE,
	/* The block layer's letters, as a u32 of flags. */
	TP_RWBS,
	/* Reads nothing from the record. */
	TP_CURRENT_TID,
	/* The string that a pointer leads to. */
	TP_POINTED_STRING,
	/* A char array, as a string. */
	TP_ARRAY_STRING,
	/* A sequence of a field's first bytes; an int at @length_at counts them. */
	TP_LEADING_BYTES,
	/* What a location word leads to: __data_loc, or __rel_loc if @relative. */
	TP_STRING,
	TP_SEQUENCE,
	/* Such a string, as a sequence, or as an array of TASK_COMM_LEN. */
	TP_COUNTED_TEXT,
	TP_TASK_NAME,
};

/**
 * struct tp_step - how one part of a record becomes payload
 * @op: an enum tp_op
 * @relative: see TP_STRING
 * @offset: of the part, in the record
 * @size: of the part, in the record
 * @unit: a sequence's: the size of an element
 * @length_at: see TP_LEADING_BYTES
 */
struct tp_step {
	u8 op;
	bool relative;
	u16 offset;
	u16 size;
	u16 unit;
	u16 length_at;
};

#define TP_SIMPLE_STRINGS_MAX 4

/**
 * struct tp_event - a trace event of the kernel or of a module
 * @event: what the core sees
 * @is_verbatim: the record is the payload, once text and priorities are mended
 * @is_variable: the payload's size depends on the record
 * @is_simple: its steps only copy, and clear text, and fetch a few strings
 * @owns_fields: the fields of @event are allocated, not a hand-written list
 * @record_size: of the record, without the data that location words lead to
 * @payload_size: of the smallest payload
 * @clean_size: run-time route: how much of perf's buffer the record may take
 * @strings: if @is_simple, the rising offsets of the strings' location words, then 0
 * @steps: the packing plan
 * @steps_end: after its last step
 * @perf_probe: run-time route: the kernel's, which fills the record
 * @tracepoint: where @probe attaches
 * @probe: what the tracepoint calls
 * @data: its first argument
 * @module: the one that defines the event, or NULL. We hold no reference
 * @lingering_node: in attach.c's list, while @probe is on but unwanted
 * @lingers_until: in jiffies
 */
struct tp_event {
	struct ktrail_event event;
	bool is_verbatim;
	bool is_variable;
	bool is_simple;
	bool owns_fields;
	u16 record_size;
	u16 payload_size;
	u16 clean_size;
	u16 strings[TP_SIMPLE_STRINGS_MAX + 1];
	const struct tp_step *steps;
	const struct tp_step *steps_end;
	void *perf_probe;

	struct tracepoint *tracepoint;
	void *probe;
	void *data;
	struct module *module;
	struct list_head lingering_node;
	unsigned long lingers_until;
};

/**
 * struct tp_definition - what the kernel says about an event
 * @system: its folder in tracefs
 * @name: the kernel's name
 * @layout: the record's fields; ends with a NULL type
 * @offsets: of those, or NULL if their alignments tell
 * @format: the kernel's print format, or NULL
 * @arriving: its module, if that has yet to start. The kernel may then not have
 *	put the values of enumerators in @format, and still has their list
 * @is_packed: the record has no header and no padding
 * @payload: for a hand-written probe, in place of @layout
 */
struct tp_definition {
	const char *system;
	const char *name;
	const struct trace_event_fields *layout;
	const u16 *offsets;
	const char *format;
	const struct module *arriving;
	bool is_packed;
	const struct ctf_type *payload;
};

static inline struct tp_event *to_tp_event(struct ktrail_event *event)
{
	return container_of(event, struct tp_event, event);
}

/* describe.c. The result refers to nothing in @definition, bar its @payload. */
struct tp_event *kt_tp_describe(const struct tp_definition *definition);
void kt_tp_free(struct ktrail_event *event);

/* source.c. For struct ktrail_event_ops. */
const char *kt_tp_obstacle(struct ktrail_event *event);

/* For a perf event that hands each record of a trace event to its handler. */
#define TRACE_EVENT_ATTRIBUTES(number)                                                    \
	{                                                                                 \
		.type = PERF_TYPE_TRACEPOINT,                                             \
		.size = sizeof(struct perf_event_attr), .config = (number),               \
		.sample_period =                                                          \
			1, /* Without the period, a hit that has a count would repeat. */ \
			.sample_type = PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD,              \
		.pinned = true,                                                           \
	}

#ifdef CONFIG_PERF_EVENTS
#define has_perf_probe(call) ((call)->class->perf_probe)
#else
#define has_perf_probe(call) false
#endif

/* A compiled probe that stages its record fills the upper half of the scratch. */
#define TP_RECORD_MAX (KTRAIL_PAYLOAD_MAX / 2)

/* Is LTTng's value the kernel's less MAX_RT_PRIO? For literals, the compiler can tell. */
static __always_inline bool tp_is_priority(const char *system,
					   const char *field)
{
	return !__builtin_strcmp(system, "sched") &&
	       (!__builtin_strcmp(field, "prio") ||
		!__builtin_strcmp(field, "prev_prio") ||
		!__builtin_strcmp(field, "next_prio") ||
		!__builtin_strcmp(field, "oldprio") ||
		!__builtin_strcmp(field, "newprio"));
}

static __always_inline void tp_rebase_priority(void *field)
{
	int priority;

	__builtin_memcpy(&priority, field, sizeof(priority));
	priority -= MAX_RT_PRIO;
	__builtin_memcpy(field, &priority, sizeof(priority));
}

#endif
