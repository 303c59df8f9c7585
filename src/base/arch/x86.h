/* SPDX-License-Identifier: GPL-2.0 */
/* src/base/arch.h explains each name. */
#ifndef KTRAIL_SRC_BASE_ARCH_X86_H
#define KTRAIL_SRC_BASE_ARCH_X86_H

#include <linux/compat.h>
#include <linux/sched.h>
#include <linux/uaccess.h>
#include <asm/cacheflush.h>
#include <asm/e820/api.h>
#include <asm/unwind.h>

#define ARCH_ARGUMENTS_WITHIN_REACH INT_MAX

#ifdef CONFIG_X86_64
#define ARCH_ARGUMENT_REGISTERS 6

#define ARCH_CALL_LIST <asm/syscalls_64.h>
#ifdef CONFIG_IA32_EMULATION
#define ARCH_COMPAT_CALL_LIST "src/base/compat/ia32_calls.h"
#endif
#define ARCH_CALL_REGISTERS                                                  \
	offsetof(struct pt_regs, di), offsetof(struct pt_regs, si),          \
		offsetof(struct pt_regs, dx), offsetof(struct pt_regs, r10), \
		offsetof(struct pt_regs, r8), offsetof(struct pt_regs, r9),  \
		offsetof(struct pt_regs, ax)
/* An x32 call is a native one, with a number far beyond the table. */
#define arch_in_compat_call() in_ia32_syscall()
#endif
#define arch_call_result(regs) syscall_get_return_value(current, regs)

#define arch_entry_return_address(regs) regs_get_kernel_stack_nth(regs, 0)
#define arch_entry_frame(regs) kernel_stack_pointer(regs)

#ifdef CONFIG_FUNCTION_GRAPH_TRACER
#define arch_is_graphed() (current->ret_stack && current->curr_ret_depth >= 0)

#define arch_swap_caller arch_swap_caller
static inline unsigned long arch_swap_caller(struct pt_regs *regs,
					     unsigned long address)
{
	if (arch_is_graphed())
		swap(*(unsigned long *)kernel_stack_pointer(regs), address);
	return address;
}

/* No exported function but the unwinder knows what function_graph has kept. */
#define arch_look_past_graph arch_look_past_graph
static inline unsigned long arch_look_past_graph(struct pt_regs *regs,
						 unsigned long address)
{
	unsigned long found = arch_swap_caller(regs, address);
	unsigned long ip = regs->ip;
	struct unwind_state state;

	/* This tells the frame pointer unwinder that there is no frame yet. */
	if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER))
		regs->ip = 0;
	unwind_start(&state, current, regs, NULL);
	regs->ip = ip;
	arch_swap_caller(regs, found);
	return unwind_get_return_address(&state) ?: address;
}
#endif

#define arch_user_frame(regs) ((regs)->bp)
#define arch_user_word(regs) (user_64bit_mode(regs) ? sizeof(u64) : sizeof(u32))
#define arch_read_user(to, from, size) copy_from_user_nmi(to, from, size)

/* From here, the unwinder could not cross the trampoline of an optimised kprobe. */
#define ARCH_UNWINDS_FROM_REGISTERS
#define arch_unwinder unwind_state
#define arch_for_each_caller(state, regs, address)         \
	for (unwind_start(state, current, regs, NULL);     \
	     (address = unwind_get_return_address(state)); \
	     unwind_next_frame(state))

/*
 * An NMI can come while the stack is not yet the current task's, as inside
 * __switch_to(). The frame pointer unwinder then warns, which may be fatal.
 */
#define arch_may_unwind_here() \
	!(IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) && in_nmi())

#define arch_describe_cpu(cpu, to)                                      \
	(*(to) = (struct cpu_model){                                    \
		 "x86", cpu_data(cpu).x86_vendor_id, cpu_data(cpu).x86, \
		 cpu_data(cpu).x86_model, cpu_data(cpu).x86_model_id,   \
		 cpu_data(cpu).booted_cores })

#define arch_write_back(start, size) clflush_cache_range(start, size)
#define arch_firmware_calls_it_ram(address) \
	e820__mapped_raw_any(address, (address) + 1, E820_TYPE_RAM)

#endif
