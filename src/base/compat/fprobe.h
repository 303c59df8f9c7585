/* SPDX-License-Identifier: GPL-2.0 */
/* An fprobe hooks many functions at once. Older ones cannot keep a call's data, and count as none. */
#ifndef KTRAIL_SRC_BASE_COMPAT_FPROBE_H
#define KTRAIL_SRC_BASE_COMPAT_FPROBE_H

#include <linux/ptrace.h>

#include "generated/features.h"

#if defined(CONFIG_FPROBE) && (defined(KTRAIL_HAVE_FPROBE_PT_REGS) || \
			       defined(KTRAIL_HAVE_FPROBE_FTRACE_REGS))
#define HAS_FPROBES 1

#include <linux/fprobe.h>

#ifdef KTRAIL_HAVE_FPROBE_PT_REGS

typedef struct pt_regs fprobe_regs_t;
#define fprobe_pt_regs(regs, room) ((void)(room), regs)

/* How often the kernel turns preemption off around the two handlers. */
#define FPROBE_ENTRY_PREEMPT_LEVELS 1
#define FPROBE_EXIT_PREEMPT_LEVELS 2

static inline void fprobe_set_calls(struct fprobe *probe, unsigned int calls)
{
	probe->nr_maxactive = calls;
}

static inline bool fprobe_is_nearly_full(void)
{
	return false;
}

#else

typedef struct ftrace_regs fprobe_regs_t;
#define fprobe_pt_regs(regs, room) ftrace_partial_regs(regs, room)

#define FPROBE_ENTRY_PREEMPT_LEVELS 2
#define FPROBE_EXIT_PREEMPT_LEVELS 2

static inline void fprobe_set_calls(struct fprobe *probe, unsigned int calls)
{
}

/*
 * Each task keeps its hooked calls in 4 KiB. When those are full, the kernel tells
 * no handler, and counts nothing that we can see.
 */
static inline bool fprobe_is_nearly_full(void)
{
	return current->curr_ret_stack > (4096 - 384) / sizeof(long);
}

#endif
#endif

#endif
