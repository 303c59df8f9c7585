// SPDX-License-Identifier: GPL-2.0
#include "src/core/contexts/readers.h"

#include <linux/module.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>

#ifdef CONFIG_X86
#include <asm/unwind.h>
#endif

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
		if (!within_module(unwound[i], THIS_MODULE))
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
	count = min_t(u32, count - skipped, STACK_MAX_FRAMES);
	memmove(frames, unwound + skipped, count * sizeof(long));
	return count;
}

#ifdef CONFIG_X86

/*
 * An NMI can come while the stack is not yet the current task's, as inside
 * __switch_to(). The frame pointer unwinder then warns, which may be fatal.
 */
static bool unwinder_may_warn(void)
{
	return IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) && in_nmi();
}

/* The unwinder cannot cross the trampoline of an optimised kprobe. */
static u32 unwind_kernel(void *frames, const struct ktrail_site *site)
{
	struct unwind_state state;
	unsigned long address;
	u32 count = 0;

	if (!site || !site->regs)
		return unwinder_may_warn() ? 0 : unwind_from_here(frames, site);

	put_frame(frames, count++, site->address);
	unwind_start(&state, current, site->regs, NULL);
	while (count < STACK_MAX_FRAMES &&
	       (address = unwind_get_return_address(&state))) {
		put_frame(frames, count++, address);
		unwind_next_frame(&state);
	}
	return count;
}

/* A frame pointer leads to two words: the next one, and a return address. */
static u32 unwind_user(void *frames)
{
	struct pt_regs *regs = task_pt_regs(current);
	size_t word = user_64bit_mode(regs) ? sizeof(u64) : sizeof(u32);
	unsigned long mask = GENMASK(word * BITS_PER_BYTE - 1, 0);
	unsigned long address = instruction_pointer(regs);
	unsigned long floor = regs->sp & mask;
	unsigned long frame = regs->bp & mask;
	u32 count = 0;

	if (!current->mm || current->flags & PF_KTHREAD || !user_mode(regs))
		return 0;

	while (address && count < STACK_MAX_FRAMES) {
		u8 words[2 * sizeof(long)] = {};

		put_frame(frames, count++, address);
		note_seen_code(address);
		/* Code without frame pointers leaves anything there. */
		if (frame < floor || !IS_ALIGNED(frame, word) ||
		    copy_from_user_nmi(words, (void __user *)frame, 2 * word))
			break;

		floor = frame + 2 * word;
		memcpy(&frame, words, sizeof(frame));
		memcpy(&address, words + word, sizeof(address));
		frame &= mask;
	}
	return count;
}

#else

static u32 unwind_kernel(void *frames, const struct ktrail_site *site)
{
	return unwind_from_here(frames, site);
}

static u32 unwind_user(void *frames)
{
	return 0;
}

#endif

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
