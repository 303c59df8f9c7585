/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How one probe takes any tracepoint's arguments, and passes them on. With BPF, no trace
 * event has more than twelve, or one wider than a word. Where it has fewer, the rest are
 * whatever lies in registers and on the caller's stack. On an architecture that passes
 * them otherwise than this says, the proof at load fails.
 */
#ifndef KTRAIL_PROBES_TRACEPOINTS_WORDS_H
#define KTRAIL_PROBES_TRACEPOINTS_WORDS_H

#include <linux/mm.h>
#include <linux/uaccess.h>

/* clang-format off */

/* After the probe's own first argument. */
#ifdef CONFIG_X86
#define NR_STACK_WORDS 7
#define REGISTER_WORDS long a, long b, long c, long d, long e
#define PASS_REGISTER_WORDS a, b, c, d, e
#define PASS_STACK_WORDS(read) read(0), read(1), read(2), read(3), read(4), read(5), read(6)
#else
#define NR_STACK_WORDS 5
#define REGISTER_WORDS long a, long b, long c, long d, long e, long f, long g
#define PASS_REGISTER_WORDS a, b, c, d, e, f, g
#define PASS_STACK_WORDS(read) read(0), read(1), read(2), read(3), read(4)
#endif

typedef void probe_of_words(void *, long, long, long, long, long, long,
			    long, long, long, long, long, long);

/* clang-format on */

/* Where the caller put the arguments that found no register. Only in the probe itself. */
#ifdef __CHECKER__
#define stack_words() ((const long *)NULL)
#else
#define stack_words() ((const long *)__builtin_dwarf_cfa())
#endif

/* A handler that runs at the very top of an interrupt's stack has a guard page above it. */
static __always_inline bool may_leave_stack(const long *stack)
{
	return offset_in_page(stack) >
	       PAGE_SIZE - NR_STACK_WORDS * sizeof(long);
}

/* For that case. Those that cannot be read are no arguments, and stay as they are. */
static inline void copy_stack_words(long *to, const long *stack)
{
	unsigned int i = 0;

	while (i < NR_STACK_WORDS &&
	       !copy_from_kernel_nofault(to + i, stack + i, sizeof(long)))
		i++;
}

static __always_inline void call_with_words(void *probe, void *data,
					    const long *stack, REGISTER_WORDS)
{
	/* KASAN would object to words that belong to the caller's variables. */
#define STACK_WORD(i) \
	(IS_ENABLED(CONFIG_KASAN) ? READ_ONCE_NOCHECK(stack[i]) : stack[i])
	((probe_of_words *)probe)(data, PASS_REGISTER_WORDS,
				  PASS_STACK_WORDS(STACK_WORD));
#undef STACK_WORD
}

#endif
