/* SPDX-License-Identifier: GPL-2.0 */
/* A channel: rules that select events, and buffers that take them. */
#ifndef KTRAIL_CORE_CHANNEL_H
#define KTRAIL_CORE_CHANNEL_H

#include "src/core/buffers/buffers.h"
#include "src/core/session.h"

/* The sizes are unchecked. See struct buffer_set for the last three. */
struct channel_config {
	u64 subbuf_size;
	u64 nr_subbufs;
	u32 switch_timer_us;
	bool overwrite;
	bool is_fixed;
	bool is_shared;
	struct box *box;
};

/**
 * struct channel - covered by kt_lock, but for @buffers
 * @target: its session and rules
 * @buffers: where its events go
 * @contexts: what it adds to each, fixed once the session has started
 * @companions: a bit for each rule that it has made for itself. Changed atomically
 * @next_event_id: for the next sink
 * @header_form: chosen when the stream is declared
 * @is_declared: in the metadata
 * @may_be_recorder: it was made for that, and has not been it. Under the recorder's lock
 * @state: a recorder's channel for state dumps, or NULL. Set once
 */
struct channel {
	struct target target;
	struct buffer_set buffers;
	struct context_set contexts;
	unsigned long companions;
	u32 next_event_id;
	enum ctf_header_form header_form;
	bool is_declared;
	bool may_be_recorder;
	struct channel *state;
};

/* Returns an ERR_PTR(), or a channel and with it one more reference to @session. */
struct channel *kt_channel_create(struct ktrail_session *session,
				  const struct channel_config *config);

/* -EPERM once the session has started. */
int kt_channel_add_context(struct channel *channel,
			   const struct context_config *config);

/* The events that it has put into its buffers. -EINVAL if it has no contexts. */
int kt_channel_count_recorded(struct channel *channel, u64 *count);

/* Adds an enabled rule for the event of that name, which lasts as long as the channel. */
int kt_channel_add_own_rule(struct channel *channel, const char *name);

#endif
