/* SPDX-License-Identifier: GPL-2.0 */
/* Joins the entry and the exit of each system call. */
#ifndef KTRAIL_READ_CALLS_H
#define KTRAIL_READ_CALLS_H

#include "tools/read/machine.h"

/* For an event of ROLE_ENTRY, ROLE_LATE_ENTRY or ROLE_EXIT. */
void take_call_event(struct machine *machine, struct thread *thread,
		     const struct event *event);

/* The thread's call, if it has one, will not be seen to return. */
void abandon_call(struct machine *machine, struct thread *thread);

/* @from has turned out to be @to. */
void move_call(struct machine *machine, struct thread *to, struct thread *from);

#endif
