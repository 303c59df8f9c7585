/* SPDX-License-Identifier: GPL-2.0 */
/* How each kind of context is read. Only this folder uses it. */
#ifndef KTRAIL_CORE_CONTEXTS_READERS_H
#define KTRAIL_CORE_CONTEXTS_READERS_H

#include "lib/filter/filter.h"
#include "src/core/contexts/contexts.h"

/* What the source of this CPU's innermost hit, one of @event, has set. Or NULL. */
static inline const struct ktrail_site *
site_of(const struct ktrail_event *event)
{
	const struct ktrail_site *site = __this_cpu_read(ktrail_current_site);

	return site && site->event == event ? site : NULL;
}

#define NR_CONTEXT_VALUES 36

/**
 * struct context_value - a context that is one number or one text
 * @reader: its name, and how to read it
 * @type: of its field
 * @is_missing: this kernel was built without it
 */
struct context_value {
	struct filter_context reader;
	struct ctf_type type;
	bool is_missing;
};

/* NULL if there is no such value. Also if this kernel lacks it, which is logged. */
const struct context_value *kt_context_value(const char *name);

/* A call stack is a u32 count, then that many addresses, innermost first. */
#define HAS_KERNEL_STACKS IS_ENABLED(CONFIG_STACKTRACE)

/* A stack that is this deep ends with one more entry, of all ones. */
#define STACK_MAX_FRAMES 128

/* The most that lie between the unwinder and the traced site. */
#define STACK_TRACER_FRAMES 24

/* The room that each needs. A kernel stack is unwound in place, aligned. */
#define USER_STACK_SIZE (sizeof(u32) + (STACK_MAX_FRAMES + 1) * sizeof(long))
#define KERNEL_STACK_SIZE (USER_STACK_SIZE + STACK_TRACER_FRAMES * sizeof(long))

/* Any context, with preemption off. Both return the end of what they wrote. */
void *kt_stack_write_kernel(void *to, const struct ktrail_event *event);
void *kt_stack_write_user(void *to);

#endif
