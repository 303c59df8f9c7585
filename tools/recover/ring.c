// SPDX-License-Identifier: GPL-2.0
/*
 * lib/ring/ring.h explains positions, packets and extents. A stopped ring has:
 *
 *   oldest                        whole    from     to    head
 *     v                             v       v       v       v
 *     | closed    | closed    | ....#### | #......... | ..###    |
 *                             `------------ the tail ------------'
 *
 * The packets that end at or before @whole have their extents, and are written
 * as the reader would. In the tail, a writer may have been stopped between any
 * two stores. What is known to be whole there (.) is joined into one last
 * packet. That decodes, since nested writers give their events full stamps.
 *
 * No field of the ring is trusted.
 */
#include "tools/recover/ring.h"

#include <stdlib.h>
#include <string.h>

#include "tools/command.h"

#define HEADER_SIZE sizeof(struct ktrail_dump_packet)
#define MAX_POSITION (UINT64_C(1) << 62)

struct salvage {
	const struct region *region;
	struct stream *stream;
	bool is_swapped;
	/* In our byte order, but for its identity. */
	struct ktrail_dump_ring ring;
	uint64_t slot_size;
	uint64_t nr_slots;
	/* No stamp in the ring is later. */
	uint64_t latest_time;

	/* The packet that is being put together, header included. */
	uint8_t *packet;
	size_t size;
	size_t room;

	bool has_begun;
	/* The discards that the stream leaves out, and those it has reported. */
	uint64_t discarded_before;
	uint64_t discarded;
};

static uint64_t packet_start(const struct salvage *s, uint64_t position)
{
	return position & ~s->ring.slot_mask;
}

