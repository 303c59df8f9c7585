/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How one probe takes any tracepoint's arguments, and passes them on. With BPF, no trace
 * event has more than twelve, or one wider than 64 bits. Where it has fewer, the rest are
 * whatever lies in registers and on the caller's stack. On an architecture that passes
 * them otherwise than its file says, the proof at load fails.
 */
#ifndef KTRAIL_PROBES_TRACEPOINTS_WORDS_H
#define KTRAIL_PROBES_TRACEPOINTS_WORDS_H

#include <linux/mm.h>
#include <linux/uaccess.h>

#include "src/base/arch.h"

/* clang-format off */
#define FIRST_3(f) f(0), f(1), f(2)
#define FIRST_4(f) FIRST_3(f), f(3)
#define FIRST_5(f) FIRST_4(f), f(4)
#define FIRST_7(f) FIRST_5(f), f(5), f(6)
#define FIRST_8(f) FIRST_7(f), f(7)
#define FIRST_22(f) FIRST_8(f), f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15), \
	f(16), f(17), f(18), f(19), f(20), f(21)
/* clang-format on */

/* After the probe's own first argument. On 32-bit Arm, each may take an aligned pair. */
#if ARCH_ARGUMENT_REGISTERS == 4
#define IN_REGISTERS FIRST_3
#define NR_STACK_WORDS 22
#elif ARCH_ARGUMENT_REGISTERS == 5
#define IN_REGISTERS FIRST_4
#define NR_STACK_WORDS 8
#elif ARCH_ARGUMENT_REGISTERS == 6
#define IN_REGISTERS FIRST_5
#define NR_STACK_WORDS 7
#else
#define IN_REGISTERS FIRST_7
#define NR_STACK_WORDS 5
#endif
#define ON_STACK __PASTE(FIRST_, NR_STACK_WORDS)

#define WORD_TYPE(i) long
#define WORD_NAME(i) word_##i
#define WORD_PARAMETER(i) long word_##i
#define REGISTER_WORDS IN_REGISTERS(WORD_PARAMETER)
#define PASS_REGISTER_WORDS IN_REGISTERS(WORD_NAME)

typedef void probe_of_words(void *, IN_REGISTERS(WORD_TYPE),
			    ON_STACK(WORD_TYPE));

/* Where the caller put the arguments that found no register. Only in the probe itself. */
#ifdef __CHECKER__
#define stack_words() ((const long *)NULL)
#else
#define stack_words() \
	((const long *)__builtin_dwarf_cfa() + ARCH_WORDS_BEFORE_ARGUMENTS)
#endif

/* A handler that runs at the very top of an interrupt's stack has a guard page above it. */
static __always_inline bool may_leave_stack(const long *stack)
{
	return offset_in_page(stack - ARCH_WORDS_BEFORE_ARGUMENTS) >
	       PAGE_SIZE - (ARCH_WORDS_BEFORE_ARGUMENTS + NR_STACK_WORDS) *
				   sizeof(long);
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
				  ON_STACK(STACK_WORD));
#undef STACK_WORD
}

#endif
