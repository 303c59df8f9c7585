// SPDX-License-Identifier: GPL-2.0
/* From the beginning of a thread's wake-up until it has a CPU. */
#include <linux/sched/prio.h>

#include "probes/latency/latency.h"
#include "src/base/compat/compat.h"

struct wakeup {
	u64 duration;
	char comm[TASK_COMM_LEN];
	s32 tid;
	s32 prio;
	char prev_comm[TASK_COMM_LEN];
	s32 prev_tid;
	s32 prev_prio;
} __packed;

static const struct ctf_field fields[] = {
	{ "duration", CTF_UINT(64) },  { "comm", CTF_COMM },
	{ "tid", CTF_SINT(32) },       { "prio", CTF_SINT(32) },
	{ "prev_comm", CTF_COMM },     { "prev_tid", CTF_SINT(32) },
	{ "prev_prio", CTF_SINT(32) },
};

static struct latency *const latency = &kt_wakeup_latency;

/*
 * Under the task's pi_lock, so no two claim its slot at once. A task that wakes itself
 * takes no lock, but has no wait before it either.
 */
static void on_waking(void *data, struct task_struct *task)
{
	struct thread_slot *slot;

	if (task == current)
		return;
	preempt_disable_notrace();
	slot = thread_slot_find_or_claim(&latency->slots, task);
	if (likely(slot))
		atomic64_set(&slot->time, ktime_get_mono_fast_ns());
	else if (rcu_access_pointer(latency->slots.usable))
		ktrail_count_missed(&latency->event, 1);
	preempt_enable_notrace();
}

/* Returns 0 if it has none. */
static __always_inline u64 take_time(const struct task_struct *task)
{
	struct thread_slot *slot =
		task->pid ? thread_slot_find(&latency->slots, task) : NULL;
	u64 time = slot ? atomic64_read(&slot->time) : 0;

	if (time)
		atomic64_set(&slot->time, 0);
	return time;
}

static noinline void record(const struct task_struct *previous,
			    const struct task_struct *next, u64 time)
{
	u64 duration = nanoseconds_since(time);
	struct ktrail_hit hit =
		ktrail_reserve(&latency->event, sizeof(struct wakeup));
	struct wakeup *wakeup = hit.payload;

	if (!wakeup)
		return;
	wakeup->duration = duration;
	put_comm(wakeup->comm, next);
	wakeup->tid = next->pid;
	wakeup->prio = next->prio - MAX_RT_PRIO;
	put_comm(wakeup->prev_comm, previous);
	wakeup->prev_tid = previous->pid;
	wakeup->prev_prio = previous->prio - MAX_RT_PRIO;
	ktrail_commit(&latency->event, hit, sizeof(*wakeup));
}

static void on_switch(void *data, bool is_preempted,
		      struct task_struct *previous,
		      struct task_struct *next SCHED_SWITCH_REST)
{
	u64 time;

	preempt_disable_notrace();
	/*
	 * A wake-up that found it running has ended no wait. If it blocks, one may be
	 * under way already, and otherwise the next will replace the time.
	 */
	if (is_preempted || state_of_task(previous) == TASK_RUNNING)
		take_time(previous);
	time = take_time(next);
	if (time)
		record(previous, next, time);
	preempt_enable_notrace();
}

struct latency kt_wakeup_latency = {
	.event = {
		.names = LATENCY_NAMES("wakeup"),
		.payload = CTF_STRUCT_OF(fields),
		.concern = KTRAIL_CONCERNS_THREAD,
		.tid_at = offsetof(struct wakeup, tid),
	},
	.probes = (const struct latency_probe[]){
		{ "sched_switch", on_switch },
		{ "sched_waking", on_waking },
		{ "sched_wakeup_new", on_waking },
		{},
	},
};
