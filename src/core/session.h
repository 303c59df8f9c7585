/* SPDX-License-Identifier: GPL-2.0 */
/* A session: channels and maps that start and stop together, and their metadata. */
#ifndef KTRAIL_CORE_SESSION_H
#define KTRAIL_CORE_SESSION_H

#include <linux/kref.h>

#include "src/core/file_tray.h"
#include "src/core/metadata/kernel_names.h"
#include "src/core/target.h"

/**
 * struct ktrail_session - covered by kt_lock
 * @kref: held by clients, for itself, a target or a rule. Streams hold none: the
 *	consumer closes them only once the session is gone
 * @setup_lock: that of its targets. It covers @targets and @has_started too
 * @dump_lock: lets one state dump run at a time, as a shared buffer needs
 * @uuid: the trace's
 * @title: for the metadata
 * @metadata: never NULL
 * @targets: its channels and maps, which last as long as the session
 * @next_stream_id: for the next channel
 * @has_started: ever. No channel can be added after that
 * @trackers: whether it runs, and for which tasks
 * @needs_kernel_names: its metadata is to have them. Under the setup lock
 * @kernel_names: likewise
 * @tray: NULL unless its client collects files. Set once, before the first start
 * @keeps_rules: they outlast their clients, as a recorder's do. Likewise
 */
struct ktrail_session {
	struct kref kref;
	struct mutex setup_lock;
	struct mutex dump_lock;
	uuid_t uuid;
	struct trace_title title;
	struct metadata *metadata;
	struct list_head targets;
	atomic_t next_stream_id;
	bool has_started;
	struct trackers trackers;
	bool needs_kernel_names;
	struct kernel_names kernel_names;
	struct file_tray *tray;
	bool keeps_rules;
};

/* All of these take the locks that they need. */

/* Returns an ERR_PTR() on failure. */
struct ktrail_session *kt_session_create(void);

/* The last reference stops it, and destroys its targets with the rules that are left. */
void kt_session_put(struct ktrail_session *session);

/*
 * Hands a new target, with no rules, to the session. On success the caller has one
 * more reference to the session. On failure the target is destroyed.
 */
int kt_session_add_target(struct ktrail_session *session, struct target *target,
			  const struct target_ops *ops);

/* Also makes a state dump. See kt_target_activate() for @skips_failed. */
int kt_session_start(struct ktrail_session *session, bool skips_failed);
int kt_session_stop(struct ktrail_session *session);
int kt_session_dump(struct ktrail_session *session);
int kt_session_regenerate_metadata(struct ktrail_session *session);

/* Either text may be NULL, to leave it as it is. */
void kt_session_set_title(struct ktrail_session *session, const char *name,
			  const char *creation_time);

/* As kt_trackers_change(). */
int kt_session_track(struct ktrail_session *session, enum tracker_kind kind,
		     s32 id, bool track);

/* As kt_family_add(). -EBUSY once the session has started. */
int kt_session_follow(struct ktrail_session *session, pid_t id);

/* Likewise, as kt_family_set_cgroup(). */
int kt_session_follow_cgroup(struct ktrail_session *session, int fd);

/* Has its metadata name the kernel's code, from now on or from the start. */
void kt_session_name_kernel(struct ktrail_session *session);

/*
 * Sets @keeps_rules and those flags of its title, and has its metadata copied to @box unless
 * that is NULL. -EBUSY if it has started, or has any target.
 */
int kt_session_make_recorder(struct ktrail_session *session, struct box *box,
			     bool has_state, bool is_filtered);

/* Gives it a @tray. -EBUSY if it has one, or has started. */
int kt_session_collect_files(struct ktrail_session *session);

#endif
