/* SPDX-License-Identifier: GPL-2.0 */
/* The descriptor from which the consumer daemon takes a buffer's packets. */
#ifndef KTRAIL_STREAM_H
#define KTRAIL_STREAM_H

struct buffer;
struct metadata;

/* Returns a descriptor or an error; -EBUSY if @buffer has a stream. */
int data_stream_open(struct buffer *buffer, struct metadata *metadata);

#endif
