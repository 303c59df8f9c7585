// SPDX-License-Identifier: GPL-2.0
/* The system call source: its list of events, and the two probes. */
#include <linux/hash.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <trace/syscall.h>

#include "probes/builtin.h"
#include "probes/sources.h"
#include "probes/syscalls/syscall.h"
#include "src/compat/syscall.h"

/* Stands for every number beyond the table. */
#define UNKNOWN NR_syscalls

/* A number with no call has the same events as UNKNOWN. */
static struct syscall *calls[SYSCALL_ABIS][UNKNOWN + 1];

static __always_inline struct syscall **find_call(unsigned int nr)
{
	nr = array_index_nospec(min_t(unsigned int, nr, UNKNOWN), UNKNOWN + 1);
	return &calls[syscall_current_abi()][nr];
}

/*
 * A successful exec can leave the registers naming another call, in the new
 * program's ABI, and sigreturn leaves them saying -1. So these calls leave a
 * note on entry, which their exit reads.
 *
 * A module has no room in the task, so notes are hashed by task. Each is one
 * word: the task's address, above the call's place in calls[]. If another task
 * overwrites a note, the exit is recorded as its registers say.
 */
#define NOTE_HASH_BITS 11
#define NOTE_CALL_BITS 16

static atomic64_t notes[1 << NOTE_HASH_BITS];

static atomic64_t *my_note(void)
{
	return &notes[hash_ptr(current, NOTE_HASH_BITS)];
}

static u64 my_signature(void)
{
	return (u64)(unsigned long)current << NOTE_CALL_BITS;
}

static __always_inline void offer(struct syscall_event *event,
				  struct pt_regs *regs)
{
	if (ktrail_event_wanted(&event->event))
		syscall_record(event, regs);
}

static noinline void enter_with_note(struct syscall **call,
				     struct pt_regs *regs)
{
	atomic64_set(my_note(), my_signature() | (call - calls[0]));
	offer(&(*call)->entry, regs);
}

static noinline void exit_by_note(struct syscall *call, struct pt_regs *regs)
{
	u64 place = atomic64_read(my_note()) ^ my_signature();

	if (place < SYSCALL_ABIS * ARRAY_SIZE(calls[0])) {
		atomic64_cmpxchg(my_note(), my_signature() | place, 0);
		call = calls[place / ARRAY_SIZE(calls[0])]
			    [place % ARRAY_SIZE(calls[0])];
	}
	offer(&call->exit, regs);
}

static noinline void dispatch_entry(long nr, struct pt_regs *regs)
{
	struct syscall **call = find_call(nr);

	if (unlikely((*call)->entry.loses_number))
		enter_with_note(call, regs);
	else
		offer(&(*call)->entry, regs);
}

static noinline void dispatch_exit(struct pt_regs *regs)
{
	struct syscall *call = *find_call(syscall_get_nr(current, regs));

	if (unlikely(call->exit.loses_number))
		exit_by_note(call, regs);
	else
		offer(&call->exit, regs);
}

/**
 * struct hook - a probe, which slows every call of every task while it is on
 * @tracepoint: where it goes
 * @users: the attached events that need it
 * @interest: how many of those a call may concern, by the low byte of its
 *	number. This sends most unwanted calls away with one comparison
 */
struct hook {
	struct tracepoint *tracepoint;
	unsigned int users;
	u16 interest[U8_MAX + 1];
};

static struct hook entry_hook, exit_hook;

static void probe_entry(void *data, struct pt_regs *regs, long nr)
{
	if (data_race(entry_hook.interest[(u8)nr]))
		dispatch_entry(nr, regs);
}

static void probe_exit(void *data, struct pt_regs *regs, long ret)
{
	if (data_race(exit_hook.interest[(u8)syscall_get_nr(current, regs)]))
		dispatch_exit(regs);
}

static struct syscall_event *syscall_event(struct ktrail_event *event)
{
	return container_of(event, struct syscall_event, event);
}

static void count_user(struct hook *hook, struct syscall_event *event,
		       int change)
{
	unsigned int i;

	hook->users += change;
	for (i = 0; i < ARRAY_SIZE(hook->interest); i++)
		if (event->loses_number || i == (u8)event->nr)
			WRITE_ONCE(hook->interest[i],
				   hook->interest[i] + change);
}

static int hook_get(struct hook *hook, void *probe, struct ktrail_event *event)
{
	int error = 0;

	if (!hook->users)
		error = tracepoint_probe_register(hook->tracepoint, probe,
						  NULL);
	if (!error)
		count_user(hook, syscall_event(event), 1);
	return error;
}

static void hook_put(struct hook *hook, void *probe, struct ktrail_event *event)
{
	count_user(hook, syscall_event(event), -1);
	if (!hook->users)
		tracepoint_probe_unregister(hook->tracepoint, probe, NULL);
}

static int attach_entry(struct ktrail_event *event)
{
	return hook_get(&entry_hook, probe_entry, event);
}

