/* SPDX-License-Identifier: GPL-2.0 */
/*
 * System call events. At load, describe.c turns each call's row (table.c) and
 * the kernel's metadata into two events, each with the steps that write it.
 * source.c finds the event for a hit, and record.c follows its steps.
 *
 * An entry may point to memory that is not there yet, and that only the call
 * itself will wait for. Such a call has a third event, which repeats the entry
 * just before the exit.
 */
#ifndef KTRAIL_PROBES_SYSCALLS_SYSCALL_H
#define KTRAIL_PROBES_SYSCALLS_SYSCALL_H

#include "probes/syscalls/decoders.h"

struct syscall_metadata;

/* Writes @value through @decoder or, with none, as @size bytes of integer. */
struct syscall_step {
	const struct syscall_decoder *decoder;
	u8 value;
	u8 size;
};

/**
 * struct syscall_event - the entry to a call, or the exit from it
 * @event: what the core sees
 * @steps: in the order of the payload
 * @steps_end: follows the last of them
 * @nr: the call's number
 * @size: of the payload, or its integers' share if there are decoders
 * @decoders: how many of the steps have one
 * @reads_registers: the steps index struct pt_regs, not the gathered values
 * @loses_number: on exit, the registers may name another call or none
 * @is_exec: if it succeeds, the call leaves its memory and its registers
 * @may_find_note: exit: @loses_number, or some entry has requested its late event
 * @epoch: late: how often it has been attached
 * @late: entry: that event, or NULL
 */
struct syscall_event {
	struct ktrail_event event;
	const struct syscall_step *steps;
	const struct syscall_step *steps_end;
	u16 nr;
	u8 size;
	u8 decoders;
	bool reads_registers;
	bool loses_number;
	bool is_exec;
	bool may_find_note;
	u8 epoch;
	struct syscall_event *late;
};

struct syscall {
	struct syscall_event entry;
	struct syscall_event exit;
};

/*
 * Each gives NULL if memory is short. @natives has the kernel's metadata by
 * number, with gaps. Calls last until kt_syscall_free_all().
 */
struct syscall *kt_syscall_describe(const char *name, enum syscall_abi abi,
				    const struct syscall_metadata **natives);
struct syscall *kt_syscall_describe_unknown(enum syscall_abi abi);
void kt_syscall_free_all(void);

/* For an entry that could not read some memory. Returns true if a late event will follow. */
bool kt_syscall_request_late(struct syscall_event *event);

/* For an event with the path of an exec that has succeeded, and left its memory. */
void kt_syscall_record_executed(struct syscall_event *event);

void kt_syscall_record_registers(struct syscall_event *event,
				 struct pt_regs *regs);
void kt_syscall_record_gathered(struct syscall_event *event,
				struct pt_regs *regs);
void kt_syscall_record_decoded(struct syscall_event *event,
			       struct pt_regs *regs);

/*
 * From the sys_enter and sys_exit probes only. It is inline, so that no hit pays
 * for the stack frame of a path that it does not take.
 */
static __always_inline void syscall_record(struct syscall_event *event,
					   struct pt_regs *regs)
{
	if (event->reads_registers)
		kt_syscall_record_registers(event, regs);
	else if (event->decoders)
		kt_syscall_record_decoded(event, regs);
	else
		kt_syscall_record_gathered(event, regs);
}

#endif
