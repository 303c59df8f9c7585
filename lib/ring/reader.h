/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading and flushing a ring, from any CPU. The caller must serialise these
 * calls and be able to sleep, except for kt_ring_has_packet().
 */
#ifndef KTRAIL_LIB_RING_READER_H
#define KTRAIL_LIB_RING_READER_H

#include "lib/ring/ring.h"

struct ring_span {
	/* The start of the oldest packet that is there and not consumed. */
	u64 oldest;
	u64 head;
};

/* A whole CTF packet, unchanged until the next get, consume or clear. */
struct ring_packet {
	u64 start;
	size_t size;
	const struct ctf_packet_header *bytes;
};

/* A packet to end a snapshot with, which takes no room in the ring. */
struct ring_tail {
	u64 start;
	struct ring_extent extent;
};

/* Every packet that a get returns lies within this page-aligned memory. */
void *kt_ring_view(struct ring *ring);
size_t kt_ring_view_size(const struct ring *ring);

struct ring_span kt_ring_sample(struct ring *ring);
bool kt_ring_has_packet(struct ring *ring);

/*
 * kt_ring_get() and kt_ring_get_oldest() return false if there is no such
 * closed packet. They wait for writers still in it, who cannot sleep.
 */
bool kt_ring_get(struct ring *ring, u64 start, struct ring_packet *packet);
bool kt_ring_get_oldest(struct ring *ring, struct ring_packet *packet);

void kt_ring_consume(struct ring *ring, const struct ring_packet *packet);

/* Closes the open packet. Returns false if there was none. */
bool kt_ring_flush(struct ring *ring);

/*
 * Closes the open packet or, failing that, adds an empty one if there is room.
 * Either way, all events discarded so far show in some closed packet, provided
 * that no writer is running.
 */
void kt_ring_flush_or_add_empty(struct ring *ring);

/*
 * As kt_ring_flush_or_add_empty(), but adds no empty packet if the newest
 * unread one already reports every discarded event.
 */
void kt_ring_flush_or_report(struct ring *ring);

/*
 * Notes the empty packet that would follow the closed ones now. Gives false if a
 * packet is open or none is closed. No packet that opens later begins before
 * this one ends.
 */
bool kt_ring_note_end(struct ring *ring, struct ring_tail *tail);

/* kt_ring_note_end() as a packet header. Returns its position, or 0. */
u64 kt_ring_make_end_packet(struct ring *ring,
			    struct ctf_packet_header *header);

/*
 * Notes what the open packet holds so far, and leaves it open. With none open,
 * it is kt_ring_note_end(). Returns false if the caller must flush instead.
 */
bool kt_ring_note_open(struct ring *ring, struct ring_tail *tail);

/* As kt_ring_get(). The packet must not be consumed. */
bool kt_ring_get_tail(struct ring *ring, const struct ring_tail *tail,
		      struct ring_packet *packet);

/*
 * The extent of what is whole of the packet at @start, which has been opened. Gives true if
 * that is all of it. It is garbage if the packet is overwritten meanwhile. This changes
 * nothing and never waits, so it is for any context and needs no lock.
 */
bool kt_ring_peek(struct ring *ring, u64 start, struct ring_extent *extent);

/* Closes the open packet, and drops all closed ones. */
void kt_ring_clear(struct ring *ring);

/*
 * Reads the clock. If a flush then finds no open packet, no later event has an
 * earlier timestamp.
 */
u64 kt_ring_now(struct ring *ring);

#endif
