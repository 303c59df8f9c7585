/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing to a ring: from any context of its one CPU, with preemption off.
 * Another writer may interrupt at any point, and then runs to its end. No
 * writer ever waits.
 */
#ifndef KTRAIL_LIB_RING_WRITER_H
#define KTRAIL_LIB_RING_WRITER_H

#include "lib/ring/ring.h"

void *kt_ring_reserve_slowly(struct ring *ring,
			     const struct ctf_event_header *header,
			     size_t size);

static inline void ring_count_discarded(struct ring *ring, u64 events)
{
	local64_add(events, &ring->discarded);
}

/* Not atomic: a writer that interrupts leaves the count as it found it. */
static __always_inline void ring_set_nesting(struct ring *ring, u32 nesting)
{
	barrier();
	WRITE_ONCE(ring->nesting, nesting);
	barrier();
}

/*
 * Plain accesses, here and in ring_is_nested(): x86 folds them into the
 * addition and the comparison.
 */
static __always_inline void ring_enter(struct ring *ring)
{
	barrier();
	ring->nesting++;
	barrier();
}

static __always_inline bool ring_is_nested(const struct ring *ring)
{
	return ring->nesting > 1;
}

/* The run of a nested writer's level, or NULL beyond RING_NESTED_RUNS. */
static __always_inline struct ring_run *ring_own_run(struct ring *ring)
{
	u32 index = READ_ONCE(ring->nesting) - 2;

	return index < RING_NESTED_RUNS ? &ring->nested[index] : NULL;
}

/*
 * The usual case of kt_ring_reserve_slowly(), tried once by the outermost
 * writer. It calls nothing. @now may be stale, as if the clock had stepped back.
 */
static __always_inline bool
ring_reserve_at_once(struct ring *ring, const struct ctf_event_header *header,
		     size_t size, u64 now, void **payload)
{
	u64 head = atomic64_read(&ring->head);
	u64 floor = local64_read(&ring->time_floor);
	size_t offset = head & ring->slot_mask;
	size_t total = header->short_size + size;
	s64 expected = head;
	void *event;

	if (unlikely(offset <= RING_HEADER_SIZE ||
		     offset + total > ring->slot_mask))
		return false;
	if (unlikely(now < floor))
		return false;
	if (unlikely(now - local64_read(&ring->last_time) >= header->short_gap))
		return false;

	/* D. Only a packet's first event needs to acquire the reader's stamp. */
	if (unlikely((u64)local64_cmpxchg(&ring->time_floor, floor, now) !=
			     floor ||
		     !atomic64_try_cmpxchg(&ring->head, &expected,
					   head + total)))
		return false;

	local64_set(&ring->last_time, now);
	event = ring_data(ring, head);
	*payload = event + (total - size);
	ctf_put_short_header(event, header, now);
	return true;
}

/*
 * Writes an event header, and returns room for @size bytes after it, to be
 * filled and then committed. NULL means that the event was counted as
 * discarded, and needs no commit. @size may be too big for any packet, but must
 * be at most INT_MAX, so that no sum wraps.
 */
static __always_inline void *ring_reserve(struct ring *ring,
					  const struct ctf_event_header *header,
					  size_t size)
{
	u64 now = port_clock();
	void *payload;

	ring_enter(ring);
	if (likely(!ring_is_nested(ring) &&
		   ring_reserve_at_once(ring, header, size, now, &payload)))
		return payload;
	return kt_ring_reserve_slowly(ring, header, size);
}

static __always_inline void ring_commit_nested(struct ring *ring)
{
	struct ring_run *run = ring_own_run(ring);

	/* A crash stops the CPU as an interrupt does, with its stores in order. */
	barrier();
	if (run)
		local64_set(&run->to, atomic64_read(&ring->head));
	ring_set_nesting(ring, READ_ONCE(ring->nesting) - 1);
}

/* The outermost writer publishes for itself and all that interrupted it. */
static __always_inline void ring_commit_outermost(struct ring *ring)
{
	u64 head;

	for (;;) {
		head = atomic64_read(&ring->head);
		atomic64_set_release(&ring->whole, head); /* A */
		ring_set_nesting(ring, 0);

		/*
		 * A writer that interrupted us before @nesting fell to 0 has
		 * left it to us to publish its event.
		 */
		if (likely((u64)atomic64_read(&ring->head) == head))
			return;
		ring_set_nesting(ring, 1);
	}
}

static __always_inline void ring_commit(struct ring *ring)
{
	if (unlikely(ring_is_nested(ring)))
		ring_commit_nested(ring);
	else
		ring_commit_outermost(ring);
}

#endif
