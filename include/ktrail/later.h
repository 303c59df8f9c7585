/* SPDX-License-Identifier: GPL-2.0 */
/* A call that the event path asks for but cannot make: a wake-up, a message. */
#ifndef KTRAIL_LATER_H
#define KTRAIL_LATER_H

#include <linux/irq_work.h>
#include <linux/workqueue.h>

/*
 * For all of the tracer's work items. It is unbound, so that they keep off
 * isolated CPUs, and do not wait behind a real-time task that is being traced.
 */
extern struct workqueue_struct *ktrail_queue;

int ktrail_later_start(void);
void ktrail_later_stop(void);

struct ktrail_later {
	struct irq_work interrupt;
	/* What the function is given. Queued only on PREEMPT_RT. */
	struct work_struct work;
};

/* @function may take spinlocks, but not sleep. */
void ktrail_later_init(struct ktrail_later *later, work_func_t function);

/* From any context of an online CPU, with any lock held and preemption off. */
void ktrail_later_ask(struct ktrail_later *later);

/* Nobody asks any more. Waits for what is under way. */
void ktrail_later_sync(struct ktrail_later *later);

#endif
