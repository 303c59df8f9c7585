// SPDX-License-Identifier: GPL-2.0
#include "src/waker.h"

#include <linux/cpumask.h>
#include <linux/smp.h>

#include "src/compat/irq_work.h"

static void wake(struct work_struct *work)
{
	wake_up_all(&container_of(work, struct waker, work)->queue);
}

/*
 * A real interrupt even on PREEMPT_RT, where waking may sleep. The irq_work
 * thread is no way round that: it is parked while its CPU still records, and
 * work left with it would stay busy until the CPU came back.
 */
static void on_interrupt(struct irq_work *interrupt)
{
	struct waker *waker = container_of(interrupt, struct waker, interrupt);

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		schedule_work(&waker->work);
	else
		wake(&waker->work);
}

void waker_init(struct waker *waker)
{
	init_waitqueue_head(&waker->queue);
	waker->interrupt = IRQ_WORK_INIT_HARD(on_interrupt);
	INIT_WORK(&waker->work, wake);
}

void waker_wake_soon(struct waker *waker)
{
	if (cpu_online(smp_processor_id()))
		irq_work_queue(&waker->interrupt);
}

void waker_sync(struct waker *waker)
{
	irq_work_sync(&waker->interrupt);
	cancel_work_sync(&waker->work);
}
