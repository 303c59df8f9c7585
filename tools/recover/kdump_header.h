/* SPDX-License-Identifier: GPL-2.0 */
/* What ktrail must know of a compressed dump before libkdumpfile sees it. */
#ifndef KTRAIL_RECOVER_KDUMP_HEADER_H
#define KTRAIL_RECOVER_KDUMP_HEADER_H

#include "tools/recover/memory.h"

/* Bits of the header's status. A page's flags use those of the compressions. */
enum {
	KDUMP_ZLIB = 0x1,
	KDUMP_LZO = 0x2,
	KDUMP_SNAPPY = 0x4,
	KDUMP_UNFINISHED = 0x8,
	KDUMP_NO_VMEMMAP = 0x10,
	KDUMP_ZSTD = 0x20,
	KDUMP_KNOWN_BITS = 0x3f,
};

/**
 * struct kdump_header - checked, and in our byte order
 * @file: where it is from
 * @origin: the machine's names and the time of the crash, as they are stored
 * @is_swapped: the file has the other byte order
 * @is_part: makedumpfile --split wrote the file
 * @status: see above
 * @block_size: the unit in which memory is stored. The kernel's may be smaller
 * @descriptors: the offset of the table that locates each stored block
 * @first: the lowest address that the file covers
 * @end: the address after the highest
 * @memory_end: @end of the whole dump
 */
struct kdump_header {
	const struct dump_file *file;
	uint8_t origin[404];
	bool is_swapped;
	bool is_part;
	uint32_t status;
	uint32_t block_size;
	uint64_t descriptors;
	uint64_t first;
	uint64_t end;
	uint64_t memory_end;
};

/* Complains when it fails. */
bool kdump_header_read(struct kdump_header *header,
		       const struct dump_file *file);

#endif
