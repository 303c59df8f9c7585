/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Contexts describe the code that called ktrail. A source that is called through
 * more of the kernel's code tells here about the traced site beyond that.
 */
#ifndef KTRAIL_CALLER_H
#define KTRAIL_CALLER_H

#include <linux/percpu.h>

struct ktrail_event;

/**
 * struct ktrail_caller - the traced site of a hit that is under way
 * @event: what was hit. A hit of another event that interrupts ignores this
 * @address: the return address, on this stack, that leads to the site
 * @is_interruptible: the site had interrupts on
 */
struct ktrail_caller {
	const struct ktrail_event *event;
	unsigned long address;
	bool is_interruptible;
};

/* Set around a hit, with preemption off, and then put back as it was. */
DECLARE_PER_CPU(const struct ktrail_caller *, ktrail_caller);

/* What the source of this CPU's innermost hit, one of @event, told. Or NULL. */
static inline const struct ktrail_caller *
ktrail_caller_of(const struct ktrail_event *event)
{
	const struct ktrail_caller *caller = __this_cpu_read(ktrail_caller);

	return caller && caller->event == event ? caller : NULL;
}

#endif
