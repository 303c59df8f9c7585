/* SPDX-License-Identifier: GPL-2.0 */
/* A session's trackers: the tasks whose events it takes. */
#ifndef KTRAIL_TRACKERS_H
#define KTRAIL_TRACKERS_H

#include <linux/xarray.h>

#include <ktrail/abi.h>

/* Changed under ktrail_lock. */
struct trackers {
	/* A bit for each tracker that takes only its ids, not every task. */
	unsigned long restricted;
	struct xarray ids[KTRAIL_NR_TRACKERS];
	unsigned int nr_ids[KTRAIL_NR_TRACKERS];
};

void trackers_init(struct trackers *trackers);
void trackers_destroy(struct trackers *trackers);

/* Adds or removes an id. KTRAIL_ALL_IDS stands for every one. */
int trackers_change(struct trackers *trackers, struct ktrail_abi_tracker change,
		    bool track);

/* Any context, with preemption off. */
bool trackers_take_current(struct trackers *trackers);

#endif
