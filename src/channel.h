/* SPDX-License-Identifier: GPL-2.0 */
/* A channel: rules that choose events, and buffers that take them. */
#ifndef KTRAIL_CHANNEL_H
#define KTRAIL_CHANNEL_H

#include "src/buffers/buffer_set.h"
#include "src/rules/target.h"
#include "src/session.h"

/**
 * struct channel - covered by ktrail_lock, but for @buffers
 * @target: its session and rules
 * @buffers: where its events go
 * @contexts: what it adds to each, fixed once the session has started
 * @next_event_id: for the next sink
 * @header_form: chosen when the stream is declared
 * @is_declared: in the metadata
 */
struct channel {
	struct target target;
	struct buffer_set buffers;
	struct context_set contexts;
	u32 next_event_id;
	enum ctf_header_form header_form;
	bool is_declared;
};

/* Returns one that is not yet among the session's targets, or an ERR_PTR(). */
struct channel *channel_create(struct ktrail_session *session,
			       const struct ktrail_abi_channel *settings);

/* Returns a descriptor or an error. */
int channel_open(struct ktrail_session *session,
		 const struct ktrail_abi_channel *settings);

#endif
