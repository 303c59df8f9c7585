/* SPDX-License-Identifier: GPL-2.0 */
/* A session: channels and maps that start and stop together, and their metadata. */
#ifndef KTRAIL_SESSION_H
#define KTRAIL_SESSION_H

#include <linux/kref.h>
#include <linux/list.h>

#include "src/metadata/metadata.h"
#include "src/trackers.h"

struct target;

/**
 * struct ktrail_session - covered by ktrail_lock
 * @kref: held by its descriptor and by those of its targets and rules, but not
 *	by streams: the consumer closes them only once the session is gone
 * @setup_lock: that of its targets. It covers @targets and @has_started too
 * @uuid: the trace's
 * @title: for the metadata
 * @metadata: never NULL
 * @targets: its channels and maps, which last as long as the session
 * @next_stream_id: for the next channel
 * @has_started: ever. No channel can be added after that
 * @is_running: between start and stop
 * @takes_every_task: it is running, and no tracker restricts it
 * @trackers: which tasks it takes otherwise
 */
struct ktrail_session {
	struct kref kref;
	struct mutex setup_lock;
	uuid_t uuid;
	struct trace_title title;
	struct metadata *metadata;
	struct list_head targets;
	atomic_t next_stream_id;
	bool has_started;
	bool is_running;
	bool takes_every_task;
	struct trackers trackers;
};

/* NULL if there is no memory. */
struct ktrail_session *session_create(void);

/* Takes the locks, and then makes a state dump. */
int session_start(struct ktrail_session *session);

/* Both return a descriptor or an error. */
int session_open(void);
int metadata_channel_open(struct ktrail_session *session);

/* Takes ktrail_lock for the last reference. */
void session_put(struct ktrail_session *session);

/* The same, for target_ops.put. */
void session_put_target(struct target *target);

#endif
