/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A lockless ring of CTF packets.
 *
 * Writers all run on one CPU, where they interrupt each other (writer.h). One
 * reader at a time, on any CPU, takes packets and flushes (reader.h).
 *
 * Positions are byte counts that only grow. Packet n spans [n * S, (n + 1) * S)
 * however little it holds, and lies in slot n % N. No packet is ever filled to
 * its last byte, so the offset of @head within its packet tells the state:
 *
 *   0                  the previous packet is closed, and none is open
 *   RING_HEADER_SIZE   a packet is open and has no event yet
 *   more               a packet is open
 *
 *              consumed                        whole     head
 *                 v                              v         v
 *   |   free     | ready      | ready      |.....|#########|    free  |
 *
 * Opening, reserving and closing are each one compare-and-swap on @head. The
 * reader may close too, so a CPU that records nothing is never disturbed.
 * Whoever closes a packet notes its extent in a table of its own, and the
 * reader makes the packet header from that.
 *
 * Barriers, by the labels that the code uses:
 *
 *      one side                            its partner
 *   A  writer: fill, release @whole        reader: acquire @whole, read
 *   B  reader: read, release @consumed     writer: acquire @consumed, open
 *   C  writer: swap @head, overwrite       reader: copy, rmb, read @head
 *   D  either: store a stamp, swap @head   either: acquire @head, read it
 *   E  reader: store its stamp, mb,        writer: swap @head to open,
 *	read @head                          mb, read the reader's stamp
 *   F  writer: swap @head to close,        poll: join the waiters, mb,
 *	look for waiters (@on_close)        read @head
 *
 * A swap that succeeds is a full barrier, and nothing relies on one that fails.
 * D orders @discarded as it does the stamps. Each barrier() is for the
 * compiler alone: its partner is an interrupt, or a crash, on the same CPU.
 *
 * tests/model holds a model of all this; change the two together.
 */
#ifndef KTRAIL_LIB_RING_H
#define KTRAIL_LIB_RING_H

#include "lib/ctf/packet.h"
#include "lib/port.h"

#define RING_HEADER_SIZE sizeof(struct ctf_packet_header)

/* At least a cache line. A constant, because crash dumps depend on it. */
#define RING_LINE 128

/* What is known of a closed packet. */
struct ring_extent {
	/* The position after its last byte. It also identifies the packet. */
	u64 limit;
	u64 begin_time;
	u64 end_time;
	u64 discarded;
};

/*
 * The range that the writers of one nesting level have committed. Recovery
 * needs it if the machine crashes before the writer that they interrupted
 * resumes, because @whole then never covers the range.
 */
struct ring_run {
	local64_t from;
	local64_t to;
};

/* Softirq, interrupt and NMI. A deeper writer's work counts as its parent's. */
#define RING_NESTED_RUNS 3

/**
 * struct ring - the start of a ring's one block of memory
 * @head: the next position to reserve
 * @whole: all that writers reserved before this position is written
 * @time_floor: no stamp that a writer put in the ring is later. Raised before
 *	the reservation, so that an interrupting writer cannot stamp earlier
 * @last_time: the latest event's stamp, or an earlier one. Set after the
 *	reservation, so that a short timestamp is never chosen wrongly
 * @discarded: events that were not recorded, ever
 * @slot_mask: S - 1
 * @data_mask: N * S - 1
 * @data_offset: from here to slot 0
 * @nesting: writers between reserve and commit
 * @overwrite: when full, drop the oldest packet and not the new event
 * @cleared: where the last clear left @consumed. For crash recovery, which
 *	otherwise takes consumed packets too: they may not have reached a disk
 * @nested: for crash recovery; nested[0] belongs to @nesting 2
 * @consumed: the reader is done with all before this position
 * @reader_time: the latest stamp that the reader gave out. No packet that
 *	opens afterwards begins before it
 * @identity: the constant part of each packet header
 * @on_close: called by a writer that has closed a packet, in its context
 * @owner: for @on_close
 * @extents: N noted by writers, one for each slot, then 2 * N by the reader.
 *	A flush that stalls can thus never overwrite a writer's entry
 *
 * Everything but @on_close and @owner has the same offset on every machine, and
 * is what crash recovery reads: see <ktrail/dump.h>.
 */
struct ring {
	atomic64_t head;
	atomic64_t whole;
	local64_t time_floor;
	local64_t last_time;
	local64_t discarded;
	u64 slot_mask;
	u64 data_mask;
	u64 data_offset;
	u32 nesting;
	u32 overwrite;
	atomic64_t cleared;
	struct ring_run nested[RING_NESTED_RUNS];

	atomic64_t consumed __aligned(RING_LINE);
	atomic64_t reader_time;
	struct ctf_packet_header identity;

	void (*on_close)(struct ring *ring) __aligned(8);
	void *owner;

	struct ring_extent extents[] __aligned(RING_LINE);
};

/**
 * struct ring_config - the shape of a ring
 * @slot_size: S, a power of two of at least @page_size
 * @nr_slots: N, a power of two; at least 2 with @overwrite
 * @page_size: the slots start at a multiple of this, so that they can be mapped
 * @overwrite: see struct ring
 * @uuid: the trace's
 * @stream_id: the channel's
 * @cpu: the writers'
 */
struct ring_config {
	u64 slot_size;
	u64 nr_slots;
	u32 page_size;
	bool overwrite;
	const u8 *uuid;
	u32 stream_id;
	u32 cpu;
};

#define RING_MAX_SLOT_SIZE (1ULL << 30)
#define RING_MAX_SLOTS (1ULL << 20)

bool kt_ring_config_is_valid(const struct ring_config *config);
u64 kt_ring_memory_size(const struct ring_config *config);

/* @memory is kt_ring_memory_size() zero bytes, aligned on RING_LINE. */
struct ring *kt_ring_init(void *memory, const struct ring_config *config,
			  void (*on_close)(struct ring *ring), void *owner);

/* The largest payload that a packet of @slot_size can hold. */
static inline size_t ring_payload_max(u64 slot_size,
				      const struct ctf_event_header *header)
{
	return slot_size - 1 - RING_HEADER_SIZE - ctf_extended_size(header);
}

/* The start of the packet that @position is in. */
static inline u64 ring_packet_start(const struct ring *ring, u64 position)
{
	return position & ~ring->slot_mask;
}

static inline u64 ring_packet_end(const struct ring *ring, u64 position)
{
	return (position | ring->slot_mask) + 1;
}

static inline u64 ring_packet_number(const struct ring *ring, u64 position)
{
	return position >> ilog2(ring->slot_mask + 1);
}

static inline size_t ring_nr_slots(const struct ring *ring)
{
	return ring_packet_number(ring, ring->data_mask + 1);
}

static __always_inline void *ring_data(struct ring *ring, u64 position)
{
	return (void *)ring + ring->data_offset + (position & ring->data_mask);
}

static inline struct ring_extent *ring_writer_extent(struct ring *ring,
						     u64 position)
{
	return &ring->extents[ring_packet_number(ring,
						 position & ring->data_mask)];
}

#endif
