// SPDX-License-Identifier: GPL-2.0
/*
 * The compressed and filtered format of makedumpfile, which QEMU writes too.
 *
 * libkdumpfile reads it, but its release 0.5.1 trusts the file. It overruns a
 * buffer if a page's descriptor claims more than a page, and gives zeros for
 * what lies past the file's end. It is never asked for such pages.
 */
#include <libkdumpfile/kdumpfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/recover/memory.h"
#include "tools/recover/progress.h"

/* The library's default is 1024, however large the pages. */
#define CACHED_PAGES 16

/* Beyond these, the last gap grows to cover all further ones. */
#define MAX_GAPS 65536

/* Where the header of a 32-bit and of a 64-bit machine has its struct shape. */
static const off_t shape_offsets[] = { 416, 428 };

/* Blocks of a page: the header, the sub-header, the bitmaps. Then descriptors. */
struct shape {
	uint32_t block_size;
	uint32_t sub_header_blocks;
	uint32_t bitmap_blocks;
};

struct descriptor {
	uint64_t offset;
	uint32_t size;
	uint32_t unused[3];
};

/* Addresses whose descriptors are missing or wrong. */
struct gap {
	uint64_t first;
	uint64_t end;
};

struct kdump_file {
	/* First, so that a pointer to it is one to the whole. */
	struct memory memory;
	const char *name;
	kdump_ctx_t *library;
	kdump_bmp_t *stored;
	kdump_num_t page_size;
	uint64_t nr_pages;
	size_t nr_gaps;
	struct gap gaps[MAX_GAPS];
};

static int compare_gaps(const void *left, const void *right)
{
	const struct gap *a = left, *b = right;

	return a->end <= b->first ? -1 : a->first >= b->end;
}

static bool read_memory(struct memory *memory, uint64_t address, void *to,
			size_t size)
{
	struct kdump_file *file = (struct kdump_file *)memory;
	struct gap wanted = { address, address + size };

	return !bsearch(&wanted, file->gaps, file->nr_gaps, sizeof(wanted),
			compare_gaps) &&
	       kdump_read(file->library, KDUMP_MACHPHYSADDR, address, to,
			  &size) == KDUMP_OK;
}

/* Finds the next pages that the file has, from @first on. */
static bool next_run(struct kdump_file *file, kdump_addr_t *first,
		     kdump_addr_t *end)
{
	if (kdump_bmp_find_set(file->stored, first) != KDUMP_OK)
		return false;
	*end = *first;
	return kdump_bmp_find_clear(file->stored, end) == KDUMP_OK &&
	       *end > *first && *end < ADDRESS_LIMIT / file->page_size;
}

static void scan_memory(struct memory *memory, visit_fn *visit, void *context)
{
	struct kdump_file *file = (struct kdump_file *)memory;
	uint64_t size = file->page_size, done = 0, unreadable = 0;
	uint8_t *page = allocated(malloc(size));

	for (kdump_addr_t frame = 0, end; next_run(file, &frame, &end);) {
		for (; frame < end; frame++) {
			progress_show("Scanning", done++ * size,
				      file->nr_pages * size);
			if (read_memory(memory, frame * size, page, size))
				visit(context, frame * size, page, size);
			else
				unreadable++;
		}
	}
	progress_erase();
	free(page);

	if (unreadable) {
		complain("%s is cut short or damaged: %" PRIu64
			 " of its %" PRIu64 " pages cannot be read",
			 file->name, unreadable, file->nr_pages);
		memory->is_damaged = true;
	}
}

/* Not kdump_free(), which in 0.5.1 uses memory that it has freed. */
static void close_memory(struct memory *memory)
{
	free(memory);
}

/* Returns where the descriptors begin, or 0 if that is in doubt. */
static uint64_t find_descriptors(const struct kdump_file *file, int fd)
{
	kdump_ctx_t *library = file->library;
	uint64_t blocks = 0;

	for (size_t i = 0; i < ARRAY_SIZE(shape_offsets); i++) {
		struct shape shape;

		if (pread(fd, &shape, sizeof(shape), shape_offsets[i]) !=
			    sizeof(shape) ||
		    kdump_d32toh(library, shape.block_size) != file->page_size)
			continue;
		if (blocks)
			return 0;
		blocks = UINT64_C(1) +
			 kdump_d32toh(library, shape.sub_header_blocks) +
			 kdump_d32toh(library, shape.bitmap_blocks);
	}
	return blocks * file->page_size;
}

static bool next_is_sound(const struct kdump_file *file, FILE *descriptors,
			  uint64_t file_size)
{
	struct descriptor next;
	uint64_t offset, size;

	if (!fread(&next, sizeof(next), 1, descriptors))
		return false;
	offset = kdump_d64toh(file->library, next.offset);
	size = kdump_d32toh(file->library, next.size);
	return size <= file->page_size && offset <= file_size &&
	       size <= file_size - offset;
}

static void add_gap(struct kdump_file *file, uint64_t address)
{
	if (!file->nr_gaps || (file->gaps[file->nr_gaps - 1].end != address &&
			       file->nr_gaps < MAX_GAPS))
		file->gaps[file->nr_gaps++].first = address;
	file->gaps[file->nr_gaps - 1].end = address + file->page_size;
}

static bool find_gaps(struct kdump_file *file, const struct dump_file *dump)
{
	uint64_t start = find_descriptors(file, dump->fd);
	FILE *descriptors;

	if (!start || start > dump->size ||
	    lseek(dump->fd, start, SEEK_SET) < 0)
		return false;

	descriptors = allocated(fdopen(dup(dump->fd), "r"));
	for (kdump_addr_t frame = 0, end; next_run(file, &frame, &end);) {
		for (; frame < end; frame++, file->nr_pages++) {
			if (!next_is_sound(file, descriptors, dump->size))
				add_gap(file, frame * file->page_size);
		}
	}
	fclose(descriptors);
	return true;
}

static bool read_headers(struct kdump_file *file, int fd)
{
	kdump_attr_t stored = { .type = KDUMP_BITMAP };
	kdump_ctx_t *library = file->library;

	/* Mapped pieces would stay resident, and fault where the file is cut. */
	if (kdump_set_number_attr(library, KDUMP_ATTR_FILE_MMAP_POLICY,
				  KDUMP_MMAP_NEVER) ||
	    kdump_set_number_attr(library, "cache.size", CACHED_PAGES) ||
	    kdump_open_fd(library, fd) ||
	    kdump_get_number_attr(library, KDUMP_ATTR_PAGE_SIZE,
				  &file->page_size) ||
	    kdump_get_attr(library, KDUMP_ATTR_FILE_PAGEMAP, &stored))
		return false;

	file->stored = stored.val.bitmap;
	return file->page_size >= MIN_PAGE_SIZE &&
	       file->page_size <= MAX_PAGE_SIZE;
}

struct memory *kdump_file_open(const struct dump_file *dump)
{
	struct kdump_file *file = allocated(calloc(1, sizeof(*file)));

	file->memory = (struct memory){
		.scan = scan_memory,
		.read = read_memory,
		.close = close_memory,
	};
	file->name = dump->name;
	file->library = allocated(kdump_new());
	if (read_headers(file, dump->fd) && find_gaps(file, dump))
		return &file->memory;

	complain("%s is cut or damaged in its headers: %s", dump->name,
		 kdump_get_err(file->library) ?: "impossible sizes");
	close_memory(&file->memory);
	return NULL;
}
