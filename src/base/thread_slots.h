/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A few words for each thread that needs them, since a module has no room in the task.
 * No thread ever gets another's: a slot is claimed, and freed with its task.
 */
#ifndef KTRAIL_SRC_BASE_THREAD_SLOTS_H
#define KTRAIL_SRC_BASE_THREAD_SLOTS_H

#include <linux/hash.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>

/* A task's slot is one of this many, from its hash on. */
#define THREAD_SLOT_WINDOW 32

/* The rest is zero when @owner claims it. A plain @time could tear on a 32-bit machine. */
struct thread_slot {
	struct task_struct *owner;
	unsigned long value;
	atomic64_t time;
};

/**
 * struct thread_slots - one table. It starts as zeros
 * @usable: @each, between the first get and the last put; else NULL
 * @bits: of a hash
 * @each: kept from the first get on, so that a later one needs no memory
 * @nr_users: gets, less puts
 * @unusable_since: the RCU state when the last user left
 */
struct thread_slots {
	struct thread_slot __rcu *usable;
	unsigned int bits;
	struct thread_slot *each;
	unsigned int nr_users;
	unsigned long unusable_since;
};

/* The caller serialises these. The first get ever decides on 2^@bits slots. */
int kt_thread_slots_get(struct thread_slots *slots, unsigned int bits);
void kt_thread_slots_put(struct thread_slots *slots);

/* No user is left, and running probes have finished. */
void kt_thread_slots_free(struct thread_slots *slots);

/* For a table that is to hold most threads of the machine at once. */
unsigned int kt_thread_slots_bits_for_all(void);

/* The rest is for any context. Preemption must be off while a slot is in use. */

/* The first slot that @owner has, among those that @task could. Or NULL. */
static __always_inline struct thread_slot *
thread_slot_of(const struct thread_slots *slots, const struct task_struct *task,
	       const struct task_struct *owner)
{
	struct thread_slot *slot = rcu_dereference_raw(slots->usable), *end;

	if (unlikely(!slot))
		return NULL;
	slot += hash_ptr(task, slots->bits);
	for (end = slot + THREAD_SLOT_WINDOW; slot < end; slot++) {
		if (READ_ONCE(slot->owner) == owner)
			return slot;
	}
	return NULL;
}

static __always_inline struct thread_slot *
thread_slot_find(const struct thread_slots *slots,
		 const struct task_struct *task)
{
	return thread_slot_of(slots, task, task);
}

struct thread_slot *kt_thread_slot_claim(struct thread_slots *slots,
					 struct task_struct *task);

/* NULL if there is no room. No two may do this for one task at once. */
static __always_inline struct thread_slot *
thread_slot_find_or_claim(struct thread_slots *slots, struct task_struct *task)
{
	return thread_slot_find(slots, task) ?:
					       kt_thread_slot_claim(slots, task);
}

static inline void thread_slot_release(struct thread_slot *slot)
{
	slot->value = 0;
	atomic64_set(&slot->time, 0);
	/* Pairs with the exchange of the next owner. */
	smp_store_release(&slot->owner, NULL);
}

#endif
