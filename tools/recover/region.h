/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the index pages of <ktrail/dump.h>, and reads the regions they list. */
#ifndef KTRAIL_RECOVER_REGION_H
#define KTRAIL_RECOVER_REGION_H

#include <ktrail/dump.h>

#include "tools/recover/memory.h"

#define ID_SIZE 16

/* An index page's header, checked and in our byte order. */
struct index_page {
	uint8_t boot_id[ID_SIZE];
	struct ktrail_dump_label label;
	uint64_t address;
	/* In a raw image, @address less the offset in the file. */
	uint64_t shift;
	uint64_t witness;
	uint32_t page_size;
	uint32_t first_page;
	uint8_t version;
	bool is_swapped;
};

/*
 * The index pages that were found of one region, in order: at least one. They list no frames
 * if its @bytes are at hand.
 */
struct region {
	struct memory *memory;
	const struct index_page *index;
	size_t nr_index_pages;
	const uint8_t *bytes;
};

/**
 * struct survey - what a scan found
 * @pages: for @regions
 * @nr_pages: how many
 * @regions: sorted by boot, session, kind, group and member
 * @nr_regions: how many
 * @is_incomplete: a complaint has told of index pages that could not be used
 */
struct survey {
	struct index_page *pages;
	size_t nr_pages;
	struct region *regions;
	size_t nr_regions;
	bool is_incomplete;
};

void survey_memory(struct survey *survey, struct memory *memory);
void survey_free(struct survey *survey);

static inline uint64_t region_size(const struct region *region)
{
	return (uint64_t)region->index->label.nr_pages *
	       region->index->page_size;
}

/* False if any of the bytes is outside the region, or not in the dump. */
bool region_read(const struct region *region, uint64_t offset, void *to,
		 size_t size);

#endif
