/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A spin model of lib/ring. writer.pml and reader.pml follow the code under
 * its own names, one access to shared memory in each step. This file has the
 * memory and what must hold:
 *
 *   - A packet that the reader gets holds exactly what was reserved in it,
 *     fully written, and is delivered once.
 *   - After the last flush, every event has been delivered, reported as
 *     discarded, cleared, or overwritten along with its packet.
 *   - The reader's wait ends. Writers may stop for good after any event, so a
 *     wait that needs one more shows as an invalid end state.
 *   - With TIMED: stamps never step back, packets enclose their events, short
 *     stamps decode, and beacons hold, whatever the clock returns. With
 *     SNAPSHOTS too, an end packet fits between its neighbours.
 *   - With CRASHES: at every step, all that recovery takes for whole is written,
 *     and no short stamp in it depends on an event that recovery leaves out.
 *
 * What it leaves out:
 *
 *   - Memory order. It is sequentially consistent, so it says nothing about
 *     the barriers that ring.h lists.
 *   - Bytes. A packet has one cell for its header and two for events. Short
 *     and extended event headers are the same size.
 *   - Tearing within an extent: the fields that a function stores or loads
 *     together take one step.
 *   - Wake-ups, the extents as crash recovery reads them, and all beyond the
 *     bounds below.
 *
 * Each WITHOUT_* switch removes one step, and test_model.py checks that spin
 * then finds a violation. It also sets these:
 *
 *   OVERWRITE  the mode, 0 or 1
 *   N          slots
 *   LEVELS     how deep writers nest
 *   EVENTS     events in all
 *   MIN_SIZE, MAX_SIZE   an event's cells: 2 fill a packet, 3 are too many
 *   CALLS      the reader's calls while writers run
 *   SNAPSHOTS  1 if those include clears, gets that do not consume and,
 *              with TIMED, end packets
 *   TIMED      1 to model time
 *   CRASHES    1 to model the runs of nested writers, which only recovery reads
 */

#define S 4
#define RING_HEADER_SIZE 1
#define slot_mask (S - 1)
#define data_mask (N * S - 1)

#define offset(position) ((position) & slot_mask)
#define ring_packet_start(position) ((position) - offset(position))
#define ring_packet_end(position) (((position) | slot_mask) + 1)
#define ring_packet_number(position) ((position) / S)
#define ring_data(position) data[(position) & data_mask]
#define ring_writer_extent(position) \
	writer_extents[ring_packet_number(position) % N]
#define reader_extent(start) \
	reader_extents[ring_packet_number(start) % (2 * N)]
#define max(a, b) ((a) > (b) -> (a) : (b))

#define SHORT_GAP 2

#if TIMED
#define timed(step) step;
#define port_clock(time) if :: time = 0 :: time = 1 :: time = SHORT_GAP fi
#else
#define timed(step)
#define port_clock(time) time = 0
#endif

typedef ring_extent {
	byte limit;
	byte begin_time;
	byte end_time;
	byte nr_discarded
}

typedef ring_run {
	byte from;
	byte to
}

/* A writer fills a cell with its position, so any other value is stale. */
typedef cell {
	byte content;
	byte stamp;
	bool has_short_stamp
}

byte head = RING_HEADER_SIZE;
byte whole;
byte time_floor;
byte last_time;
byte discarded;
byte nesting;
ring_run nested[LEVELS];
byte consumed;
byte reader_time;
ring_extent writer_extents[N];
ring_extent reader_extents[2 * N];
cell data[N * S];

/* The CPU: how many writers are on its stack, and whether more will come. */
byte depth;
byte events_left = EVENTS;

/* The truth, which only the checks read. */
#define MAX_PACKETS (EVENTS + 2 * CALLS + 3)
byte undelivered_cells[MAX_PACKETS];
byte unrecorded_events;

/* What has been delivered so far. */
byte seen_time;
byte seen_discarded;

/* No packet from this position on may begin before this time. */
byte beacon_position;
byte beacon_time;

/* The end packet of the snapshot under way, if its limit is not 0. */
ring_extent end_packet;

/* These three run within one step of the reader, on its variables. */
inline check_packet()
{
	assert(ring_packet_start(extent.limit) == start);
	assert(offset(extent.limit) - RING_HEADER_SIZE ==
	       undelivered_cells[ring_packet_number(start)]);
	assert(extent.nr_discarded >= seen_discarded);
	assert(extent.begin_time >= seen_time);
	assert(start < beacon_position || extent.begin_time >= beacon_time);
	assert(!end_packet.limit || extent.end_time <= end_packet.begin_time);
	assert(!end_packet.limit || extent.nr_discarded <= end_packet.nr_discarded);

	time = extent.begin_time;
	for (i : RING_HEADER_SIZE .. offset(extent.limit) - 1) {
		assert(window[i].content == start + i);
		assert(window[i].stamp >= time);
		assert(!window[i].has_short_stamp ||
		       window[i].stamp - time < SHORT_GAP);
		time = window[i].stamp
	}
	assert(extent.end_time >= time);
	time = 0;
	i = 0
}

inline note_delivery()
{
	undelivered_cells[ring_packet_number(start)] = 0;
	seen_time = extent.end_time;
	seen_discarded = extent.nr_discarded
}

inline check_nothing_is_lost()
{
	assert(seen_discarded == unrecorded_events);
	for (i : 0 .. MAX_PACKETS - 1) {
		assert(!undelivered_cells[i] ||
		       (OVERWRITE && (i + N) * S < head))
	}
	i = 0
}

#include "writer.pml"
#include "reader.pml"

#if CRASHES
/* The cells in a range that were reserved, and whose slot is still theirs. */
inline check_written(first, end)
{
	for (i : first .. end - 1) {
		if
		:: offset(i) >= RING_HEADER_SIZE &&
		   offset(i) - RING_HEADER_SIZE <
			undelivered_cells[ring_packet_number(i)] &&
		   ring_packet_start(i) + N * S >= head ->
			assert(ring_data(i).content == i);
			assert(i <= whole || !ring_data(i).has_short_stamp)
		:: else
		fi
	}
}

/* Looks at each state and changes none. It hides a reader that is stuck. */
active proctype crash()
{
	byte level, i;

	do
	:: d_step {
		check_written(0, whole);
		for (level : 0 .. LEVELS - 2) {
			check_written(nested[level].from, nested[level].to)
		}
		level = 0;
		i = 0
	   }
	od
}
#endif