static void detach_entry(struct ktrail_event *event)
{
	hook_put(&entry_hook, probe_entry, event);
}

/* The attached exit events that read notes, and so need the entry probe too. */
static unsigned int note_readers;

static int start_reading_notes(struct ktrail_event *event)
{
	int error = attach_entry(event);
	size_t i;

	/* Calls have come and gone unseen since the notes were written. */
	if (!error && !note_readers++)
		for (i = 0; i < ARRAY_SIZE(notes); i++)
			atomic64_set(&notes[i], 0);
	return error;
}

static int attach_exit(struct ktrail_event *event)
{
	int error = hook_get(&exit_hook, probe_exit, event);

	if (error || !syscall_event(event)->loses_number)
		return error;
	error = start_reading_notes(event);
	if (error)
		hook_put(&exit_hook, probe_exit, event);
	return error;
}

static void detach_exit(struct ktrail_event *event)
{
	if (syscall_event(event)->loses_number) {
		note_readers--;
		detach_entry(event);
	}
	hook_put(&exit_hook, probe_exit, event);
}

static const struct ktrail_event_ops entry_ops = { attach_entry, detach_entry };
static const struct ktrail_event_ops exit_ops = { attach_exit, detach_exit };

/* The kernel's description of each native call, during loading. */
static const struct syscall_metadata **natives;

static int collect_metadata(struct trace_event_call *event)
{
	const struct syscall_metadata *meta = event->data;

	if (meta->syscall_nr >= 0 && meta->syscall_nr < NR_syscalls)
		natives[meta->syscall_nr] = meta;
	return 0;
}

static int add_call(struct syscall *call, enum syscall_abi abi, unsigned int nr)
{
	struct ktrail_event *entry;
	int error;

	if (!call)
		return -ENOMEM;
	call->entry.nr = call->exit.nr = nr;
	if (syscall_may_be_an_exec(abi, nr))
		call->entry.loses_number = call->exit.loses_number = true;
	entry = &call->entry.event;
	entry->syscall_bits = abi == SYSCALL_NATIVE ? BITS_PER_LONG : 32;
	entry->syscall_index = abi * NR_syscalls + nr;
	entry->ops = &entry_ops;
	call->exit.event.ops = &exit_ops;
	entry->preempt_levels = SYSCALL_PROBES_MAY_FAULT ? 0 : 1;
	call->exit.event.preempt_levels = entry->preempt_levels;

	error = ktrail_event_add(entry);
	if (error)
		return error;
	error = ktrail_event_add(&call->exit.event);
	if (error) {
		ktrail_event_withdraw(entry);
		return error;
	}
	calls[abi][nr] = call;
	return 0;
}

static int add_calls(enum syscall_abi abi)
{
	unsigned int nr;
	int error;

	for (nr = 0; nr < NR_syscalls; nr++) {
		const char *symbol = syscall_symbol(abi, nr);

		if (abi == SYSCALL_NATIVE && natives[nr])
			symbol = natives[nr]->name;
		if (!symbol)
			continue;
		error = add_call(syscall_describe(syscall_name_of(symbol), abi,
						  natives),
				 abi, nr);
		/* A refused description is logged, and its call is unknown. */
		if (error && error != -EINVAL)
			return error;
	}

	error = add_call(syscall_describe_unknown(abi), abi, UNKNOWN);
	for (nr = 0; nr < NR_syscalls; nr++)
		calls[abi][nr] = calls[abi][nr] ?: calls[abi][UNKNOWN];
	return error;
}

static void syscalls_exit(void)
{
	unsigned int abi, nr;

	for (abi = 0; abi < SYSCALL_ABIS; abi++) {
		for (nr = 0; nr <= UNKNOWN; nr++) {
			struct syscall *call = calls[abi][nr];

			if (!call ||
			    (nr < UNKNOWN && call == calls[abi][UNKNOWN]))
				continue;
			ktrail_event_withdraw(&call->entry.event);
			ktrail_event_withdraw(&call->exit.event);
		}
	}
	syscall_free_all();
}

static int syscalls_init(void)
{
	unsigned int abi;
	int error;

	entry_hook.tracepoint = ktrail_find_tracepoint("sys_enter");
	exit_hook.tracepoint = ktrail_find_tracepoint("sys_exit");
	if (!entry_hook.tracepoint || !exit_hook.tracepoint) {
		pr_warn("no system call events: this kernel lacks their tracepoints\n");
		return 0;
	}

	natives = kcalloc(NR_syscalls, sizeof(*natives), GFP_KERNEL);
	if (!natives)
		return -ENOMEM;
	error = ktrail_for_each_builtin_syscall(collect_metadata);
	for (abi = 0; abi < SYSCALL_ABIS && !error; abi++)
		error = add_calls(abi);
	kfree(natives);
	if (error)
		syscalls_exit();
	return error;
}

const struct ktrail_source ktrail_syscall_source = {
	.init = syscalls_init,
	.exit = syscalls_exit,
};
