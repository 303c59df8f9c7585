/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_COMPAT_PREEMPT_H
#define KTRAIL_COMPAT_PREEMPT_H

#include <linux/ptrace.h>
#include <linux/sched.h>

#include "generated/features.h"

/* How often a tracepoint turns preemption off around its probes. */
#ifdef KTRAIL_HAVE_PREEMPTIBLE_TRACEPOINTS
#define TRACEPOINT_PREEMPT_LEVELS 0
#else
#define TRACEPOINT_PREEMPT_LEVELS 1
#endif

static inline bool current_is_migratable(void)
{
#ifdef KTRAIL_HAVE_MIGRATION_DISABLED
	return !current->migration_disabled;
#else
	return true;
#endif
}

static inline bool regs_are_interruptible(struct pt_regs *regs)
{
#if defined(KTRAIL_HAVE_REGS_IRQS_DISABLED)
	return !regs_irqs_disabled(regs);
#elif defined(interrupts_enabled)
	return interrupts_enabled(regs);
#else
	return !irqs_disabled();
#endif
}

#endif
