// SPDX-License-Identifier: GPL-2.0
#include "src/base/deferred.h"

#include "src/base/compat/compat.h"

struct workqueue_struct *kt_workqueue;

int kt_workqueue_init(void)
{
	kt_workqueue = alloc_workqueue("ktrail", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return kt_workqueue ? 0 : -ENOMEM;
}

void kt_workqueue_exit(void)
{
	destroy_workqueue(kt_workqueue);
}

/*
 * This runs in a real interrupt even on PREEMPT_RT, where a spinlock may sleep.
 * The irq_work thread would not do: it is parked while its CPU still records,
 * and work left with it would stay busy until the CPU came back.
 */
static void on_interrupt(struct irq_work *interrupt)
{
	struct deferred_call *call =
		container_of(interrupt, struct deferred_call, interrupt);

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		queue_work(kt_workqueue, &call->work);
	else
		call->work.func(&call->work);
}

void kt_deferred_init(struct deferred_call *call, work_func_t function)
{
	/* Elsewhere lockdep would take the flag as a promise to hold no spinlock. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		call->interrupt = IRQ_WORK_INIT_HARD(on_interrupt);
	else
		init_irq_work(&call->interrupt, on_interrupt);
	INIT_WORK(&call->work, function);
}

void kt_deferred_queue(struct deferred_call *call)
{
	irq_work_queue(&call->interrupt);
}

void kt_deferred_sync(struct deferred_call *call)
{
	irq_work_sync(&call->interrupt);
	flush_work(&call->work);
}
