// SPDX-License-Identifier: GPL-2.0
#include <ktrail/later.h>

#include "src/compat/irq_work.h"

struct workqueue_struct *ktrail_queue;

int ktrail_later_start(void)
{
	ktrail_queue = alloc_workqueue("ktrail", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return ktrail_queue ? 0 : -ENOMEM;
}

void ktrail_later_stop(void)
{
	destroy_workqueue(ktrail_queue);
}

/*
 * A real interrupt even on PREEMPT_RT, where a spinlock may sleep. The irq_work
 * thread is no way round that: it is parked while its CPU still records, and
 * work left with it would stay busy until the CPU came back.
 */
static void on_interrupt(struct irq_work *interrupt)
{
	struct ktrail_later *later =
		container_of(interrupt, struct ktrail_later, interrupt);

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		queue_work(ktrail_queue, &later->work);
	else
		later->work.func(&later->work);
}

void ktrail_later_init(struct ktrail_later *later, work_func_t function)
{
	/* Elsewhere lockdep would take the flag as a promise to hold no spinlock. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		later->interrupt = IRQ_WORK_INIT_HARD(on_interrupt);
	else
		init_irq_work(&later->interrupt, on_interrupt);
	INIT_WORK(&later->work, function);
}

void ktrail_later_ask(struct ktrail_later *later)
{
	irq_work_queue(&later->interrupt);
}

void ktrail_later_sync(struct ktrail_later *later)
{
	irq_work_sync(&later->interrupt);
	flush_work(&later->work);
}
