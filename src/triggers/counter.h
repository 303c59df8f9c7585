/* SPDX-License-Identifier: GPL-2.0 */
/* An array of counts on each CPU, and the requests that read it. */
#ifndef KTRAIL_COUNTER_H
#define KTRAIL_COUNTER_H

#include <linux/atomic.h>
#include <linux/percpu.h>

#include <ktrail/abi_counter.h>

#include "src/region.h"

/**
 * struct counter_cpu - one CPU's part of a counter
 * @counts: where it counts. Atomic, since another CPU may clear a slot. A CPU
 *	that found no memory when it first came online shares another's
 * @region: its own counts, if it has any
 */
struct counter_cpu {
	atomic64_t *counts;
	struct region region;
};

/**
 * struct counter - constant but for the counts, and for CPUs that come online
 * @cpus: the parts
 * @hotplug_node: for those CPUs
 * @nr_slots: in each part
 * @is_narrow: values are read as 32 bits, though they are counted in 64
 * @coalesces: a map adds 1 for a hit, however many rules choose it
 */
struct counter {
	struct counter_cpu __percpu *cpus;
	struct hlist_node hotplug_node;
	u32 nr_slots;
	bool is_narrow;
	bool coalesces;
};

int counters_init(void);
void counters_exit(void);

/* @request is KTRAIL_COUNTER or KTRAIL_COUNTER_FIXED. Returns an ERR_PTR() on failure. */
struct counter *counter_create(unsigned int request, const void __user *from);

/* Takes NULL. */
void counter_free(struct counter *counter);

/* Any context, with preemption off. */
static inline void counter_add(struct counter *counter, u32 slot, u64 amount)
{
	atomic64_t *counts = __this_cpu_read(counter->cpus->counts);

	atomic64_add(amount, &counts[slot]);
}

void counter_clear(struct counter *counter, u32 slot);

int counter_ioctl(struct counter *counter, unsigned int request,
		  void __user *argument);

#endif
