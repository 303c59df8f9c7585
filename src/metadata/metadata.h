/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session's metadata text: a preamble, then declarations that are only ever
 * added to. It lives on while a stream reads it. All of this sleeps.
 */
#ifndef KTRAIL_METADATA_H
#define KTRAIL_METADATA_H

#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/utsname.h>
#include <linux/uuid.h>
#include <linux/wait.h>

#include <ktrail/abi.h>

#include "lib/ctf/language.h"
#include "src/metadata/text.h"

struct metadata_stream;

/* What the session daemon calls a trace. */
struct trace_title {
	char name[KTRAIL_ABI_NAME_SIZE];
	char creation_time[KTRAIL_ABI_TIME_SIZE];
};

/**
 * struct metadata - the text and the way to its readers
 * @kref: held by the session and by each stream, which thus hold the clock
 * @lock: covers what follows, and the streams' state. Only the clock's comes later
 * @language: of the text
 * @text: its generation rises when the preamble is written again
 * @preamble_size: 0 until the session first starts
 * @readers: woken when there is more to read, and at the end
 * @changed_at: in jiffies, when a stream last got something to do or did it
 * @follower: the first of the streams that are open, if any
 * @spare_window: left by a closed stream, or NULL. Exchanged without the lock
 * @title: in the preamble
 * @hostname: likewise
 * @is_of_host: that is the machine's own name, not a container's
 * @asleep_at_stop: how long the machine had been suspended, in all, when the
 *	session stopped. Negative while it runs
 * @keeper_node: see keeper.h, whose lock covers it
 * @is_final: the session is gone
 */
struct metadata {
	struct kref kref;
	struct mutex lock;
	const struct ctf_language *language;
	struct text text;
	size_t preamble_size;
	wait_queue_head_t readers;
	unsigned long changed_at;
	struct metadata_stream *follower;
	void *spare_window;
	struct trace_title title;
	char hostname[__NEW_UTS_LEN + 1];
	bool is_of_host;
	s64 asleep_at_stop;
	struct list_head keeper_node;
	bool is_final;
};

struct metadata *metadata_create(const uuid_t *trace_uuid);
void metadata_put(struct metadata *metadata);
void metadata_finalize(struct metadata *metadata);

void metadata_set_running(struct metadata *metadata, bool is_running);

/*
 * Gives a crash dump the date and the host name as they are now. Streams keep
 * those of the start, by which readers line them up with lttng-ust's.
 */
void metadata_refresh_dump(struct metadata *metadata);

/* -EINVAL for an unknown format, -EBUSY once there is text. */
int metadata_set_format(struct metadata *metadata,
			enum ktrail_abi_format format);

/*
 * Writes the preamble, with the clock's present offset. If there was one, it is
 * replaced and readers start again. Like the two below, it does all or nothing.
 */
int metadata_declare_trace(struct metadata *metadata,
			   const struct trace_title *title);
/* @context is a valid struct that precedes each payload, or NULL. */
int metadata_declare_stream(struct metadata *metadata, u32 stream_id,
			    enum ctf_header_form form,
			    const struct ctf_type *context);
int metadata_declare_event(struct metadata *metadata, u32 stream_id, u32 id,
			   const char *name, const struct ctf_type *payload);

#endif
