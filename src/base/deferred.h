/* SPDX-License-Identifier: GPL-2.0 */
/* A call that the event path needs but cannot make: a wake-up, a message. */
#ifndef KTRAIL_BASE_DEFERRED_H
#define KTRAIL_BASE_DEFERRED_H

#include <linux/irq_work.h>
#include <linux/workqueue.h>

/*
 * For all of the tracer's work items. It is unbound, so that they keep off
 * isolated CPUs, and do not wait behind a real-time task that is being traced.
 */
extern struct workqueue_struct *kt_workqueue;

int kt_workqueue_init(void);
void kt_workqueue_exit(void);

struct deferred_call {
	struct irq_work interrupt;
	/* The function's argument. It is queued only on PREEMPT_RT. */
	struct work_struct work;
};

/* @function may take spinlocks, but not sleep. */
void kt_deferred_init(struct deferred_call *call, work_func_t function);

/* From any context of an online CPU, with any lock held and preemption off. */
void kt_deferred_queue(struct deferred_call *call);

/* Waits for a call that is queued or running. Nobody may queue it any more. */
void kt_deferred_sync(struct deferred_call *call);

#endif
