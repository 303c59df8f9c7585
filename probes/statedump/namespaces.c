// SPDX-License-Identifier: GPL-2.0
/* A thread's namespaces. Those that nest give one event for each level. */
#include "probes/statedump/statedump.h"

#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/ipc_namespace.h>
#include <linux/nsproxy.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/time_namespace.h>
#include <linux/user_namespace.h>
#include <linux/utsname.h>
#include <net/net_namespace.h>

#include "src/base/host.h"

/* Under RCU, which keeps the task's pid and so its namespaces. */
static void dump_pid_levels(struct ktrail_session *session,
			    struct task_struct *task)
{
	struct pid_namespace *ns;

	for (ns = task_active_pid_ns(task); ns; ns = ns->parent)
		dump_record(session, DUMP_PID_NS, { task_pid_nr(task) },
			    { task_pid_nr_ns(task, ns) },
			    { task_tgid_nr_ns(task, ns) },
			    { task_ppid_nr_ns(task, ns) }, { ns->level },
			    { ns->ns.inum });
}

/* Under RCU, which keeps the task's credentials and so their namespaces. */
static void dump_user_levels(struct ktrail_session *session,
			     struct task_struct *task)
{
	const struct cred *cred = __task_cred(task);
	struct user_namespace *ns;

	for (ns = cred->user_ns; ns; ns = ns->parent)
		dump_record(session, DUMP_USER_NS, { task_pid_nr(task) },
			    { from_kuid_munged(ns, cred->uid) },
			    { from_kgid_munged(ns, cred->gid) }, { ns->level },
			    { ns->ns.inum });
}

static void dump_flat(struct ktrail_session *session, enum dump_event event,
		      struct task_struct *task, const struct ns_common *ns)
{
	dump_record(session, event, { task_pid_nr(task) }, { ns->inum });
}

static void dump_proxy(struct ktrail_session *session, struct task_struct *task,
		       const struct nsproxy *proxy)
{
	if (IS_ENABLED(CONFIG_CGROUPS))
		dump_flat(session, DUMP_CGROUP_NS, task, &proxy->cgroup_ns->ns);
	if (proxy->ipc_ns)
		dump_flat(session, DUMP_IPC_NS, task, &proxy->ipc_ns->ns);
	if (mount_ns_of(proxy))
		dump_flat(session, DUMP_MNT_NS, task, mount_ns_of(proxy));
	if (IS_ENABLED(CONFIG_NET))
		dump_flat(session, DUMP_NET_NS, task, &proxy->net_ns->ns);
	if (IS_ENABLED(CONFIG_TIME_NS))
		dump_flat(session, DUMP_TIME_NS, task, &proxy->time_ns->ns);
	dump_flat(session, DUMP_UTS_NS, task, &proxy->uts_ns->ns);
}

void kt_dump_namespaces(struct ktrail_session *session,
			struct task_struct *task)
{
	rcu_read_lock();
	dump_pid_levels(session, task);
	dump_user_levels(session, task);
	rcu_read_unlock();

	/* A task that is exiting has left the others. */
	task_lock(task);
	if (task->nsproxy)
		dump_proxy(session, task, task->nsproxy);
	task_unlock(task);
}
