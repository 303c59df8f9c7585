/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's ring of one channel. It lives on while its stream is open. */
#ifndef KTRAIL_BUFFER_H
#define KTRAIL_BUFFER_H

#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/wait.h>

#include <ktrail/later.h>

#include "lib/ring/ring.h"
#include "src/region.h"

/**
 * struct buffer - a ring and the way to its reader
 * @kref: held by the channel and by the stream
 * @lock: serialises the ring's reader side. Taken last of all locks
 * @ring: in @region
 * @region: its memory
 * @readers: woken when a packet closes, and at the end
 * @wake_up: lets a writer, in any context, wake @readers
 * @is_open: 1 while a stream has it
 * @reported: the count of discarded events in the last packet consumed
 * @is_streamed: a consumer has waited for its packets, as none does for snapshots
 * @is_final: the session is gone, and no more packets will come
 */
struct buffer {
	struct kref kref;
	struct mutex lock;
	struct ring *ring;
	struct region region;
	wait_queue_head_t readers;
	struct ktrail_later wake_up;
	atomic_t is_open;
	u64 reported;
	bool is_streamed;
	bool is_final;
};

/* Returns an ERR_PTR() on failure. */
struct buffer *buffer_create(const struct ring_config *config);
void buffer_put(struct buffer *buffer);

/* As kt_ring_flush() and kt_ring_flush_or_add_empty(). These take the lock. */
void buffer_flush(struct buffer *buffer);
void buffer_flush_or_add_empty(struct buffer *buffer);

/* No writer is left, for now. Closes the last packet. */
void buffer_stopped(struct buffer *buffer);

/* No writer is left, and none will come. */
void buffer_finalize(struct buffer *buffer);

#endif
