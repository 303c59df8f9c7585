// SPDX-License-Identifier: GPL-2.0
#include "lib/ring/reader.h"

/*
 * In discard mode a closed packet is the reader's until it is consumed, so it
 * is read where it lies. In overwrite mode it is copied to the window.
 */
void *kt_ring_view(struct ring *ring)
{
	return ring_data(ring, 0) + (ring->overwrite ? ring->data_mask + 1 : 0);
}

size_t kt_ring_view_size(const struct ring *ring)
{
	return (ring->overwrite ? ring->slot_mask : ring->data_mask) + 1;
}

struct ring_span kt_ring_sample(struct ring *ring)
{
	struct ring_span span;
	u64 taken;

	/* Read @consumed first, so that the head is never behind it. */
	span.oldest = atomic64_read_acquire(&ring->consumed); /* B */
	span.head = atomic64_read_acquire(&ring->head); /* D */

	/* Opening a packet takes the slot of the one a lap before it. */
	taken = ring_packet_end(ring, span.head - 1);
	if (ring->overwrite && taken - span.oldest > ring->data_mask)
		span.oldest = taken - (ring->data_mask + 1);
	return span;
}

static bool is_closed(struct ring *ring, u64 start)
{
	struct ring_span span = kt_ring_sample(ring);

	return start == ring_packet_start(ring, start) &&
	       start >= span.oldest &&
	       start < ring_packet_start(ring, span.head);
}

bool kt_ring_has_packet(struct ring *ring)
{
	struct ring_span span = kt_ring_sample(ring);

	return span.oldest < ring_packet_start(ring, span.head);
}

/* Two for each slot: a full ring may have one empty packet more than slots. */
static struct ring_extent *reader_extent(struct ring *ring, u64 start)
{
	size_t nr_slots = ring_nr_slots(ring);
	size_t index = ring_packet_number(ring, start) & (2 * nr_slots - 1);

	return &ring->extents[nr_slots + index];
}

static void wait_until_whole(struct ring *ring, u64 position)
{
	while ((u64)atomic64_read_acquire(&ring->whole) < position) /* A */
		port_relax();
}

/* A closed packet's extent. Garbage if the packet was overwritten meanwhile. */
static struct ring_extent read_extent(struct ring *ring, u64 start)
{
	const struct ring_extent *written = ring_writer_extent(ring, start);
	struct ring_extent extent = *reader_extent(ring, start);

	if (extent.limit <= start) {
		/* A writer closed it. */
		wait_until_whole(ring, ring_packet_end(ring, start));
		extent = *written;
	} else if (extent.limit > start + RING_HEADER_SIZE) {
		wait_until_whole(ring, extent.limit);
		extent.begin_time = written->begin_time;
	}

	/*
	 * babeltrace2 counts losses as the difference between two packets, so
	 * those of the very first are left for the second to report.
	 */
	if (!start)
		extent.discarded = 0;
	return extent;
}

static void fill_header(const struct ring *ring,
			struct ctf_packet_header *header, u64 start,
			const struct ring_extent *extent)
{
	*header = ring->identity;
	header->timestamp_begin = extent->begin_time;
	header->timestamp_end = extent->end_time;
	header->content_size = (extent->limit & ring->slot_mask) * 8;
	header->packet_size = header->content_size;
	header->packet_seq_num = ring_packet_number(ring, start);
	header->events_discarded = extent->discarded;
}

/* Gives false if the packet's events have been overwritten or consumed. */
static bool export_packet(struct ring *ring, u64 start,
			  const struct ring_extent *extent,
			  struct ring_packet *packet)
{
	struct ctf_packet_header *header = ring_data(ring, start);
	size_t size = extent->limit & ring->slot_mask;

	if (ring->overwrite) {
		header = memcpy(kt_ring_view(ring), header, size);
		smp_rmb(); /* C */
	}
	if (start < kt_ring_sample(ring).oldest)
		return false;

	fill_header(ring, header, start, extent);
	packet->start = start;
	packet->size = size;
	packet->bytes = header;
	return true;
}

bool kt_ring_get(struct ring *ring, u64 start, struct ring_packet *packet)
{
	struct ring_extent extent;

	if (!is_closed(ring, start))
		return false;

	extent = read_extent(ring, start);
	return export_packet(ring, start, &extent, packet);
}

bool kt_ring_get_tail(struct ring *ring, const struct ring_tail *tail,
		      struct ring_packet *packet)
{
	return export_packet(ring, tail->start, &tail->extent, packet);
}

bool kt_ring_get_oldest(struct ring *ring, struct ring_packet *packet)
{
	size_t tries;

	/* The oldest is the next to be overwritten, so a copy can lose. */
	for (tries = ring_nr_slots(ring); tries && kt_ring_has_packet(ring);
	     tries--) {
		if (kt_ring_get(ring, kt_ring_sample(ring).oldest, packet))
			return true;
	}
	return false;
}

static void consume_until(struct ring *ring, u64 position)
{
	if (position > (u64)atomic64_read(&ring->consumed))
		atomic64_set_release(&ring->consumed, position); /* B */
}

void kt_ring_consume(struct ring *ring, const struct ring_packet *packet)
{
	consume_until(ring, ring_packet_end(ring, packet->start));
}

/* An upper bound on the timestamps up to the head that the caller read. D */
static u64 latest_time(struct ring *ring)
{
	return max((u64)local64_read(&ring->time_floor),
		   (u64)atomic64_read(&ring->reader_time));
}

static u64 take_timestamp(struct ring *ring, u64 earliest)
{
	u64 now = port_clock();

	now = max(now, earliest);
	atomic64_set(&ring->reader_time, now);
	return now;
}

u64 kt_ring_now(struct ring *ring)
{
	u64 now = take_timestamp(ring, latest_time(ring));

	smp_mb(); /* E */
	return now;
}

