// SPDX-License-Identifier: GPL-2.0
/*
 * Readers run in any context, for any task, even one that has been reaped.
 * Preemption is off, which keeps what RCU frees. They avoid the kernel's
 * accessors that call rcu_read_unlock(), since that can fire events.
 */
#include "src/core/contexts/readers.h"

#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/ipc_namespace.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/time_namespace.h>
#include <linux/user_namespace.h>
#include <linux/utsname.h>
#include <net/net_namespace.h>

#include "src/base/compat/compat.h"
#include "src/base/host.h"

/* NULL once the task is reaped, which another CPU may do at any time. */
static struct pid *own_pid(void)
{
	return READ_ONCE(current->thread_pid);
}

/* A reaped task's pointer to its parent is not updated, and may dangle. */
static struct task_struct *parent(void)
{
	return own_pid() ? rcu_dereference_raw(current->real_parent) : NULL;
}

static pid_t visible_nr(struct pid *pid)
{
	struct pid_namespace *ns = ns_of_pid(own_pid());

	return ns ? pid_nr_ns(pid, ns) : 0;
}

static pid_t visible_tgid(struct task_struct *task)
{
	return visible_nr(READ_ONCE(task->signal->pids[PIDTYPE_TGID]));
}

static s64 read_ppid(const void *event)
{
	struct task_struct *task = parent();

	return task ? task_tgid_nr(task) : 0;
}

static s64 read_vppid(const void *event)
{
	struct task_struct *task = parent();

	return task ? visible_tgid(task) : 0;
}

static s64 read_pid_ns(const void *event)
{
	struct pid_namespace *ns = ns_of_pid(own_pid());

	return ns ? ns->ns.inum : 0;
}

/* Only a task itself changes its nsproxy, and drops it as it exits. */
static s64 read_mnt_ns(const void *event)
{
	const struct ns_common *ns =
		current->nsproxy ? mount_ns_of(current->nsproxy) : NULL;

	return ns ? ns->inum : 0;
}

static const char *read_hostname(const void *event)
{
	static const char none[__NEW_UTS_LEN + 1];

	return current->nsproxy ? utsname()->nodename : none;
}

static const char *read_procname(const void *event)
{
	return current->comm;
}

static s64 read_cgroup_id(const void *event)
{
#ifdef CONFIG_CGROUPS
	return cgroup_id(cgroup_of_task(current));
#else
	return 0;
#endif
}

/* A cgroup of the unified hierarchy cannot be renamed, so its name needs no lock. */
static const char *read_cgroup_level(unsigned int level)
{
#ifdef CONFIG_CGROUPS
	struct cgroup *cgroup = cgroup_ancestor(cgroup_of_task(current), level);

	if (cgroup)
		return (const char __force *)READ_ONCE(cgroup->kn->name);
#endif
	return NULL;
}

static s64 read_interruptible(const void *event)
{
	const struct ktrail_site *site = site_of(event);

	return site ? site->is_interruptible : !irqs_disabled();
}

static s64 read_preemptible(const void *opaque)
{
	const struct ktrail_event *event = opaque;
	const struct ktrail_site *site = site_of(event);
	unsigned int added = event->preempt_levels * PREEMPT_OFFSET;

	if (!IS_ENABLED(CONFIG_PREEMPT_COUNT) || !read_interruptible(event))
		return false;

	/*
	 * The site had interrupts on, so it is in no NMI. This is a breakpoint,
	 * which x86 enters as if it were one, in place of the usual levels.
	 */
	if (site && site->regs && in_nmi())
		added = NMI_OFFSET + HARDIRQ_OFFSET;
	else if (site && site->is_sampled)
		added = HARDIRQ_OFFSET;

	/* The last level is the tracer's own. */
	return preempt_count() == added + PREEMPT_OFFSET;
}

#define DEFINE_READER(name, value)                \
	static s64 read_##name(const void *event) \
	{                                         \
		return value;                     \
	}

/* Defines the readers of the global id and of the namespaced one. */
#define DEFINE_ID_READERS(name, kind)                                   \
	DEFINE_READER(name, __k##kind##_val(current_cred()->name))      \
	DEFINE_READER(v##name, from_k##kind##_munged(current_user_ns(), \
						     current_cred()->name))

#define DEFINE_PROXY_READER(name) \
	DEFINE_READER(name,       \
		      current->nsproxy ? current->nsproxy->name->ns.inum : 0)

