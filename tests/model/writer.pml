/* SPDX-License-Identifier: GPL-2.0 */
/*
 * lib/ring/writer.[ch]. @my_head is the code's local variable "head". Locals
 * go back to zero once they are dead, which merges equal states. For the same
 * reason a test of locals alone is not a step: it opens the step that it guards.
 * A load of @nesting is such a test, as an interrupt leaves it unchanged.
 */

#define would_overrun(start, kept) \
	((start) > ring_packet_start(kept) + data_mask)
#define fits (offset(my_head) + size <= slot_mask)
#define is_first (offset(my_head) == RING_HEADER_SIZE)
#define is_usual (!is_nested && offset(my_head) > RING_HEADER_SIZE && fits)
#define is_short_gap (now >= last_time && now - last_time < SHORT_GAP)
#define is_nested (nesting > 1)
#define ring_own_run nested[nesting - 2]

mtype = { TRYING, RESERVED, NO_ROOM };

inline forget_attempt()
{
	my_head = 0;
	now = 0;
	begin = 0;
	is_short = false;
	value = 0
}

/* The swap of the head that reserves. */
inline move_head_past_event()
{
	d_step {
		if
		:: head == my_head ->
			head = my_head + size;
			outcome = RESERVED;
			unrecorded_events--;
			undelivered_cells[ring_packet_number(my_head)] =
				offset(head) - RING_HEADER_SIZE
		:: else ->
#ifdef WITHOUT_LATE_LAST_TIME
			last_time = now;
#endif
			forget_attempt()
		fi
	}
}

inline raise_time_floor()
{
	do
	:: atomic {
		value = time_floor;
		if
		:: value >= now ->
#ifndef WITHOUT_TIME_FLOOR
			now = value;
#endif
			value = 0;
			break
		:: else
		fi
	   }
	   atomic {
		if
		:: time_floor == value -> time_floor = now; value = 0; break
		:: else -> value = 0
		fi
	   }
	od
}

inline open_packet()
{
	d_step {
		outcome == TRYING && !offset(my_head);
#ifndef WITHOUT_CATCH_UP
		whole = (nesting == 1 -> my_head : whole)
#endif
	}
	if
#ifndef WITHOUT_UNFINISHED_CHECK
	:: d_step {
		would_overrun(my_head, whole) ->
		assert(depth > 1);
		outcome = NO_ROOM;
		my_head = 0
	   }
#endif
	:: else ->
		if
#ifndef WITHOUT_ROOM_CHECK
		:: d_step {
			!OVERWRITE && would_overrun(my_head, consumed) ->
			outcome = NO_ROOM;
			my_head = 0
		   }
#endif
		:: else ->
			d_step {
				if
				:: head == my_head ->
					head = my_head + RING_HEADER_SIZE
				:: else
				fi;
				my_head = 0
			}
		fi
	fi
}

inline close_packet()
{
	d_step { offset(my_head) && !fits -> value = discarded }
	if
	:: d_step { head == my_head -> head = ring_packet_end(my_head) }
	   d_step {
		ring_writer_extent(my_head).limit = my_head;
		ring_writer_extent(my_head).end_time = now;
		ring_writer_extent(my_head).nr_discarded = value;
		forget_attempt()
	   }
	:: d_step { head != my_head -> forget_attempt() }
	fi
}

/*
 * Up to the swap. What follows it is shared with the fast path. The code reads
 * the clock once for all attempts; any time will do here, which covers that.
 */
inline try_reserve()
{
#if TIMED
	d_step { offset(my_head) -> begin = time_floor }
	atomic {
#ifndef WITHOUT_READER_TIME
		begin = (is_first -> max(begin, reader_time) : begin);
#endif
		port_clock(now);
#ifndef WITHOUT_TIME_FLOOR
		now = max(now, begin);
#endif
		begin = (is_first -> begin : 0)
	}
	raise_time_floor();
#ifdef WITHOUT_NESTED_LONG_STAMP
	is_short = is_short_gap;
#else
	is_short = !is_nested && is_short_gap;
#endif
#endif
	if
	:: atomic { offset(my_head) && fits -> move_head_past_event() }
	:: close_packet()
	fi
}

