/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What held a thread up at each time. Where it waited for another thread, it has that
 * one's links for the time of the wait. Older links are merged ever more coarsely, so that
 * a chain's size follows the logarithm of its length.
 */
#ifndef KTRAIL_REPORT_CHAIN_H
#define KTRAIL_REPORT_CHAIN_H

#include "tools/read/machine.h"

/* Equal ones have one address. @is_explained: another process of the trace ended the wait. */
struct reason {
	char name[NAME_SIZE];
	const struct call_kind *call;
	enum cause cause;
	unsigned int is_explained;
};

const struct reason *reason_for(const char *name, const struct call_kind *call,
				enum cause cause, bool is_explained);

/**
 * struct link - one reason's part of a stretch of time
 * @reason: see above
 * @path: what its longest waits were on, or NULL. It lasts as long as the program
 * @path_time: that of those waits
 * @pid: 0 if several processes have a part
 * @begin: of the stretch. Merged links share one, and lie side by side
 * @end: of the stretch
 * @time: the part
 */
struct link {
	const struct reason *reason;
	const char *path;
	int64_t path_time;
	int pid;
	int64_t begin;
	int64_t end;
	int64_t time;
};

/*
 * All zero is an empty one. The links are in the order of time. No stretch spans @birth,
 * since a parent's wait for the thread will begin just then.
 */
struct chain {
	struct link *links;
	size_t count;
	size_t room;
	int64_t birth;
};

void chain_add(struct chain *chain, const struct link *link);

/* Adds what @from has after @begin. A stretch that is cut is shared out evenly. */
void chain_add_since(struct chain *chain, const struct chain *from,
		     int64_t begin);

/* Leaves one link for each reason. */
void chain_sum_up(struct chain *chain);

void chain_free(struct chain *chain);

#endif
