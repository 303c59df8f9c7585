// SPDX-License-Identifier: GPL-2.0
/*
 * Emits numbered events from a task, a softirq, an interrupt and x86's NMI, on one
 * CPU after another, from a write of 1 to "running" until a write of 0. Each
 * context of each CPU counts from 0, and "emitted" then gives the total. Each
 * step is an event of the module API, and a trace event for the run-time route.
 */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/kthread.h>
#include <linux/module.h>

#include <ktrail/events.h>

#define CREATE_TRACE_POINTS
#include "storm_events.h"

#define PAUSE_MS 20

enum context {
	IN_TASK,
	IN_SOFTIRQ,
	IN_INTERRUPT,
	IN_NMI,
	NR_CONTEXTS
};

static const struct ctf_field step_fields[] = {
	{ "context", CTF_UINT(8) },
	{ "number", CTF_UINT(32) },
	{ "inverse", CTF_UINT(32) },
};

static struct ktrail_module_event step_event =
	KTRAIL_EVENT_INIT("storm_step", step_fields);

static DEFINE_PER_CPU(u32[NR_CONTEXTS], counts);
static DEFINE_PER_CPU(u32, traced);
static struct task_struct *driver;

static unsigned long emitted;
module_param(emitted, ulong, 0444);

static void step(enum context context)
{
	u32 number;

	preempt_disable();
	number = this_cpu_inc_return(counts[context]) - 1;
	ktrail_emit(&step_event, ktrail_int(context), ktrail_int(number),
		    ktrail_int(~number));
	/* The kernel calls no probe on a CPU that is not marked online. */
	if (cpu_online(smp_processor_id())) {
		trace_storm_traced(context, number);
		this_cpu_inc(traced);
	}
	preempt_enable();
}

#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>

#define send_nmi(cpu) apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR)

/* A guest has no other NMIs. */
static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	if (READ_ONCE(driver))
		step(IN_NMI);
	return NMI_HANDLED;
}
#else
#define send_nmi(cpu) ((void)0)
#define register_nmi_handler(...) 0
#define unregister_nmi_handler(...)
#endif

static void on_softirq(struct tasklet_struct *tasklet)
{
	step(IN_SOFTIRQ);
}

static DECLARE_TASKLET(tasklet, on_softirq);

static void on_interrupt(void *unused)
{
	step(IN_INTERRUPT);
}

static int drive(void *unused)
{
	unsigned int cpu = 0;

	while (!kthread_should_stop()) {
		step(IN_TASK);
		tasklet_schedule(&tasklet);

		/* With preemption off, an online CPU stays online. */
		preempt_disable();
		cpu = (cpu + 1) % nr_cpu_ids;
		if (cpu_online(cpu))
			send_nmi(cpu);
		preempt_enable();

		smp_call_function_single(cpu, on_interrupt, NULL, true);
		msleep(PAUSE_MS);
	}
	return 0;
}

static void stop(void)
{
	unsigned int cpu, context;

	if (!driver)
		return;
	kthread_stop(driver);
	WRITE_ONCE(driver, NULL);
	tasklet_kill(&tasklet);
	/* An NMI's handler is a reader. */
	synchronize_rcu();

	emitted = 0;
	for_each_possible_cpu(cpu) {
		emitted += per_cpu(traced, cpu);
		for (context = 0; context < NR_CONTEXTS; context++)
			emitted += per_cpu(counts, cpu)[context];
	}
}

static int set_running(const char *text, const struct kernel_param *param)
{
	struct task_struct *task;

	stop();
	if (*text != '1')
		return 0;
	task = kthread_run(drive, NULL, "storm");
	if (!IS_ERR(task))
		WRITE_ONCE(driver, task);
	return PTR_ERR_OR_ZERO(task);
}

static const struct kernel_param_ops running_ops = { .set = set_running };
module_param_cb(running, &running_ops, NULL, 0200);

static int __init storm_init(void)
{
	int error = ktrail_register(&step_event);

	if (error)
		return error;
	error = register_nmi_handler(NMI_LOCAL, on_nmi, 0, "storm");
	if (error)
		ktrail_unregister(&step_event);
	return error;
}

static void __exit storm_exit(void)
{
	stop();
	unregister_nmi_handler(NMI_LOCAL, "storm");
	ktrail_unregister(&step_event);
}

module_init(storm_init);
module_exit(storm_exit);

MODULE_DESCRIPTION(
	"Numbered events from every context, for the tests of ktrail");
MODULE_LICENSE("GPL");
