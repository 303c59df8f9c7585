// SPDX-License-Identifier: GPL-2.0
/*
 * Readers run in any context, for any task, even one that has been reaped.
 * Preemption is off, which keeps what RCU frees. They avoid the kernel's
 * accessors that call rcu_read_unlock(), since that can fire events.
 */
#include "src/contexts/values.h"

#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/ipc_namespace.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/time_namespace.h>
#include <linux/user_namespace.h>
#include <linux/utsname.h>
#include <net/net_namespace.h>

#include <ktrail/abi.h>
#include <ktrail/caller.h>
#include <ktrail/mount_ns.h>

#include "src/compat/preempt.h"
#include "src/contexts/context.h"

/* NULL once the task is reaped, which another CPU may do at any time. */
static struct pid *own_pid(void)
{
	return READ_ONCE(current->thread_pid);
}

/* A reaped task is not told when its parent goes. */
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

static s64 read_ppid(const void *site)
{
	struct task_struct *task = parent();

	return task ? task_tgid_nr(task) : 0;
}

static s64 read_vppid(const void *site)
{
	struct task_struct *task = parent();

	return task ? visible_tgid(task) : 0;
}

static s64 read_pid_ns(const void *site)
{
	struct pid_namespace *ns = ns_of_pid(own_pid());

	return ns ? ns->ns.inum : 0;
}

/* Only a task itself changes its nsproxy, and drops it as it exits. */
static s64 read_mnt_ns(const void *site)
{
	const struct ns_common *ns =
		current->nsproxy ? ktrail_mount_ns(current->nsproxy) : NULL;

	return ns ? ns->inum : 0;
}

static const char *read_hostname(const void *site)
{
	static const char none[__NEW_UTS_LEN + 1];

	return current->nsproxy ? utsname()->nodename : none;
}

static const char *read_procname(const void *site)
{
	return current->comm;
}

static s64 read_cgroup_id(const void *site)
{
#ifdef CONFIG_CGROUPS
	return cgroup_id(rcu_dereference_raw(current->cgroups)->dfl_cgrp);
#else
	return 0;
#endif
}

static s64 read_interruptible(const void *opaque)
{
	const struct hit_site *site = opaque;
	const struct ktrail_caller *caller = ktrail_caller_of(site->event);

	if (site->regs)
		return regs_are_interruptible(site->regs);
	return caller ? caller->is_interruptible : !irqs_disabled();
}

static s64 read_preemptible(const void *opaque)
{
	const struct hit_site *site = opaque;
	unsigned int added = site->event->preempt_levels * PREEMPT_OFFSET;

	if (!IS_ENABLED(CONFIG_PREEMPT_COUNT) || !read_interruptible(site))
		return false;

	/*
	 * The site had interrupts on, so it is in no NMI. This is a breakpoint,
	 * which x86 enters as if it were one, in place of the usual levels.
	 */
	if (site->regs && in_nmi())
		added = NMI_OFFSET + HARDIRQ_OFFSET;

	/* The last level is the tracer's own. */
	return preempt_count() == added + PREEMPT_OFFSET;
}

