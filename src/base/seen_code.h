/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where in their programs stacks and samples have found threads, so that a source can
 * describe those mappings again. It is only a hint: one place may push out another.
 */
#ifndef KTRAIL_SRC_BASE_SEEN_CODE_H
#define KTRAIL_SRC_BASE_SEEN_CODE_H

#include <linux/hash.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/threads.h>

#define SEEN_CODE_BITS 12

/* A place is a page's number, above the id of one of the process's threads. */
#define SEEN_ID_BITS 22
static_assert(PID_MAX_LIMIT <= 1 << SEEN_ID_BITS);

/* 2^SEEN_CODE_BITS places, or zeros. NULL while nobody reads them. */
extern atomic64_t __rcu *kt_seen_code;

static inline u64 place_of(unsigned long address)
{
	return (u64)(address >> PAGE_SHIFT) << SEEN_ID_BITS | current->tgid;
}

/* Any context, with preemption off. */
static inline void note_seen_code(unsigned long address)
{
	atomic64_t *places = rcu_dereference_raw(kt_seen_code);
	u64 place = place_of(address);

	if (places) {
		places += hash_64(place, SEEN_CODE_BITS);
		/* Other CPUs share the line, and most places are there already. */
		if (atomic64_read(places) != place)
			atomic64_set(places, place);
	}
}

static inline pid_t seen_process(u64 place)
{
	return place & (BIT(SEEN_ID_BITS) - 1);
}

static inline unsigned long seen_address(u64 place)
{
	return place >> SEEN_ID_BITS << PAGE_SHIFT;
}

#endif
