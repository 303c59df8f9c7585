/* SPDX-License-Identifier: GPL-2.0 */
/* Context fields: facts about the task and the site of a hit. */
#ifndef KTRAIL_CONTEXT_H
#define KTRAIL_CONTEXT_H

#include <ktrail/source.h>

struct context_step;
struct filter_context;
struct ktrail_abi_context;

/**
 * struct hit_site - where a hit comes from
 * @event: what was hit
 * @regs: those of a probe in the kernel's code, else NULL. Their instruction
 *	pointer is the probed address, or the one that a function returns to
 */
struct hit_site {
	const struct ktrail_event *event;
	struct pt_regs *regs;
};

/* No set's @max_size is larger. */
#define CONTEXTS_MAX_SIZE 3072

/**
 * struct context_set - the fields that a channel adds to each event
 * @type: a struct that describes them, in the order in which they were added
 * @max_size: of their values, in bytes; 0 if there are none
 * @is_variable: the values may take less than that
 * @has_others: it has fields besides those at the three offsets below
 * @pid_at: the offset of that field, or -1 if it has no fixed one
 * @tid_at: the same
 * @procname_at: the same
 * @steps: one for each context
 *
 * A zeroed set is empty. It changes only before its session's first start.
 */
struct context_set {
	struct ctf_type type;
	size_t max_size;
	bool is_variable;
	bool has_others;
	s16 pid_at;
	s16 tid_at;
	s16 procname_at;
	struct context_step *steps;
};

int context_set_add(struct context_set *set,
		    const struct ktrail_abi_context *request);

/* No hit uses the set any more. */
void context_set_destroy(struct context_set *set);

/*
 * Any context, with preemption turned off once by the tracer. The set is not
 * empty, and all its @max_size bytes at @to may be used. Returns the size of
 * the values.
 */
size_t context_set_write(const struct context_set *set, void *to,
			 const struct hit_site *site);

/* What filters and captures know as $ctx.NAME, or NULL. */
const struct filter_context *context_find(const char *name);

#endif
