/* SPDX-License-Identifier: GPL-2.0 */
/* The bytes that frame events in a stream, as tsdl.c and json.c declare them. */
#ifndef KTRAIL_LIB_CTF_PACKET_H
#define KTRAIL_LIB_CTF_PACKET_H

#include "lib/port.h"

#define CTF_PACKET_MAGIC 0xC1FC1FC1
#define CTF_UUID_SIZE 16

/* The packet header, then the packet context. Sizes are in bits. */
struct ctf_packet_header {
	u32 magic;
	u8 uuid[CTF_UUID_SIZE];
	u32 stream_id;
	u64 stream_instance_id;
	u64 timestamp_begin;
	u64 timestamp_end;
	u64 content_size;
	u64 packet_size;
	u64 packet_seq_num;
	u64 events_discarded;
	u32 cpu_id;
} __packed;

/*
 * An event starts on a byte, with one of these headers:
 *
 *		short			extended
 *   compact	id:5  timestamp:27	31:5, padding:3  id:32  timestamp:64
 *   large	id:16 timestamp:32	65535:16         id:32  timestamp:64
 *
 * A short timestamp holds the clock's low bits. It serves while the gap since
 * the stream's previous timestamp fits in them.
 */
enum ctf_header_form {
	CTF_HEADER_COMPACT,
	CTF_HEADER_LARGE,
};

#define CTF_COMPACT_ID_BITS 5
#define CTF_COMPACT_TIME_BITS 27
#define CTF_COMPACT_ESCAPE 31
#define CTF_LARGE_ID_BITS 16
#define CTF_LARGE_TIME_BITS 32
#define CTF_LARGE_ESCAPE 65535

/* One event class's header in one stream, worked out ahead of the events. */
struct ctf_event_header {
	/* Time gaps below this take the short form. 0 if @id is too big. */
	u64 short_gap;
	u32 id;
	u8 short_size;
	u8 form;
};

struct ctf_large_header {
	u16 id;
	u32 timestamp;
} __packed;

struct ctf_header_extension {
	u32 id;
	u64 timestamp;
} __packed;

static inline void ctf_event_header_init(struct ctf_event_header *header,
					 enum ctf_header_form form, u32 id)
{
	*header = (struct ctf_event_header){ .id = id, .form = form };

	if (form == CTF_HEADER_COMPACT) {
		header->short_size = sizeof(u32);
		if (id < CTF_COMPACT_ESCAPE)
			header->short_gap = 1ULL << CTF_COMPACT_TIME_BITS;
	} else {
		header->short_size = sizeof(struct ctf_large_header);
		if (id < CTF_LARGE_ESCAPE)
			header->short_gap = 1ULL << CTF_LARGE_TIME_BITS;
	}
}

static inline size_t ctf_escape_size(const struct ctf_event_header *header)
{
	return header->form == CTF_HEADER_COMPACT ? sizeof(u8) : sizeof(u16);
}

static inline size_t ctf_extended_size(const struct ctf_event_header *header)
{
	return ctf_escape_size(header) + sizeof(struct ctf_header_extension);
}

static __always_inline void
ctf_put_short_header(void *to, const struct ctf_event_header *header, u64 time)
{
	u32 word;

	if (header->form == CTF_HEADER_LARGE) {
		struct ctf_large_header *large = to;

		large->id = header->id;
		large->timestamp = time;
		return;
	}

	if (PORT_BIG_ENDIAN)
		word = header->id << CTF_COMPACT_TIME_BITS |
		       (time & ((1U << CTF_COMPACT_TIME_BITS) - 1));
	else
		word = header->id | (u32)time << CTF_COMPACT_ID_BITS;
	memcpy(to, &word, sizeof(word));
}

static inline void
ctf_put_extended_header(void *to, const struct ctf_event_header *header,
			u64 time)
{
	struct ctf_header_extension *extension = to + ctf_escape_size(header);

	/* Both forms' escape ids are all ones; padding may hold anything. */
	memset(to, 0xff, ctf_escape_size(header));
	extension->id = header->id;
	extension->timestamp = time;
}

#endif
