// SPDX-License-Identifier: GPL-2.0
#include <ktrail/later.h>

#include <linux/cpumask.h>
#include <linux/smp.h>

#include "src/compat/irq_work.h"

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
		schedule_work(&later->work);
	else
		later->work.func(&later->work);
}

void ktrail_later_init(struct ktrail_later *later, work_func_t function)
{
	later->interrupt = IRQ_WORK_INIT_HARD(on_interrupt);
	INIT_WORK(&later->work, function);
}

void ktrail_later_ask(struct ktrail_later *later)
{
	if (cpu_online(smp_processor_id()))
		irq_work_queue(&later->interrupt);
}

void ktrail_later_sync(struct ktrail_later *later)
{
	irq_work_sync(&later->interrupt);
	flush_work(&later->work);
}
