// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <trace/events/task.h>

static void probe(void *data, struct task_struct *task, u64 flags)
{
}

void test(void);
void test(void)
{
	check_trace_callback_type_task_newtask(probe);
}
