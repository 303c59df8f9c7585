// SPDX-License-Identifier: GPL-2.0
#include "src/base/memory.h"

#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/swap.h>
#include <linux/vmstat.h>

#include "src/base/host.h"

/* Set aside at boot. Like ZONE_MOVABLE, they hold only what can be moved. */
static unsigned long cma_pages __ro_after_init;

static void find_cma_total(char *line, void *unused)
{
	unsigned long kib;

	if (sscanf(line, "CmaTotal: %lu", &kib) == 1)
		cma_pages = kib >> (PAGE_SHIFT - 10);
}

int kt_memory_init(void)
{
	return kt_read_proc_lines("meminfo", find_cma_total, NULL);
}

static long cached_pages(struct zone *zone)
{
	return zone_page_state(zone, NR_ZONE_ACTIVE_FILE) +
	       zone_page_state(zone, NR_ZONE_INACTIVE_FILE);
}

/* What the kernel calls available, less the memory that only movable pages can use. */
static long available_pages(void)
{
	long used_cma = cma_pages - global_zone_page_state(NR_FREE_CMA_PAGES);
	long pages = si_mem_available(), cached = 0;
	int node, index;

	for_each_online_node(node) {
		for (index = 0; index < MAX_NR_ZONES; index++) {
			struct zone *zone = &NODE_DATA(node)->node_zones[index];

			if (index > ZONE_NORMAL) {
				pages -= zone_page_state(zone, NR_FREE_PAGES);
				pages -= cached_pages(zone);
			} else {
				pages -= zone_page_state(zone,
							 NR_FREE_CMA_PAGES);
				cached += cached_pages(zone);
			}
		}
	}
	/* Nothing tells how much of the page cache lies in CMA areas. */
	return pages - clamp(used_cma, 0L, cached);
}

/* Taking the last free page would push the next caller into OOM. */
static long reserved_pages(void)
{
	return min_t(long, nr_free_buffer_pages() / 16, SZ_128M >> PAGE_SHIFT);
}

bool kt_memory_is_short(void)
{
	/* Half, so that the largest buffers still leave room for their rules. */
	return available_pages() < reserved_pages() / 2;
}

atomic_long_t kt_nr_mapped_pages;

/* A 32-bit kernel has little room for mappings, and needs it for stacks and devices too. */
static bool has_address_space(u64 size)
{
#if BITS_PER_LONG == 32
	return size + PFN_PHYS(atomic_long_read(&kt_nr_mapped_pages)) <=
	       (VMALLOC_END - VMALLOC_START) / 4 * 3;
#else
	return size >> PAGE_SHIFT < INT_MAX;
#endif
}

bool kt_memory_is_affordable(u64 size)
{
	long spare = available_pages() - reserved_pages();

	return spare > 0 && size >> PAGE_SHIFT <= spare &&
	       has_address_space(size);
}
