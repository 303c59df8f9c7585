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
	/* The low byte of an int. */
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

/**
 * struct tp_event - a trace event of the kernel or of a module
 * @event: what the core sees
 * @is_verbatim: the record is the payload, once text and priorities are mended
 * @is_variable: the payload's size depends on the record
 * @owns_fields: the fields of @event are allocated, not a hand-written list
 * @nr_priorities: in @priorities
 * @priorities: if @is_verbatim, the offsets that TP_PRIORITY applies to
 * @record_size: of the record, without the data that location words lead to
 * @payload_size: of the smallest payload
 * @nr_steps: in @steps
 * @steps: the packing plan
 * @tracepoint: where @probe attaches
 * @probe: one of ours, or the kernel's perf probe on the run-time route
 * @module: the one that defines the event, or NULL. We hold no reference
 * @stand_in: run-time route: what the perf probe takes for its own event
 */
struct tp_event {
	struct ktrail_event event;
	bool is_verbatim;
	bool is_variable;
	bool owns_fields;
	u8 nr_priorities;
	u16 priorities[2];
	u16 record_size;
	u16 payload_size;
	u16 nr_steps;
	const struct tp_step *steps;

	struct tracepoint *tracepoint;
	void *probe;
	struct module *module;
	struct trace_event_call stand_in;
};

/**
 * struct tp_definition - what the kernel says about an event
 * @system: its folder in tracefs
 * @name: the kernel's name
 * @layout: the record's fields; ends with a NULL type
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

/* pack.c. Any context. Records a hit from a record that lies elsewhere. */
void kt_tp_record(struct tp_event *event, const void *record, size_t size);

/* A record that is being staged lies in the upper half of the scratch. */
#define TP_RECORD_MAX (KTRAIL_PAYLOAD_MAX / 2)

/* Ends a staged hit, whose record lies there. */
void kt_tp_submit(struct tp_event *event, void *record, size_t size);

static __always_inline void tp_rebase_priority(void *field)
{
	int priority;

	__builtin_memcpy(&priority, field, sizeof(priority));
	priority -= MAX_RT_PRIO;
	__builtin_memcpy(field, &priority, sizeof(priority));
}

#endif
