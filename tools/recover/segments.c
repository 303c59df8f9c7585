// SPDX-License-Identifier: GPL-2.0
#include "tools/recover/segments.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/progress.h"

/* Stays in the CPU's cache. */
#define SCAN_BLOCK (128 * 1024)

struct segments {
	/* First, so that a pointer to it is one to the whole. */
	struct memory memory;
	struct dump_file file;
	/* In rising order, and apart. */
	struct segment *list;
	size_t count;
};

static int locate(const void *key, const void *element)
{
	const uint64_t *address = key;
	const struct segment *segment = element;

	if (*address < segment->address)
		return -1;
	return *address - segment->address >= segment->size;
}

static bool read_memory(struct memory *memory, uint64_t address, void *to,
			size_t size)
{
	struct segments *all = (struct segments *)memory;

	while (size) {
		const struct segment *segment =
			bsearch(&address, all->list, all->count,
				sizeof(*segment), locate);
		uint64_t within;
		size_t piece;

		if (!segment)
			return false;

		within = address - segment->address;
		if (within < segment->stored) {
			piece = MIN(size, segment->stored - within);
			if (!read_file(all->file.fd, segment->offset + within,
				       to, piece)) {
				note_failed_read(memory, &all->file);
				return false;
			}
		} else {
			piece = MIN(size, segment->size - within);
			memset(to, 0, piece);
		}
		address += piece;
		to += piece;
		size -= piece;
	}
	return true;
}

/* The size of a sparse file's hole at @offset, in whole pages. */
static uint64_t hole_size(const struct dump_file *file, uint64_t offset)
{
	off_t data = lseek(file->fd, offset, SEEK_DATA);

	if (data < 0)
		data = errno == ENXIO ? file->size : offset;
	return (MAX((uint64_t)data, offset) - offset) / MIN_PAGE_SIZE *
	       MIN_PAGE_SIZE;
}

struct scan {
	visit_fn *visit;
	void *context;
	uint64_t done;
	uint64_t total;
	uint8_t block[SCAN_BLOCK];
};

static void scan_segment(struct segments *all, const struct segment *segment,
			 struct scan *scan)
{
	const struct dump_file *file = &all->file;
	uint64_t at = -segment->address % MIN_PAGE_SIZE;

	while ((at += hole_size(file, segment->offset + at)) <
	       segment->stored) {
		size_t size = MIN(SCAN_BLOCK, segment->stored - at);

		progress_show("Scanning", scan->done + at, scan->total);
		if (read_file(file->fd, segment->offset + at, scan->block,
			      size))
			scan->visit(scan->context, segment->address + at,
				    scan->block, size);
		else
			note_failed_read(&all->memory, file);
		at += size;
	}
	scan->done += segment->stored;
}

static uint64_t stored_size(const struct segments *all)
{
	uint64_t size = 0;

	for (size_t i = 0; i < all->count; i++)
		size += all->list[i].stored;
	return size;
}

static void scan_memory(struct memory *memory, visit_fn *visit, void *context)
{
	struct segments *all = (struct segments *)memory;
	struct scan *scan = allocated(calloc(1, sizeof(*scan)));

	scan->visit = visit;
	scan->context = context;
	scan->total = stored_size(all);

	posix_fadvise(all->file.fd, 0, 0, POSIX_FADV_SEQUENTIAL);
	for (size_t i = 0; i < all->count; i++)
		scan_segment(all, &all->list[i], scan);
	progress_erase();
	free(scan);
}

static void close_memory(struct memory *memory)
{
	struct segments *all = (struct segments *)memory;

	free(all->list);
	free(all);
}

static int compare_segments(const void *left, const void *right)
{
	const struct segment *a = left, *b = right;

	return compare_numbers(a->address, b->address);
}

/* /proc/vmcore lists the kernel's own image twice. */
static void sort_and_trim(struct segments *all, size_t count)
{
	uint64_t end = 0;

	qsort(all->list, count, sizeof(*all->list), compare_segments);
	all->count = 0;
	for (size_t i = 0; i < count; i++) {
		struct segment segment = all->list[i];
		uint64_t overlap = end - MIN(end, segment.address);

		if (overlap >= segment.size)
			continue;
		segment.address += overlap;
		segment.size -= overlap;
		segment.offset += MIN(overlap, segment.stored);
		segment.stored -= MIN(overlap, segment.stored);
		end = segment.address + segment.size;
		all->list[all->count++] = segment;
	}
}

struct memory *segments_open(const struct dump_file *file, struct segment *list,
			     size_t count)
{
	struct segments *all = allocated(malloc(sizeof(*all)));

	*all = (struct segments){
		.memory = { .scan = scan_memory,
			    .read = read_memory,
			    .close = close_memory },
		.file = *file,
		.list = list,
	};
	sort_and_trim(all, count);
	if (stored_size(all) <= 2 * file->size)
		return &all->memory;

	/* The scan would read the file over and over. */
	complain("%s is damaged: its segments lie on top of each other",
		 file->name);
	close_memory(&all->memory);
	return NULL;
}

struct memory *raw_image_open(const struct dump_file *file)
{
	struct segment *sides = allocated(calloc(2, sizeof(*sides)));
	struct memory *memory;

	sides[0].size = sides[0].stored = MIN(file->size, ADDRESS_LIMIT);
	memory = segments_open(file, sides, 1);
	memory->is_raw = true;
	return memory;
}

/* What the file has of the memory from @first to @end. */
static struct segment raw_side(const struct dump_file *file, uint64_t first,
			       uint64_t end, uint64_t shift)
{
	first = MAX(first, shift);
	if (first >= end || first - shift >= file->size)
		return (struct segment){};

	end = MIN(end, file->size + shift);
	return (struct segment){ first, end - first, first - shift,
				 end - first };
}

void raw_image_place(struct memory *memory, uint64_t low_shift,
		     uint64_t high_shift)
{
	struct segments *all = (struct segments *)memory;

	/* Kernels allocate high memory first, so a side unused has no hole. */
	if (high_shift == RAW_SHIFT_UNKNOWN)
		high_shift = low_shift;
	/* Else there is no telling a hole below the line from a late start. */
	if (!high_shift)
		low_shift = 0;

	all->list[0] = raw_side(&all->file, 0, RAW_LINE, low_shift);
	all->list[1] =
		raw_side(&all->file, RAW_LINE, ADDRESS_LIMIT, high_shift);
	sort_and_trim(all, 2);
}
