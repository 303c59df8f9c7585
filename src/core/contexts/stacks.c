// SPDX-License-Identifier: GPL-2.0
#include "src/core/contexts/readers.h"

#include <linux/compat.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>

#include "src/base/arch.h"
#include "src/base/own_code.h"
#include "src/base/seen_code.h"

#define UNWOUND_MAX (STACK_MAX_FRAMES + STACK_TRACER_FRAMES)

/*
 * A walk can fire events: a bad frame pointer faults, and the unwinder can be
 * probed. Those get an empty stack, or each would fire the next. These hold the
 * walk_level() of the innermost walk on a CPU, or 0.
 */
static DEFINE_PER_CPU(unsigned int, kernel_walk);
static DEFINE_PER_CPU(unsigned int, user_walk);

/* Tells an interrupt or an NMI from what it interrupts. Never 0. */
static unsigned int walk_level(void)
{
	return 1 + interrupt_level(preempt_count()) +
	       (preempt_count() & NMI_MASK);
}

static void put_frame(void *frames, u32 index, unsigned long address)
{
	memcpy(frames + index * sizeof(address), &address, sizeof(address));
}

static void *finish(void *to, u32 count)
{
	void *frames = to + sizeof(count);

	if (count == STACK_MAX_FRAMES)
		put_frame(frames, count++, ULONG_MAX);
	memcpy(to, &count, sizeof(count));
	return frames + count * sizeof(long);
}

static u32 count_tracer_frames(const unsigned long *unwound, u32 count,
			       unsigned long site)
{
	u32 i;

	count = min_t(u32, count, STACK_TRACER_FRAMES);
	for (i = 0; site && i < count; i++)
		if (unwound[i] == site)
			return i;
	for (i = 0; i < count; i++)
		if (!is_own_code(unwound[i]))
			break;
	return i;
}

static u32 unwind_from_here(void *frames, const struct ktrail_site *site)
{
	unsigned long *unwound = PTR_ALIGN(frames, sizeof(long));
	u32 count = 0, skipped;

#ifdef CONFIG_STACKTRACE
	count = stack_trace_save(unwound, UNWOUND_MAX, 0);
#endif
	skipped = count_tracer_frames(unwound, count, site ? site->address : 0);
	/* Some unwinders cannot get past a probe's trampoline. */
	if (site && site->regs &&
	    (skipped == count || unwound[skipped] != site->address)) {
		put_frame(frames, 0, site->address);
		return 1;
	}
	count = min_t(u32, count - skipped, STACK_MAX_FRAMES);
	memmove(frames, unwound + skipped, count * sizeof(long));
	return count;
}

static u32 unwind_kernel(void *frames, const struct ktrail_site *site)
{
#ifdef ARCH_UNWINDS_FROM_REGISTERS
	struct arch_unwinder state;
	unsigned long address;
	u32 count = 0;

	if (site && site->regs) {
		put_frame(frames, count++, site->address);
		arch_for_each_caller(&state, site->regs, address) {
			put_frame(frames, count++, address);
			if (count == STACK_MAX_FRAMES)
				break;
		}
		return count;
	}
#endif
	return arch_may_unwind_here() ? unwind_from_here(frames, site) : 0;
}

static unsigned long word_at(const void *bytes, size_t word)
{
	return word == sizeof(u32) ? *(const u32 *)bytes :
				     *(const unsigned long *)bytes;
}

static u32 unwind_user(void *frames)
{
	struct pt_regs *regs = task_pt_regs(current);
	size_t word = arch_user_word(regs);
	unsigned long mask = GENMASK(word * BITS_PER_BYTE - 1, 0);
	unsigned long address = instruction_pointer(regs);
	unsigned long floor = user_stack_pointer(regs) & mask;
	unsigned long frame = arch_user_frame(regs) & mask;
	u32 count = 0;

	if (!current->mm || current->flags & PF_KTHREAD || !user_mode(regs))
		return 0;

	while (address && count < STACK_MAX_FRAMES) {
		unsigned long words[2];

		put_frame(frames, count++, address);
		note_seen_code(address);
		/* Code without frame pointers leaves anything there. */
		if (!frame || frame < floor || !IS_ALIGNED(frame, word) ||
		    arch_read_user(words, (void __user *)frame, 2 * word))
			break;

		floor = frame + 2 * word;
		frame = word_at(words, word);
		address =
			arch_plain_address(word_at((void *)words + word, word));
	}
	return count;
}

void *kt_stack_write_kernel(void *to, const struct ktrail_event *event)
{
	unsigned int outer = this_cpu_xchg(kernel_walk, walk_level());
	const struct ktrail_site *site = site_of(event);
	u32 count = 0;

	if (outer != walk_level() &&
	    !(site && site->is_sampled && user_mode(site->regs)))
		count = unwind_kernel(to + sizeof(count), site);
	this_cpu_write(kernel_walk, outer);
	return finish(to, count);
}

void *kt_stack_write_user(void *to)
{
	unsigned int outer = this_cpu_xchg(user_walk, walk_level());
	u32 count = 0;

	if (outer != walk_level())
		count = unwind_user(to + sizeof(count));
	this_cpu_write(user_walk, outer);
	return finish(to, count);
}
