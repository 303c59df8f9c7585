/* SPDX-License-Identifier: GPL-2.0 */
/* Cuts each thread's life into spans, and finds the cause of each wait. */
#ifndef KTRAIL_READ_WAITS_H
#define KTRAIL_READ_WAITS_H

#include "tools/read/machine.h"

/* Bits of sched_switch's prev_state. With none of the low eight, the thread can run. */
#define STATE_INTERRUPTIBLE 1
#define STATE_UNINTERRUPTIBLE 2
#define STATE_GONE (16 | 32)
#define STATE_IDLE (64 | 128)
#define STATE_NOT_RUNNABLE 0xff

/* The thread does something, and so has a CPU. */
void note_running(struct machine *machine, struct thread *thread);

void note_switch_out(struct machine *machine, struct thread *thread,
		     int64_t state);
void note_switch_in(struct machine *machine, struct thread *thread,
		    unsigned int cpu, int priority);

/* @waker runs where the wake-up happens, though an interrupt may be its cause. Or NULL. */
void note_waking(struct machine *machine, struct thread *thread,
		 struct thread *waker);

void note_birth(struct machine *machine, struct thread *child,
		struct thread *parent);
void note_dumped_status(struct machine *machine, struct thread *thread,
			int status);

/* Its next events are missing. */
void note_lost(struct machine *machine, struct thread *thread);

/* A thread that was ktrail's own becomes the command. */
void start_activity(struct machine *machine, struct thread *thread);

/* Passes on the thread's last wait, if any, by what is now known of its call. */
void settle_wait(struct machine *machine, struct thread *thread);
void end_activity(struct machine *machine, struct thread *thread);

#endif
