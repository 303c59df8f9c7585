/* SPDX-License-Identifier: GPL-2.0 */
/* Some processes, with all their threads and descendants, wherever those end up; or a cgroup. */
#ifndef KTRAIL_CORE_CONTEXTS_FAMILY_H
#define KTRAIL_CORE_CONTEXTS_FAMILY_H

#include <linux/bitops.h>
#include <linux/mm_types.h>
#include <linux/sched.h>
#include <linux/threads.h>

struct family {
	struct tracepoint *new_task;
	struct cgroup *cgroup;
	DECLARE_BITMAP(members, PID_MAX_LIMIT);
};

/* These sleep. The first returns an ERR_PTR() on failure. */
struct family *kt_family_create(void);
void kt_family_destroy(struct family *family);

/*
 * Adds the process of the thread @id, which is in the caller's pid namespace, and the
 * descendants that it has now. Returns 0, -ESRCH, or -EAGAIN if it is still being born.
 */
int kt_family_add(struct family *family, pid_t id);

/* Adds whatever is in or below the cgroup whose folder is open as @fd. There can be one. */
int kt_family_set_cgroup(struct family *family, int fd);

/* The rest is for any context, under RCU or with preemption off. A @tid is the host's. */

static __always_inline bool family_has_bit(const struct family *family, u32 tid)
{
	return tid < PID_MAX_LIMIT && test_bit(tid, family->members);
}

bool kt_family_cgroup_has(const struct family *family,
			  const struct task_struct *task);

static __always_inline bool family_has_task(const struct family *family,
					    const struct task_struct *task)
{
	return likely(family_has_bit(family, task->pid)) ||
	       (family->cgroup && kt_family_cgroup_has(family, task));
}

bool kt_family_has_thread(const struct family *family, u32 tid);

#endif
