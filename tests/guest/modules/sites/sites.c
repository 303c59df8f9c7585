// SPDX-License-Identifier: GPL-2.0
/*
 * A write to the parameter "fire" passes a site of each kind in each of these
 * states, in order: a compiled event, a run-time event and code to probe.
 */
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <trace/events/kmem.h>

#define CREATE_TRACE_POINTS
#include "sites_events.h"

enum state {
	PLAIN,
	PREEMPTION_OFF,
	INTERRUPTS_OFF,
	MIGRATION_OFF,
	RESCHEDULE_DUE,
	STALE_NAME,
	DEEP_STACK,
};

/* No real caller of kfree() has this address. */
#define CALL_SITE 1

/* The label is a place for a breakpoint, with room for the jump that replaces it. */
static noinline __noclone void sites_probed(void)
{
	asm volatile("nop\nsites_label: .fill 8, 1, 0x90");
}

static noinline __noclone void sites_pass(enum state state)
{
	trace_kfree(CALL_SITE, NULL);
	trace_sites_mark(state);
	sites_probed();
	/* No tail call, here or below. */
	barrier();
}

static noinline __noclone void sites_descend(int depth)
{
	if (depth)
		sites_descend(depth - 1);
	else
		sites_pass(DEEP_STACK);
	barrier();
}

static int sites_fire(const char *text, const struct kernel_param *parameter)
{
	char name[TASK_COMM_LEN];

	sites_pass(PLAIN);

	preempt_disable();
	sites_pass(PREEMPTION_OFF);
	preempt_enable();

	local_irq_disable();
	sites_pass(INTERRUPTS_OFF);
	local_irq_enable();

	migrate_disable();
	sites_pass(MIGRATION_OFF);
	migrate_enable();

	preempt_disable();
	set_tsk_need_resched(current);
	sites_pass(RESCHEDULE_DUE);
	preempt_enable();
	schedule();

	memcpy(name, current->comm, sizeof(name));
	memcpy(current->comm, "ab\0STALE\0STALE\0", sizeof(name));
	sites_pass(STALE_NAME);
	memcpy(current->comm, name, sizeof(name));

	sites_descend(150);
	return 0;
}

module_param_call(fire, sites_fire, NULL, NULL, 0200);

MODULE_DESCRIPTION("Traced sites in known states, for ktrail's tests");
MODULE_LICENSE("GPL");
