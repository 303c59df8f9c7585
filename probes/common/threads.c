// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>

#include "probes/common/common.h"

struct task_struct *kt_next_thread_from(int *id)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	rcu_read_lock();
	while (!task && (pid = idr_get_next(&init_pid_ns.idr, id))) {
		task = get_pid_task(pid, PIDTYPE_PID);
		++*id;
	}
	rcu_read_unlock();
	return task;
}
