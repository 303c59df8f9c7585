// SPDX-License-Identifier: GPL-2.0
/* Trace events that are hard on the run-time route. Write "WHAT NUMBER" to "fire". */
#include <linux/interrupt.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#define CREATE_TRACE_POINTS
#include "hits_events.h"

enum context {
	IN_TASK,
	IN_SOFTIRQ,
	IN_INTERRUPT,
	IN_NMI,
	NR_CONTEXTS
};

static unsigned int counts[NR_CONTEXTS];
module_param_array(counts, uint, NULL, 0444);

static bool is_crowding;

static void step(enum context context)
{
	u32 number = counts[context]++;
	char text[40];

	trace_hits_step(context, number);
	memset(text, 'a' + context, sizeof(text));
	text[number % sizeof(text)] = '\0';
	trace_hits_texts(context, number, text, strlen(text) + 1);
}

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	if (READ_ONCE(is_crowding) && !smp_processor_id())
		step(IN_NMI);
	return NMI_HANDLED;
}

static void on_softirq(struct tasklet_struct *tasklet)
{
	step(IN_SOFTIRQ);
}

static DECLARE_TASKLET(tasklet, on_softirq);

static void on_interrupt(void *unused)
{
	step(IN_INTERRUPT);
	tasklet_schedule(&tasklet);
}

static int step_in_task(void *unused)
{
	while (!kthread_should_stop()) {
		step(IN_TASK);
		cond_resched();
	}
	return 0;
}

/* From CPU 1: interrupts CPU 0 at whatever point its steps have reached. */
static int crowd(int rounds)
{
	struct task_struct *task = kthread_create(step_in_task, NULL, "hits");

	if (IS_ERR(task))
		return PTR_ERR(task);
	WRITE_ONCE(is_crowding, true);
	kthread_bind(task, 0);
	wake_up_process(task);
	/* The interrupts could keep the thread from ever starting. */
	while (!READ_ONCE(counts[IN_TASK]))
		cond_resched();
	while (rounds--) {
		preempt_disable();
		apic->send_IPI_mask(cpumask_of(0), NMI_VECTOR);
		preempt_enable();
		smp_call_function_single(0, on_interrupt, NULL, true);
		cond_resched();
	}
	kthread_stop(task);
	WRITE_ONCE(is_crowding, false);
	tasklet_kill(&tasklet);
	/* An NMI's handler is a reader. */
	synchronize_rcu();
	return 0;
}

static int fire(const char *text, const struct kernel_param *parameter)
{
	char what[16];
	int number;

	if (sscanf(text, "%15s %d", what, &number) != 2)
		return -EINVAL;

	if (!strcmp(what, "crowd"))
		return crowd(number);
	if (!strcmp(what, "step"))
		trace_hits_step(IN_TASK, number);
	else if (!strcmp(what, "short"))
		trace_hits_texts(IN_TASK, number, "abc", number);
	else if (!strcmp(what, "grown"))
		trace_hits_grown(number);
	else if (!strcmp(what, "wide"))
		trace_hits_wide(1, 2ULL << 40, -3, true, (void *)5, -6,
				7ULL << 40, -8, 9, 10ULL << 40, 11, -12);
	else if (!strcmp(what, "outer"))
		trace_hits_outer(number);
	else if (!strcmp(what, "secret"))
		trace_hits_secret(number);
	else if (!strcmp(what, "unset"))
		trace_hits_unset(0);
	else if (!strcmp(what, "sized"))
		trace_hits_sized(number);
	else
		return -EINVAL;
	return 0;
}

static int has_probe(char *text, const struct kernel_param *parameter)
{
	return sprintf(text, "%d\n", trace_hits_step_enabled());
}

module_param_call(fire, fire, NULL, NULL, 0200);
module_param_call(has_probe, NULL, has_probe, NULL, 0444);

static int __init hits_init(void)
{
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, "hits");
}

static void __exit hits_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, "hits");
}

module_init(hits_init);
module_exit(hits_exit);
MODULE_DESCRIPTION("Hard cases of trace events, for ktrail's tests");
MODULE_LICENSE("GPL");
