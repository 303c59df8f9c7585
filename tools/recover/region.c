// SPDX-License-Identifier: GPL-2.0
#include "tools/recover/region.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "tools/command.h"

#define MARK_SIZE (sizeof(KTRAIL_DUMP_MARK) - 1)
#define MAX_VERSION 255

/* Each lists about 2 MiB of rings, or more. */
#define MAX_INDEX_PAGES (1 << 18)

struct search {
	struct survey *survey;
	struct memory *memory;
	uint64_t nr_damaged;
	uint64_t nr_surplus;
	uint32_t newer_version;
	uint8_t page[MAX_PAGE_SIZE];
};

static size_t frames_offset(const struct index_page *page)
{
	return page->version == 1 ?
		       offsetof(struct ktrail_dump_index, witness) :
		       offsetof(struct ktrail_dump_index, frames);
}

static uint32_t frames_per_page(const struct index_page *page)
{
	return (page->page_size - frames_offset(page)) / sizeof(uint64_t);
}

static struct index_page decode(const struct ktrail_dump_index *stored,
				bool is_swapped)
{
	struct index_page page = {
		.label = stored->label,
		.page_size = order32(is_swapped, stored->page_size),
		.first_page = order32(is_swapped, stored->first_page),
		.version = order32(is_swapped, stored->version),
		.is_swapped = is_swapped,
	};

	memcpy(page.boot_id, stored->boot_id, ID_SIZE);
	page.label.kind = order32(is_swapped, page.label.kind);
	page.label.group = order32(is_swapped, page.label.group);
	page.label.member = order32(is_swapped, page.label.member);
	page.label.nr_pages = order32(is_swapped, page.label.nr_pages);
	page.address = order64(is_swapped, stored->own_frame) * page.page_size;
	if (page.version > 1)
		page.witness = order64(is_swapped, stored->witness);
	return page;
}

static bool has_page_size(const struct index_page *page)
{
	return page->page_size >= MIN_PAGE_SIZE &&
	       page->page_size <= MAX_PAGE_SIZE && powerof2(page->page_size);
}

/*
 * Memory holds copies: in a cached older dump, say, or as a virtual machine's
 * memory. Their lists of frames would lead to the wrong pages.
 */
static bool may_be_original(const struct search *search,
			    const struct index_page *page, uint64_t found_at)
{
	if (!search->memory->is_raw)
		return page->address == found_at;
	return page->address >= found_at && page->address < ADDRESS_LIMIT &&
	       (page->address - found_at) % RAW_SHIFT_UNIT == 0;
}

static bool has_right_sum(struct search *search, const struct index_page *page,
			  uint64_t found_at, uint32_t crc)
{
	size_t summed = offsetof(struct ktrail_dump_index, version);

	return search->memory->read(search->memory, found_at, search->page,
				    page->page_size) &&
	       crc32(0, search->page + summed, page->page_size - summed) == crc;
}

static bool is_consistent(const struct index_page *page)
{
	return page->first_page < page->label.nr_pages &&
	       page->first_page % frames_per_page(page) == 0 &&
	       page->witness < ADDRESS_LIMIT;
}

/* For a page whose version or size is nonsense, in any order and size. */
static bool names_own_place(const struct search *search,
			    const struct ktrail_dump_index *stored,
			    uint64_t found_at)
{
	for (uint64_t size = MIN_PAGE_SIZE; size <= MAX_PAGE_SIZE; size *= 2) {
		for (int is_swapped = 0; is_swapped <= 1; is_swapped++) {
			uint64_t frame = order64(is_swapped, stored->own_frame);
			struct index_page page = { .address = frame * size };

			if (frame < ADDRESS_LIMIT / size &&
			    may_be_original(search, &page, found_at))
				return true;
		}
	}
	return false;
}

static void keep(struct search *search, const struct index_page *page)
{
	struct survey *survey = search->survey;

	if (survey->nr_pages == MAX_INDEX_PAGES) {
		search->nr_surplus++;
		return;
	}
	if (powerof2(survey->nr_pages))
		survey->pages = allocated(
			reallocarray(survey->pages, 2 * survey->nr_pages ?: 1,
				     sizeof(*page)));
	survey->pages[survey->nr_pages++] = *page;
}

static void examine(struct search *search, uint64_t found_at)
{
	uint64_t nr_failed_reads = search->memory->nr_failed_reads;
	struct ktrail_dump_index stored;
	struct index_page page;
	bool is_swapped, is_original;
	uint32_t version;

	if (!search->memory->read(search->memory, found_at, &stored,
				  sizeof(stored)))
		return;

	is_swapped = stored.version > MAX_VERSION;
	version = order32(is_swapped, stored.version);
	page = decode(&stored, is_swapped);

	/* The mark is also in ktrail's own code, which may begin a page with it. */
	if (!version || version > MAX_VERSION || !has_page_size(&page)) {
		search->nr_damaged +=
			names_own_place(search, &stored, found_at);
		return;
	}

	page.shift = page.address - found_at;
	is_original = may_be_original(search, &page, found_at);

	/* A copy has the right sum. A damaged original may name any place. */
	if (version > KTRAIL_DUMP_VERSION) {
		if (is_original)
			search->newer_version = version;
	} else if (!has_right_sum(search, &page, found_at,
				  order32(is_swapped, stored.crc)) ||
		   !is_consistent(&page)) {
		/* A page that the system failed to read may be sound. */
		if (search->memory->nr_failed_reads == nr_failed_reads)
			search->nr_damaged++;
	} else if (is_original) {
		keep(search, &page);
	}
}

