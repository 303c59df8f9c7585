// SPDX-License-Identifier: GPL-2.0
/* The ring's contract, on one thread and with a clock that the test sets. */
#include "tests/unit/ring_fixture.h"

#define S 512ULL
#define START_TIME 1000
#define SMALL sizeof(struct record)
/* With a short header, one such record fits in a packet and two do not. */
#define BIG 300
#define OVERSIZED S

enum mode {
	DISCARD,
	OVERWRITE
};

static struct ring *ring;
static struct decoder decoder;
static struct ring_packet packet;
static u64 clock_now;
static u32 nr_written;
static unsigned int nr_closes;

/* Runs once, in the middle of whichever call next reads the clock. */
static void (*interrupt)(void);

u64 port_clock(void)
{
	void (*handler)(void) = interrupt;
	u64 now = clock_now;

	interrupt = NULL;
	if (handler)
		handler();
	return now;
}

static void count_close(struct ring *closed)
{
	CHECK(closed == ring);
	nr_closes++;
}

static void start(enum mode mode, u64 nr_slots, enum ctf_header_form form)
{
	free(ring);
	clock_now = START_TIME;
	nr_written = 0;
	nr_closes = 0;
	decoder = (struct decoder){ .form = form };
	ring = new_ring(S, nr_slots, mode == OVERWRITE, count_close);
}

static void start_compact(enum mode mode, u64 nr_slots)
{
	start(mode, nr_slots, CTF_HEADER_COMPACT);
}

/* Records are numbered from 0, the discarded ones too. */
static bool write_record(u32 id, size_t size)
{
	struct record record = { nr_written++, id, size };
	u8 *payload = reserve_record(ring, decoder.form, &record);

	if (!payload)
		return false;
	fill_record(payload, &record);
	ring_commit(ring);
	return true;
}

static void write_at(u64 time, u32 id)
{
	clock_now = time;
	CHECK(write_record(id, SMALL));
}

static void write_big_records(unsigned int count)
{
	while (count--)
		CHECK(write_record(0, BIG));
}

static void get_oldest(void)
{
	CHECK(kt_ring_has_packet(ring));
	CHECK(kt_ring_get_oldest(ring, &packet));
	decode_packet(&decoder, ring, &packet);
}

static struct decoded_event next_event(void)
{
	struct decoded_event event;

	CHECK(decode_event(&decoder, &event));
	return event;
}

static void finish_packet(void)
{
	CHECK(decoder.at == decoder.end);
	kt_ring_consume(ring, &packet);
}

/* Consumes packet @number, which holds @count records from @first on. */
static void expect_packet(u64 number, u32 first, u32 count, u64 discarded)
{
	get_oldest();
	CHECK(packet.bytes->packet_seq_num == number);
	CHECK(packet.bytes->events_discarded == discarded);
	while (count--)
		CHECK(next_event().record.number == first++);
	finish_packet();
}

static void expect_empty_packet(u64 number, u64 discarded)
{
	expect_packet(number, 0, 0, discarded);
}

static void expect_no_packet(void)
{
	CHECK(!kt_ring_has_packet(ring));
	CHECK(!kt_ring_get_oldest(ring, &packet));
}

static void expect_span(u64 oldest, u64 head)
{
	struct ring_span span = kt_ring_sample(ring);

	CHECK(span.oldest == oldest);
	CHECK(span.head == head);
}

static void expect_stamp(u64 time, bool is_extended)
{
	struct decoded_event event = next_event();

	CHECK(event.time == time);
	CHECK(event.is_extended == is_extended);
}

static bool is_valid(u64 slot_size, u64 nr_slots, enum mode mode)
{
	return kt_ring_config_is_valid(&(struct ring_config){
		.slot_size = slot_size,
		.nr_slots = nr_slots,
		.page_size = 4096,
		.overwrite = mode == OVERWRITE,
	});
}

static void test_configurations(void)
{
	struct ring_config config = {
		.slot_size = 1 << 20,
		.nr_slots = 4,
		.page_size = 4096,
	};

	CHECK(is_valid(4096, 1, DISCARD));
	CHECK(is_valid(4096, 2, OVERWRITE));
	CHECK(is_valid(RING_MAX_SLOT_SIZE, RING_MAX_SLOTS, OVERWRITE));
	CHECK(!is_valid(4096, 1, OVERWRITE));
	CHECK(!is_valid(4096, 0, DISCARD));
	CHECK(!is_valid(4096, 3, DISCARD));
	CHECK(!is_valid(4096, 2 * RING_MAX_SLOTS, DISCARD));
	CHECK(!is_valid(0, 2, DISCARD));
	CHECK(!is_valid(2048, 2, DISCARD));
	CHECK(!is_valid(3 * 4096, 2, DISCARD));
	CHECK(!is_valid(2 * RING_MAX_SLOT_SIZE, 2, DISCARD));

	CHECK(kt_ring_memory_size(&config) == (4 << 20) + 4096);
	config.overwrite = true;
	CHECK(kt_ring_memory_size(&config) == (5 << 20) + 4096);
}

