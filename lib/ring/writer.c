// SPDX-License-Identifier: GPL-2.0
/* A writer's rare work: packet boundaries, extended headers, nesting, races. */
#include "lib/ring/writer.h"

/* Returns the floor, which is now @time or later. */
static u64 raise_time_floor(struct ring *ring, u64 time)
{
	u64 floor;

	do {
		floor = local64_read(&ring->time_floor);
		if (floor >= time)
			return floor;
	} while ((u64)local64_cmpxchg(&ring->time_floor, floor, time) != floor);

	return time;
}

static bool move_head(struct ring *ring, u64 from, u64 to)
{
	return (u64)atomic64_cmpxchg(&ring->head, from, to) == from;
}

/* Would the packet at @start take the slot of one at or after @kept? */
static bool would_overrun(const struct ring *ring, u64 start, u64 kept)
{
	return start > ring_packet_start(ring, kept) + ring->data_mask;
}

/*
 * Returns false if there is no room. Losing the cmpxchg is not a failure: the
 * caller reads the head again either way.
 */
static bool open_packet(struct ring *ring, u64 start)
{
	/* A flush advances @head but not @whole, so bring @whole up to date. */
	if (!ring_is_nested(ring))
		atomic64_set_release(&ring->whole, start); /* A */

	/* A writer that we interrupted may still be filling that slot. */
	if (would_overrun(ring, start, atomic64_read(&ring->whole)))
		return false;

	/* B */
	if (!ring->overwrite &&
	    would_overrun(ring, start, atomic64_read_acquire(&ring->consumed)))
		return false;

	move_head(ring, start, start + RING_HEADER_SIZE); /* C, E */
	return true;
}

static void close_packet(struct ring *ring, u64 head, u64 now)
{
	struct ring_extent *extent = ring_writer_extent(ring, head);
	/* Read before the swap, so that no later packet has a lower count. */
	u64 discarded = local64_read(&ring->discarded);

	if (!move_head(ring, head, ring_packet_end(ring, head))) /* D, F */
		return;

	extent->limit = head;
	extent->end_time = now;
	extent->discarded = discarded;
	ring->on_close(ring);
}

/* Returns NULL if the head has moved, by us or by someone else. */
static void *try_reserve(struct ring *ring, u64 head, u64 now,
			 const struct ctf_event_header *header, size_t size)
{
	size_t offset = head & ring->slot_mask;
	bool is_first = offset == RING_HEADER_SIZE;
	u64 begin = local64_read(&ring->time_floor);
	void *event = ring_data(ring, head);
	size_t header_size;
	bool is_short;

	/*
	 * A packet begins where the stream was last known to be, so that the
	 * packets of an idle CPU still cover the time that passed. D
	 */
	if (is_first) {
		/*
		 * E. The swap that opened the packet is no substitute: we may
		 * have interrupted it between its store and its own barrier.
		 */
		smp_mb();
		begin = max(begin, (u64)atomic64_read(&ring->reader_time));
	}

	now = raise_time_floor(ring, max(now, begin));
	/*
	 * A nested event needs a full timestamp: crash recovery may drop the
	 * event before it, on which a short one would be based.
	 */
	is_short = !ring_is_nested(ring) &&
		   now - local64_read(&ring->last_time) < header->short_gap;
	header_size = is_short ? header->short_size : ctf_extended_size(header);

	if (offset + header_size + size > ring->slot_mask) {
		close_packet(ring, head, now);
		return NULL;
	}
	if (!move_head(ring, head, head + header_size + size)) /* D */
		return NULL;

	local64_set(&ring->last_time, now);
	if (is_first)
		ring_writer_extent(ring, head)->begin_time = begin;
	if (is_short)
		ctf_put_short_header(event, header, now);
	else
		ctf_put_extended_header(event, header, now);
	return event + header_size;
}

/*
 * If the head has moved since this level's last commit, a writer that we
 * interrupted may own what lies between. The run then starts anew.
 */
static void continue_run(struct ring *ring)
{
	struct ring_run *run = ring_own_run(ring);
	u64 head = atomic64_read(&ring->head);

	if (run && head != (u64)local64_read(&run->to))
		local64_set(&run->from, head);
}

/* ring_reserve(), for a caller that is already counted in @nesting. */
void *kt_ring_reserve_slowly(struct ring *ring,
			     const struct ctf_event_header *header, size_t size)
{
	/*
	 * Read the clock once, outside the loop: reading it can fire an event,
	 * which would move the head and defeat every attempt.
	 */
	u64 now = port_clock();

	if (ring_is_nested(ring))
		continue_run(ring);
	if (size > ring_payload_max(ring->slot_mask + 1, header))
		goto discard;

	for (;;) {
		u64 head = atomic64_read_acquire(&ring->head); /* D */
		void *payload;

		if (head & ring->slot_mask) {
			payload = try_reserve(ring, head, now, header, size);
			if (payload)
				return payload;
		} else if (!open_packet(ring, head)) {
			goto discard;
		}
	}

discard:
	ring_count_discarded(ring, 1);
	ring_commit(ring);
	return NULL;
}
