/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that ktrail knows of an architecture is in its file, arch/$(SRCARCH).h. That defines
 * any of the names below, each as a macro, and the rest get these defaults. With no file,
 * there are still all trace events, and the system calls that the kernel describes.
 */
#ifndef KTRAIL_SRC_BASE_ARCH_H
#define KTRAIL_SRC_BASE_ARCH_H

#include ARCH_FILE

/* How many words a call passes in registers: 4, 5, 6 or 8. A proof at load checks both. */
#ifndef ARCH_ARGUMENT_REGISTERS
#define ARCH_ARGUMENT_REGISTERS 8
#endif

/* How many words lie between the canonical frame address and the other arguments. */
#ifndef ARCH_WORDS_BEFORE_ARGUMENTS
#define ARCH_WORDS_BEFORE_ARGUMENTS 0
#endif

/* At a function's entry: argument number @n, and how many that finds, each in one word. */
#if !defined(arch_argument) && defined(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API)
#define arch_argument(regs, n) regs_get_kernel_argument(regs, n)
#elif !defined(arch_argument)
#define arch_argument(regs, n) 0UL
#undef ARCH_ARGUMENTS_WITHIN_REACH
#endif
#ifndef ARCH_ARGUMENTS_WITHIN_REACH
#define ARCH_ARGUMENTS_WITHIN_REACH 0
#endif

/* At a function's entry: its return address, and how return probes name its frame. */
#ifndef arch_entry_return_address
#define arch_entry_return_address(regs) 0UL
#endif
#ifndef arch_entry_frame
#define arch_entry_frame(regs) ULONG_MAX
#endif

/* What the kernel adds to the count of preemption before a kprobe's handler, but for a return's. */
#ifndef ARCH_KPROBE_PREEMPT_LEVELS
#define ARCH_KPROBE_PREEMPT_LEVELS 1
#endif

/* At a function's return: its result. ARCH_RETURNS_LACK_FLAGS says that those are not saved. */
#ifndef arch_function_result
#define arch_function_result(regs) regs_return_value(regs)
#endif

/*
 * Where function_graph hooks a return before a kprobe can: is the current task hooked, and
 * what is the real caller behind @address? The swap puts one on the stack, and gives the old.
 */
#ifndef arch_is_graphed
#define arch_is_graphed() false
#define arch_look_past_graph(regs, address) (address)
#define arch_swap_caller(regs, address) ({ address; })
#endif

/*
 * ARCH_CALL_LIST and ARCH_COMPAT_CALL_LIST name headers that expand to __SYSCALL(nr, symbol)
 * for each system call. They have no default. ARCH_PAIRS_ARE_ALIGNED is defined if a 32-bit
 * call's 64-bit argument begins in an even register.
 */

/* The offsets in struct pt_regs of a native call's six arguments and its result. */
#ifndef ARCH_CALL_REGISTERS
#define ARCH_CALL_REGISTERS
#endif

#ifndef arch_in_compat_call
#define arch_in_compat_call() in_compat_syscall()
#endif

/* Some keep an error as a positive number and a flag. */
#ifndef arch_call_result
#define arch_call_result(regs)               \
	(syscall_get_error(current, regs) ?: \
		 syscall_get_return_value(current, regs))
#endif

/* Can an exec into the other ABI end with this number, which is another call's there? */
#ifndef arch_may_be_an_exec
#define arch_may_be_an_exec(is_compat, nr) false
#endif

/*
 * For user stacks: the program's frame pointer, the size of its words, and a return address
 * without its signature. The frame pointer leads to two words: the next, and such an address.
 * Without one, a stack has only the place where the program is.
 */
#ifndef arch_user_frame
#define arch_user_frame(regs) 0UL
#define arch_user_word(regs) sizeof(long)
#endif

#ifndef arch_plain_address
#define arch_plain_address(address) (address)
#endif

/* Any context. Gives 0 if all was read. */
#ifndef arch_read_user
#define arch_read_user(to, from, size) copy_from_user_nofault(to, from, size)
#endif

/*
 * ARCH_UNWINDS_FROM_REGISTERS is defined if arch_for_each_caller() loops over the frames of a
 * probed site, with a struct arch_unwinder. Else a kernel stack is taken from the tracer's
 * own frame on, where that is safe.
 */
#ifndef arch_may_unwind_here
#define arch_may_unwind_here() true
#endif

/* Sets those of a struct cpu_model that it knows. */
#ifndef arch_describe_cpu
#define arch_describe_cpu(cpu, model) ((void)0)
#endif

/* From the caches to memory, before any later write. */
#ifdef arch_write_back
#define WRITES_CACHES_BACK true
#else
#define WRITES_CACHES_BACK IS_ENABLED(CONFIG_ARCH_HAS_PMEM_API)
/* The barrier's partner is the next boot, which must not find a later write without this one. */
#define arch_write_back(start, size)             \
	({                                       \
		arch_wb_cache_pmem(start, size); \
		wmb();                           \
	})
#endif

/* Only a built-in ktrail asks, since sysfs tells it too late. */
#ifndef arch_firmware_calls_it_ram
#define arch_firmware_calls_it_ram(address) false
#endif

#endif
