/* SPDX-License-Identifier: GPL-2.0 */
/* A channel: rules that select events, and buffers that take them. */
#ifndef KTRAIL_CORE_CHANNEL_H
#define KTRAIL_CORE_CHANNEL_H

#include "src/core/buffers/buffers.h"
#include "src/core/session.h"

/* The sizes are unchecked. See struct buffer_set for @is_fixed. */
struct channel_config {
	u64 subbuf_size;
	u64 nr_subbufs;
	u32 switch_timer_us;
	bool overwrite;
	bool is_fixed;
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
 */
struct channel {
	struct target target;
	struct buffer_set buffers;
	struct context_set contexts;
	unsigned long companions;
	u32 next_event_id;
	enum ctf_header_form header_form;
	bool is_declared;
};

/* Returns an ERR_PTR(), or a channel and with it one more reference to @session. */
struct channel *kt_channel_create(struct ktrail_session *session,
				  const struct channel_config *config);

/* -EPERM once the session has started. */
int kt_channel_add_context(struct channel *channel,
			   const struct context_config *config);

/* The events that it has put into its buffers. -EINVAL if it has no contexts. */
int kt_channel_count_recorded(struct channel *channel, u64 *count);

/*
 * The unattended channel records with no descriptor to keep it, until a client
 * collects its trace. Setting it, at load, hands over its rules and the reference
 * to its session, and counts as a claim. One caller at a time can claim it: others get ERR_PTR(-EBUSY), and all
 * get ERR_PTR(-ENOENT) if there is none. A release ends the claim and, with
 * @ends_session, the session too.
 */
void kt_unattended_set(struct channel *channel);
struct channel *kt_unattended_claim(void);
void kt_unattended_release(bool ends_session);

#endif
