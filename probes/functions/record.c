// SPDX-License-Identifier: GPL-2.0
/* Writes a function's entry and exit, by the steps that describe.c has planned. */
#include <linux/limits.h>
#include <linux/ptrace.h>
#include <linux/uaccess.h>

#include "probes/functions/function.h"
#include "src/base/arch.h"

static __always_inline u64 value_of(const struct function_step *step,
				    struct pt_regs *regs, u64 duration)
{
	if (step->from < BTF_ARGUMENTS_MAX)
		return arch_argument(regs, step->from);
	return step->from == FROM_RESULT ? arch_function_result(regs) :
					   duration;
}

static bool read_memory(void *to, unsigned long address, size_t size)
{
	return is_surely_user_address(address) ?
		       !copy_from_user_nofault(to, (void __user *)address,
					       size) :
		       !copy_from_kernel_nofault(to, (void *)address, size);
}

/* Takes *@address to where the path ends. A null pointer on the way leads nowhere. */
static bool follow(const struct btf_path *path, unsigned long *address)
{
	unsigned int i;

	for (i = 0; i + 1 < path->nr_offsets; i++) {
		if (!*address ||
		    !read_memory(address, *address + path->offsets[i],
				 sizeof(*address)))
			return false;
	}
	if (*address)
		*address += path->offsets[i];
	return true;
}

static bool read_number(const struct function_step *step, unsigned long address,
			u64 *number)
{
	const struct btf_path *path = &step->path;
	u64 bytes = 0;

	*number = 0;
	if (!follow(path, &address) || !address ||
	    !read_memory(&bytes, address, step->size))
		return false;
	if (PORT_BIG_ENDIAN)
		bytes >>= 64 - step->size * BITS_PER_BYTE;
	if (path->bits) {
		bytes = bytes >> path->shift & GENMASK_ULL(path->bits - 1, 0);
		if (step->is_signed)
			bytes = sign_extend64(bytes, path->bits - 1);
	}
	*number = bytes;
	return true;
}

static char *put_text(char *to, const struct function_step *step,
		      unsigned long address, size_t room)
{
	/* An array that is full has no NUL. */
	size_t length = step->path.size ?: SIZE_MAX;

	if (follow(&step->path, &address))
		return kt_put_pointed_text(to, address, length, room,
					   step->is_user);
	return memcpy(to, UNREADABLE_MARKER, sizeof(UNREADABLE_MARKER)) +
	       sizeof(UNREADABLE_MARKER);
}

static noinline void record_with_members(struct function_event *event,
					 struct pt_regs *regs, u64 duration)
{
	char *payload = ktrail_stage(&event->event), *at = payload;
	const struct function_step *step;
	u8 unreadable = 0, bit = 1;
	size_t room;

	if (!payload)
		return;
	room = min_t(size_t, PATH_MAX,
		     (ktrail_event_room(&event->event) - event->size) /
			     (event->nr_texts ?: 1));

	for (step = event->steps; step < event->steps_end; step++) {
		u64 value = value_of(step, regs, duration);

		if (!step->size) {
			at = put_text(at, step, value, room);
			continue;
		}
		if (step->path.nr_offsets) {
			if (!read_number(step, value, &value))
				unreadable |= bit;
			bit <<= 1;
		}
		at = put_number(at, value, step->size);
	}
	if (event->nr_far_numbers)
		*at++ = unreadable;
	ktrail_submit(&event->event, payload, at - payload);
}

static __always_inline void record_registers(struct function_event *event,
					     struct pt_regs *regs, u64 duration)
{
	struct ktrail_hit hit = ktrail_reserve(&event->event, event->size);
	const struct function_step *step, *end = event->steps_end;
	void *at = hit.payload;

	if (!at)
		return;
	for (step = event->steps; step < end; step++)
		at = put_number(at, value_of(step, regs, duration), step->size);
	ktrail_commit(&event->event, hit, event->size);
}

/* The unwinder starts from the registers, whose instruction pointer may have moved on. */
static __always_inline void record(struct function_event *event,
				   struct ktrail_site *site, u64 duration)
{
	unsigned long given = instruction_pointer(site->regs);
	const struct ktrail_site *outer;

	site->event = &event->event;
	instruction_pointer_set(site->regs, site->address);
	outer = ktrail_set_site(site);
	if (unlikely(event->nr_texts | event->nr_far_numbers))
		record_with_members(event, site->regs, duration);
	else
		record_registers(event, site->regs, duration);
	ktrail_set_site(outer);
	instruction_pointer_set(site->regs, given);
}

void kt_function_missed(struct function *function, unsigned long calls)
{
	ktrail_count_missed(&function->events[ON_ENTRY].event, calls);
	ktrail_count_missed(&function->events[ON_EXIT].event, calls);
}

bool kt_function_entered(struct function *function, struct ktrail_site *site,
			 u64 *time)
{
	if (unlikely(READ_ONCE(function->is_gone)))
		return false;
	if (unlikely(!may_record_probe())) {
		kt_function_missed(function, 1);
		return false;
	}

	if (ktrail_event_wanted(&function->events[ON_ENTRY].event))
		record(&function->events[ON_ENTRY], site, 0);
	if (!ktrail_event_wanted(&function->events[ON_EXIT].event))
		return false;
	/* Last, so that the duration leaves out the recording. */
	*time = ktrail_own_time();
	return true;
}

void kt_function_returned(struct function *function, struct ktrail_site *site,
			  u64 time)
{
	struct function_event *event = &function->events[ON_EXIT];

	if (likely(may_record_probe()))
		record(event, site, max_t(s64, ktrail_own_time() - time, 0));
	else
		ktrail_count_missed(&event->event, 1);
}
