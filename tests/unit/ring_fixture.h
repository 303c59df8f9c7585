/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the ring's tests share: a ring on the heap, records that prove their own
 * integrity, and a decoder that reads packets as a CTF reader would.
 */
#ifndef KTRAIL_TESTS_RING_FIXTURE_H
#define KTRAIL_TESTS_RING_FIXTURE_H

#include "lib/ring/reader.h"
#include "lib/ring/writer.h"
#include "tests/unit/unit.h"

#define TEST_PAGE_SIZE 256
#define TEST_UUID "0123456789abcdef"
#define TEST_STREAM_ID 7
#define TEST_CPU 3

/* The start of a payload. The rest follows from it: see filler(). */
struct record {
	u32 number;
	u32 id;
	u16 size;
} __packed;

struct decoded_event {
	struct record record;
	u64 time;
	bool is_extended;
};

/* One stream's state, from packet to packet. */
struct decoder {
	enum ctf_header_form form;
	u64 time;
	u64 next_packet;
	u64 missed_packets;
	u64 discarded;
	const u8 *at;
	const u8 *end;
	u64 end_time;
};

/* Release it with free(). */
static inline struct ring *new_ring(u64 slot_size, u64 nr_slots, bool overwrite,
				    void (*on_close)(struct ring *ring))
{
	struct ring_config config = {
		.slot_size = slot_size,
		.nr_slots = nr_slots,
		.page_size = TEST_PAGE_SIZE,
		.overwrite = overwrite,
		.uuid = (const u8 *)TEST_UUID,
		.stream_id = TEST_STREAM_ID,
		.cpu = TEST_CPU,
	};
	size_t size = kt_ring_memory_size(&config);
	void *memory = aligned_alloc(TEST_PAGE_SIZE, size);

	CHECK(kt_ring_config_is_valid(&config));
	CHECK(memory);
	return kt_ring_init(memset(memory, 0, size), &config, on_close, NULL);
}

static inline u8 filler(const struct record *record, size_t offset)
{
	return record->number * 37 + record->id * 11 + offset;
}

/* Returns the room for fill_record(), or NULL. */
static inline u8 *reserve_record(struct ring *ring, enum ctf_header_form form,
				 const struct record *record)
{
	struct ctf_event_header header;

	ctf_event_header_init(&header, form, record->id);
	return ring_reserve(ring, &header, record->size);
}

static inline void fill_record(u8 *payload, const struct record *record)
{
	size_t i;

	memcpy(payload, record, sizeof(*record));
	for (i = sizeof(*record); i < record->size; i++)
		payload[i] = filler(record, i);
}

/* Checks the packet's header, and leaves its events for decode_event(). */
static inline void decode_packet(struct decoder *decoder, struct ring *ring,
				 const struct ring_packet *packet)
{
	const struct ctf_packet_header *header = packet->bytes;
	const u8 *view = kt_ring_view(ring);
	const u8 *bytes = (const u8 *)header;

	CHECK((uintptr_t)view % TEST_PAGE_SIZE == 0);
	CHECK(bytes >= view);
	CHECK(bytes + packet->size <= view + kt_ring_view_size(ring));
	CHECK(packet->size >= sizeof(*header));

	CHECK(header->magic == 0xC1FC1FC1);
	CHECK(!memcmp(header->uuid, TEST_UUID, sizeof(header->uuid)));
	CHECK(header->stream_id == TEST_STREAM_ID);
	CHECK(header->stream_instance_id == TEST_CPU);
	CHECK(header->cpu_id == TEST_CPU);
	CHECK(header->content_size == packet->size * 8);
	CHECK(header->packet_size == packet->size * 8);
	CHECK(header->packet_seq_num * (ring->slot_mask + 1) == packet->start);

	CHECK(header->packet_seq_num >= decoder->next_packet);
	CHECK(header->events_discarded >= decoder->discarded);
	CHECK(header->timestamp_begin >= decoder->end_time);
	CHECK(header->timestamp_end >= header->timestamp_begin);

	decoder->missed_packets +=
		header->packet_seq_num - decoder->next_packet;
	decoder->next_packet = header->packet_seq_num + 1;
	decoder->discarded = header->events_discarded;
	decoder->time = header->timestamp_begin;
	decoder->end_time = header->timestamp_end;
	decoder->at = bytes + sizeof(*header);
	decoder->end = bytes + packet->size;
}

/* A CTF integer in the machine's byte order, @first bits into the event. */
static inline u64 decode_bits(const struct decoder *decoder, unsigned int first,
			      unsigned int count)
{
	unsigned int i, bit;
	u64 value = 0;

	CHECK(decoder->at + (first + count + 7) / 8 <= decoder->end);
	for (i = 0; i < count; i++) {
		bit = first + i;
		if (PORT_BIG_ENDIAN)
			value = value << 1 |
				(decoder->at[bit / 8] >> (7 - bit % 8) & 1);
		else
			value |= (u64)(decoder->at[bit / 8] >> bit % 8 & 1)
				 << i;
	}
	return value;
}

/* Returns the id. */
static inline u32 decode_event_header(struct decoder *decoder,
				      struct decoded_event *event)
{
	bool is_compact = decoder->form == CTF_HEADER_COMPACT;
	unsigned int id_bits = is_compact ? 5 : 16;
	unsigned int time_bits = is_compact ? 27 : 32;
	u64 wrap = 1ULL << time_bits;
	u32 id = decode_bits(decoder, 0, id_bits);

	event->is_extended = id == (1U << id_bits) - 1;
	if (event->is_extended) {
		decoder->at += (id_bits + 7) / 8;
		id = decode_bits(decoder, 0, 32);
		event->time = decode_bits(decoder, 32, 64);
		decoder->at += 12;
		return id;
	}

	event->time = decoder->time / wrap * wrap +
		      decode_bits(decoder, id_bits, time_bits);
	if (event->time < decoder->time)
		event->time += wrap;
	decoder->at += (id_bits + time_bits) / 8;
	return id;
}

/* Checks the next event's bytes and time. Returns false after the last. */
static inline bool decode_event(struct decoder *decoder,
				struct decoded_event *event)
{
	struct record *record = &event->record;
	size_t i;
	u32 id;

	if (decoder->at == decoder->end)
		return false;

	id = decode_event_header(decoder, event);
	CHECK(event->time >= decoder->time);
	CHECK(event->time <= decoder->end_time);
	decoder->time = event->time;

	CHECK(decoder->at + sizeof(*record) <= decoder->end);
	memcpy(record, decoder->at, sizeof(*record));
	CHECK(record->id == id);
	CHECK(record->size >= sizeof(*record));
	CHECK(record->size <= decoder->end - decoder->at);
	for (i = sizeof(*record); i < record->size; i++)
		CHECK(decoder->at[i] == filler(record, i));
	decoder->at += record->size;
	return true;
}

#endif
