/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_COMPAT_PREEMPT_H
#define KTRAIL_COMPAT_PREEMPT_H

#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/tracepoint.h>

#include "generated/features.h"

/* How often a tracepoint turns preemption off around its probes. */
#ifdef KTRAIL_HAVE_PREEMPTIBLE_TRACEPOINTS
#define TRACEPOINT_PREEMPT_LEVELS 0
#else
#define TRACEPOINT_PREEMPT_LEVELS 1
#endif

/*
 * Waits for the running probes of all tracepoints but those of system calls,
 * where another tracer's may sleep in a page fault for as long as a user likes.
 */
static inline void wait_for_atomic_probes(void)
{
#if defined(KTRAIL_HAVE_PREEMPTIBLE_TRACEPOINTS)
	synchronize_srcu(&tracepoint_srcu);
#elif defined(KTRAIL_HAVE_FAULTABLE_TRACEPOINTS)
	synchronize_rcu();
#else
	tracepoint_synchronize_unregister();
#endif
}

/* At once, or lazily: at the next tick or return to user space. */
static inline bool current_needs_reschedule(void)
{
#ifdef TIF_NEED_RESCHED_LAZY
	if (test_thread_flag(TIF_NEED_RESCHED_LAZY))
		return true;
#endif
	return test_tsk_need_resched(current);
}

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
