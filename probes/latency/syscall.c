// SPDX-License-Identifier: GPL-2.0
/* From a system call's entry to its exit. */
#include <linux/compat.h>
#include <linux/nospec.h>
#include <asm/syscall.h>

#include "probes/latency/latency.h"
#include "src/base/arch.h"

/* With its NUL. It is copied whole, and the payload ends after the NUL. */
#define CALL_NAME_SIZE 32

struct slow_call {
	u64 duration;
	char comm[TASK_COMM_LEN];
	s32 tid;
	s64 ret;
	char name[CALL_NAME_SIZE];
} __packed;

static const struct ctf_field fields[] = {
	{ "duration", CTF_UINT(64) }, { "comm", CTF_COMM },
	{ "tid", CTF_SINT(32) },      { "ret", CTF_SINT(64) },
	{ "name", CTF_TEXT },
};

/* By the index that their events have. The last stands for all that have no name. */
#define UNKNOWN ((1 + IS_ENABLED(CONFIG_COMPAT)) * NR_syscalls)
static const char *names[UNKNOWN + 1];
static u8 sizes[UNKNOWN + 1];

static struct latency *const latency = &kt_syscall_latency;

static bool note_name(const struct ktrail_event *event, void *unused)
{
	/* Only entries have an index. */
	if (event->names.side == PATTERN_ENTRY && !event->names.is_nameless &&
	    event->names.index < UNKNOWN && !names[event->names.index])
		names[event->names.index] = event->names.alias;
	return false;
}

void kt_syscall_latency_init(void)
{
	size_t i;

	ktrail_for_each_listed(note_name, NULL);
	for (i = 0; i < ARRAY_SIZE(names); i++) {
		if (!names[i] || strlen(names[i]) >= CALL_NAME_SIZE)
			names[i] = "unknown";
		sizes[i] = strlen(names[i]) + 1;
	}
}

/* The number is noted too, since an exec or a sigreturn changes the registers. */
static void on_entry(void *data, struct pt_regs *regs, long number)
{
	struct thread_slot *slot;

	preempt_disable_notrace();
	slot = thread_slot_find_or_claim(&latency->slots, current);
	if (likely(slot)) {
		slot->value =
			(unsigned long)number < NR_syscalls ?
				number + in_compat_syscall() * NR_syscalls :
				UNKNOWN;
		atomic64_set(&slot->time, ktime_get_mono_fast_ns());
	} else if (rcu_access_pointer(latency->slots.usable)) {
		ktrail_count_missed(&latency->event, 1);
	}
	preempt_enable_notrace();
}

static __always_inline void record(const struct thread_slot *slot,
				   struct pt_regs *regs, long result)
{
	size_t index = array_index_nospec(slot->value, ARRAY_SIZE(names));
	u64 duration = nanoseconds_since(atomic64_read(&slot->time));
	struct slow_call *call = ktrail_stage(&latency->event);

	if (!call)
		return;
	call->duration = duration;
	put_comm(call->comm, current);
	call->tid = current->pid;
	/* The upper half of a 32-bit call's result means nothing. */
	call->ret = likely(index < NR_syscalls)	     ? arch_call_result(regs) :
		    syscall_get_error(current, regs) ?:
						       (u32)result;
	memcpy(call->name, names[index], sizes[index]);
	ktrail_submit(&latency->event, call,
		      offsetof(struct slow_call, name) + sizes[index]);
}

static void on_exit(void *data, struct pt_regs *regs, long result)
{
	struct thread_slot *slot;

	preempt_disable_notrace();
	slot = thread_slot_find(&latency->slots, current);
	if (likely(slot && atomic64_read(&slot->time))) {
		record(slot, regs, result);
		atomic64_set(&slot->time, 0);
	}
	preempt_enable_notrace();
}

struct latency kt_syscall_latency = {
	.event = {
		.names = LATENCY_NAMES("syscall"),
		.payload = CTF_STRUCT_OF(fields),
	},
	.probes = (const struct latency_probe[]){
		{ "sys_exit", on_exit },
		{ "sys_enter", on_entry },
		{},
	},
};