static void look_for_marks(void *context, uint64_t address,
			   const uint8_t *bytes, size_t size)
{
	for (size_t at = 0; at + MARK_SIZE <= size; at += MIN_PAGE_SIZE) {
		if (!memcmp(bytes + at, KTRAIL_DUMP_MARK, MARK_SIZE))
			examine(context, address + at);
	}
}

/* The smallest shift on each side is the image's. Other pages are copies. */
static void place_raw_image(struct survey *survey, struct memory *memory)
{
	uint64_t shifts[2] = { RAW_SHIFT_UNKNOWN, RAW_SHIFT_UNKNOWN };
	struct index_page *pages = survey->pages;
	size_t kept = 0;

	for (size_t i = 0; i < survey->nr_pages; i++) {
		uint64_t *shift = &shifts[pages[i].address >= RAW_LINE];

		*shift = MIN(*shift, pages[i].shift);
	}
	for (size_t i = 0; i < survey->nr_pages; i++) {
		if (pages[i].shift == shifts[pages[i].address >= RAW_LINE])
			pages[kept++] = pages[i];
	}
	survey->nr_pages = kept;
	raw_image_place(memory, shifts[0], shifts[1]);
}

static int compare_regions(const struct index_page *a,
			   const struct index_page *b)
{
	int order = memcmp(a->boot_id, b->boot_id, ID_SIZE);

	order = order ?:
			memcmp(a->label.trace_uuid, b->label.trace_uuid,
			       ID_SIZE);
	order = order ?: compare_numbers(a->label.kind, b->label.kind);
	order = order ?: compare_numbers(a->label.group, b->label.group);
	return order ?: compare_numbers(a->label.member, b->label.member);
}

static int compare_pages(const void *left, const void *right)
{
	const struct index_page *a = left, *b = right;

	return compare_regions(a, b) ?:
		       compare_numbers(a->first_page, b->first_page);
}

static void group_into_regions(struct survey *survey, struct memory *memory)
{
	struct region *region = NULL;

	if (!survey->nr_pages)
		return;

	qsort(survey->pages, survey->nr_pages, sizeof(*survey->pages),
	      compare_pages);
	survey->regions = allocated(calloc(survey->nr_pages, sizeof(*region)));
	for (size_t i = 0; i < survey->nr_pages; i++) {
		const struct index_page *page = &survey->pages[i];

		if (!region || compare_regions(region->index, page)) {
			region = &survey->regions[survey->nr_regions++];
			region->memory = memory;
			region->index = page;
		}
		region->nr_index_pages++;
	}
}

static bool report_unused(const struct search *search)
{
	if (search->nr_damaged)
		complain("left out %" PRIu64
			 " damaged index page%s, each of a ring or of metadata",
			 search->nr_damaged, plural(search->nr_damaged));
	if (search->nr_surplus)
		complain("left out all index pages after the first %d",
			 MAX_INDEX_PAGES);
	if (search->newer_version)
		complain("left out sessions in layout version %" PRIu32
			 ", which need a newer ktrail command",
			 search->newer_version);
	return search->nr_damaged || search->nr_surplus ||
	       search->newer_version;
}

void survey_memory(struct survey *survey, struct memory *memory)
{
	struct search *search = allocated(calloc(1, sizeof(*search)));

	*survey = (struct survey){};
	search->survey = survey;
	search->memory = memory;
	memory->scan(memory, look_for_marks, search);
	survey->is_incomplete = report_unused(search);
	free(search);

	if (memory->is_raw)
		place_raw_image(survey, memory);
	group_into_regions(survey, memory);
}

void survey_free(struct survey *survey)
{
	free(survey->regions);
	free(survey->pages);
}

static int locate(const void *key, const void *element)
{
	const uint64_t *number = key;
	const struct index_page *page = element;

	if (*number < page->first_page)
		return -1;
	return *number - page->first_page >= frames_per_page(page);
}

static bool find_page(const struct region *region, uint64_t number,
		      uint64_t *address)
{
	const struct index_page *page = bsearch(&number, region->index,
						region->nr_index_pages,
						sizeof(*page), locate);
	uint64_t frame, entry;

	if (!page)
		return false;

	entry = frames_offset(page) +
		(number - page->first_page) * sizeof(frame);
	if (!region->memory->read(region->memory, page->address + entry, &frame,
				  sizeof(frame)))
		return false;

	frame = order64(page->is_swapped, frame);
	*address = frame * page->page_size;
	return frame < ADDRESS_LIMIT / page->page_size;
}

bool region_read(const struct region *region, uint64_t offset, void *to,
		 size_t size)
{
	uint32_t page_size = region->index->page_size;

	if (offset > region_size(region) || size > region_size(region) - offset)
		return false;
	if (region->bytes)
		return memcpy(to, region->bytes + offset, size);

	while (size) {
		size_t within = offset % page_size;
		size_t piece = MIN(size, page_size - within);
		uint64_t address;

		if (!find_page(region, offset / page_size, &address) ||
		    !region->memory->read(region->memory, address + within, to,
					  piece))
			return false;
		offset += piece;
		to += piece;
		size -= piece;
	}
	return true;
}
