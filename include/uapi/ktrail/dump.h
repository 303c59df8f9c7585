/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How rings and metadata can be found in a dump of physical memory.
 *
 * Each lies in a region: pages that never move, listed by index pages. An index
 * page starts with struct ktrail_dump_index and stands alone, so a scan needs
 * no symbols or page tables. Numbers are in the traced machine's byte order,
 * which @version shows.
 *
 * This is a stored format; see docs/formats.md. A change needs a
 * new version, and "ktrail recover" must go on reading the old ones.
 */
#ifndef KTRAIL_DUMP_H
#define KTRAIL_DUMP_H

#include <linux/types.h>

#define KTRAIL_DUMP_MARK "ktrail\0dump\0mark"
#define KTRAIL_DUMP_VERSION 3

enum ktrail_dump_kind {
	/* A struct ktrail_dump_ring, its extents and its slots. */
	KTRAIL_DUMP_RING = 1,
	/*
	 * One of the chunks that, laid end to end, hold a struct
	 * ktrail_dump_text and then whole declarations. Of several generations,
	 * the highest with a size above zero counts.
	 */
	KTRAIL_DUMP_METADATA = 2,
};

/**
 * struct ktrail_dump_label - what a region holds
 * @trace_uuid: the session's
 * @kind: an enum ktrail_dump_kind
 * @group: ring: the stream id. Metadata: the generation
 * @member: ring: the CPU. Metadata: the chunk's number, from 0
 * @nr_pages: in the whole region
 */
struct ktrail_dump_label {
	__u8 trace_uuid[16];
	__u32 kind;
	__u32 group;
	__u32 member;
	__u32 nr_pages;
};

/**
 * struct ktrail_dump_index - an index page
 * @mark: KTRAIL_DUMP_MARK without a NUL; wiped when the session ends
 * @crc: zlib's CRC-32 of the rest of the page, from @version on
 * @version: KTRAIL_DUMP_VERSION
 * @page_size: in bytes
 * @first_page: where in the region @frames[0] belongs
 * @own_frame: this page's frame number, which tells it from a copy
 * @boot_id: memory outlives a warm reboot; zero if the kernel has none
 * @label: the same in all index pages of a region
 * @witness: the physical address of a copy of @boot_id, in memory that the next
 *	boot overwrites; or 0. Version 1 has @frames here
 * @frames: page frame numbers, up to the end of the page or of the region
 */
struct ktrail_dump_index {
	__u8 mark[16];
	__u32 crc;
	__u32 version;
	__u32 page_size;
	__u32 first_page;
	__u64 own_frame;
	__u8 boot_id[16];
	struct ktrail_dump_label label;
	__u64 witness;
	__u64 frames[];
};

#define KTRAIL_DUMP_PREAMBLE_SIZE 8184

/**
 * struct ktrail_dump_text - what precedes the metadata. Before version 3, @size
 * @size: of the text
 * @preamble_size: its first part, which has the date and the host name
 * @fresh: 1 or 2 if that one of @preambles stands in for it, else 0
 * @preambles: written in turn, as the date or the name changes. Each has a NUL
 */
struct ktrail_dump_text {
	__u64 size;
	__u32 preamble_size;
	__u32 fresh;
	char preambles[2][KTRAIL_DUMP_PREAMBLE_SIZE];
};

/*
 * The rest is what recovery reads of struct ring, in fixed types. The fields
 * are explained in lib/ring/ring.h, and ring.c checks that the two agree.
 */

struct ktrail_dump_packet {
	__u32 magic;
	__u8 uuid[16];
	__u32 stream_id;
	__u64 stream_instance_id;
	__u64 timestamp_begin;
	__u64 timestamp_end;
	__u64 content_size;
	__u64 packet_size;
	__u64 packet_seq_num;
	__u64 events_discarded;
	__u32 cpu_id;
} __attribute__((packed));

struct ktrail_dump_extent {
	__u64 limit;
	__u64 begin_time;
	__u64 end_time;
	__u64 discarded;
};

struct ktrail_dump_run {
	__u64 from;
	__u64 to;
};

#define KTRAIL_DUMP_PACKET_MAGIC 0xC1FC1FC1
#define KTRAIL_DUMP_EXTENTS_PER_SLOT 3
#define KTRAIL_DUMP_MAX_SLOT_SIZE (1 << 30)
#define KTRAIL_DUMP_MAX_SLOTS (1 << 20)
#define KTRAIL_DUMP_NESTED_RUNS 3

/* In version 1, @cleared and @nested are zero. */
struct ktrail_dump_ring {
	__u64 head;
	__u64 whole;
	__u64 time_floor;
	__u64 last_time;
	__u64 discarded;
	__u64 slot_mask;
	__u64 data_mask;
	__u64 data_offset;
	__u32 nesting;
	__u32 overwrite;
	__u64 cleared;
	struct ktrail_dump_run nested[KTRAIL_DUMP_NESTED_RUNS];
	__u64 consumed;
	__u64 reader_time;
	struct ktrail_dump_packet identity;
	__u8 unused[28];
};

#endif
