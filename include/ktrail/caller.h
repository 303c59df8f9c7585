/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A kernel call stack starts below ktrail's own frames. A source that is called
 * through more of the kernel's code tells here where the traced site is.
 */
#ifndef KTRAIL_CALLER_H
#define KTRAIL_CALLER_H

#include <linux/percpu.h>

struct ktrail_event;

/**
 * struct ktrail_caller - the traced site of a hit that is under way
 * @event: what was hit. A hit of another event that interrupts ignores this
 * @address: the return address, on this stack, that leads to the site
 */
struct ktrail_caller {
	const struct ktrail_event *event;
	unsigned long address;
};

/* Set around a hit, with preemption off, and then put back as it was. */
DECLARE_PER_CPU(const struct ktrail_caller *, ktrail_caller);

#endif
