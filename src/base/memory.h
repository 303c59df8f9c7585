/* SPDX-License-Identifier: GPL-2.0 */
/* How much memory the tracer may take, and the regions in which it takes it. */
#ifndef KTRAIL_BASE_MEMORY_H
#define KTRAIL_BASE_MEMORY_H

#include <linux/atomic.h>
#include <linux/types.h>

#include <ktrail/dump.h>

int kt_memory_init(void);

/* Check this before each small allocation that a caller could pile up. */
bool kt_memory_is_short(void);

/* Those of all regions. */
extern atomic_long_t kt_nr_mapped_pages;

/* Can the machine spare this much without coming near the OOM killer? */
bool kt_memory_is_affordable(u64 size);

/* Zeroed memory that can be mapped, and found in a crash dump. All calls sleep. */
struct region {
	void *base;
	/* The pages behind @base, then the index pages. */
	struct page **pages;
	size_t nr_pages;
	/* If @base is lent memory, which may have no struct page: its first frame. Else 0. */
	unsigned long lent_frame;
};

/*
 * On failure, nothing is left to free. With @keeps_reserve, the size must be
 * affordable. Only a small region that replaces another may go without that.
 */
int kt_region_alloc(struct region *region, u64 size, int node,
		    bool keeps_reserve);

/* Makes one of zeroed memory that the caller keeps. It cannot be mapped to user space. */
int kt_region_borrow(struct region *region, void *base, phys_addr_t address,
		     size_t size);
void kt_region_free(struct region *region);

/* Shows the region to crash recovery, or hides it. Fills in the page count. */
void kt_region_mark(struct region *region, struct ktrail_dump_label label);
void kt_region_unmark(struct region *region);

#endif
