/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recorder: one channel that records with no descriptor to keep it, until a client
 * collects its trace or puts another in its place. All of this sleeps.
 */
#ifndef KTRAIL_SRC_CORE_RECORDER_H
#define KTRAIL_SRC_CORE_RECORDER_H

#include "src/core/channel.h"

#define RECORDER_SUBBUFS_MIN 4
#define RECORDER_SIZE_MIN (RECORDER_SUBBUFS_MIN * PAGE_SIZE)
#define RECORDER_SIZE_USUAL (8 << 20)
#define RECORDER_SIZE_MAX (64ULL << 30)

/**
 * struct recorder_config - what a recorder's channel is to be
 * @size: of each CPU's buffer, or 0 for the default. It is set to what it gets
 * @overwrite: a full buffer drops its oldest events, not the new ones
 * @explains_itself: its trace is to name descriptors and the kernel's code, however long
 *	it runs. One in reserved memory always does
 * @is_filtered: for the trace to say
 */
struct recorder_config {
	u64 size;
	bool overwrite;
	bool explains_itself;
	bool is_filtered;
};

/* As kt_channel_create(), once for a session. Its rules then last as long as it does. */
struct channel *kt_recorder_create(struct ktrail_session *session,
				   struct recorder_config *config);

/* Makes such a channel, whose session runs, the recorder. -EBUSY while that is claimed. */
int kt_recorder_replace(struct channel *channel);

/*
 * One caller at a time can claim it: others get ERR_PTR(-EBUSY), and all get
 * ERR_PTR(-ENOENT) if there is none. A release ends the claim and, with @ends, the recorder.
 */
struct channel *kt_recorder_claim(void);
void kt_recorder_release(bool ends);

/* Returns it with a reference to its session, or NULL. Sets *@since on the trace's clock. */
struct channel *kt_recorder_get(u64 *since);

#endif