/*
 * Closes the packet that @head is in, open or not, unless the head has moved.
 * The extent is noted first, so that a crash right after the swap finds it.
 */
static bool try_close(struct ring *ring, u64 head)
{
	u64 start = ring_packet_start(ring, head);
	struct ring_extent *extent = reader_extent(ring, start);

	extent->begin_time = latest_time(ring);
	extent->end_time = take_timestamp(ring, extent->begin_time);
	extent->discarded = local64_read(&ring->discarded);
	extent->limit = max(head, start + RING_HEADER_SIZE);

	/* D */
	if ((u64)atomic64_cmpxchg(&ring->head, head,
				  ring_packet_end(ring, head)) == head)
		return true;

	extent->limit = 0;
	return false;
}

bool kt_ring_flush(struct ring *ring)
{
	u64 head = atomic64_read_acquire(&ring->head); /* D, E */
	u64 end = ring_packet_end(ring, head);

	if (!(head & ring->slot_mask))
		return false;

	/* This loop ends: writers that keep moving the head fill the packet. */
	while (head < end && !try_close(ring, head))
		head = atomic64_read_acquire(&ring->head); /* D */
	return true;
}

/*
 * A full ring takes no empty packet, except to report discarded events: the
 * trace may end here. That packet needs no slot. If it is there already, it
 * is brought up to date.
 */
static bool full_ring_needs_packet(struct ring *ring, struct ring_span span)
{
	u64 newest = span.head - (ring->slot_mask + 1);
	u64 discarded = local64_read(&ring->discarded);

	if (newest - span.oldest <= ring->data_mask)
		return read_extent(ring, newest).discarded != discarded;

	reader_extent(ring, newest)->discarded = discarded;
	return false;
}

/* The very first packet reports no loss: see read_extent(). */
static bool first_packet_hides_loss(struct ring *ring)
{
	return ring_packet_number(ring, atomic64_read(&ring->head)) == 1 &&
	       local64_read(&ring->discarded);
}

void kt_ring_flush_or_add_empty(struct ring *ring)
{
	struct ring_span span;

	for (;;) {
		if (kt_ring_flush(ring) && !first_packet_hides_loss(ring))
			return;

		span = kt_ring_sample(ring); /* D */
		if (span.head & ring->slot_mask)
			continue;

		if (!ring->overwrite &&
		    span.head - span.oldest > ring->data_mask &&
		    !full_ring_needs_packet(ring, span))
			return;

		if (try_close(ring, span.head))
			return;
	}
}

void kt_ring_flush_or_report(struct ring *ring)
{
	struct ring_span span = kt_ring_sample(ring); /* D */
	u64 newest = span.head - (ring->slot_mask + 1);

	if (span.head & ring->slot_mask || span.oldest == span.head ||
	    read_extent(ring, newest).discarded !=
		    (u64)local64_read(&ring->discarded))
		kt_ring_flush_or_add_empty(ring);
}

bool kt_ring_note_end(struct ring *ring, struct ring_tail *tail)
{
	struct ring_span span = kt_ring_sample(ring); /* D */

	if (span.head & ring->slot_mask || span.oldest == span.head)
		return false;

	tail->start = span.head;
	tail->extent.limit = span.head + RING_HEADER_SIZE;
	tail->extent.discarded = local64_read(&ring->discarded);
	tail->extent.begin_time = latest_time(ring);
	tail->extent.end_time = kt_ring_now(ring);
	return (u64)atomic64_read(&ring->head) == span.head; /* E */
}

u64 kt_ring_make_end_packet(struct ring *ring, struct ctf_packet_header *header)
{
	struct ring_tail tail;

	if (!kt_ring_note_end(ring, &tail))
		return 0;
	fill_header(ring, header, tail.start, &tail.extent);
	return tail.start;
}

bool kt_ring_note_open(struct ring *ring, struct ring_tail *tail)
{
	u64 head = atomic64_read_acquire(&ring->head); /* D */
	struct ring_extent *extent = &tail->extent;

	if (!(head & ring->slot_mask))
		return kt_ring_note_end(ring, tail);

	tail->start = ring_packet_start(ring, head);
	extent->limit = head;
	extent->discarded = local64_read(&ring->discarded);
	extent->begin_time = latest_time(ring);
	extent->end_time = kt_ring_now(ring);
	if (head > tail->start + RING_HEADER_SIZE) {
		wait_until_whole(ring, head);
		extent->begin_time = ring_writer_extent(ring, head)->begin_time;
	}
	/* The very first packet reports no loss: see read_extent(). */
	return tail->start || !extent->discarded;
}

bool kt_ring_peek(struct ring *ring, u64 start, struct ring_extent *extent)
{
	u64 whole = atomic64_read_acquire(&ring->whole); /* A */
	const struct ring_extent *flushed = reader_extent(ring, start);

	*extent = *ring_writer_extent(ring, start);
	if (whole < ring_packet_end(ring, start)) {
		extent->limit = max(whole, start + RING_HEADER_SIZE);
		extent->end_time = latest_time(ring);
		extent->discarded = local64_read(&ring->discarded);
		return false;
	}

	/* The writers' note comes first: a flush leaves its own before it has won. */
	if (extent->limit <= start) {
		u64 first_event_time = extent->begin_time;

		*extent = *flushed;
		if (extent->limit > start + RING_HEADER_SIZE)
			extent->begin_time = first_event_time;
	}
	return true;
}

void kt_ring_clear(struct ring *ring)
{
	kt_ring_flush(ring);
	consume_until(ring,
		      ring_packet_start(ring, atomic64_read(&ring->head)));
	atomic64_set(&ring->cleared, atomic64_read(&ring->consumed));
}