#define DEFINE_READER(name, value)               \
	static s64 read_##name(const void *site) \
	{                                        \
		return value;                    \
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
	[KTRAIL_CONTEXT_PID] = NUMBER(pid, CTF_SINT(32)),
	[KTRAIL_CONTEXT_TID] = NUMBER(tid, CTF_SINT(32)),
	[KTRAIL_CONTEXT_PPID] = NUMBER(ppid, CTF_SINT(32)),
	[KTRAIL_CONTEXT_VPID] = NUMBER(vpid, CTF_SINT(32)),
	[KTRAIL_CONTEXT_VTID] = NUMBER(vtid, CTF_SINT(32)),
	[KTRAIL_CONTEXT_VPPID] = NUMBER(vppid, CTF_SINT(32)),
	[KTRAIL_CONTEXT_PROCNAME] = TEXT(procname, TASK_COMM_LEN),
	[KTRAIL_CONTEXT_HOSTNAME] = TEXT(hostname, __NEW_UTS_LEN + 1),
	[KTRAIL_CONTEXT_PRIO] = NUMBER(prio, CTF_SINT(32)),
	[KTRAIL_CONTEXT_NICE] = NUMBER(nice, CTF_SINT(32)),
	[KTRAIL_CONTEXT_CPU_ID] = NUMBER(cpu_id, CTF_SINT(32)),
	[KTRAIL_CONTEXT_INTERRUPTIBLE] = NUMBER(interruptible, CTF_SINT(8)),
	[KTRAIL_CONTEXT_PREEMPTIBLE] = NUMBER(preemptible, CTF_UINT(8)),
	[KTRAIL_CONTEXT_NEED_RESCHEDULE] = NUMBER(need_reschedule, CTF_UINT(8)),
	[KTRAIL_CONTEXT_MIGRATABLE] = NUMBER(migratable, CTF_UINT(8)),
	[KTRAIL_CONTEXT_CGROUP_NS] = NAMESPACE(cgroup_ns, CONFIG_CGROUPS),
	[KTRAIL_CONTEXT_IPC_NS] = NAMESPACE(ipc_ns, CONFIG_IPC_NS),
	[KTRAIL_CONTEXT_MNT_NS] = NUMBER(mnt_ns, CTF_UINT(32)),
	[KTRAIL_CONTEXT_NET_NS] = NAMESPACE(net_ns, CONFIG_NET_NS),
	[KTRAIL_CONTEXT_PID_NS] = NAMESPACE(pid_ns, CONFIG_PID_NS),
	[KTRAIL_CONTEXT_TIME_NS] = NAMESPACE(time_ns, CONFIG_TIME_NS),
	[KTRAIL_CONTEXT_USER_NS] = NAMESPACE(user_ns, CONFIG_USER_NS),
	[KTRAIL_CONTEXT_UTS_NS] = NAMESPACE(uts_ns, CONFIG_UTS_NS),
	[KTRAIL_CONTEXT_UID] = NUMBER(uid, CTF_UINT(32)),
	[KTRAIL_CONTEXT_EUID] = NUMBER(euid, CTF_UINT(32)),
	[KTRAIL_CONTEXT_SUID] = NUMBER(suid, CTF_UINT(32)),
	[KTRAIL_CONTEXT_GID] = NUMBER(gid, CTF_UINT(32)),
	[KTRAIL_CONTEXT_EGID] = NUMBER(egid, CTF_UINT(32)),
	[KTRAIL_CONTEXT_SGID] = NUMBER(sgid, CTF_UINT(32)),
	[KTRAIL_CONTEXT_VUID] = NUMBER(vuid, CTF_UINT(32)),
	[KTRAIL_CONTEXT_VEUID] = NUMBER(veuid, CTF_UINT(32)),
	[KTRAIL_CONTEXT_VSUID] = NUMBER(vsuid, CTF_UINT(32)),
	[KTRAIL_CONTEXT_VGID] = NUMBER(vgid, CTF_UINT(32)),
	[KTRAIL_CONTEXT_VEGID] = NUMBER(vegid, CTF_UINT(32)),
	[KTRAIL_CONTEXT_VSGID] = NUMBER(vsgid, CTF_UINT(32)),
	/* For filters and captures: lttng-tools cannot ask to record it. */
	[KTRAIL_NR_CONTEXTS] =
		NUMBER(cgroup_id, .is_missing = !IS_ENABLED(CONFIG_CGROUPS)),
};

static const struct context_value *if_present(const struct context_value *value)
{
	if (!value->is_missing && (value != &values[KTRAIL_CONTEXT_MNT_NS] ||
				   ktrail_mount_ns_offset >= 0))
		return value;

	pr_notice_ratelimited("this kernel lacks the context %s\n",
			      value->reader.name);
	return NULL;
}

const struct context_value *context_value_of(unsigned int kind)
{
	return if_present(&values[kind]);
}

const struct filter_context *context_find(const char *name)
{
	const struct context_value *value;

	for (value = values; value < values + ARRAY_SIZE(values); value++) {
		if (value->reader.name && !strcmp(value->reader.name, name))
			return if_present(value) ? &value->reader : NULL;
	}
	return NULL;
}