inline continue_run()
{
	if
	:: d_step { is_nested && outcome == TRYING -> my_head = head }
	   d_step {
#ifndef WITHOUT_NEW_RUN
		ring_own_run.from =
			(my_head == ring_own_run.to -> ring_own_run.from : my_head);
#endif
		my_head = 0
	   }
	:: else
	fi
}

inline kt_ring_reserve_slowly()
{
#if CRASHES
	continue_run();
#endif
	do
	:: d_step {
		outcome == TRYING;
		if
		:: RING_HEADER_SIZE + size > slot_mask -> outcome = NO_ROOM
		:: else -> my_head = head
		fi
	   }
	   if
	   :: try_reserve()
	   :: open_packet()
	   :: outcome == NO_ROOM
	   fi
	:: atomic { outcome == NO_ROOM -> discarded++; size = 0; break }
	:: atomic { outcome == RESERVED -> timed(last_time = now) break }
	od
}

inline ring_reserve()
{
	nesting++;

	atomic { port_clock(now); my_head = head }
	timed(value = time_floor)
	if
#if TIMED
	:: is_usual && now >= value && is_short_gap ->
		if
		:: d_step {
			time_floor == value ->
#ifndef WITHOUT_FAST_TIME_FLOOR
			time_floor = now;
#endif
			value = 0;
			is_short = true
		   }
		   move_head_past_event()
		:: d_step { time_floor != value -> forget_attempt() }
		fi
#else
	:: atomic { is_usual -> move_head_past_event() }
#endif
	:: atomic { else -> forget_attempt() }
	fi;
	kt_ring_reserve_slowly()
}

inline ring_commit()
{
#if CRASHES
	if
	:: d_step { is_nested -> my_head = head }
	   d_step { ring_own_run.to = my_head; my_head = 0 }
	:: else
	fi;
#endif
	do
	:: atomic {
		is_nested;
#ifdef WITHOUT_OUTERMOST_RULE
		whole = head;
#endif
		nesting--;
		break
	   }
	:: d_step { nesting == 1 -> my_head = head }
	   whole = my_head;
	   nesting = 0;
	   if
#ifndef WITHOUT_REPUBLISH
	   :: d_step { head != my_head -> my_head = 0 }
	      nesting = 1
#endif
	   :: atomic { else -> my_head = 0; break }
	   fi
	od
}

/* The packet's begin time, then the event, a cell at a time. */
inline fill()
{
	do
	:: atomic {
		outcome == RESERVED;
		if
		:: is_first -> ring_writer_extent(my_head).begin_time = begin
		:: else
		fi;
		begin = 0;
		ring_data(my_head).content = my_head;
		ring_data(my_head).stamp = now;
		ring_data(my_head).has_short_stamp = is_short;
		my_head++;
		size--;
		if
		:: size == 0 -> forget_attempt(); break
		:: else
		fi
	   }
	od
}

/*
 * Writer n interrupts writer n - 1 between any two steps, and that one takes
 * no step until writer n is done.
 */
active [LEVELS] proctype writer() provided (depth <= _pid + 1)
{
	byte size, my_head, now, begin, value;
	bool is_short;
	mtype outcome = TRYING;

end:	do
	:: atomic {
		depth == _pid && events_left ->
		depth++;
		events_left--;
		unrecorded_events++;
		select (size : MIN_SIZE .. MAX_SIZE)
	   }
	   ring_reserve();
	   if
	   :: fill()
	   :: outcome == NO_ROOM
	   fi;
	   ring_commit();
	   atomic { outcome = TRYING; depth-- }
	:: d_step { _pid == 0 && depth == 0 && events_left -> events_left = 0 }
	od
}