DEFINE_READER(pid, task_tgid_nr(current))
DEFINE_READER(tid, task_pid_nr(current))
DEFINE_READER(vpid, visible_tgid(current))
DEFINE_READER(vtid, visible_nr(own_pid()))
DEFINE_READER(prio, current->prio - MAX_RT_PRIO)
DEFINE_READER(nice, task_nice(current))
DEFINE_READER(cpu_id, smp_processor_id())
DEFINE_READER(need_reschedule, current_needs_reschedule())
DEFINE_READER(migratable, current_is_migratable())
DEFINE_READER(user_ns, current_user_ns()->ns.inum)
DEFINE_PROXY_READER(cgroup_ns)
DEFINE_PROXY_READER(ipc_ns)
DEFINE_PROXY_READER(net_ns)
DEFINE_PROXY_READER(time_ns)
DEFINE_PROXY_READER(uts_ns)
DEFINE_ID_READERS(uid, uid)
DEFINE_ID_READERS(euid, uid)
DEFINE_ID_READERS(suid, uid)
DEFINE_ID_READERS(gid, gid)
DEFINE_ID_READERS(egid, gid)
DEFINE_ID_READERS(sgid, gid)

/* clang-format off */
#define NUMBER(field, ...) \
	{ { .name = #field, .number = read_##field }, __VA_ARGS__ }
#define TEXT(field, size) \
	{ { .name = #field, .text = read_##field, .text_size = size }, \
	  CTF_ARRAY_OF(&kt_ctf_char, size) }
#define NAMESPACE(field, option) \
	NUMBER(field, CTF_UINT(32), .is_missing = !IS_ENABLED(option))
/* clang-format on */

static const struct context_value values[] = {
	NUMBER(pid, CTF_SINT(32)),
	NUMBER(tid, CTF_SINT(32)),
	NUMBER(ppid, CTF_SINT(32)),
	NUMBER(vpid, CTF_SINT(32)),
	NUMBER(vtid, CTF_SINT(32)),
	NUMBER(vppid, CTF_SINT(32)),
	TEXT(procname, TASK_COMM_LEN),
	TEXT(hostname, __NEW_UTS_LEN + 1),
	NUMBER(prio, CTF_SINT(32)),
	NUMBER(nice, CTF_SINT(32)),
	NUMBER(cpu_id, CTF_SINT(32)),
	NUMBER(interruptible, CTF_SINT(8)),
	NUMBER(preemptible, CTF_UINT(8)),
	NUMBER(need_reschedule, CTF_UINT(8)),
	NUMBER(migratable, CTF_UINT(8)),
	NAMESPACE(cgroup_ns, CONFIG_CGROUPS),
	NAMESPACE(ipc_ns, CONFIG_IPC_NS),
	NUMBER(mnt_ns, CTF_UINT(32)),
	NAMESPACE(net_ns, CONFIG_NET_NS),
	NAMESPACE(pid_ns, CONFIG_PID_NS),
	NAMESPACE(time_ns, CONFIG_TIME_NS),
	NAMESPACE(user_ns, CONFIG_USER_NS),
	NAMESPACE(uts_ns, CONFIG_UTS_NS),
	NUMBER(uid, CTF_UINT(32)),
	NUMBER(euid, CTF_UINT(32)),
	NUMBER(suid, CTF_UINT(32)),
	NUMBER(gid, CTF_UINT(32)),
	NUMBER(egid, CTF_UINT(32)),
	NUMBER(sgid, CTF_UINT(32)),
	NUMBER(vuid, CTF_UINT(32)),
	NUMBER(veuid, CTF_UINT(32)),
	NUMBER(vsuid, CTF_UINT(32)),
	NUMBER(vgid, CTF_UINT(32)),
	NUMBER(vegid, CTF_UINT(32)),
	NUMBER(vsgid, CTF_UINT(32)),
	NUMBER(cgroup_id, CTF_UINT(64),
	       .is_missing = !IS_ENABLED(CONFIG_CGROUPS)),
};

static_assert(ARRAY_SIZE(values) == NR_CONTEXT_VALUES);

const struct context_value *kt_context_value(const char *name)
{
	const struct context_value *value;

	for (value = values; value < values + ARRAY_SIZE(values); value++) {
		if (strcmp(value->reader.name, name))
			continue;
		if (!value->is_missing &&
		    (value->reader.number != read_mnt_ns ||
		     kt_mount_ns_offset >= 0))
			return value;
		pr_notice_ratelimited("this kernel lacks the context %s\n",
				      name);
	}
	return NULL;
}

const struct filter_context *kt_context_find(const char *name)
{
	static const struct filter_context cgroup = {
		.name = "cgroup",
		.level = read_cgroup_level,
		.root = "/sys/fs/cgroup",
	};
	const struct context_value *value = kt_context_value(name);

	if (IS_ENABLED(CONFIG_CGROUPS) && !strcmp(name, cgroup.name))
		return &cgroup;
	return value ? &value->reader : NULL;
}
