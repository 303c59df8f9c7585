/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_PROBES_KPROBES_KPROBES_H
#define KTRAIL_PROBES_KPROBES_KPROBES_H

#include "src/base/arch.h"
#include "src/base/compat/kprobes.h"

/* caller.c: who called a probed function, when other tracers have hooked its return too. */

/*
 * The data of each of our return probes' instances. @address is 0 unless ftrace's
 * function_graph was at work, without which the kernel can tell the caller.
 */
struct graphed_caller {
	unsigned long address;
};

/* For the entry handler of @own. It also fills in @instance's data. */
unsigned long kt_caller_at_entry(const struct kretprobe *own,
				 struct kretprobe_instance *instance,
				 struct pt_regs *regs);

unsigned long kt_caller_at_return(struct kretprobe_instance *instance,
				  struct pt_regs *regs);

/* namesakes.c: static functions may share a name, and a kprobe would take the first. */

#define NAMESAKES_MAX 64

int kt_namesakes_init(void);
void kt_namesakes_exit(void);

/*
 * Returns how many functions @symbol names, which is NAME or MODULE:NAME, or an
 * error. It may give 0 for one. The first NAMESAKES_MAX go to @addresses: as 0,
 * if the kernel hides them from the caller. Sleeps.
 */
int kt_find_namesakes(const char *symbol, unsigned long *addresses);

#endif
