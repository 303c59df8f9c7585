/* SPDX-License-Identifier: GPL-2.0 */
/* Who called a probed function, when other tracers have hooked its return too. */
#ifndef KTRAIL_DYNAMIC_CALLER_H
#define KTRAIL_DYNAMIC_CALLER_H

#include "src/compat/kprobes.h"

/*
 * The data of each of our return probes' instances. @address is 0 unless ftrace's
 * function_graph was at work, without which the kernel can tell the caller.
 */
struct graphed_caller {
	unsigned long address;
};

/* For the entry handler of @own. It also fills in @instance's data. */
unsigned long ktrail_caller_at_entry(const struct kretprobe *own,
				     struct kretprobe_instance *instance,
				     struct pt_regs *regs);

unsigned long ktrail_caller_at_return(struct kretprobe_instance *instance,
				      struct pt_regs *regs);

/*
 * At the entry, puts @address where an unwinder looks for the caller, and returns
 * what was there. It does nothing where the unwinder needs no help.
 */
unsigned long ktrail_swap_caller(struct pt_regs *regs, unsigned long address);

#endif
