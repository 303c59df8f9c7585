/* SPDX-License-Identifier: GPL-2.0 */
/* A wait queue that the event path can wake. */
#ifndef KTRAIL_WAKER_H
#define KTRAIL_WAKER_H

#include <linux/irq_work.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

struct waker {
	wait_queue_head_t queue;
	struct irq_work interrupt;
	/* A further step on the way, on PREEMPT_RT. */
	struct work_struct work;
};

void waker_init(struct waker *waker);

/*
 * From any context, with any lock held and preemption off. A dying CPU would
 * never run the work, so it does nothing: wake the queue once that CPU is dead.
 */
void waker_wake_soon(struct waker *waker);

/* Nobody calls waker_wake_soon() any more. Waits for what is under way. */
void waker_sync(struct waker *waker);

#endif
