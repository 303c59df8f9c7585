/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session's metadata: a preamble, then declarations that are only ever added to.
 * It lives on while a stream reads it. All of this sleeps.
 */
#ifndef KTRAIL_CORE_METADATA_METADATA_H
#define KTRAIL_CORE_METADATA_METADATA_H

#include <linux/completion.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/utsname.h>
#include <linux/uuid.h>
#include <linux/wait.h>

#include "lib/ctf/language.h"
#include "src/base/memory.h"
#include "src/core/box/box.h"

/*
 * Whom lttng-tools and viewers take ktrail for. Trace Compass chooses its event
 * names by these, and the session daemon refuses rotation below 2.11.
 */
#define TRACER_NAME "lttng-modules"
#define TRACER_MAJOR 2
#define TRACER_MINOR 13
#define TRACER_PATCHLEVEL 0

/**
 * struct text - committed bytes, and a draft after them. They never move, and lie
 *	in regions that crash recovery can find. The caller locks
 * @output: adds to the draft
 * @trace_uuid: for the regions' labels
 * @generation: likewise
 * @chunks: the regions, in order
 * @nr_chunks: how many
 * @size: the committed bytes
 * @draft_size: those, and the draft
 * @error: why the draft is incomplete, or 0
 * @is_replacement: another text goes once this is whole, so it may use the reserve
 */
struct text {
	struct ctf_output output;
	uuid_t trace_uuid;
	u32 generation;
	struct region *chunks;
	size_t nr_chunks;
	size_t size;
	size_t draft_size;
	int error;
	bool is_replacement;
};

void kt_text_init(struct text *text, const uuid_t *trace_uuid, u32 generation);
void kt_text_free(struct text *text);
void kt_text_unmark(struct text *text);

/* Adds to the draft all that @source has committed from @offset on. */
void kt_text_append(struct text *text, const struct text *source,
		    size_t offset);

/* Keeps the draft or, if it is incomplete, drops it and returns the error. */
int kt_text_commit(struct text *text);

/*
 * Gives a crash dump, and nobody else, another text for the first @size of the
 * committed bytes. @write puts it out. Returns that text, or NULL.
 */
const char *kt_text_override(struct text *text, size_t size,
			     void (*write)(struct ctf_output *output,
					   void *data),
			     void *data);

/* The range lies within the committed bytes and the draft. */
void kt_text_read(const struct text *text, size_t offset, void *to,
		  size_t size);

/* What the session's client calls the trace, and what a recorder's says of itself. */
struct trace_title {
	char name[256];
	char creation_time[26];
	bool has_state_stream;
	bool is_filtered;
};

/**
 * struct metadata - the text, and what its readers need
 * @kref: held by the session and by each stream, which thus hold the clock
 * @lock: covers the other members, and the streams' state
 * @language: of the text
 * @text: its generation rises when the preamble is written again
 * @box: has a copy of the text, or is NULL
 * @preamble_size: 0 until the session first starts
 * @nr_notes: in the text
 * @notes_size: their length in all
 * @readers: woken when there is more to read, and at the end
 * @changed_at: in jiffies, when a stream last got something to do or did it
 * @first_stream: of those that are open, if any. Rotations wait for it
 * @progress: completed when it consumes text, and when it is closed
 * @spare_window: left by a closed stream, or NULL. Exchanged without the lock
 * @title: in the preamble
 * @hostname: likewise
 * @is_of_host: that is the machine's own name, not a container's
 * @asleep_at_stop: how long the machine had been suspended, in all, when the
 *	session stopped. Negative while it runs
 * @node: in the list of all, under that list's lock
 * @is_final: the session is gone
 */
struct metadata {
	struct kref kref;
	struct mutex lock;
	const struct ctf_language *language;
	struct text text;
	struct box *box;
	size_t preamble_size;
	u32 nr_notes;
	size_t notes_size;
	wait_queue_head_t readers;
	unsigned long changed_at;
	struct metadata_stream *first_stream;
	struct completion progress;
	void *spare_window;
	struct trace_title title;
	char hostname[__NEW_UTS_LEN + 1];
	bool is_of_host;
	s64 asleep_at_stop;
	struct list_head node;
	bool is_final;
};

struct metadata *kt_metadata_create(const uuid_t *trace_uuid);
void kt_metadata_put(struct metadata *metadata);
void kt_metadata_finalize(struct metadata *metadata);

void kt_metadata_set_running(struct metadata *metadata, bool is_running);

/* Before there is text. -EINVAL unless its language is TSDL, to which a box's reader adds. */
int kt_metadata_copy_to(struct metadata *metadata, struct box *box);

/* -EBUSY once there is text, or a box. */
int kt_metadata_set_language(struct metadata *metadata,
			     const struct ctf_language *language);

/*
 * Writes the preamble, with the clock's present offset. If there was one, it is
 * replaced and readers start again. Each declaration is made whole or not at all.
 */
int kt_metadata_declare_trace(struct metadata *metadata,
			      const struct trace_title *title);
/* @context is a valid struct that precedes each payload, or NULL. */
int kt_metadata_declare_stream(struct metadata *metadata, u32 stream_id,
			       enum ctf_header_form form,
			       const struct ctf_type *context);
int kt_metadata_declare_event(struct metadata *metadata, u32 stream_id, u32 id,
			      const char *name, const struct ctf_type *payload);

/* See struct ctf_language. -EFBIG once the notes take 64 MiB. */
int kt_metadata_add_note(struct metadata *metadata, const char *text);

/* Refreshes the dump of each metadata when the date or the host name changes. */
int kt_metadata_init(void);
void kt_metadata_exit(void);

#endif
