/* SPDX-License-Identifier: GPL-2.0 */
/*
 * lib/ring/reader.c, on another CPU. Only the reader stores to @consumed and
 * uses its own extents, so those accesses share a step with their neighbours.
 */

/* kt_ring_sample().oldest */
#define taken ring_packet_end(head - 1)
#define oldest \
	(OVERWRITE && taken - consumed > data_mask -> taken - N * S : consumed)

#define is_closed(start) \
	((start) >= oldest && (start) < ring_packet_start(head))
#define may_call (calls_left && (depth || events_left))
#define kt_ring_has_packet (oldest < ring_packet_start(head))
#define first_packet_hides_loss (ring_packet_number(head) == 1 && discarded)

inline copy_extent(from)
{
	extent.limit = from.limit;
	extent.begin_time = from.begin_time;
	extent.end_time = from.end_time;
	extent.nr_discarded = (start -> from.nr_discarded : 0)
}

inline forget_packet()
{
	for (i : 0 .. S - 1) {
		window[i].content = 0;
		window[i].stamp = 0;
		window[i].has_short_stamp = false
	}
	i = 0;
	start = 0;
	extent.limit = 0;
	extent.begin_time = 0;
	extent.end_time = 0;
	extent.nr_discarded = 0
}

#ifdef WITHOUT_WAIT
#define wait_until_whole(position) true
#else
#define wait_until_whole(position) whole >= (position)
#endif

inline read_extent()
{
	if
	:: reader_extent(start).limit <= start &&
	   wait_until_whole(ring_packet_end(start)) ->
		d_step { copy_extent(ring_writer_extent(start)) }
	:: reader_extent(start).limit > start + RING_HEADER_SIZE &&
	   wait_until_whole(reader_extent(start).limit) ->
		d_step {
			copy_extent(reader_extent(start));
			extent.begin_time = ring_writer_extent(start).begin_time
		}
	:: d_step {
		reader_extent(start).limit == start + RING_HEADER_SIZE ->
		copy_extent(reader_extent(start))
	   }
	fi
}

/* In discard mode, this stands for the consumer reading the slot itself. */
inline copy_packet()
{
	do
	:: d_step {
		i + RING_HEADER_SIZE < offset(extent.limit) ->
		i++;
		window[i].content = ring_data(start + i).content;
		window[i].stamp = ring_data(start + i).stamp;
		window[i].has_short_stamp = ring_data(start + i).has_short_stamp
	   }
	:: else -> break
	od
}

/* With @consume, kt_ring_consume() follows. */
inline kt_ring_get(consume)
{
	if
	:: is_closed(start) ->
		read_extent();
		copy_packet();
		atomic {
			if
#ifndef WITHOUT_RECHECK
			:: OVERWRITE && !is_closed(start)
#endif
			:: else ->
				check_packet();
				if
				:: consume ->
					note_delivery();
					consumed = ring_packet_end(start)
				:: else
				fi
			fi;
			forget_packet()
		}
	:: d_step { !is_closed(start) -> start = 0 }
	fi
}

/* take_timestamp(latest_time()). Leaves the two in @earliest and @time. */
inline take_timestamp()
{
#ifdef WITHOUT_LATEST_TIME
	earliest = reader_time;
#else
	earliest = max(time_floor, reader_time);
#endif
	atomic {
		port_clock(time);
		time = max(time, earliest);
		reader_time = time
	}
}

/* Sets @closed. */
inline try_close()
{
	timed(take_timestamp())
	d_step {
		reader_extent(my_head).begin_time = earliest;
		reader_extent(my_head).end_time = time;
		reader_extent(my_head).nr_discarded = discarded;
		reader_extent(my_head).limit =
			max(my_head, ring_packet_start(my_head) + RING_HEADER_SIZE);
		earliest = 0;
		time = 0
	}
	atomic {
		closed = head == my_head;
		if
		:: closed -> head = ring_packet_end(my_head)
		:: else ->
#ifndef WITHOUT_NOTE_CLEARING
			reader_extent(my_head).limit = 0;
#endif
			skip
		fi
	}
}

/* Sets @closed to the result. If that is false, @my_head is the head it saw. */
inline kt_ring_flush()
{
	if
	:: d_step { !offset(head) -> my_head = head; closed = false }
	:: d_step { offset(head) -> my_head = head; closed = false }
		do
		:: try_close();
		   atomic {
			if
			:: closed || head >= ring_packet_end(my_head) ->
				closed = true;
				my_head = 0;
				break
			:: else -> my_head = head
			fi
		   }
		od
	fi
}

