/* SPDX-License-Identifier: GPL-2.0 */
/* The machine's threads and processes: how they are found, born and ended. */
#ifndef KTRAIL_READ_THREADS_H
#define KTRAIL_READ_THREADS_H

#include "tools/read/machine.h"

/* NULL if there is none. */
struct thread *find_thread(struct machine *machine, int tid);

/* Makes it if need be. @pid may be NO_ID, and @name NULL. */
struct thread *get_thread(struct machine *machine, int tid, int pid,
			  const char *name);

/* The one in which @event happens. */
struct thread *running_thread(struct machine *machine,
			      const struct event *event);

struct cpu *get_cpu(struct machine *machine, unsigned int number);

/* What ran on the CPU is no longer known. Unless @named is NULL, it was that thread. */
void forget_running(struct machine *machine, struct cpu *cpu,
		    struct thread *named);

void take_fork(struct machine *machine, const struct event *event);
void take_exec(struct machine *machine, const struct event *event);
void take_dumped_thread(struct machine *machine, const struct event *event);
void end_thread(struct machine *machine, struct thread *thread);

#endif
