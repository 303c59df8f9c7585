/* SPDX-License-Identifier: GPL-2.0 */
/* The descriptor from which the consumer daemon takes a session's metadata. */
#ifndef KTRAIL_METADATA_STREAM_H
#define KTRAIL_METADATA_STREAM_H

struct metadata;

/* Returns a descriptor or an error. */
int metadata_stream_open(struct metadata *metadata);

/*
 * Waits until the consumer has read all the metadata. If that makes no progress
 * for two minutes, or has given the stream up, it logs so and returns.
 *
 * A rotation ends the old chunk's metadata wherever the consumer has got to, and
 * keeps the consumer from reading while it does. But it rotates the data streams
 * first, so they wait here.
 */
void metadata_stream_catch_up(struct metadata *metadata);

#endif
