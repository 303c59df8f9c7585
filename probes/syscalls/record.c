// SPDX-License-Identifier: GPL-2.0
/* Writing a system call event, by the steps that were planned at load. */
#include <linux/sched.h>

#include "probes/syscalls/syscall.h"
#include "src/base/compat/compat.h"

static __always_inline u8 *put_integer(u8 *at, unsigned long value, u8 size)
{
	if (size == sizeof(u32))
		memcpy(at, &(u32){ value }, sizeof(u32));
	else if (size == sizeof(u64))
		memcpy(at, &(u64){ value }, sizeof(u64));
	else
		memcpy(at, &(u16){ value }, sizeof(u16));
	return at + size;
}

static __always_inline void record_fixed(struct syscall_event *event,
					 const unsigned long *values)
{
	struct ktrail_hit hit = ktrail_reserve(&event->event, event->size);
	const struct syscall_step *step, *end = event->steps_end;
	u8 *at = hit.payload;

	if (!at)
		return;
	for (step = event->steps; step < end; step++)
		at = put_integer(at, values[step->value], step->size);
	ktrail_commit(&event->event, hit, event->size);
}

/* Starts a hit and builds its payload. NULL if there is nothing more to do. */
static __always_inline u8 *stage(struct syscall_event *event,
				 struct cursor *cursor)
{
	u8 *payload = ktrail_stage(&event->event);
	const struct syscall_step *step, *end = event->steps_end;
	u8 *at = payload;

	if (!payload)
		return NULL;
	cursor->share = ktrail_event_room(&event->event) - event->size;
	/* Most calls have one, and dividing is slow. */
	if (event->decoders > 1)
		cursor->share /= event->decoders;
	cursor->has_missed = false;
	for (step = event->steps; step < end; step++) {
		const unsigned long *value = &cursor->values[step->value];

		if (step->decoder) {
			cursor->at = at;
			step->decoder->write(cursor, value);
			at = cursor->at;
		} else {
			at = put_integer(at, *value, step->size);
		}
	}
	cursor->at = at;
	return payload;
}

/* The upper halves of a 32-bit call's registers mean nothing. */
static void narrow(unsigned long *values, struct pt_regs *regs)
{
	int i;

	for (i = 0; i < SYSCALL_ARGS; i++)
		values[i] = (u32)values[i];
	values[SYSCALL_RET] = syscall_get_error(current, regs) ?:
				      (u32)values[SYSCALL_RET];
}

static __always_inline void gather(const struct syscall_event *event,
				   struct pt_regs *regs, unsigned long *values)
{
	syscall_get_arguments(current, regs, values);
	values[SYSCALL_RET] = arch_call_result(regs);
	values[SYSCALL_NUMBER] = syscall_get_nr(current, regs);
	if (unlikely(event->event.names.is_compat))
		narrow(values, regs);
}

void kt_syscall_record_registers(struct syscall_event *event,
				 struct pt_regs *regs)
{
	record_fixed(event, (const unsigned long *)regs);
}

void kt_syscall_record_gathered(struct syscall_event *event,
				struct pt_regs *regs)
{
	unsigned long values[SYSCALL_VALUES] __uninitialized;

	gather(event, regs, values);
	record_fixed(event, values);
}

void kt_syscall_record_decoded(struct syscall_event *event,
			       struct pt_regs *regs)
{
	/* The kernel may clear every local, at a cost to each hit. */
	struct cursor cursor __uninitialized;
	u8 *payload;

	gather(event, regs, cursor.values);
	cursor.is_exit = event->event.names.side == PATTERN_EXIT;
	cursor.is_compat = event->event.names.is_compat;

	payload = stage(event, &cursor);
	if (!payload)
		return;
	if (unlikely(cursor.has_missed) && kt_syscall_request_late(event))
		ktrail_submit_unread(&event->event, payload,
				     cursor.at - payload);
	else
		ktrail_submit(&event->event, payload, cursor.at - payload);
}

/* The kernel has copied the path and the arguments to the new program's stack. */
void kt_syscall_record_executed(struct syscall_event *event)
{
	struct cursor cursor = { .is_compat = syscall_current_abi() !=
					      SYSCALL_NATIVE };
	const struct syscall_step *path = event->steps;
	u8 *payload;

	/* The registers are cleared, and their zeros must not pass for arguments. */
	memset(cursor.values, 0xff, SYSCALL_ARGS * sizeof(*cursor.values));

	while (!path->decoder)
		path++;
	/* The path follows the environment, and argv follows argc. */
	cursor.values[path->value] = current->mm->env_end;
	cursor.values[path->value + 1] =
		current->mm->start_stack +
		(cursor.is_compat ? sizeof(u32) : sizeof(long));

	payload = stage(event, &cursor);
	if (payload)
		ktrail_submit(&event->event, payload, cursor.at - payload);
}
