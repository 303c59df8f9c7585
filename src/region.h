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

/* Asked for each of the smaller things that a caller can pile up. */
bool memory_is_short(void);

/* Can the machine spare this much without coming near the OOM killer? */
bool region_is_affordable(u64 size);

/* On failure, nothing is left to free. */
int region_alloc(struct region *region, u64 size, int node);
void region_free(struct region *region);

/* Shows the region to crash recovery, or hides it. Fills in the page count. */
void region_mark(struct region *region, struct ktrail_dump_label label);
void region_unmark(struct region *region);

#endif
