// SPDX-License-Identifier: GPL-2.0
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "src/base/compat/compat.h"
#include "src/base/host.h"
#include "src/base/memory.h"

#define FRAMES_PER_INDEX \
	((PAGE_SIZE - sizeof(struct ktrail_dump_index)) / sizeof(u64))

/* Tries hard, but fails quietly rather than call the OOM killer. */
#define REGION_GFP \
	(GFP_KERNEL | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/*
 * Tells a dump's reader that a region is of the boot that crashed. The regions
 * of an earlier one survive in free pages, but each boot puts the per-CPU areas
 * and their neighbours in much the same place, and clears them.
 */
static DEFINE_PER_CPU(uuid_t, witness) __aligned(sizeof(uuid_t));

static size_t nr_index_pages(const struct region *region)
{
	return DIV_ROUND_UP(region->nr_pages, FRAMES_PER_INDEX);
}

static size_t nr_all_pages(const struct region *region)
{
	return region->nr_pages + nr_index_pages(region);
}

static struct page *index_page(const struct region *region, size_t number)
{
	return region->pages[region->nr_pages + number];
}

/* Among @pages, the first that is the region's to allocate. */
static size_t first_own_page(const struct region *region)
{
	return region->lent_frame ? region->nr_pages : 0;
}

static void free_region_pages(struct region *region)
{
	size_t i;

	if (!region->pages)
		return;
	for (i = first_own_page(region);
	     i < nr_all_pages(region) && region->pages[i]; i++) {
		__free_page(region->pages[i]);
		cond_resched();
	}
	kvfree(region->pages);
}

static int alloc_region_pages(struct region *region, int node,
			      bool keeps_reserve)
{
	size_t total = nr_all_pages(region);
	size_t i;

	region->pages = kvcalloc(total, sizeof(*region->pages),
				 GFP_KERNEL | __GFP_NOWARN);
	if (!region->pages)
		return -ENOMEM;

	for (i = first_own_page(region); i < total; i++) {
		/* Check again as we go, since others allocate too. */
		if (keeps_reserve && i % FRAMES_PER_INDEX == 0 &&
		    !kt_memory_is_affordable((u64)(total - i) << PAGE_SHIFT))
			return -ENOMEM;
		if (fatal_signal_pending(current))
			return -EINTR;

		region->pages[i] = alloc_pages_node(node, REGION_GFP, 0);
		if (!region->pages[i])
			return -ENOMEM;
		cond_resched();
	}
	return 0;
}

int kt_region_alloc(struct region *region, u64 size, int node,
		    bool keeps_reserve)
{
	int error;

	if (keeps_reserve && !kt_memory_is_affordable(size))
		return -ENOMEM;

	*region = (struct region){ .nr_pages = PFN_UP(size) };
	error = alloc_region_pages(region, node, keeps_reserve);
	if (!error) {
		region->base = vmap(region->pages, region->nr_pages, VM_MAP,
				    PAGE_KERNEL);
		if (region->base) {
			atomic_long_add(region->nr_pages, &kt_nr_mapped_pages);
			return 0;
		}
		error = -ENOMEM;
	}

	free_region_pages(region);
	return error;
}

int kt_region_borrow(struct region *region, void *base, phys_addr_t address,
		     size_t size)
{
	int error;

	*region = (struct region){ .base = base,
				   .nr_pages = PFN_UP(size),
				   .lent_frame = PHYS_PFN(address) };
	error = alloc_region_pages(region, NUMA_NO_NODE, false);
	if (error)
		free_region_pages(region);
	return error;
}

void kt_region_free(struct region *region)
{
	kt_region_unmark(region);
	if (!region->lent_frame) {
		vunmap(region->base);
		atomic_long_sub(region->nr_pages, &kt_nr_mapped_pages);
	}
	free_region_pages(region);
}

/* Returns the physical address, or 0 for no witness. */
static u64 place_witness(void)
{
	uuid_t *copy = per_cpu_ptr(&witness, cpumask_first(cpu_possible_mask));

	/* Without SMP it is ordinary module data, which no later boot clears. */
	if (!IS_ENABLED(CONFIG_SMP) || uuid_is_null(&kt_boot_mark))
		return 0;

	uuid_copy(copy, &kt_boot_mark);
	if (is_vmalloc_addr(copy))
		return PFN_PHYS(vmalloc_to_pfn(copy)) + offset_in_page(copy);
	return virt_to_phys(copy);
}

static void write_index(struct region *region, size_t number,
			const struct ktrail_dump_label *label)
{
	struct page *page = index_page(region, number);
	struct ktrail_dump_index *index = page_address(page);
	size_t summed = offsetof(struct ktrail_dump_index, version);
	size_t first = number * FRAMES_PER_INDEX;
	size_t i;

	index->version = KTRAIL_DUMP_VERSION;
	index->page_size = PAGE_SIZE;
	index->first_page = first;
	index->own_frame = page_to_pfn(page);
	export_uuid(index->boot_id, &kt_boot_mark);
	index->label = *label;
	index->witness = place_witness();
	for (i = 0; i < FRAMES_PER_INDEX && first + i < region->nr_pages; i++)
		index->frames[i] =
			region->lent_frame ?
				region->lent_frame + first + i :
				page_to_pfn(region->pages[first + i]);

	index->crc = zlib_crc32(0, (u8 *)index + summed, PAGE_SIZE - summed);
	memcpy(index->mark, KTRAIL_DUMP_MARK, sizeof(index->mark));
}

void kt_region_mark(struct region *region, struct ktrail_dump_label label)
{
	size_t i;

	label.nr_pages = region->nr_pages;
	for (i = 0; i < nr_index_pages(region); i++) {
		write_index(region, i, &label);
		cond_resched();
	}
}

void kt_region_unmark(struct region *region)
{
	size_t i;

	for (i = 0; i < nr_index_pages(region); i++)
		memzero_explicit(page_address(index_page(region, i)),
				 sizeof(struct ktrail_dump_index));
}
