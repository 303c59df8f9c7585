// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <trace/events/sched.h>

static void probe(void *data, bool preempt, struct task_struct *previous,
		  struct task_struct *next, unsigned int state)
{
}

void test(void);
void test(void)
{
	check_trace_callback_type_sched_switch(probe);
}