static void test_flushes_and_positions(enum mode mode)
{
	start_compact(mode, 4);
	expect_span(0, RING_HEADER_SIZE);
	expect_no_packet();
	CHECK(!kt_ring_get(ring, 0, &packet));

	/* A fresh ring gives a packet. An idle one gives it only on demand. */
	clock_now = 2000;
	CHECK(kt_ring_flush(ring));
	CHECK(!kt_ring_flush(ring));
	expect_span(0, S);
	expect_empty_packet(0, 0);
	CHECK(packet.bytes->timestamp_begin == START_TIME);
	CHECK(packet.bytes->timestamp_end == 2000);
	expect_span(S, S);

	clock_now = 3000;
	kt_ring_flush_or_add_empty(ring);
	expect_empty_packet(1, 0);
	CHECK(packet.bytes->timestamp_end == 3000);

	write_at(4000, 0);
	expect_span(2 * S, 2 * S + RING_HEADER_SIZE + 4 + SMALL);
	expect_no_packet();
	kt_ring_flush_or_add_empty(ring);
	expect_span(2 * S, 3 * S);
	expect_packet(2, 0, 1, 0);
	expect_no_packet();
	CHECK(nr_closes == 0);
}

static void test_get_by_position(enum mode mode)
{
	u8 first_copy[S];

	start_compact(mode, 4);
	write_big_records(4);
	CHECK(nr_closes == 3);
	expect_packet(0, 0, 1, 0);

	CHECK(!kt_ring_get(ring, 0, &packet));
	CHECK(!kt_ring_get(ring, S + 1, &packet));
	CHECK(!kt_ring_get(ring, 3 * S, &packet));
	CHECK(!kt_ring_get(ring, 5 * S, &packet));
	CHECK(!kt_ring_get(ring, -S, &packet));

	CHECK(kt_ring_get(ring, 2 * S, &packet));
	memcpy(first_copy, packet.bytes, packet.size);
	clock_now++;
	expect_packet(1, 1, 1, 0);
	expect_packet(2, 2, 1, 0);
	CHECK(!memcmp(first_copy, packet.bytes, packet.size));
}

static void test_gap_limits(enum ctf_header_form form, u64 limit)
{
	const u64 gaps[] = { 0, limit - 1, limit, limit - 1, limit + 1,
			     1, 5 * limit, 0,	  1ULL << 62 };
	u64 time = START_TIME;
	size_t i;

	start(DISCARD, 2, form);
	for (i = 0; i < ARRAY_SIZE(gaps); i++)
		write_at(clock_now + gaps[i], i);
	kt_ring_flush(ring);

	get_oldest();
	for (i = 0; i < ARRAY_SIZE(gaps); i++) {
		time += gaps[i];
		expect_stamp(time, gaps[i] >= limit);
	}
	finish_packet();

	/* A packet's first stamp is read against the packet's own begin time. */
	for (i = 0; i < ARRAY_SIZE(gaps) - 1; i++) {
		write_at(clock_now + gaps[i], i);
		kt_ring_flush(ring);
		get_oldest();
		expect_stamp(clock_now, gaps[i] >= limit);
		finish_packet();
	}
}

static void test_ids(enum ctf_header_form form, u32 escape)
{
	const u32 ids[] = { 0, escape - 1, escape, escape + 1, UINT32_MAX, 1 };
	size_t i;

	start(DISCARD, 2, form);
	for (i = 0; i < ARRAY_SIZE(ids); i++)
		write_at(START_TIME + i, ids[i]);
	kt_ring_flush(ring);

	get_oldest();
	for (i = 0; i < ARRAY_SIZE(ids); i++)
		expect_stamp(START_TIME + i, ids[i] >= escape);
	finish_packet();
}

