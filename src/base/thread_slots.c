// SPDX-License-Identifier: GPL-2.0
#include "src/base/thread_slots.h"

#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "src/base/host.h"

/* The kernel's usual limit on threads is one for so many pages. */
#define PAGES_PER_THREAD 32

#define BITS_MIN 13
#define BITS_MAX 18

static struct tracepoint *task_freed;

unsigned int kt_thread_slots_bits_for_all(void)
{
	return clamp_t(unsigned int,
		       order_base_2(totalram_pages() / PAGES_PER_THREAD),
		       BITS_MIN, BITS_MAX);
}

struct thread_slot *kt_thread_slot_claim(struct thread_slots *slots,
					 struct task_struct *task)
{
	struct thread_slot *slot;

	do {
		slot = thread_slot_of(slots, task, NULL);
	} while (slot && cmpxchg(&slot->owner, NULL, task));
	return slot;
}

/* This runs before another task can be allocated at the same address. */
static void on_task_freed(void *slots, struct task_struct *task)
{
	struct thread_slot *slot;

	preempt_disable_notrace();
	slot = thread_slot_find(slots, task);
	if (slot)
		thread_slot_release(slot);
	preempt_enable_notrace();
}

static int make_empty(struct thread_slots *slots, unsigned int bits)
{
	size_t size = (BIT(slots->bits ?: bits) + THREAD_SLOT_WINDOW) *
		      sizeof(*slots->each);

	if (slots->each) {
		/* Tasks that ended while there was no user have left their slots behind. */
		cond_synchronize_rcu(slots->unusable_since);
		memset(slots->each, 0, size);
		return 0;
	}
	slots->each = kvzalloc(size, GFP_KERNEL | __GFP_NOWARN);
	if (!slots->each)
		return -ENOMEM;
	slots->bits = bits;
	slots->unusable_since = get_state_synchronize_rcu();
	return 0;
}

int kt_thread_slots_get(struct thread_slots *slots, unsigned int bits)
{
	int error;

	if (!slots->nr_users) {
		task_freed = task_freed ?:
				     kt_find_tracepoint("sched_process_free");
		if (!task_freed)
			return -ENOENT;
		error = make_empty(slots, bits) ?:
				tracepoint_probe_register(task_freed,
							  on_task_freed, slots);
		if (error)
			return error;
		rcu_assign_pointer(slots->usable, slots->each);
	}
	slots->nr_users++;
	return 0;
}

void kt_thread_slots_put(struct thread_slots *slots)
{
	if (--slots->nr_users)
		return;
	RCU_INIT_POINTER(slots->usable, NULL);
	slots->unusable_since = get_state_synchronize_rcu();
	tracepoint_probe_unregister(task_freed, on_task_freed, slots);
}

void kt_thread_slots_free(struct thread_slots *slots)
{
	kvfree(slots->each);
}
