/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a ring that was stopped at any instruction into a CTF data stream. */
#ifndef KTRAIL_RECOVER_RING_H
#define KTRAIL_RECOVER_RING_H

#include "tools/recover/region.h"

/**
 * struct stream - where a ring's packets go, and the account of them
 * @write: gets a whole packet. Is not called for a ring with nothing to tell
 * @nr_packets: written, with events in them
 * @nr_bytes: of their events
 * @begin_time: of the first packet, on the trace's clock
 * @end_time: of the last
 * @nr_discarded: events that the tracer had no room for, ever
 * @nr_unfinished: bytes left out because they were being written
 * @nr_lost: packets left out because the dump lacks a part, or is damaged
 */
struct stream {
	void (*write)(struct stream *stream, const void *packet, size_t size);
	uint64_t nr_packets;
	uint64_t nr_bytes;
	uint64_t begin_time;
	uint64_t end_time;
	uint64_t nr_discarded;
	uint64_t nr_unfinished;
	uint64_t nr_lost;
};

/*
 * The counts in @stream start at zero. Returns false if the ring's own
 * description is missing or damaged.
 */
bool ring_recover(const struct region *region, struct stream *stream);

#endif
