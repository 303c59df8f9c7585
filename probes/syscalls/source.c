// SPDX-License-Identifier: GPL-2.0
/* The system call source: its list of events, and the two probes. */
#include <linux/bitfield.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <trace/syscall.h>

#include "probes/syscalls/syscall.h"
#include "src/base/compat/compat.h"
#include "src/base/host.h"
#include "src/base/thread_slots.h"

KTRAIL_DECLARE_SOURCE(syscall);

/* Stands for every number beyond the table. */
#define UNKNOWN NR_syscalls

/* A number with no call has the same events as UNKNOWN. */
static struct syscall *calls[SYSCALL_ABIS][UNKNOWN + 1];

static __always_inline struct syscall *find_call(unsigned int nr)
{
	nr = array_index_nospec(min_t(unsigned int, nr, UNKNOWN), UNKNOWN + 1);
	return calls[syscall_current_abi()][nr];
}

/*
 * An entry can leave a note for its exit, in the thread's slot. It holds the
 * call's place in calls[], plus 1, and one or both of the flags. Each flag comes
 * with an epoch, since a note outlives its call if its reader is detached.
 *
 * A successful exec can leave the registers naming another call, in the new
 * program's ABI, and sigreturn leaves them saying -1. So these calls note their
 * number.
 */
#define NOTE_PLACE GENMASK(13, 0)
#define NOTE_HAS_NUMBER BIT(14)
#define NOTE_WANTS_LATE BIT(15)
#define NOTE_NUMBER_EPOCH GENMASK(23, 16)
#define NOTE_LATE_EPOCH GENMASK(31, 24)

static_assert(SYSCALL_ABIS * (UNKNOWN + 1) < NOTE_PLACE);

/* Only threads inside such a call have a slot. */
#define NOTE_SLOT_BITS 12

static struct thread_slots notes;

/* Gives false if there is no room. */
static bool leave_note(unsigned long note)
{
	struct thread_slot *slot;

	preempt_disable_notrace();
	slot = thread_slot_find_or_claim(&notes, current);
	if (slot)
		slot->value = note;
	preempt_enable_notrace();
	return slot;
}

/* Returns 0 if there is none. */
static unsigned long take_note(void)
{
	struct thread_slot *slot;
	unsigned long note = 0;

	preempt_disable_notrace();
	slot = thread_slot_find(&notes, current);
	if (slot) {
		note = slot->value;
		thread_slot_release(slot);
	}
	preempt_enable_notrace();
	return note;
}

/* The attached events that need the number, and when they began to. */
static unsigned int nr_number_readers;
static u8 number_epoch;

static unsigned long note_of(const struct syscall_event *entry)
{
	return entry->event.names.is_compat * (UNKNOWN + 1) + entry->nr + 1;
}

static unsigned long number_mark(void)
{
	return NOTE_HAS_NUMBER |
	       FIELD_PREP(NOTE_NUMBER_EPOCH, READ_ONCE(number_epoch));
}

static unsigned long late_mark(const struct syscall_event *late)
{
	return note_of(late) | NOTE_WANTS_LATE |
	       FIELD_PREP(NOTE_LATE_EPOCH, READ_ONCE(late->epoch));
}

static __always_inline void record_if_wanted(struct syscall_event *event,
					     struct pt_regs *regs)
{
	if (ktrail_event_wanted(&event->event))
		syscall_record(event, regs);
}

bool kt_syscall_request_late(struct syscall_event *event)
{
	struct syscall_event *late = event->late;
	struct syscall *call;

	if (!late || !ktrail_event_wanted(&late->event))
		return false;

	call = container_of(event, struct syscall, entry);
	WRITE_ONCE(call->exit.may_find_note, true);
	if (leave_note(late_mark(late) |
		       (event->loses_number ? number_mark() : 0)))
		return true;
	ktrail_count_missed(&late->event, 1);
	return false;
}

static noinline void enter_with_note(struct syscall *call, struct pt_regs *regs)
{
	/* Without a note, an exit is unknown if its registers say so. */
	if (call->entry.nr != UNKNOWN && READ_ONCE(nr_number_readers) &&
	    !leave_note(note_of(&call->entry) | number_mark()))
		ktrail_count_missed(&call->exit.event, 1);
	record_if_wanted(&call->entry, regs);
}

static void record_on_exit(struct syscall_event *event, struct pt_regs *regs)
{
	if (event->is_exec && event->decoders &&
	    !syscall_get_error(current, regs))
		kt_syscall_record_executed(event);
	else
		record_if_wanted(event, regs);
}

static noinline void exit_by_note(struct syscall *call, struct pt_regs *regs)
{
	const unsigned long late_bits = NOTE_PLACE | NOTE_WANTS_LATE |
					NOTE_LATE_EPOCH;
	unsigned long note = take_note();
	unsigned long place = (note & NOTE_PLACE) - 1;
	struct syscall_event *late;

	if (call->exit.loses_number &&
	    (note & (NOTE_HAS_NUMBER | NOTE_NUMBER_EPOCH)) == number_mark())
		call = calls[place / (UNKNOWN + 1)][place % (UNKNOWN + 1)];

	late = call->entry.late;
	if (late && (note & late_bits) == late_mark(late))
		record_on_exit(late, regs);
	record_on_exit(&call->exit, regs);
}

static noinline void dispatch_entry(long nr, struct pt_regs *regs)
{
	struct syscall *call = find_call(nr);

	if (unlikely(call->entry.loses_number))
		enter_with_note(call, regs);
	else
		record_if_wanted(&call->entry, regs);
}