static void test_clock_steps_back(void)
{
	start_compact(DISCARD, 4);
	write_at(START_TIME - 1, 0);
	write_at(2000, 0);
	write_at(1999, 0);
	write_at(2001, 0);
	clock_now = 10;
	kt_ring_flush(ring);
	get_oldest();
	expect_stamp(START_TIME, false);
	expect_stamp(2000, false);
	expect_stamp(2000, false);
	expect_stamp(2001, false);
	CHECK(packet.bytes->timestamp_end == 2001);
	finish_packet();

	/* A flush from a CPU whose clock is ahead. */
	clock_now = 3000;
	kt_ring_flush_or_add_empty(ring);
	write_at(2500, 0);
	kt_ring_flush(ring);
	expect_empty_packet(1, 0);
	get_oldest();
	expect_stamp(3000, false);
}

static void test_beacon(bool then_an_event)
{
	start_compact(DISCARD, 2);
	kt_ring_flush(ring);
	expect_empty_packet(0, 0);

	clock_now = 5000;
	CHECK(kt_ring_now(ring) == 5000);
	CHECK(!kt_ring_flush(ring));
	clock_now = 4000;
	if (then_an_event)
		write_at(4000, 0);
	kt_ring_flush_or_add_empty(ring);
	get_oldest();
	CHECK(packet.bytes->timestamp_begin == 5000);
	CHECK(kt_ring_now(ring) == 5000);
}

static void test_largest_event(enum ctf_header_form form, size_t extended_size)
{
	size_t largest = S - 1 - RING_HEADER_SIZE - extended_size;

	start(DISCARD, 4, form);
	CHECK(write_record(UINT32_MAX, largest));
	CHECK(!write_record(UINT32_MAX, largest + 1));
	CHECK(!write_record(0, OVERSIZED));
	CHECK(nr_closes == 0);
	CHECK(write_record(0, largest));
	kt_ring_flush(ring);

	expect_packet(0, 0, 1, 0);
	CHECK(packet.size == S - 1);
	expect_packet(1, 3, 1, 2);
}

/* The last byte stays free, or the head would say that the packet is closed. */
static void test_packet_boundary(size_t excess)
{
	size_t room = S - 1 - RING_HEADER_SIZE - (4 + SMALL) - 4;

	start_compact(DISCARD, 2);
	CHECK(write_record(0, SMALL));
	CHECK(write_record(0, SMALL));
	CHECK(write_record(0, room - (4 + SMALL) + excess));
	CHECK(nr_closes == excess);
	kt_ring_flush(ring);
	expect_packet(0, 0, 3 - excess, 0);
}

static void test_full_ring_discards(u64 nr_slots)
{
	u32 i;

	start_compact(DISCARD, nr_slots);
	write_big_records(nr_slots);
	CHECK(!write_record(0, BIG));
	CHECK(!write_record(0, SMALL));
	CHECK(!kt_ring_flush(ring));
	expect_span(0, nr_slots * S);

	/* A held packet is not room yet. */
	CHECK(kt_ring_get_oldest(ring, &packet));
	CHECK(!write_record(0, SMALL));
	expect_packet(0, 0, 1, 0);
	CHECK(write_record(0, SMALL));
	kt_ring_flush(ring);

	for (i = 1; i < nr_slots; i++)
		expect_packet(i, i, 1, 0);
	expect_packet(nr_slots, nr_slots + 3, 1, 3);
	expect_no_packet();
}

static void test_full_ring_reports_discards(u64 nr_slots)
{
	u32 i;

	start_compact(DISCARD, nr_slots);
	write_big_records(nr_slots);
	kt_ring_flush(ring);
	kt_ring_flush_or_add_empty(ring);
	expect_span(0, nr_slots * S);

	/* One extra packet, however often it is asked for. */
	for (i = 0; i < 3; i++) {
		CHECK(!write_record(0, SMALL));
		kt_ring_flush_or_add_empty(ring);
		expect_span(0, (nr_slots + 1) * S);
	}

	/* It has the oldest packet's slot, and leaves that packet intact. */
	CHECK(kt_ring_get(ring, nr_slots * S, &packet));
	for (i = 0; i < nr_slots; i++)
		expect_packet(i, i, 1, 0);
	expect_empty_packet(nr_slots, 3);

	CHECK(write_record(0, SMALL));
	kt_ring_flush(ring);
	expect_packet(nr_slots + 1, nr_slots + 3, 1, 3);
}

static void test_first_packet_defers_discards(enum mode mode, u64 nr_slots)
{
	start_compact(mode, nr_slots);
	CHECK(!write_record(0, OVERSIZED));
	kt_ring_flush_or_add_empty(ring);
	expect_empty_packet(0, 0);
	expect_empty_packet(1, 1);
	expect_no_packet();
}

