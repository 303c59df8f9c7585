/* SPDX-License-Identifier: GPL-2.0 */
/* Sums up stacks: by samples, and by the time that threads were blocked in them. */
#ifndef KTRAIL_READ_PROFILE_H
#define KTRAIL_READ_PROFILE_H

#include "tools/read/machine.h"
#include "tools/units.h"

/**
 * struct stack_total - one distinct stack. Its texts last as long as the program
 * @weight: samples, or nanoseconds
 * @comm: of its threads, or NULL if those are not told apart
 * @nr_user: how many of @names are the program's
 * @count: of @names
 * @names: the outermost first, and so the program's before the kernel's
 */
struct stack_total {
	uint64_t weight;
	const char *comm;
	size_t nr_user;
	size_t count;
	const char *names[];
};

/**
 * struct profile - it starts as zeros, but for the first two
 * @ids: the processes and threads that count; none for all
 * @by_comm: threads of different names are kept apart
 * @totals: a set of struct stack_total
 * @weight: of them all
 */
struct profile {
	const struct ids *ids;
	bool by_comm;
	GHashTable *totals;
	uint64_t weight;
};

/* For an observer that wants names. Each passes over what is not for it. */
void profile_take_sample(struct profile *profile, struct machine *machine,
			 const struct thread *thread,
			 const struct event *event);
void profile_take_wait(struct profile *profile, const struct thread *thread,
		       const struct span *span);

/* Its totals, in the order of their names. The array is the caller's. */
GPtrArray *profile_sorted(const struct profile *profile);

/* As in profiles: a function's name, or else "[FILE]" or "[unknown]". It is interned. */
const char *frame_name(const struct frame *frame);

/* If the trace lacks what such a profile needs, what the user should do; else NULL. */
const char *lack_for_samples(const struct description *description);
const char *lack_for_waits(const struct description *description);

#endif
