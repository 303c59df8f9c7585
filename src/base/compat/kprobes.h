/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_COMPAT_KPROBES_H
#define KTRAIL_COMPAT_KPROBES_H

#include <linux/kprobes.h>
#include <linux/sched.h>

#include "src/base/arch.h"
#include "src/base/compat/compat.h"

#if !defined(CONFIG_KRETPROBES)
/* No return probe can be registered, so no handler asks. */
#define get_kretprobe(instance) ((struct kretprobe *)NULL)
#elif !defined(KTRAIL_HAVE_GET_KRETPROBE)
#define get_kretprobe(instance) ((instance)->rp)
#endif

/* The current task's hooked returns, innermost first. */
#if defined(CONFIG_KRETPROBE_ON_RETHOOK)
#define for_each_hooked_return(hooked) \
	llist_for_each_entry(hooked, current->rethooks.first, llist)
#define hooked_return rethook_node
#define hooked_frame(hooked) ((hooked)->frame)
/* NULL unless it is a return probe's, as @known is: fprobes may hook returns too. */
#define hooked_instance(hooked, known)                                   \
	(READ_ONCE((hooked)->rethook->handler) ==                        \
			 READ_ONCE((known)->node.rethook->handler) ?     \
		 container_of(hooked, struct kretprobe_instance, node) : \
		 NULL)
#elif defined(KTRAIL_HAVE_KRETPROBE_INSTANCES)
#define for_each_hooked_return(hooked) \
	llist_for_each_entry(hooked, current->kretprobe_instances.first, llist)
#define hooked_return kretprobe_instance
#define hooked_frame(hooked) ((unsigned long)(hooked)->fp)
#define hooked_instance(hooked, known) (hooked)
#endif

/* Does each possible CPU get a list that could hold all of a probe's instances? */
#ifdef KTRAIL_HAVE_OBJPOOL
#define KRETPROBE_LISTS_PER_CPU true
#else
#define KRETPROBE_LISTS_PER_CPU false
#endif

/* A trampoline that does not save the flags has not changed them either. */
static inline bool return_is_interruptible(struct pt_regs *regs)
{
#ifdef ARCH_RETURNS_LACK_FLAGS
	return !irqs_disabled();
#else
	return regs_are_interruptible(regs);
#endif
}

/* For the return handler, by when the kernel has looked past its own trampolines. */
static inline unsigned long
return_address_of(struct kretprobe_instance *instance, struct pt_regs *regs)
{
#if defined(CONFIG_KRETPROBE_ON_RETHOOK)
	return instruction_pointer(regs);
#else
	return (unsigned long)instance->ret_addr;
#endif
}

#endif