static void test_overwrite(void)
{
	start_compact(OVERWRITE, 4);
	write_big_records(4);
	kt_ring_flush(ring);
	expect_span(0, 4 * S);

	/* An empty packet drops the oldest, and so does an open one. */
	kt_ring_flush_or_add_empty(ring);
	expect_span(S, 5 * S);
	write_big_records(1);
	CHECK(kt_ring_sample(ring).oldest == 2 * S);
	CHECK(!kt_ring_get(ring, S, &packet));

	/* A held packet survives a lap. Consuming it moves nothing back. */
	get_oldest();
	write_big_records(6);
	CHECK(next_event().record.number == 2);
	finish_packet();
	kt_ring_flush(ring);
	expect_span(8 * S, 12 * S);
	expect_packet(8, 7, 1, 0);
}

static void test_clear(enum mode mode)
{
	start_compact(mode, 4);
	write_big_records(3);
	CHECK(!write_record(0, OVERSIZED));
	get_oldest();
	kt_ring_clear(ring);
	kt_ring_consume(ring, &packet);
	expect_span(3 * S, 3 * S);
	expect_no_packet();
	kt_ring_clear(ring);
	expect_span(3 * S, 3 * S);

	/* All slots are free. Numbers and the discard total carry on. */
	write_big_records(4);
	kt_ring_flush(ring);
	expect_packet(3, 4, 1, 1);
}

static void test_idle_ring_keeps_recording(enum mode mode)
{
	u64 i;

	start_compact(mode, 2);
	for (i = 0; i < 9; i++) {
		kt_ring_flush_or_add_empty(ring);
		expect_empty_packet(i, 0);
	}
	write_big_records(2);
	expect_packet(9, 0, 1, 0);
}

/* Even if the ring may overwrite, or has been cleared. */
static void test_unfinished_slot_is_spared(enum mode mode)
{
	struct record outer = { .size = BIG };
	u8 *payload;

	start_compact(mode, 2);
	payload = reserve_record(ring, decoder.form, &outer);
	CHECK(payload);
	nr_written++;
	kt_ring_clear(ring);
	write_big_records(1);
	CHECK(!write_record(0, BIG));
	fill_record(payload, &outer);
	ring_commit(ring);

	write_big_records(1);
	kt_ring_flush(ring);
	expect_packet(1, 1, 1, 0);
	expect_packet(2, 3, 1, 1);
}

static void write_later_event(void)
{
	write_at(clock_now + 100, 0);
}

static void test_interrupted_writer_stamps_no_earlier(void)
{
	start_compact(DISCARD, 2);
	write_at(2000, 0);
	interrupt = write_later_event;
	write_at(3000, 0);
	kt_ring_flush(ring);

	get_oldest();
	expect_stamp(2000, false);
	/* The first reading of the clock comes before the writer has entered the ring. */
	expect_stamp(3100, false);
	expect_stamp(3100, false);
}

/* As where the clock's driver has a tracepoint. The hit's own reading is silent. */
static void write_at_each_reading(void)
{
	CHECK(nr_written < 10);
	write_later_event();
	interrupt = write_at_each_reading;
}

static void test_clock_that_fires_events(void)
{
	start_compact(OVERWRITE, 2);
	interrupt = write_at_each_reading;
	write_at(2000, 0);
	interrupt = NULL;
	kt_ring_flush(ring);

	get_oldest();
	expect_stamp(2100, false);
	expect_stamp(2200, true);
	expect_stamp(2200, false);
	finish_packet();
}

static void test_flush_loses_to_an_event(void)
{
	start_compact(DISCARD, 2);
	interrupt = write_later_event;
	CHECK(kt_ring_flush(ring));
	expect_span(0, S);
	expect_packet(0, 0, 1, 0);
}

static void write_past_the_packet(void)
{
	write_big_records(2);
}

static void test_flush_loses_to_a_close(void)
{
	start_compact(DISCARD, 2);
	interrupt = write_past_the_packet;
	CHECK(kt_ring_flush(ring));
	expect_packet(0, 0, 1, 0);
	expect_no_packet();
}

static void test_end_packet(enum mode mode)
{
	struct ctf_packet_header end;

	start_compact(mode, 2);
	write_big_records(2);
	CHECK(!kt_ring_make_end_packet(ring, &end));
	kt_ring_flush(ring);
	ring_count_discarded(ring, 3);

	clock_now = 5000;
	CHECK(kt_ring_make_end_packet(ring, &end) == 2 * S);
	CHECK(end.timestamp_begin == START_TIME && end.timestamp_end == 5000);
	CHECK(end.packet_seq_num == 2 && end.events_discarded == 3);
	CHECK(end.packet_size == 8 * sizeof(end) && end.cpu_id == TEST_CPU);
	expect_span(0, 2 * S);
	expect_packet(0, 0, 1, 0);

	interrupt = write_later_event;
	CHECK(!kt_ring_make_end_packet(ring, &end));
	kt_ring_clear(ring);
	CHECK(!kt_ring_make_end_packet(ring, &end));
}

