/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Saves the symbols of the files that a session's processes run, while those are within
 * reach. It is a process of its own, so that the rings are not kept waiting.
 */
#ifndef KTRAIL_RECORD_COLLECTOR_H
#define KTRAIL_RECORD_COLLECTOR_H

#include <stdbool.h>
#include <sys/types.h>

#include "tools/record/folder.h"

/* All zero is none. It ends when @alive is closed, or with this process. */
struct collector {
	pid_t pid;
	int alive;
};

/* Before the session's start. It complains and gives false if there can be none. */
bool collector_prepare(int session);

/* Once @folder has its metadata. A failure is only complained of. */
void collector_start(struct collector *collector, int session,
		     const struct folder *folder);

/* After the session's stop. Waits for the last files, and adds their size to @folder's. */
void collector_finish(struct collector *collector, struct folder *folder);

#endif
