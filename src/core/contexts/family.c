// SPDX-License-Identifier: GPL-2.0
/*
 * A family has a bit for every thread id. Each new task's bit is rewritten before the
 * task can run, so it needs no room at a fork, and an id that is reused starts afresh.
 */
#include "src/core/contexts/family.h"

#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "src/base/compat/compat.h"
#include "src/base/host.h"
#include "src/base/memory.h"

/* In the parent, for threads too. The kernel's lists already have the task. */
static void on_new_task(void *data, struct task_struct *task,
			new_task_flags_t flags)
{
	struct family *family = data;

	if (family_has(family, task->pid))
		clear_bit(task->pid, family->members);
	/* Pairs with kt_family_add(): it finds the task, or we find the parent's bit. */
	smp_mb();
	/* Every idle task has the id 0. */
	if (family_has(family, current->pid) && task->pid)
		set_bit(task->pid, family->members);
}

struct family *kt_family_create(void)
{
	struct family *family = kt_memory_is_short() ?
					NULL :
					kvzalloc(sizeof(*family), GFP_KERNEL);
	int error = -EOPNOTSUPP;

	if (!family)
		return ERR_PTR(-ENOMEM);
	family->new_task = kt_find_tracepoint("task_newtask");
	if (family->new_task)
		error = tracepoint_probe_register(family->new_task, on_new_task,
						  family);
	if (!error)
		return family;
	kvfree(family);
	return ERR_PTR(error);
}

void kt_family_destroy(struct family *family)
{
	tracepoint_probe_unregister(family->new_task, on_new_task, family);
	wait_for_atomic_probes();
	kvfree(family);
}

int kt_family_add(struct family *family, pid_t id)
{
	struct task_struct *root, *process, *thread;
	int error = -ESRCH;

	rcu_read_lock();
	root = pid_task(find_vpid(id), PIDTYPE_PID);
	/* on_new_task() may be yet to come, and would take its bit for a stale one. */
	if (root && task_is_unborn(root)) {
		rcu_read_unlock();
		return -EAGAIN;
	}
	/* Pairs with the lock under which the kernel wakes a new task. */
	smp_rmb();

	/* Both lists are in the order of birth, so one pass meets each parent first. */
	for_each_process(process) {
		if (root && same_thread_group(process, root))
			error = 0;
		else if (!family_has(family,
				     rcu_dereference(process->real_parent)->pid))
			continue;

		for_each_thread(process, thread) {
			set_bit(thread->pid, family->members);
			/* Pairs with on_new_task(). */
			smp_mb__after_atomic();
		}
	}
	rcu_read_unlock();
	return error;
}