static noinline void dispatch_exit(struct pt_regs *regs)
{
	struct syscall *call = find_call(syscall_get_nr(current, regs));

	if (unlikely(data_race(call->exit.may_find_note)))
		exit_by_note(call, regs);
	else
		record_if_wanted(&call->exit, regs);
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

static int attach_exit(struct ktrail_event *event)
{
	return hook_get(&exit_hook, probe_exit, event);
}

static void detach_exit(struct ktrail_event *event)
{
	hook_put(&exit_hook, probe_exit, event);
}

/* For an event that is recorded on exit, with the help of a note. */
static int attach_note_reader(struct ktrail_event *event)
{
	int error = kt_thread_slots_get(&notes, NOTE_SLOT_BITS);

	if (error)
		return error;
	error = attach_exit(event);
	if (error)
		goto put_slots;
	error = attach_entry(event);
	if (error)
		goto undo_exit;

	WRITE_ONCE(syscall_event(event)->epoch,
		   syscall_event(event)->epoch + 1);
	if (syscall_event(event)->loses_number) {
		WRITE_ONCE(number_epoch, number_epoch + !nr_number_readers);
		WRITE_ONCE(nr_number_readers, nr_number_readers + 1);
	}
	return 0;

undo_exit:
	detach_exit(event);
put_slots:
	kt_thread_slots_put(&notes);
	return error;
}

static void detach_note_reader(struct ktrail_event *event)
{
	if (syscall_event(event)->loses_number)
		WRITE_ONCE(nr_number_readers, nr_number_readers - 1);
	detach_entry(event);
	detach_exit(event);
	kt_thread_slots_put(&notes);
}

static const struct ktrail_event_ops entry_ops = {
	.attach = attach_entry,
	.detach = detach_entry,
};

static const struct ktrail_event_ops exit_ops = {
	.attach = attach_exit,
	.detach = detach_exit,
};

static const struct ktrail_event_ops note_reader_ops = {
	.attach = attach_note_reader,
	.detach = detach_note_reader,
};

/* The kernel's description of each native call, during loading. */
static const struct syscall_metadata **natives;

static int collect_metadata(struct trace_event_call *event)
{
	const struct syscall_metadata *meta = event->data;

	if (meta->syscall_nr >= 0 && meta->syscall_nr < NR_syscalls)
		natives[meta->syscall_nr] = meta;
	return 0;
}

static int add_event(struct syscall_event *event, unsigned int nr,
		     const struct ktrail_event_ops *ops)
{
	event->nr = nr;
	event->event.ops = ops;
	event->event.preempt_levels = SYSCALL_PROBES_ARE_PREEMPTIBLE ? 0 : 1;
	return ktrail_event_add(&kt_syscall_source, &event->event);
}

static int add_call(struct syscall *call, enum syscall_abi abi, unsigned int nr)
{
	int error;

	if (!call)
		return -ENOMEM;
	if (arch_may_be_an_exec(abi != SYSCALL_NATIVE, nr))
		call->entry.loses_number = call->exit.loses_number = true;
	call->exit.may_find_note = call->exit.loses_number;
	/* lttng's list must ascend, and events are listed in the order of adding. */
	call->entry.event.names.index = abi * NR_syscalls + nr;

	error = add_event(&call->entry, nr, &entry_ops);
	if (error)
		return error;
	error = add_event(&call->exit, nr,
			  call->exit.loses_number ? &note_reader_ops :
						    &exit_ops);
	if (error) {
		ktrail_event_withdraw(&call->entry.event);
		return error;
	}
	calls[abi][nr] = call;
	/* This cannot be refused, as it has the entry's fields. */
	return call->entry.late ?
		       add_event(call->entry.late, nr, &note_reader_ops) :
		       0;
}

static int add_calls(enum syscall_abi abi)
{
	unsigned int nr;
	int error;

	for (nr = 0; nr < NR_syscalls; nr++) {
		const char *symbol = kt_syscall_symbol(abi, nr);

		if (abi == SYSCALL_NATIVE && natives[nr])
			symbol = natives[nr]->name;
		if (!symbol)
			continue;
		error = add_call(kt_syscall_describe(kt_syscall_name_of(symbol),
						     abi, natives),
				 abi, nr);
		/* A refused description is logged, and its call is unknown. */
		if (error && error != -EINVAL)
			return error;
	}

	error = add_call(kt_syscall_describe_unknown(abi), abi, UNKNOWN);
	for (nr = 0; nr < NR_syscalls; nr++)
		calls[abi][nr] = calls[abi][nr] ?: calls[abi][UNKNOWN];
	return error;
}

static int syscalls_init(void)
{
	unsigned int abi;
	int error;

	entry_hook.tracepoint = kt_find_tracepoint("sys_enter");
	exit_hook.tracepoint = kt_find_tracepoint("sys_exit");
	if (!entry_hook.tracepoint || !exit_hook.tracepoint) {
		pr_warn("no system call events: this kernel lacks their tracepoints\n");
		return 0;
	}

	natives = kcalloc(NR_syscalls, sizeof(*natives), GFP_KERNEL);
	if (!natives)
		return -ENOMEM;
	error = kt_for_each_builtin_syscall(collect_metadata);
	for (abi = 0; abi < SYSCALL_ABIS && !error; abi++)
		error = add_calls(abi);
	kfree(natives);
	if (error)
		kt_syscall_free_all();
	return error;
}

static void syscalls_exit(void)
{
	kt_thread_slots_free(&notes);
	kt_syscall_free_all();
}

struct ktrail_source kt_syscall_source = {
	.init = syscalls_init,
	.exit = syscalls_exit,
	.selects = kt_select_by_name,
	.list = kt_list_added,
};
