/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_COMPAT_KPROBES_H
#define KTRAIL_COMPAT_KPROBES_H

#include <linux/kprobes.h>
#include <linux/sched.h>

#include "generated/features.h"

#if !defined(CONFIG_KRETPROBES)
/* No return probe can be registered, so no handler asks. */
#define get_kretprobe(instance) ((struct kretprobe *)NULL)
#elif !defined(KTRAIL_HAVE_GET_KRETPROBE)
#define get_kretprobe(instance) ((instance)->rp)
#endif

/* At a function's entry: its return address, and how return probes name its frame. */
#if defined(CONFIG_X86)
#define entry_return_address(regs) regs_get_kernel_stack_nth(regs, 0)
#define entry_frame(regs) kernel_stack_pointer(regs)
#elif defined(CONFIG_ARM64)
#define entry_return_address(regs) procedure_link_pointer(regs)
#define entry_frame(regs) frame_pointer(regs)
#else
#define entry_return_address(regs) 0UL
#define entry_frame(regs) 0UL
#endif

/* The current task's hooked returns, innermost first. */
#if defined(CONFIG_KRETPROBE_ON_RETHOOK)
#define for_each_hooked_return(hooked) \
	llist_for_each_entry(hooked, current->rethooks.first, llist)
#define hooked_return rethook_node
#define hooked_frame(hooked) ((hooked)->frame)
#elif defined(KTRAIL_HAVE_KRETPROBE_INSTANCES)
#define for_each_hooked_return(hooked) \
	llist_for_each_entry(hooked, current->kretprobe_instances.first, llist)
#define hooked_return kretprobe_instance
#define hooked_frame(hooked) ((unsigned long)(hooked)->fp)
#endif

/*
 * For a return probe's entry handler, which the kernel does not tell. Another
 * probe on the function, or on one that jumped to it, has already swapped the
 * return address for a trampoline's; the outermost of those kept the real one.
 */
static inline unsigned long caller_at_entry(struct pt_regs *regs)
{
	unsigned long caller = entry_return_address(regs);
#ifdef hooked_return
	struct hooked_return *hooked;

	for_each_hooked_return(hooked) {
		if (hooked_frame(hooked) != entry_frame(regs))
			break;
		caller = (unsigned long)hooked->ret_addr;
	}
#endif
	return caller;
}

/* For the return handler, by when the kernel has looked past any trampoline. */
static inline unsigned long
caller_at_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
#if defined(CONFIG_KRETPROBE_ON_RETHOOK)
	return instruction_pointer(regs);
#else
	return (unsigned long)instance->ret_addr;
#endif
}

#endif
