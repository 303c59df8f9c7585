// SPDX-License-Identifier: GPL-2.0
/* Announces each new mapping of code, and each process that starts with its parent's. */
#include <linux/kprobes.h>
#include <linux/security.h>

#include "probes/mappings/mappings.h"
#include "src/base/arch.h"
#include "src/base/compat/compat.h"
#include "src/base/host.h"

KTRAIL_DECLARE_SOURCE(mapping);

struct fork {
	s32 pid;
	s32 parent_pid;
};

static const struct ctf_field fork_fields[] = {
	{ "pid", CTF_SINT(32) },
	{ "parent_pid", CTF_SINT(32) },
};

static struct ktrail_event fork_event;
static struct tracepoint *new_task;

/* Registered while @paths is set. */
static struct kprobe mmap_probe;
static char __percpu *paths;

/* In the process, which has its memory locked for writing. Preemption is off. */
static int on_mmap(struct kprobe *probe, struct pt_regs *regs)
{
	struct vm_area_struct *vma = (void *)arch_argument(regs, 0);
	struct mapper mapper = { .pid = current->tgid, .is_new = true };

	if (!(vma->vm_flags & VM_EXEC) || vma->vm_mm != current->mm)
		return 0;
	/* Finding the path may take a lock that sleeps there, so a work item adds it. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		kt_mappings_hurry(vma->vm_start);
	else
		mapper.path = this_cpu_ptr(paths);
	kt_mapping_record(&mapper, vma);
	return 0;
}

/* No trace event tells of them, but the kernel tells perf of each. */
static int start_probing(void)
{
	int error;

	if (!ARCH_ARGUMENTS_WITHIN_REACH)
		return -EOPNOTSUPP;
	error = security_locked_down(LOCKDOWN_KPROBES);
	if (error)
		return error;
	paths = __alloc_percpu(PATH_MAX, 1);
	if (!paths)
		return -ENOMEM;

	mmap_probe = (struct kprobe){ .symbol_name = "perf_event_mmap",
				      .pre_handler = on_mmap };
	error = register_kprobe(&mmap_probe);
	if (error) {
		free_percpu(paths);
		paths = NULL;
	}
	return error;
}

static int attach(struct ktrail_event *event)
{
	int error = kt_mappings_start_repeating();

	if (error)
		return error;
	error = start_probing();
	if (error)
		pr_notice_ratelimited(
			"cannot probe perf_event_mmap (error %d): the stacks of processes that end within a second may get no names\n",
			error);
	return 0;
}

static void detach(struct ktrail_event *event)
{
	if (paths) {
		/* This waits for running handlers. */
		unregister_kprobe(&mmap_probe);
		free_percpu(paths);
		paths = NULL;
	}
	kt_mappings_stop_repeating();
}

static const struct ktrail_event_ops mapping_ops = {
	.attach = attach,
	.detach = detach,
};

/* It is about the parent, since a session that follows some has yet to hear of the child. */
static void on_new_task(void *data, struct task_struct *task,
			new_task_flags_t flags)
{
	struct fork *fork;

	if (!task->mm || !thread_group_leader(task))
		return;
	fork = ktrail_stage(&fork_event);
	if (fork) {
		*fork = (struct fork){ task->tgid, current->tgid };
		ktrail_submit_state(NULL, &fork_event, fork, sizeof(*fork));
	}
}

static int attach_fork(struct ktrail_event *event)
{
	new_task = kt_find_tracepoint("task_newtask");
	return new_task ?
		       tracepoint_probe_register(new_task, on_new_task, NULL) :
		       -ENOENT;
}

static void detach_fork(struct ktrail_event *event)
{
	tracepoint_probe_unregister(new_task, on_new_task, NULL);
}

static const struct ktrail_event_ops fork_ops = {
	.attach = attach_fork,
	.detach = detach_fork,
};

static struct ktrail_event fork_event = {
	.names = { .name = "ktrail_mapping_fork", .is_on_request = true },
	.payload = CTF_STRUCT_OF(fork_fields),
	.ops = &fork_ops,
	.concern = KTRAIL_CONCERNS_THREAD,
	.tid_at = offsetof(struct fork, parent_pid),
};

static int mappings_init(void)
{
	kt_mapping_event.ops = &mapping_ops;
	return ktrail_event_add(&kt_mapping_source, &kt_mapping_event) ?:
		       ktrail_event_add(&kt_mapping_source, &fork_event);
}

struct ktrail_source kt_mapping_source = {
	.init = mappings_init,
	.selects = kt_select_by_name,
	.list = kt_list_added,
	.dump = kt_mappings_dump,
};
