// SPDX-License-Identifier: GPL-2.0
#include "src/core/contexts/readers.h"

/*
 * Scattered ids cost over a kibibyte each, and kt_memory_is_short() is blind to
 * them: the kernel counts an xarray's nodes as memory that it could reclaim.
 */
#define MAX_IDS 65536

void kt_trackers_init(struct trackers *trackers)
{
	/* By enum tracker_kind. Every kernel has these, and they ignore the event. */
	static const char *const contexts[NR_TRACKERS] = {
		"pid", "vpid", "uid", "vuid", "gid", "vgid",
	};
	size_t i;

	for (i = 0; i < NR_TRACKERS; i++) {
		trackers->each[i].current_id = kt_context_find(contexts[i]);
		xa_init(&trackers->each[i].ids);
	}
}

void kt_trackers_destroy(struct trackers *trackers)
{
	size_t i;

	for (i = 0; i < NR_TRACKERS; i++)
		xa_destroy(&trackers->each[i].ids);
	if (trackers->family)
		kt_family_destroy(trackers->family);
}

int kt_trackers_change(struct trackers *trackers, enum tracker_kind kind,
		       s32 id, bool track)
{
	struct tracker *tracker = &trackers->each[kind];
	int error;

	/* User and group ids from 2^31 on arrive as negative ones. */
	if ((kind == TRACKER_PID || kind == TRACKER_VPID) &&
	    id < TRACKER_ALL_IDS)
		return -EINVAL;

	if (id == TRACKER_ALL_IDS) {
		assign_bit(kind, &trackers->restricted, !track);
		/* A hit that still saw the restriction must find its id. */
		if (track && tracker->nr_ids)
			synchronize_rcu();
		xa_destroy(&tracker->ids);
		tracker->nr_ids = 0;
		return 0;
	}
	if (!track) {
		if (!xa_erase(&tracker->ids, (u32)id))
			return -ENOENT;
		tracker->nr_ids--;
		return 0;
	}
	if (tracker->nr_ids == MAX_IDS) {
		pr_notice_ratelimited("a tracker takes at most %d ids\n",
				      MAX_IDS);
		return -ENOSPC;
	}

	error = xa_insert(&tracker->ids, (u32)id, xa_mk_value(0), GFP_KERNEL);
	if (error)
		return error == -EBUSY ? -EEXIST : error;
	tracker->nr_ids++;
	set_bit(kind, &trackers->restricted);
	return 0;
}

bool kt_trackers_pass_current(struct trackers *trackers)
{
	unsigned long restricted = READ_ONCE(trackers->restricted);
	unsigned int kind;

	for_each_set_bit(kind, &restricted, NR_TRACKERS) {
		struct tracker *tracker = &trackers->each[kind];

		if (!xa_load(&tracker->ids,
			     (u32)tracker->current_id->number(NULL)))
			return false;
	}
	return true;
}
