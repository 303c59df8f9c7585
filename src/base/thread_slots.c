// SPDX-License-Identifier: GPL-2.0
#include "src/base/thread_slots.h"

#include <linux/hash.h>
#include <linux/sched.h>
#include <linux/tracepoint.h>

#include "src/base/host.h"

#define SLOT_BITS 12

/* A task's slot is one of this many, from its hash on. */
#define WINDOW 32

/* Only @owner touches @value. */
struct slot {
	struct task_struct *owner;
	unsigned long value;
};

static struct slot slots[(1 << SLOT_BITS) + WINDOW];

/* Read with preemption off, so that RCU can wait for those who saw it set. */
static bool are_usable;

static struct tracepoint *task_freed;
static unsigned int nr_users;

/* The first slot that @owner has, in the window of @task. */
static struct slot *find(const struct task_struct *task,
			 const struct task_struct *owner)
{
	struct slot *slot = &slots[hash_ptr(task, SLOT_BITS)];
	const struct slot *end = slot + WINDOW;

	/* Pairs with the release in kt_thread_slots_get(). */
	if (!smp_load_acquire(&are_usable))
		return NULL;
	for (; slot < end; slot++) {
		if (READ_ONCE(slot->owner) == owner)
			return slot;
	}
	return NULL;
}

bool kt_thread_slot_set(unsigned long value)
{
	struct slot *slot;

	preempt_disable_notrace();
	slot = find(current, current);
	if (!slot) {
		do {
			slot = find(current, NULL);
		} while (slot && cmpxchg(&slot->owner, NULL, current));
	}
	if (slot)
		slot->value = value;
	preempt_enable_notrace();
	return slot;
}

static unsigned long take(const struct task_struct *task)
{
	unsigned long value = 0;
	struct slot *slot;

	preempt_disable_notrace();
	slot = find(task, task);
	if (slot) {
		value = slot->value;
		/* Pairs with the exchange of the next owner. */
		smp_store_release(&slot->owner, NULL);
	}
	preempt_enable_notrace();
	return value;
}

unsigned long kt_thread_slot_take(void)
{
	return take(current);
}

/* This runs before another task can be allocated at the same address. */
static void on_task_freed(void *data, struct task_struct *task)
{
	take(task);
}

/* When the last user left. */
static unsigned long unusable_since;

int kt_thread_slots_get(void)
{
	int error;

	if (nr_users++)
		return 0;

	/* Tasks that ended while there was no user have left their slots behind. */
	if (task_freed) {
		cond_synchronize_rcu(unusable_since);
		memset(slots, 0, sizeof(slots));
	}

	task_freed = task_freed ?: kt_find_tracepoint("sched_process_free");
	error = task_freed ? tracepoint_probe_register(task_freed,
						       on_task_freed, NULL) :
			     -ENOENT;
	if (error) {
		nr_users = 0;
		unusable_since = get_state_synchronize_rcu();
		return error;
	}
	/* Pairs with find(). */
	smp_store_release(&are_usable, true);
	return 0;
}

void kt_thread_slots_put(void)
{
	if (--nr_users)
		return;
	WRITE_ONCE(are_usable, false);
	unusable_since = get_state_synchronize_rcu();
	tracepoint_probe_unregister(task_freed, on_task_freed, NULL);
}
