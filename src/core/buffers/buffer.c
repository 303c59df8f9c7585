// SPDX-License-Identifier: GPL-2.0
#include "src/core/buffers/buffers.h"

#include <linux/slab.h>
#include <linux/topology.h>

#include "lib/ring/reader.h"

static void wake_readers(struct work_struct *work)
{
	wake_up_all(&container_of(work, struct buffer, wake_up.work)->readers);
}

/* In a writer's context, which may hold any lock, or be an NMI. */
static void packet_closed(struct ring *ring)
{
	struct buffer *buffer = ring->owner;

	/*
	 * The swap that closed the packet pairs with the barrier in
	 * stream_poll() (F in ring.h).
	 */
	if (waitqueue_active(&buffer->readers))
		kt_deferred_queue(&buffer->wake_up);
	if (buffer->box)
		box_packet_closed(buffer->box);
}

static int make_ring(struct buffer *buffer, const struct ring_config *config,
		     struct box *box, int node)
{
	u64 size = kt_ring_memory_size(config);
	struct box_ring *lent = box ? kt_box_take_ring(box, size) : NULL;
	int error = lent ? kt_region_borrow(&buffer->region, lent->ring,
					    lent->address, size) :
			   kt_region_alloc(&buffer->region, size, node, true);

	if (error) {
		kfree(lent);
		return error;
	}
	buffer->ring = kt_ring_init(buffer->region.base, config, packet_closed,
				    buffer);
	if (!lent) {
		if (box)
			pr_warn("the events of CPU %u will not survive a reset: the reserved memory has no room for it\n",
				config->cpu);
		return 0;
	}

	error = kt_box_add_ring(box, lent);
	if (error) {
		kt_region_free(&buffer->region);
		kfree(lent);
	} else {
		buffer->box = box_get(box);
	}
	return error;
}

struct buffer *kt_buffer_create(const struct ring_config *config,
				struct box *box)
{
	struct ktrail_dump_label label = {
		.kind = KTRAIL_DUMP_RING,
		.group = config->stream_id,
		.member = config->cpu,
	};
	int node = cpu_to_node(config->cpu);
	struct buffer *buffer;
	int error;

	/* A CPU that has yet to be plugged in may be on such a node. */
	if (node != NUMA_NO_NODE && !node_online(node))
		node = NUMA_NO_NODE;

	buffer = kzalloc_node(sizeof(*buffer), GFP_KERNEL, node);
	if (!buffer)
		return ERR_PTR(-ENOMEM);

	error = make_ring(buffer, config, box, node);
	if (error) {
		kfree(buffer);
		return ERR_PTR(error);
	}

	kref_init(&buffer->kref);
	mutex_init(&buffer->lock);
	init_waitqueue_head(&buffer->readers);
	kt_deferred_init(&buffer->wake_up, wake_readers);

	memcpy(label.trace_uuid, config->uuid, sizeof(label.trace_uuid));
	kt_region_mark(&buffer->region, label);
	return buffer;
}

/* If the consumer died or gave up, only the kernel log can tell what is missing. */
static void report_unread(struct buffer *buffer)
{
	struct ring *ring = buffer->ring;
	struct ring_span span = kt_ring_sample(ring);

	if (!buffer->is_streamed || !kt_ring_has_packet(ring))
		return;

	pr_warn("the consumer left stream %u of CPU %u early: its trace lacks the last %llu packets, and %llu more discarded events\n",
		ring->identity.stream_id, ring->identity.cpu_id,
		ring_packet_number(ring,
				   span.head - atomic64_read(&ring->consumed)),
		(u64)local64_read(&ring->discarded) - buffer->reported);
}

static void free_buffer(struct kref *kref)
{
	struct buffer *buffer = container_of(kref, struct buffer, kref);

	report_unread(buffer);
	kt_region_free(&buffer->region);
	kt_box_put(buffer->box);
	mutex_destroy(&buffer->lock);
	kfree(buffer);
}

void kt_buffer_put(struct buffer *buffer)
{
	kref_put(&buffer->kref, free_buffer);
}

void kt_buffer_flush(struct buffer *buffer)
{
	mutex_lock(&buffer->lock);
	kt_ring_flush(buffer->ring);
	mutex_unlock(&buffer->lock);

	if (kt_ring_has_packet(buffer->ring))
		wake_up_all(&buffer->readers);
}

void kt_buffer_flush_or_add_empty(struct buffer *buffer)
{
	mutex_lock(&buffer->lock);
	kt_ring_flush_or_add_empty(buffer->ring);
	mutex_unlock(&buffer->lock);
	wake_up_all(&buffer->readers);
}

void kt_buffer_stopped(struct buffer *buffer)
{
	/* A snapshot ends with a packet of its own, which pushes nothing out. */
	mutex_lock(&buffer->lock);
	if (READ_ONCE(buffer->is_streamed))
		kt_ring_flush_or_add_empty(buffer->ring);
	else
		kt_ring_flush_or_report(buffer->ring);
	mutex_unlock(&buffer->lock);
	wake_up_all(&buffer->readers);
}

void kt_buffer_finalize(struct buffer *buffer)
{
	kt_deferred_sync(&buffer->wake_up);
	kt_region_unmark(&buffer->region);

	/* Pairs with is_final() in src/abi/stream.c, which must see the last packet too. */
	smp_store_release(&buffer->is_final, true);
	wake_up_all(&buffer->readers);
}
