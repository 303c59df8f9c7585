// SPDX-License-Identifier: GPL-2.0
#include "tools/recover/seals.h"

#include <string.h>
#include <zlib.h>

#include "tools/recover/numbers.h"

#define HEADER_SIZE sizeof(struct ktrail_dump_packet)
#define MAX_POSITION (UINT64_C(1) << 61)

struct sealed {
	struct ktrail_dump_ring *ring;
	struct ktrail_dump_extent *extents;
	const struct ktrail_box_seal *seals;
	uint64_t slot_size;
	uint64_t nr_slots;
};

static bool locate(struct sealed *s, uint8_t *half, size_t size,
		   const struct ktrail_box_ring *place)
{
	const struct ktrail_dump_ring *shape = &place->at_first;

	if (shape->slot_mask < HEADER_SIZE ||
	    shape->slot_mask >= KTRAIL_DUMP_MAX_SLOT_SIZE ||
	    place->offset > size || place->size > size - place->offset ||
	    (place->offset | place->size) % KTRAIL_BOX_ALIGNMENT ||
	    shape->data_offset >= place->size ||
	    shape->data_mask >= place->size - shape->data_offset)
		return false;

	s->slot_size = shape->slot_mask + 1;
	s->nr_slots = (shape->data_mask + 1) / s->slot_size;
	s->ring = (void *)(half + place->offset);
	s->extents = (void *)(s->ring + 1);
	s->seals = (void *)(half + place->offset + place->size);
	return powerof2(s->slot_size) && s->nr_slots && powerof2(s->nr_slots) &&
	       s->nr_slots * s->slot_size - 1 == shape->data_mask &&
	       sizeof(*shape) + KTRAIL_DUMP_EXTENTS_PER_SLOT * s->nr_slots *
					sizeof(*s->extents) <=
		       shape->data_offset &&
	       s->nr_slots * sizeof(*s->seals) <=
		       size - place->offset - place->size;
}

static uint64_t start_of(const struct sealed *s, uint64_t position)
{
	return position & ~(s->slot_size - 1);
}

static uint64_t slot_of(const struct sealed *s, uint64_t position)
{
	return position / s->slot_size % s->nr_slots;
}

/* NULL if that slot's is damaged, or was never written. */
static const struct ktrail_box_seal *seal_in(const struct sealed *s,
					     uint64_t slot)
{
	const struct ktrail_box_seal *seal = &s->seals[slot];
	uint64_t limit = seal->extent.limit;

	return crc32(0, (const void *)seal,
		     offsetof(struct ktrail_box_seal, crc)) == seal->crc &&
			       limit < MAX_POSITION &&
			       slot_of(s, limit) == slot &&
			       limit % s->slot_size >= HEADER_SIZE ?
		       seal :
		       NULL;
}

static struct ktrail_box_seal newest_seal(const struct sealed *s)
{
	struct ktrail_box_seal newest = {};

	for (uint64_t slot = 0; slot < s->nr_slots; slot++) {
		const struct ktrail_box_seal *seal = seal_in(s, slot);

		if (seal && seal->extent.limit > newest.extent.limit)
			newest = *seal;
	}
	return newest;
}

/* These change with each event, so they have no checksum. A cache may also have kept them. */
static bool is_plausible(const struct sealed *s,
			 const struct ktrail_dump_ring *last,
			 const struct ktrail_dump_extent *newest)
{
	uint64_t unfinished = last->head - last->whole;

	return last->whole >= newest->limit && last->head >= last->whole &&
	       last->head >= HEADER_SIZE && last->head < MAX_POSITION &&
	       unfinished <= s->slot_size * (last->nesting ? s->nr_slots : 2) &&
	       MAX(last->time_floor, last->reader_time) >= newest->end_time &&
	       last->discarded >= newest->discarded;
}

static void take_state(struct ktrail_dump_ring *ring,
		       const struct ktrail_dump_ring *last)
{
	ring->head = last->head;
	ring->whole = last->whole;
	ring->time_floor = last->time_floor;
	ring->reader_time = last->reader_time;
	ring->discarded = last->discarded;
	memcpy(ring->nested, last->nested, sizeof(ring->nested));
}

static void end_at_seal(const struct sealed *s,
			const struct ktrail_box_seal *seal)
{
	uint64_t limit = seal->extent.limit;

	s->ring->whole = seal->is_closed ? start_of(s, limit) + s->slot_size :
					   limit;
	s->ring->head = MAX(s->ring->whole, HEADER_SIZE);
	s->ring->time_floor = seal->extent.end_time;
	s->ring->discarded = seal->extent.discarded;
}

static bool is_sound(const struct sealed *s, const struct ktrail_box_seal *seal,
		     uint64_t start)
{
	const uint8_t *packet = (uint8_t *)s->ring + s->ring->data_offset +
				slot_of(s, start) * s->slot_size;

	return seal && start_of(s, seal->extent.limit) == start &&
	       crc32(0, packet + HEADER_SIZE,
		     seal->extent.limit - start - HEADER_SIZE) ==
		       seal->events_crc;
}

static void check_packet(const struct sealed *s, uint64_t start,
			 struct verdict_on_ring *verdict)
{
	const struct ktrail_box_seal *seal = seal_in(s, slot_of(s, start));
	struct ktrail_dump_extent *extent = &s->extents[slot_of(s, start)];
	struct ktrail_dump_ring *ring = s->ring;

	if (is_sound(s, seal, start)) {
		if (seal->is_closed)
			*extent = seal->extent;
		extent->begin_time = seal->extent.begin_time;
		verdict->begin_time =
			MIN(verdict->begin_time, extent->begin_time);
		return;
	}

	/* Without an extent, a closed packet counts as lost. */
	extent->limit = 0;
	s->extents[s->nr_slots + start / s->slot_size % (2 * s->nr_slots)]
		.limit = 0;
	if (start == start_of(s, ring->whole)) {
		ring->whole = ring->head = start + HEADER_SIZE;
		verdict->has_lost_end = true;
	}
}

bool seals_apply(uint8_t *half, size_t size,
		 const struct ktrail_box_ring *place, bool drops_unchecked,
		 struct verdict_on_ring *verdict)
{
	struct ktrail_box_seal newest;
	struct ktrail_dump_ring last;
	uint64_t sealed_to, end;
	struct sealed s;

	if (!locate(&s, half, size, place))
		return false;
	newest = newest_seal(&s);
	last = *s.ring;
	*s.ring = place->at_first;
	*verdict = (struct verdict_on_ring){ .begin_time = UINT64_MAX };

	end_at_seal(&s, &newest);
	sealed_to = MAX(s.ring->whole, HEADER_SIZE);
	if (!is_plausible(&s, &last, &newest.extent))
		verdict->has_lost_end = true;
	else if (drops_unchecked)
		verdict->has_lost_end = last.whole > sealed_to;
	else
		take_state(s.ring, &last);

	end = start_of(&s, s.ring->head - 1) + s.slot_size;
	for (uint64_t start = end - MIN(end, s.nr_slots * s.slot_size);
	     start < MIN(newest.extent.limit, end); start += s.slot_size)
		check_packet(&s, start, verdict);
	verdict->nr_unchecked = s.ring->whole - MIN(s.ring->whole, sealed_to);
	return true;
}
