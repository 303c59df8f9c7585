// SPDX-License-Identifier: GPL-2.0
/*
 * A ring's memory is one block:
 *
 *   | struct ring | extents | slot 0 | ... | slot N - 1 | window |
 *
 * Only an overwriting ring has the window, into which the reader copies.
 */
#include "lib/ring/ring.h"

#include "include/uapi/ktrail/dump.h"

#define CHECK_STORED(live, stored, field)                                    \
	_Static_assert(offsetof(struct live, field) ==                       \
			       offsetof(struct ktrail_dump_##stored, field), \
		       "crash dumps depend on the place of " #field)

CHECK_STORED(ring, ring, head);
CHECK_STORED(ring, ring, whole);
CHECK_STORED(ring, ring, time_floor);
CHECK_STORED(ring, ring, discarded);
CHECK_STORED(ring, ring, slot_mask);
CHECK_STORED(ring, ring, data_mask);
CHECK_STORED(ring, ring, data_offset);
CHECK_STORED(ring, ring, overwrite);
CHECK_STORED(ring, ring, cleared);
CHECK_STORED(ring, ring, nested[RING_NESTED_RUNS - 1].to);
CHECK_STORED(ring, ring, consumed);
CHECK_STORED(ring, ring, reader_time);
CHECK_STORED(ring, ring, identity.cpu_id);
CHECK_STORED(ring_extent, extent, limit);
CHECK_STORED(ring_extent, extent, begin_time);
CHECK_STORED(ring_extent, extent, end_time);
CHECK_STORED(ring_extent, extent, discarded);

_Static_assert(sizeof(struct ring) == sizeof(struct ktrail_dump_ring) &&
		       sizeof(struct ring_extent) ==
			       sizeof(struct ktrail_dump_extent) &&
		       RING_HEADER_SIZE == sizeof(struct ktrail_dump_packet),
	       "crash dumps depend on these sizes");

_Static_assert(CTF_PACKET_MAGIC == KTRAIL_DUMP_PACKET_MAGIC &&
		       RING_MAX_SLOT_SIZE <= KTRAIL_DUMP_MAX_SLOT_SIZE &&
		       RING_MAX_SLOTS <= KTRAIL_DUMP_MAX_SLOTS,
	       "recovery refuses any other ring");

bool kt_ring_config_is_valid(const struct ring_config *config)
{
	return config->slot_size >= config->page_size &&
	       config->slot_size <= RING_MAX_SLOT_SIZE &&
	       is_power_of_2(config->slot_size) &&
	       config->nr_slots >= (config->overwrite ? 2U : 1U) &&
	       config->nr_slots <= RING_MAX_SLOTS &&
	       is_power_of_2(config->nr_slots);
}

static u64 control_size(const struct ring_config *config)
{
	u64 nr_extents = KTRAIL_DUMP_EXTENTS_PER_SLOT * config->nr_slots;

	return ALIGN(sizeof(struct ring) +
			     nr_extents * sizeof(struct ring_extent),
		     config->page_size);
}

u64 kt_ring_memory_size(const struct ring_config *config)
{
	return control_size(config) +
	       (config->nr_slots + config->overwrite) * config->slot_size;
}

struct ring *kt_ring_init(void *memory, const struct ring_config *config,
			  void (*on_close)(struct ring *ring), void *owner)
{
	struct ring *ring = memory;

	ring->slot_mask = config->slot_size - 1;
	ring->data_mask = config->nr_slots * config->slot_size - 1;
	ring->data_offset = control_size(config);
	ring->overwrite = config->overwrite;
	ring->on_close = on_close;
	ring->owner = owner;

	ring->identity.magic = CTF_PACKET_MAGIC;
	memcpy(ring->identity.uuid, config->uuid, CTF_UUID_SIZE);
	ring->identity.stream_id = config->stream_id;
	ring->identity.stream_instance_id = config->cpu;
	ring->identity.cpu_id = config->cpu;

	/* lttng-tools counts on a first flush to give a packet. */
	atomic64_set(&ring->head, RING_HEADER_SIZE);
	atomic64_set(&ring->reader_time, port_clock());
	return ring;
}
