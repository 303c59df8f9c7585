// SPDX-License-Identifier: GPL-2.0
/* sched_process_fork, with the process ids and namespaces that LTTng adds. */
#include <linux/pid_namespace.h>
#include <trace/events/sched.h>

#include "probes/tracepoints/compiled/unit.h"

static const struct ctf_type vtid = CTF_SINT(32);

static const struct ctf_field fields[] = {
	{ "parent_comm", CTF_ARRAY_OF(&kt_ctf_char, TASK_COMM_LEN) },
	{ "parent_tid", CTF_SINT(32) },
	{ "parent_pid", CTF_SINT(32) },
	{ "parent_ns_inum", CTF_UINT(32) },
	{ "child_comm", CTF_ARRAY_OF(&kt_ctf_char, TASK_COMM_LEN) },
	{ "child_tid", CTF_SINT(32) },
	{ "_vtids_length", CTF_UINT(32) },
	{ "vtids", CTF_SEQUENCE_OF(&vtid, "_vtids_length") },
	{ "child_pid", CTF_SINT(32) },
	{ "child_ns_inum", CTF_UINT(32) },
};

static const struct ctf_type payload = CTF_STRUCT_OF(fields);

/* Every field is a whole number of words, and the scratch is aligned. */
static u32 *put_name_and_tid(u32 *out, const struct task_struct *task)
{
	BUILD_BUG_ON(TASK_COMM_LEN % sizeof(*out));
	memcpy(out, task->comm, TASK_COMM_LEN);
	ktrail_clear_after_nul((char *)out, TASK_COMM_LEN);
	out += TASK_COMM_LEN / sizeof(*out);
	*out++ = task->pid;
	return out;
}

static u32 *put_process(u32 *out, struct task_struct *task)
{
	const struct pid_namespace *namespace = task_active_pid_ns(task);

	*out++ = task->tgid;
	*out++ = namespace ? namespace->ns.inum : 0;
	return out;
}

/* The task's id in each namespace, from the outermost to its own. */
static u32 *put_vtids(u32 *out, struct task_struct *task)
{
	const struct pid *pid = task_pid(task);
	unsigned int level;

	*out++ = pid->level + 1;
	for (level = 0; level <= pid->level; level++)
		*out++ = pid->numbers[level].nr;
	return out;
}

static void probe_fork(void *data, struct task_struct *parent,
		       struct task_struct *child)
{
	struct tp_event *event = data;
	u32 *start = ktrail_stage(&event->event), *out = start;

	if (!start)
		return;
	out = put_name_and_tid(out, parent);
	out = put_process(out, parent);
	out = put_name_and_tid(out, child);
	out = put_vtids(out, child);
	out = put_process(out, child);
	ktrail_submit(&event->event, start, (out - start) * sizeof(*out));
}

void TP_UNIT(void)
{
	TP_ADD_HAND_WRITTEN("sched", sched_process_fork, probe_fork, &payload);
}
