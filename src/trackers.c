// SPDX-License-Identifier: GPL-2.0
#include "src/trackers.h"

#include <linux/nospec.h>

#include "src/contexts/values.h"

/*
 * Scattered ids cost over a kibibyte each, and memory_is_short() is blind to
 * them: the kernel counts an xarray's nodes as memory that it could reclaim.
 */
#define MAX_IDS 65536

void trackers_init(struct trackers *trackers)
{
	size_t i;

	for (i = 0; i < KTRAIL_NR_TRACKERS; i++)
		xa_init(&trackers->ids[i]);
}

void trackers_destroy(struct trackers *trackers)
{
	size_t i;

	for (i = 0; i < KTRAIL_NR_TRACKERS; i++)
		xa_destroy(&trackers->ids[i]);
}

int trackers_change(struct trackers *trackers, struct ktrail_abi_tracker change,
		    bool track)
{
	bool is_process = change.kind == KTRAIL_TRACKER_PID ||
			  change.kind == KTRAIL_TRACKER_VPID;
	unsigned int *nr_ids;
	struct xarray *ids;
	int error;

	/* The daemon sends user and group ids from 2^31 on as negative ones. */
	if (change.kind >= KTRAIL_NR_TRACKERS ||
	    (is_process && change.id < KTRAIL_ALL_IDS))
		return -EINVAL;
	change.kind = array_index_nospec(change.kind, KTRAIL_NR_TRACKERS);
	ids = &trackers->ids[change.kind];
	nr_ids = &trackers->nr_ids[change.kind];

	if (change.id == KTRAIL_ALL_IDS) {
		assign_bit(change.kind, &trackers->restricted, !track);
		/* A hit that still saw the restriction must find its id. */
		if (track && !xa_empty(ids))
			synchronize_rcu();
		xa_destroy(ids);
		*nr_ids = 0;
		return 0;
	}
	if (!track) {
		if (!xa_erase(ids, (u32)change.id))
			return -ENOENT;
		--*nr_ids;
		return 0;
	}
	if (*nr_ids == MAX_IDS) {
		pr_notice_ratelimited("a tracker takes at most %d ids\n",
				      MAX_IDS);
		return -ENOSPC;
	}

	error = xa_insert(ids, (u32)change.id, xa_mk_value(0), GFP_KERNEL);
	if (error)
		return error == -EBUSY ? -EEXIST : error;
	++*nr_ids;
	set_bit(change.kind, &trackers->restricted);
	return 0;
}

static u32 current_id(enum ktrail_abi_tracker_kind kind)
{
	static const u8 contexts[KTRAIL_NR_TRACKERS] = {
		[KTRAIL_TRACKER_PID] = KTRAIL_CONTEXT_PID,
		[KTRAIL_TRACKER_VPID] = KTRAIL_CONTEXT_VPID,
		[KTRAIL_TRACKER_UID] = KTRAIL_CONTEXT_UID,
		[KTRAIL_TRACKER_VUID] = KTRAIL_CONTEXT_VUID,
		[KTRAIL_TRACKER_GID] = KTRAIL_CONTEXT_GID,
		[KTRAIL_TRACKER_VGID] = KTRAIL_CONTEXT_VGID,
	};

	/* Every kernel has these, and they do not look at the site. */
	return context_value_of(contexts[kind])->reader.number(NULL);
}

bool trackers_take_current(struct trackers *trackers)
{
	unsigned long restricted = READ_ONCE(trackers->restricted);
	unsigned int kind;

	for_each_set_bit(kind, &restricted, KTRAIL_NR_TRACKERS) {
		if (!xa_load(&trackers->ids[kind], current_id(kind)))
			return false;
	}
	return true;
}
