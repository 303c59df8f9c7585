/* SPDX-License-Identifier: GPL-2.0 */
/* Zeroed memory that can be mapped, and found in a crash dump. All sleeps. */
#ifndef KTRAIL_REGION_H
#define KTRAIL_REGION_H

#include <linux/types.h>

#include <ktrail/dump.h>

struct region {
	void *base;
	/* The pages behind @base, then the index pages. */
	struct page **pages;
	size_t nr_pages;
};

/*
 * On failure, nothing is left to free. Only a small region that replaces another
 * may go without @keeps_reserve, which is to ask memory_is_affordable().
 */
int region_alloc(struct region *region, u64 size, int node, bool keeps_reserve);
void region_free(struct region *region);

/* Shows the region to crash recovery, or hides it. Fills in the page count. */
void region_mark(struct region *region, struct ktrail_dump_label label);
void region_unmark(struct region *region);

#endif