static void expect_tail(const struct ring_tail *tail, u32 first, u32 count)
{
	struct decoder copy = decoder;
	struct decoded_event event;

	CHECK(kt_ring_get_tail(ring, tail, &packet));
	decode_packet(&copy, ring, &packet);
	while (count--)
		CHECK(decode_event(&copy, &event) &&
		      event.record.number == first++);
	CHECK(!decode_event(&copy, &event));
}

static void test_tails_take_no_room(enum mode mode)
{
	struct ring_tail tail;

	start_compact(mode, 2);
	CHECK(kt_ring_note_open(ring, &tail));
	expect_tail(&tail, 0, 0);

	write_at(2000, 0);
	CHECK(kt_ring_note_open(ring, &tail));
	write_at(3000, 0);
	expect_tail(&tail, 0, 1);
	CHECK(packet.bytes->timestamp_end == 2000);
	expect_no_packet();

	kt_ring_flush_or_report(ring);
	kt_ring_flush_or_report(ring);
	expect_span(0, S);
	CHECK(kt_ring_note_open(ring, &tail) && tail.start == S);
	expect_tail(&tail, 0, 0);

	/* The ring is full, so this one's header shares the oldest packet's slot. */
	ring_count_discarded(ring, 1);
	kt_ring_flush_or_report(ring);
	CHECK(kt_ring_note_end(ring, &tail) && tail.start == 2 * S);
	expect_tail(&tail, 0, 0);
	expect_packet(0, 0, 2, 0);
	expect_empty_packet(1, 1);
}

static void test_tails_that_cannot_be_had(void)
{
	struct ring_tail tail;

	start_compact(OVERWRITE, 2);
	write_big_records(1);
	CHECK(kt_ring_note_open(ring, &tail));
	write_big_records(2);
	CHECK(!kt_ring_get_tail(ring, &tail, &packet));

	start_compact(DISCARD, 2);
	CHECK(!write_record(0, OVERSIZED));
	CHECK(!kt_ring_note_open(ring, &tail));
}

static void test_positions_pass_32_bits(enum mode mode)
{
	u64 first = (1ULL << 32) / S - 2;
	u32 i;

	start_compact(mode, 4);
	atomic64_set(&ring->head, first * S);
	atomic64_set(&ring->consumed, first * S);
	write_big_records(4);
	kt_ring_flush(ring);
	expect_span(first * S, (first + 4) * S);
	for (i = 0; i < 4; i++)
		expect_packet(first + i, i, 1, 0);
	expect_no_packet();
}

int main(void)
{
	enum mode mode;

	test_configurations();
	test_gap_limits(CTF_HEADER_COMPACT, 1ULL << 27);
	test_gap_limits(CTF_HEADER_LARGE, 1ULL << 32);
	test_ids(CTF_HEADER_COMPACT, 31);
	test_ids(CTF_HEADER_LARGE, 65535);
	test_largest_event(CTF_HEADER_COMPACT, 13);
	test_largest_event(CTF_HEADER_LARGE, 14);
	test_packet_boundary(0);
	test_packet_boundary(1);
	test_clock_steps_back();
	test_beacon(false);
	test_beacon(true);
	test_full_ring_discards(1);
	test_full_ring_discards(4);
	test_full_ring_reports_discards(1);
	test_full_ring_reports_discards(4);
	test_first_packet_defers_discards(DISCARD, 1);
	test_overwrite();
	test_interrupted_writer_stamps_no_earlier();
	test_clock_that_fires_events();
	test_flush_loses_to_an_event();
	test_flush_loses_to_a_close();
	test_tails_that_cannot_be_had();

	for (mode = DISCARD; mode <= OVERWRITE; mode++) {
		test_flushes_and_positions(mode);
		test_get_by_position(mode);
		test_first_packet_defers_discards(mode, 2);
		test_clear(mode);
		test_end_packet(mode);
		test_tails_take_no_room(mode);
		test_positions_pass_32_bits(mode);
		test_idle_ring_keeps_recording(mode);
		test_unfinished_slot_is_spared(mode);
	}

	free(ring);
	return 0;
}
