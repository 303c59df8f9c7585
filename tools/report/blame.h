/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps two chains for each thread, as its observer. */
#ifndef KTRAIL_REPORT_BLAME_H
#define KTRAIL_REPORT_BLAME_H

#include "tools/report/chain.h"

enum reach {
	/* It follows any waker, and names programs and calls. It explains the subject. */
	ANY_WAKER,
	/* It stays within the process, and has causes alone. It splits that one's time. */
	OWN_PROCESS,
	NR_REACHES,
};

/**
 * struct blame - a thread's data
 * @chains: up to its last wait that is settled, and what has followed
 * @by_waker: what the waker of a wait that is not settled yet did meanwhile
 * @since_wake: what has followed that wait
 * @first: when the thread was first seen
 * @cpu_time: its own
 */
struct blame {
	struct chain chains[NR_REACHES];
	struct chain by_waker[NR_REACHES];
	struct chain since_wake[NR_REACHES];
	int64_t first;
	int64_t cpu_time;
};

void blame_span(struct machine *machine, struct thread *thread,
		const struct span *span);
void blame_wake(struct machine *machine, struct thread *thread,
		struct thread *waker);
void blame_birth(struct machine *machine, struct thread *child,
		 struct thread *parent);
void blame_free(struct blame *blame);

#endif