static void convert_ring(struct ktrail_dump_ring *ring, bool is_swapped)
{
	__u64 *const fields[] = {
		&ring->head,	    &ring->whole,     &ring->time_floor,
		&ring->discarded,   &ring->slot_mask, &ring->data_mask,
		&ring->data_offset, &ring->cleared,   &ring->consumed,
		&ring->reader_time,
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		*fields[i] = order64(is_swapped, *fields[i]);
	for (size_t i = 0; i < ARRAY_SIZE(ring->nested); i++) {
		ring->nested[i].from =
			order64(is_swapped, ring->nested[i].from);
		ring->nested[i].to = order64(is_swapped, ring->nested[i].to);
	}
}

static bool has_shape(const struct salvage *s)
{
	const struct ktrail_dump_ring *ring = &s->ring;
	uint64_t size = region_size(s->region);
	uint64_t extents_size = KTRAIL_DUMP_EXTENTS_PER_SLOT * s->nr_slots *
				sizeof(struct ktrail_dump_extent);

	return s->slot_size > HEADER_SIZE &&
	       s->slot_size <= KTRAIL_DUMP_MAX_SLOT_SIZE &&
	       powerof2(s->slot_size) && s->nr_slots &&
	       s->nr_slots <= KTRAIL_DUMP_MAX_SLOTS && powerof2(s->nr_slots) &&
	       s->nr_slots * s->slot_size - 1 == ring->data_mask &&
	       ring->data_offset >= sizeof(*ring) + extents_size &&
	       ring->data_offset < size &&
	       ring->data_mask < size - ring->data_offset;
}

static bool matches_label(const struct salvage *s)
{
	const struct ktrail_dump_label *label = &s->region->index->label;
	const struct ktrail_dump_packet *identity = &s->ring.identity;

	return order32(s->is_swapped, identity->magic) ==
		       KTRAIL_DUMP_PACKET_MAGIC &&
	       !memcmp(identity->uuid, label->trace_uuid, ID_SIZE) &&
	       order32(s->is_swapped, identity->stream_id) == label->group &&
	       order32(s->is_swapped, identity->cpu_id) == label->member;
}

static bool read_ring(struct salvage *s)
{
	struct ktrail_dump_ring *ring = &s->ring;

	if (!region_read(s->region, 0, ring, sizeof(*ring)))
		return false;

	convert_ring(ring, s->is_swapped);
	s->slot_size = ring->slot_mask + 1;
	s->nr_slots = s->slot_size ? ring->data_mask / s->slot_size + 1 : 0;
	s->latest_time = MAX(ring->time_floor, ring->reader_time);

	/* Only a clear consumes from a snapshot's ring. */
	if (s->region->index->version == 1 && ring->overwrite)
		ring->cleared = ring->consumed;

	return has_shape(s) && matches_label(s) && ring->head >= HEADER_SIZE &&
	       ring->head < MAX_POSITION && ring->whole <= ring->head &&
	       ring->cleared <= ring->head;
}

static bool read_extent(const struct salvage *s, uint64_t index,
			struct ktrail_dump_extent *extent)
{
	if (!region_read(s->region, sizeof(s->ring) + index * sizeof(*extent),
			 extent, sizeof(*extent)))
		return false;

	extent->limit = order64(s->is_swapped, extent->limit);
	extent->begin_time = order64(s->is_swapped, extent->begin_time);
	extent->end_time = order64(s->is_swapped, extent->end_time);
	extent->discarded = order64(s->is_swapped, extent->discarded);
	return true;
}

static bool read_writer_extent(const struct salvage *s, uint64_t start,
			       struct ktrail_dump_extent *extent)
{
	return read_extent(s, start / s->slot_size % s->nr_slots, extent);
}

static bool names(const struct salvage *s,
		  const struct ktrail_dump_extent *extent, uint64_t start)
{
	return packet_start(s, extent->limit) == start &&
	       extent->limit >= start + HEADER_SIZE;
}

/* The writers' note comes first: a flush leaves its own before it has won. */
static bool find_extent(const struct salvage *s, uint64_t start,
			struct ktrail_dump_extent *extent)
{
	uint64_t flushed = start / s->slot_size % (2 * s->nr_slots);
	uint64_t first_event_time;

	if (!read_writer_extent(s, start, extent))
		return false;
	if (names(s, extent, start))
		return true;

	first_event_time = extent->begin_time;
	if (!read_extent(s, s->nr_slots + flushed, extent))
		return false;
	if (extent->limit > start + HEADER_SIZE)
		extent->begin_time = first_event_time;
	return names(s, extent, start);
}

/* The start of the oldest packet whose slot no later one has taken. */
static uint64_t find_oldest(const struct salvage *s)
{
	const struct ktrail_dump_ring *ring = &s->ring;
	uint64_t end = packet_start(s, ring->head - 1) + s->slot_size;
	uint64_t oldest = end - MIN(end, ring->data_mask + 1);

	/* A full ring's extra packet, which is empty, takes no slot. */
	if (!ring->overwrite && oldest > ring->consumed)
		oldest -= s->slot_size;
	return MAX(oldest, packet_start(s, ring->cleared));
}

static void make_room(struct salvage *s, size_t size)
{
	if (size > s->room) {
		s->packet = allocated(realloc(s->packet, size));
		s->room = size;
	}
}

/* Adds the events between two positions of one packet, or none of them. */
static bool add_events(struct salvage *s, uint64_t from, uint64_t to)
{
	uint64_t offset = s->ring.data_offset + (from & s->ring.data_mask);

	make_room(s, s->size + (to - from));
	if (!region_read(s->region, offset, s->packet + s->size, to - from))
		return false;
	s->size += to - from;
	return true;
}

static void write_packet(struct salvage *s, uint64_t start, uint64_t begin_time,
			 uint64_t end_time, uint64_t discarded)
{
	struct ktrail_dump_packet header = s->ring.identity;
	struct stream *stream = s->stream;

	if (!s->has_begun)
		stream->begin_time = begin_time;
	stream->end_time = end_time;
	stream->nr_packets += s->size > HEADER_SIZE;
	stream->nr_bytes += s->size - HEADER_SIZE;

	/* Readers take the difference between packets: the first must say 0. */
	s->discarded = s->has_begun ? MAX(s->discarded, discarded) :
				      s->discarded_before;
	s->has_begun = true;

	header.timestamp_begin = order64(s->is_swapped, begin_time);
	header.timestamp_end = order64(s->is_swapped, end_time);
	header.content_size = order64(s->is_swapped, (uint64_t)s->size * 8);
	header.packet_size = header.content_size;
	header.packet_seq_num = order64(s->is_swapped, start / s->slot_size);
	header.events_discarded =
		order64(s->is_swapped, s->discarded - s->discarded_before);

	memcpy(s->packet, &header, sizeof(header));
	stream->write(stream, s->packet, s->size);
	s->size = HEADER_SIZE;
}

static bool recover_closed_packet(struct salvage *s, uint64_t start)
{
	struct ktrail_dump_extent extent;

	if (!find_extent(s, start, &extent) ||
	    extent.begin_time < s->stream->end_time ||
	    extent.begin_time > extent.end_time ||
	    extent.end_time > s->latest_time ||
	    extent.discarded > s->ring.discarded ||
	    !add_events(s, start + HEADER_SIZE, extent.limit))
		return false;

	if (!s->has_begun) {
		if (s->size == HEADER_SIZE)
			return true;
		/* When the earlier ones were lost is no longer known. */
		s->discarded_before = start ? extent.discarded : 0;
	}
	write_packet(s, start, extent.begin_time, extent.end_time,
		     extent.discarded);
	return true;
}

/* Adds the events between two positions to the tail, or only counts them. */
static void walk(struct salvage *s, uint64_t from, uint64_t to, bool is_whole)
{
	for (uint64_t start = packet_start(s, from); start < to && from < to;
	     start += s->slot_size) {
		struct ktrail_dump_extent extent = { .limit = to };
		uint64_t first = MAX(from, start + HEADER_SIZE);

		if (to >= start + s->slot_size &&
		    !find_extent(s, start, &extent))
			s->stream->nr_lost += is_whole;
		else if (extent.limit > first && !is_whole)
			s->stream->nr_unfinished += extent.limit - first;
		else if (extent.limit > first)
			s->stream->nr_lost +=
				!add_events(s, first, extent.limit);
	}
}

static int compare_runs(const void *left, const void *right)
{
	const struct ktrail_dump_run *a = left, *b = right;

	return compare_numbers(a->from, b->from);
}

static void gather_tail(struct salvage *s, uint64_t start)
{
	struct ktrail_dump_ring *ring = &s->ring;
	uint64_t at = MAX(start, ring->whole);

	walk(s, start, at, true);

	qsort(ring->nested, ARRAY_SIZE(ring->nested), sizeof(*ring->nested),
	      compare_runs);
	for (size_t i = 0; i < ARRAY_SIZE(ring->nested); i++) {
		uint64_t from = MAX(at, ring->nested[i].from);
		uint64_t to = ring->nested[i].to;

		if (from < to && to <= ring->head) {
			walk(s, at, from, false);
			walk(s, from, to, true);
			at = to;
		}
	}
	walk(s, at, ring->head, false);
}

static void recover_tail(struct salvage *s, uint64_t start)
{
	uint64_t begin_time = s->stream->end_time;
	struct ktrail_dump_extent extent;

	gather_tail(s, start);
	if (s->size > HEADER_SIZE) {
		/* If no event has set this yet, it is an older packet's. */
		if (!read_writer_extent(s, start, &extent) ||
		    extent.begin_time > s->latest_time) {
			s->stream->nr_lost++;
			s->size = HEADER_SIZE;
		} else {
			write_packet(s, start,
				     MAX(begin_time, extent.begin_time),
				     s->latest_time, s->ring.discarded);
			start += s->slot_size;
		}
	}

	/* Empty packets carry the discards that no other could. */
	while (s->discarded < s->ring.discarded) {
		begin_time = s->has_begun ? s->stream->end_time :
					    s->latest_time;
		write_packet(s, start, begin_time, s->latest_time,
			     s->ring.discarded);
		start += s->slot_size;
	}
}

bool ring_recover(const struct region *region, struct stream *stream)
{
	struct salvage s = {
		.region = region,
		.stream = stream,
		.is_swapped = region->index->is_swapped,
		.size = HEADER_SIZE,
	};
	uint64_t start;

	if (!read_ring(&s))
		return false;

	make_room(&s, HEADER_SIZE);
	for (start = find_oldest(&s); start < packet_start(&s, s.ring.whole);
	     start += s.slot_size)
		stream->nr_lost += !recover_closed_packet(&s, start);
	recover_tail(&s, start);

	stream->nr_discarded = s.ring.discarded;
	free(s.packet);
	return true;
}
