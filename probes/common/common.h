/* SPDX-License-Identifier: GPL-2.0 */
/* What the sources share. */
#ifndef KTRAIL_PROBES_COMMON_COMMON_H
#define KTRAIL_PROBES_COMMON_COMMON_H

#include <linux/trace_events.h>

#include "src/core/source.h"

/* Ends a text that did not fit. */
#define CUT_MARKER "<cut>"

/* The answers of a source that adds all its events beforehand, for people to name. */
bool kt_select_by_name(const struct pattern *pattern, const void *state,
		       const struct ktrail_event *event);
bool kt_list_added(const struct ktrail_source *source,
		   ktrail_event_visitor *visit, void *data);

/* An event that one rule has made for itself. @probe is the rule's state. */
struct probe_event {
	struct ktrail_event event;
	void *probe;
	char name[];
};

static inline void *probe_of(const struct ktrail_event *event)
{
	return container_of(event, struct probe_event, event)->probe;
}

/* Adds a copy of @model, named @name and then @suffix. Returns NULL if memory is short. */
struct ktrail_event *kt_probe_event_add(struct ktrail_source *source,
					const struct ktrail_event *model,
					void *probe, const char *name,
					const char *suffix);

/* No hit of it may be running. Takes NULL. */
void kt_probe_event_remove(struct ktrail_event *event);

/* For the @free of its operations, and the @selects of its source. */
void kt_probe_event_free(struct ktrail_event *event);
bool kt_select_own_events(const struct pattern *pattern, const void *probe,
			  const struct ktrail_event *event);

#define LOCKED_DOWN "the kernel is locked down for confidentiality"

/* lttng-tools shows little more than an error number, so this logs why. Returns @error. */
int kt_refuse_probe(const char *name, int error, const char *cause);

/**
 * struct draft - an event's fields, and the steps that write them, in the making
 * @payload: its fields are for kfree()
 * @steps: of the source's own type, for kfree()
 * @nr_steps: how many
 * @error: -ENOMEM once an addition has failed, so that only the end need look
 */
struct draft {
	struct ctf_type payload;
	void *steps;
	unsigned int nr_steps;
	int error;
};

#define EMPTY_DRAFT ((struct draft){ .payload.kind = CTF_STRUCT })

/* @name is not copied. Gives false if the field was not added. */
bool kt_draft_add_field(struct draft *draft, const char *name,
			const struct ctf_type *type);
void kt_draft_add_step(struct draft *draft, const void *step, size_t size);

/*
 * Visits the trace events of the kernel proper, until @visit gives an error.
 * They last as long as the kernel. There are none where tracefs is missing, or
 * emptied by lockdown: that is logged, and is no error. Sleeps.
 */
int kt_for_each_builtin_tracepoint(int (*visit)(struct trace_event_call *));

/* The same for the "syscall entry" events; their data is the metadata. */
int kt_for_each_builtin_syscall(int (*visit)(struct trace_event_call *));

#endif
