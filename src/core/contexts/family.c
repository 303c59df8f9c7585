// SPDX-License-Identifier: GPL-2.0
/*
 * A family has a bit for every thread id. Each new task's bit is rewritten before the
 * task can run, so it needs no room at a fork, and an id that is reused starts afresh.
 */
#include "src/core/contexts/family.h"

#include <linux/cgroup.h>
#include <linux/mm.h>
#include <linux/pid_namespace.h>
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

	if (family_has_bit(family, task->pid))
		clear_bit(task->pid, family->members);
	/* Pairs with kt_family_add(): it finds the task, or we find the parent's bit. */
	smp_mb();
	/* Every idle task has the id 0. */
	if (family_has_bit(family, current->pid) && task->pid)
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
#ifdef CONFIG_CGROUPS
	if (family->cgroup)
		cgroup_put(family->cgroup);
#endif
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
		else if (!family_has_bit(
				 family,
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

#ifdef CONFIG_CGROUPS

int kt_family_set_cgroup(struct family *family, int fd)
{
	struct cgroup *cgroup = family->cgroup ? ERR_PTR(-EEXIST) :
						 cgroup_get_from_fd(fd);

	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);
	WRITE_ONCE(family->cgroup, cgroup);
	return 0;
}

bool kt_family_cgroup_has(const struct family *family,
			  const struct task_struct *task)
{
	return cgroup_is_descendant(cgroup_of_task(task), family->cgroup);
}

#else

int kt_family_set_cgroup(struct family *family, int fd)
{
	return -EOPNOTSUPP;
}

bool kt_family_cgroup_has(const struct family *family,
			  const struct task_struct *task)
{
	return false;
}

#endif

/* Not by pid_task(), whose check of RCU does not know that preemption is off. */
bool kt_family_has_thread(const struct family *family, u32 tid)
{
	struct task_struct *task;
	struct pid *pid;

	if (family_has_bit(family, tid))
		return true;
	pid = family->cgroup ? find_pid_ns(tid, &init_pid_ns) : NULL;
	task = pid ? hlist_entry_safe(rcu_dereference_raw(hlist_first_rcu(
					      &pid->tasks[PIDTYPE_PID])),
				      struct task_struct,
				      pid_links[PIDTYPE_PID]) :
		     NULL;
	return task && kt_family_cgroup_has(family, task);
}
