// SPDX-License-Identifier: GPL-2.0
/*
 * Checksums packets and writes them back from the caches, in a work item. A watchdog gives
 * no warning, so it follows each packet that closes, and each second the open ones too.
 */
#include <linux/rculist.h>
#include <linux/slab.h>

#include "lib/ring/reader.h"
#include "src/base/compat/compat.h"
#include "src/core/box/box.h"

static_assert(BOX_SLOTS_MAX * sizeof(struct ktrail_box_seal) <= BOX_SEALS_SIZE);

static struct ktrail_box_seal *seal_of(const struct box_ring *own, u64 start)
{
	struct ktrail_box_seal *seals = (void *)own->ring + own->size;

	return &seals[ring_packet_number(own->ring,
					 start & own->ring->data_mask)];
}

static u32 checksum(const struct ktrail_box_seal *seal)
{
	return zlib_crc32(0, seal, offsetof(struct ktrail_box_seal, crc));
}

/* Goes on from the packet's last seal. Gives false if the packet is still open. */
static bool seal_packet(const struct box_ring *own, u64 start)
{
	struct ktrail_box_seal *stored = seal_of(own, start), seal = *stored;
	struct ring *ring = own->ring;
	struct ring_extent extent;
	bool is_closed = kt_ring_peek(ring, start, &extent);
	u64 from = seal.extent.limit;

	if (seal.crc != checksum(&seal) ||
	    ring_packet_start(ring, from) != start) {
		from = start + RING_HEADER_SIZE;
		seal = (struct ktrail_box_seal){};
	}
	if (ring_packet_start(ring, extent.limit) != start ||
	    extent.limit < from + !is_closed)
		return is_closed;

	seal.events_crc = zlib_crc32(seal.events_crc, ring_data(ring, from),
				     extent.limit - from);
	/* The partner is a writer that takes the slot (C in ring.h). */
	smp_rmb();
	if (start < kt_ring_sample(ring).oldest)
		return true;
	kt_reserved_write_back(ring_data(ring, from), extent.limit - from);

	memcpy(&seal.extent, &extent, sizeof(seal.extent));
	seal.is_closed = is_closed;
	seal.crc = checksum(&seal);
	*stored = seal;
	kt_reserved_write_back(stored, sizeof(*stored));
	return is_closed;
}

static void seal_ring(struct box_ring *own, bool may_sleep)
{
	struct ring *ring = own->ring;
	struct ring_span span = kt_ring_sample(ring);
	u64 start = max_t(u64, atomic64_read(&own->unsealed), span.oldest);

	for (; start < span.head && seal_packet(own, start);
	     start += ring->slot_mask + 1) {
		if (may_sleep)
			cond_resched();
	}
	atomic64_set(&own->unsealed, start);
	kt_reserved_write_back(ring, sizeof(*ring));
}

static void seal_all(struct box *box)
{
	struct box_ring *own;

	mutex_lock(&box->lock);
	list_for_each_entry(own, &box->rings, node)
		seal_ring(own, true);
	mutex_unlock(&box->lock);
}

/* Should the work item run too, the two may tear a seal of the newest packet, and no other. */
void kt_box_seal_at_once(struct box *box)
{
	struct box_ring *own;

	list_for_each_entry_lockless(own, &box->rings, node)
	{
		seal_ring(own, false);
		kt_reserved_write_back(own->ring, own->ring->data_offset);
	}
}

static void seal_soon(struct work_struct *work)
{
	seal_all(container_of(work, struct box, soon.work));
}

static void seal_regularly(struct work_struct *work)
{
	seal_all(container_of(work, struct box, regularly.work));
	queue_delayed_work(kt_workqueue, to_delayed_work(work), HZ);
}

/* A tick later, since the writer that has closed the packet has yet to commit. */
static void packet_closed(struct work_struct *work)
{
	queue_delayed_work(kt_workqueue,
			   &container_of(work, struct box, closed.work)->soon,
			   1);
}

void kt_box_start_sealing(struct box *box)
{
	INIT_LIST_HEAD(&box->rings);
	kt_deferred_init(&box->closed, packet_closed);
	INIT_DELAYED_WORK(&box->soon, seal_soon);
	INIT_DELAYED_WORK(&box->regularly, seal_regularly);
	queue_delayed_work(kt_workqueue, &box->regularly, HZ);
}

void kt_box_stop_sealing(struct box *box)
{
	struct box_ring *own, *next;

	kt_deferred_sync(&box->closed);
	cancel_delayed_work_sync(&box->soon);
	cancel_delayed_work_sync(&box->regularly);
	list_for_each_entry_safe(own, next, &box->rings, node)
		kfree(own);
}

struct box_ring *kt_box_take_ring(struct box *box, size_t size)
{
	struct box_ring *own = kzalloc(sizeof(*own), GFP_KERNEL);

	mutex_lock(&box->lock);
	if (own && size + BOX_SEALS_SIZE <= box->rings_end - box->next_ring) {
		own->ring = box->next_ring;
		own->size = size;
		own->address = box->memory.address +
			       (box->next_ring - box->memory.base);
		box->next_ring += size + BOX_SEALS_SIZE;
	} else {
		kfree(own);
		own = NULL;
	}
	mutex_unlock(&box->lock);
	return own;
}

int kt_box_add_ring(struct box *box, struct box_ring *own)
{
	struct ktrail_box_ring place = { own->address - box->memory.address,
					 own->size };
	int error;

	memcpy(&place.at_first, own->ring,
	       offsetof(struct ktrail_dump_ring, unused));
	error = kt_box_store(box, KTRAIL_BOX_RING, &place, sizeof(place));
	if (error)
		return error;
	mutex_lock(&box->lock);
	list_add_tail_rcu(&own->node, &box->rings);
	mutex_unlock(&box->lock);
	return 0;
}
