/* SPDX-License-Identifier: GPL-2.0 */
/* Facts about the task and the site of a hit: as fields, for filters and for trackers. */
#ifndef KTRAIL_CORE_CONTEXTS_CONTEXTS_H
#define KTRAIL_CORE_CONTEXTS_CONTEXTS_H

#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/xarray.h>

#include "src/base/clear_text.h"
#include "src/core/contexts/family.h"
#include "src/core/source.h"

struct context_step;
struct filter_context;

/* No set's @max_size is larger. */
#define CONTEXTS_MAX_SIZE 3072

/**
 * struct context_set - the fields that a channel adds to each event
 * @type: a struct that describes them, in the order in which they were added
 * @max_size: of their values, in bytes; 0 if there are none
 * @is_variable: the values may take less than that
 * @has_others: it has fields besides those at @pid_at, @tid_at and @procname_at
 * @pid_at: the offset of that field, or -1 if it has no fixed one
 * @tid_at: likewise
 * @procname_at: likewise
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

/* A context by its field's @name; or, if @is_counter, a perf counter to be so named. */
struct context_config {
	const char *name;
	bool is_counter;
	u32 perf_type;
	u64 perf_config;
};

int kt_context_set_add(struct context_set *set,
		       const struct context_config *config);

/* Returns bits of enum ktrail_need. */
unsigned int kt_context_needs(const struct context_config *config);

/* No hit may use the set any more. */
void kt_context_set_destroy(struct context_set *set);

static __always_inline void context_put_text(void *to, const char *text,
					     size_t size)
{
	__builtin_memcpy(to, text, size);
	ktrail_clear_after_nul(to, size);
}

size_t kt_context_set_write_others(const struct context_set *set, void *to,
				   const struct ktrail_event *event);

/*
 * For a hit of @event, in any context, with preemption turned off once by the core.
 * The set is not empty, and all its @max_size bytes at @to may be used. Returns the
 * size of the values. Those that most sessions ask for need no loop and no call.
 */
static __always_inline size_t context_set_write(const struct context_set *set,
						void *to,
						const struct ktrail_event *event)
{
	const struct task_struct *task = current;

	if (likely(set->pid_at >= 0))
		__builtin_memcpy(to + set->pid_at, &task->tgid, sizeof(s32));
	if (likely(set->tid_at >= 0))
		__builtin_memcpy(to + set->tid_at, &task->pid, sizeof(s32));
	if (likely(set->procname_at >= 0))
		context_put_text(to + set->procname_at, task->comm,
				 TASK_COMM_LEN);
	return unlikely(set->has_others) ?
		       kt_context_set_write_others(set, to, event) :
		       set->max_size;
}

/* What filters and captures know as $ctx.NAME, or NULL. Its argument is the event. */
const struct filter_context *kt_context_find(const char *name);

/*
 * Tells softirqs and interrupts from what they interrupt, by a preemption count.
 * It leaves out NMIs, since a breakpoint's handler passes for one.
 */
static inline unsigned int interrupt_level(unsigned int count)
{
	return ((count & HARDIRQ_MASK) >> HARDIRQ_SHIFT) -
	       ((count & NMI_MASK) >> NMI_SHIFT) + (count & SOFTIRQ_OFFSET);
}

enum tracker_kind {
	TRACKER_PID,
	TRACKER_VPID,
	TRACKER_UID,
	TRACKER_VUID,
	TRACKER_GID,
	TRACKER_VGID,
	NR_TRACKERS,
};

#define TRACKER_ALL_IDS (-1)

/**
 * struct trackers - the tasks whose hits a session takes. Changed under kt_lock
 * @is_running: without this it takes none
 * @may_be_skipped: hits may go straight into a ring without a look at the trackers.
 *	It is cleared before they would turn any away, and set after they no longer do
 * @family: the only tasks that it takes, or NULL. Set before its first start, under
 *	the setup lock
 * @restricted: a bit for each tracker that passes only its @ids
 * @each: by enum tracker_kind
 */
struct trackers {
	bool is_running;
	bool may_be_skipped;
	struct family *family;
	unsigned long restricted;
	struct tracker {
		const struct filter_context *current_id;
		struct xarray ids;
		unsigned int nr_ids;
	} each[NR_TRACKERS];
};

void kt_trackers_init(struct trackers *trackers);
void kt_trackers_destroy(struct trackers *trackers);

/* Adds or removes an id, or TRACKER_ALL_IDS. */
int kt_trackers_change(struct trackers *trackers, enum tracker_kind kind,
		       s32 id, bool track);

/* The ids alone. Any context, with preemption off. */
bool kt_trackers_pass_current(struct trackers *trackers);

#endif
