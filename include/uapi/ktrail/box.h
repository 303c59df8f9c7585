/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a recorder leaves in its half of the reserved memory, for the next boot.
 *
 * Its rings lie there as they run, in the layout of <ktrail/dump.h>. All else is records,
 * each of which stands alone at a multiple of 8 bytes, so that damage costs only what it
 * hits. A reader finds them by a scan. Numbers are in the machine's byte order, and each
 * checksum is zlib's CRC-32.
 *
 * This is a stored format; see docs/formats.md. A record's head and the cover never
 * change, since every later module reads them. Any other change needs a new version.
 */
#ifndef KTRAIL_BOX_H
#define KTRAIL_BOX_H

#include "dump.h"

#define KTRAIL_BOX_MARK "ktrailbx"
#define KTRAIL_BOX_VERSION 1
#define KTRAIL_BOX_ALIGNMENT 8

/* One cover begins the half, and its copy lies so far before the end. */
#define KTRAIL_BOX_COVER_ROOM 4096

/* All but notes and lines are there twice, far apart. */
enum ktrail_box_kind {
	/* A struct ktrail_box_cover. */
	KTRAIL_BOX_COVER = 1,
	/* The start of the metadata, with the date. The highest number counts. */
	KTRAIL_BOX_PREAMBLE,
	/* What follows that, numbered from 0. */
	KTRAIL_BOX_DECLARATION,
	/* More metadata, which a trace can do without. Numbered likewise. */
	KTRAIL_BOX_NOTE,
	/* A struct ktrail_box_ring. */
	KTRAIL_BOX_RING,
	/* A struct ktrail_box_line. Only the latest are there. */
	KTRAIL_BOX_LINE,
};

/**
 * struct ktrail_box_record - the head of a record
 * @mark: KTRAIL_BOX_MARK without a NUL
 * @uuid: the trace's. Whoever can write text into an event cannot know it
 * @kind: an enum ktrail_box_kind
 * @number: among those of its kind
 * @size: of @body
 * @body_crc: of @body
 * @unused: 0
 * @crc: of all before it
 * @body: as the kind says
 */
struct ktrail_box_record {
	__u8 mark[8];
	__u8 uuid[16];
	__u32 kind;
	__u32 number;
	__u32 size;
	__u32 body_crc;
	__u32 unused;
	__u32 crc;
	__u8 body[];
};

enum ktrail_box_ending {
	/* The kernel said nothing: a watchdog, a reset button, a power cut. */
	KTRAIL_BOX_SUDDEN,
	KTRAIL_BOX_PANIC,
	/* As by SysRq b. */
	KTRAIL_BOX_EMERGENCY,
	KTRAIL_BOX_SHUTDOWN,
};

/**
 * struct ktrail_box_cover - says that the half holds a trace
 * @version: KTRAIL_BOX_VERSION
 * @ending: an enum ktrail_box_ending
 * @generation: higher than that of the other half, when this one began
 * @notes_end: from this time on the trace's clock, notes had no room; or 0
 * @nr_declarations: so that a reader notices if the last are missing
 * @nr_rings: likewise
 */
struct ktrail_box_cover {
	__u32 version;
	__u32 ending;
	__u64 generation;
	__u64 notes_end;
	__u32 nr_declarations;
	__u32 nr_rings;
};

/**
 * struct ktrail_box_ring - where a ring is
 * @offset: in the half
 * @size: of the ring. A struct ktrail_box_seal for each of its slots follows it
 * @at_first: its start, before any event
 */
struct ktrail_box_ring {
	__u64 offset;
	__u64 size;
	struct ktrail_dump_ring at_first;
};

/**
 * struct ktrail_box_seal - vouches for the first so many bytes of a packet
 * @extent: the packet's. While it is open, how far it had come
 * @is_closed: 1 if it has no more
 * @events_crc: of the bytes from its header's end to the extent's limit
 * @unused: 0
 * @crc: of all before it
 */
struct ktrail_box_seal {
	struct ktrail_dump_extent extent;
	__u32 is_closed;
	__u32 events_crc;
	__u32 unused;
	__u32 crc;
};

/* Of the kernel's log. @time is on the trace's clock, and @text has no NUL. */
struct ktrail_box_line {
	__u64 time;
	char text[];
};

#endif
