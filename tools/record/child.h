/* SPDX-License-Identifier: GPL-2.0 */
/* The command that is recorded. It is forked early, and waits until all is ready. */
#ifndef KTRAIL_RECORD_CHILD_H
#define KTRAIL_RECORD_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/**
 * struct child - all zero is none
 * @pid: its id
 * @gate: the socket on which it waits. If that closes first, it runs nothing
 * @has_ended: it has been reaped
 * @status: then, as a shell would give it
 */
struct child {
	pid_t pid;
	int gate;
	bool has_ended;
	int status;
};

/* Exits as a shell would, if there is no such command. The child gets @mask. */
void child_fork(struct child *child, char **command, const sigset_t *mask);
void child_release(struct child *child);

/* Reaps it, and the orphans that have come to us. Returns whether any still runs. */
bool child_reap(struct child *child);

/* Waits for the child, and reaps orphans meanwhile. */
void child_wait(struct child *child);

#endif
