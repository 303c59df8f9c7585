/* SPDX-License-Identifier: GPL-2.0 */
/* The descriptor from which the consumer daemon takes a buffer's packets. */
#ifndef KTRAIL_STREAM_H
#define KTRAIL_STREAM_H

#include <linux/types.h>

struct buffer;
struct metadata;

/*
 * Returns a descriptor or an error; -EBUSY if @buffer has a stream. If it @peeks,
 * a snapshot leaves the open packet open, and so uses up no room.
 */
int data_stream_open(struct buffer *buffer, struct metadata *metadata,
		     bool peeks);

#endif