/* Sets @needed. */
inline full_ring_needs_packet()
{
	d_step { start = my_head - S; count = discarded }
	if
	:: start - consumed <= data_mask ->
		read_extent();
		d_step {
#ifndef WITHOUT_EXTRA_PACKET
			needed = extent.nr_discarded != count;
#endif
			count = 0;
			forget_packet()
		}
	:: d_step {
		start - consumed > data_mask ->
#ifndef WITHOUT_EXTRA_UPDATE
		reader_extent(start).nr_discarded = count;
#endif
		count = 0;
		start = 0
	   }
	fi
}

inline kt_ring_flush_or_add_empty()
{
	do
	:: kt_ring_flush();
	   if
#ifdef WITHOUT_SECOND_PACKET
	   :: closed -> break
#else
	   :: closed && !first_packet_hides_loss -> break
#endif
	   :: else
	   fi;

	   d_step { my_head = head; closed = false }
	   if
	   :: offset(my_head)
	   :: else ->
		if
		:: !OVERWRITE && my_head - consumed > data_mask ->
			full_ring_needs_packet();
			if
			:: d_step { needed -> needed = false }
			:: else -> break
			fi
		:: else
		fi;
		try_close();
		if
		:: closed -> break
		:: else
		fi
	   fi
	od
}

inline kt_ring_clear()
{
	kt_ring_flush();
	my_head = ring_packet_start(head);
	d_step {
		consumed = my_head;
		for (i : 0 .. ring_packet_number(consumed) - 1) {
			undelivered_cells[i] = 0
		}
		i = 0
	}
}

/* A tick of the live timer: kt_ring_now(), then a flush. */
inline send_beacon()
{
#ifdef WITHOUT_BEACON_STAMP
	atomic { port_clock(time) }
#else
	take_timestamp();
#endif
	d_step { beacon = time; time = 0; earliest = 0 }
	kt_ring_flush();
	atomic {
		if
		:: !closed -> beacon_position = my_head; beacon_time = beacon
		:: else
		fi;
		beacon = 0
	}
}

/* What it promises of later packets is what a beacon does. */
inline kt_ring_make_end_packet()
{
	d_step { may_call && !offset(head) && oldest != head -> my_head = head }
	end_packet.nr_discarded = discarded;
#ifndef WITHOUT_END_BEGINNING
	end_packet.begin_time = max(time_floor, reader_time);
#endif
	take_timestamp();
	atomic {
		if
#ifndef WITHOUT_END_RECHECK
		:: head != my_head
#endif
		:: else ->
			end_packet.limit = my_head + RING_HEADER_SIZE;
			beacon_position = my_head;
			beacon_time = time
		fi;
		time = 0;
		earliest = 0
	}
}

/* A snapshot of an idle stream: its end packet, then the packet before that. */
inline snapshot_with_end_packet()
{
	kt_ring_make_end_packet();
	if
	:: d_step { end_packet.limit -> start = my_head - S }
	   kt_ring_get(false)
	:: else
	fi;
	d_step {
		end_packet.limit = 0;
		end_packet.begin_time = 0;
		end_packet.nr_discarded = 0
	}
}

#define newest (ring_packet_start(head) - S)

active proctype reader()
{
	byte calls_left = CALLS;
	byte my_head, start, earliest, time, beacon, count, i;
	bool closed, needed;
	ring_extent extent;
	cell window[S];

	do
	:: if
	   :: d_step { may_call && kt_ring_has_packet -> start = oldest }
	      kt_ring_get(true)
	   :: may_call -> kt_ring_flush_or_add_empty()
#if TIMED
	   :: may_call -> send_beacon()
#else
	   :: may_call -> kt_ring_flush()
#endif
#if SNAPSHOTS
	   :: d_step { may_call && head >= S -> start = newest }
	      kt_ring_get(false)
	   :: may_call -> kt_ring_clear()
#endif
#if SNAPSHOTS && TIMED
	   :: snapshot_with_end_packet()
#endif
	   fi;
	   atomic { calls_left--; my_head = 0; closed = false }

	/* The session stops, and the consumer drains the ring. */
	:: atomic {
		!depth && !events_left ->
		kt_ring_flush_or_add_empty();
		do
		:: kt_ring_has_packet -> start = oldest; kt_ring_get(true)
		:: else -> break
		od;
		check_nothing_is_lost();
		break
	   }
	od
}
