/* SPDX-License-Identifier: GPL-2.0 */
/* Memory that lies uncompressed in a file, as ELF cores and raw images have it. */
#ifndef KTRAIL_RECOVER_SEGMENTS_H
#define KTRAIL_RECOVER_SEGMENTS_H

#include "tools/recover/memory.h"

/* The first @stored bytes of @size are at @offset. The rest are zeros. */
struct segment {
	uint64_t address;
	uint64_t size;
	uint64_t offset;
	uint64_t stored;
};

/*
 * Takes over @list, which is from malloc(). Segments may overlap and be in any
 * order, but must lie within the file and below ADDRESS_LIMIT. Complains and
 * returns NULL if they hold far more than the file does.
 */
struct memory *segments_open(const struct dump_file *file, struct segment *list,
			     size_t count);

#endif
