// SPDX-License-Identifier: GPL-2.0
/*
 * The compressed and filtered format of makedumpfile, which QEMU writes too.
 *
 * libkdumpfile reads it, but its release 0.5.1 trusts the file. It overruns a
 * buffer if a page's descriptor claims more than a page, and gives zeros for
 * what lies past the file's end. It is never asked for such pages. Nor is
 * kdump_free() called, which in that release uses memory that it has freed.
 */
#include "tools/recover/kdump_file.h"

#include <errno.h>
#include <libkdumpfile/kdumpfile.h>
#include <stdlib.h>

#include "tools/command.h"
#include "tools/progress.h"

/* The library's default is 1024, however large the pages. */
#define CACHED_PAGES 16

/* Beyond these, the last gap grows to cover all further ones. */
#define MAX_GAPS 65536

#define DESCRIPTORS_PER_READ 512

struct descriptor {
	uint64_t offset;
	uint32_t size;
	uint32_t flags;
	uint64_t unused;
};

/* Addresses whose descriptors are missing or wrong. */
struct gap {
	uint64_t first;
	uint64_t end;
};

struct kdump_file {
	const struct kdump_header *header;
	const struct dump_file *dump;
	struct memory *memory;
	kdump_ctx_t *library;
	kdump_bmp_t *stored;
	uint64_t nr_pages;
	size_t nr_gaps;
	struct gap *gaps;
};

static int compare_gaps(const void *left, const void *right)
{
	const struct gap *a = left, *b = right;

	return a->end <= b->first ? -1 : a->first >= b->end;
}

static void report_compression(const struct kdump_file *file, uint32_t flags)
{
	const char *name = flags & ~KDUMP_KNOWN_BITS ? "a newer method" :
			   flags & KDUMP_ZSTD	     ? "zstd" :
			   flags & KDUMP_SNAPPY	     ? "snappy" :
			   flags & KDUMP_LZO	     ? "LZO" :
						       "zlib";

	progress_erase();
	complain(
		"%s is compressed with %s, which this machine's libkdumpfile lacks. Use a build of that library that has it",
		file->dump->name, name);
}

/* On failure, errno is ENODATA if the file lacks the bytes or has them wrong. */
static bool read_pages(struct kdump_file *file, uint64_t address, void *to,
		       size_t size)
{
	struct gap wanted = { address, address + size };
	kdump_status status = KDUMP_ERR_CORRUPT;

	errno = 0;
	if (!file->nr_gaps || !bsearch(&wanted, file->gaps, file->nr_gaps,
				       sizeof(wanted), compare_gaps))
		status = kdump_read(file->library, KDUMP_MACHPHYSADDR, address,
				    to, &size);
	if (status == KDUMP_OK)
		return true;

	if (status == KDUMP_ERR_NOTIMPL) {
		report_compression(file, file->header->status);
		exit(STATUS_FAILED);
	}
	/* The library calls a page corrupt if zlib or zstd gets no memory. */
	if (!is_system_fault(errno))
		errno = ENODATA;
	return false;
}

bool kdump_file_read(struct kdump_file *file, uint64_t address, void *to,
		     size_t size)
{
	if (read_pages(file, address, to, size))
		return true;
	if (errno != ENODATA)
		note_failed_read(file->memory, file->dump);
	return false;
}

/* Finds the next pages that the file has, from @first on. */
static bool next_run(struct kdump_file *file, kdump_addr_t *first,
		     kdump_addr_t *end)
{
	if (kdump_bmp_find_set(file->stored, first) != KDUMP_OK)
		return false;
	*end = *first;
	return kdump_bmp_find_clear(file->stored, end) == KDUMP_OK &&
	       *end > *first && *end < ADDRESS_LIMIT / file->header->block_size;
}

void kdump_file_scan(struct kdump_file *file, visit_fn *visit, void *context)
{
	uint64_t size = file->header->block_size, done = 0, nr_damaged = 0;
	uint8_t *page = allocated(malloc(size));

	for (kdump_addr_t frame = 0, end; next_run(file, &frame, &end);) {
		for (; frame < end; frame++) {
			progress_show("Scanning", done++ * size,
				      file->nr_pages * size);
			if (read_pages(file, frame * size, page, size))
				visit(context, frame * size, page, size);
			else if (errno == ENODATA)
				nr_damaged++;
			else
				note_failed_read(file->memory, file->dump);
		}
	}
	progress_erase();
	free(page);

	if (nr_damaged) {
		complain("%s is cut short or damaged: %" PRIu64
			 " of its %" PRIu64 " pages cannot be read",
			 file->dump->name, nr_damaged, file->nr_pages);
		file->memory->is_damaged = true;
	}
}

/* Goes through the descriptors, of which each stored page has one, in order. */
struct table {
	uint64_t offset;
	size_t next;
	size_t count;
	struct descriptor batch[DESCRIPTORS_PER_READ];
};

/* Past the file's end, gives a descriptor of no bytes. */
static bool next_descriptor(const struct kdump_file *file, struct table *table,
			    struct descriptor *next)
{
	bool is_swapped = file->header->is_swapped;

	if (table->next == table->count) {
		table->next = 0;
		table->count =
			MIN(DESCRIPTORS_PER_READ,
			    (file->dump->size - table->offset) / sizeof(*next));
		if (!read_file(file->dump->fd, table->offset, table->batch,
			       table->count * sizeof(*next))) {
			complain_of_read(file->dump);
			return false;
		}
		table->offset += table->count * sizeof(*next);
	}

	*next = table->count ? table->batch[table->next++] :
			       (struct descriptor){};
	next->offset = order64(is_swapped, next->offset);
	next->size = order32(is_swapped, next->size);
	next->flags = order32(is_swapped, next->flags);
	return true;
}

static bool is_sound(const struct kdump_file *file,
		     const struct descriptor *page)
{
	return page->size && page->size <= file->header->block_size &&
	       page->offset <= file->dump->size &&
	       page->size <= file->dump->size - page->offset;
}

static void add_gap(struct kdump_file *file, uint64_t address)
{
	if (!file->nr_gaps || (file->gaps[file->nr_gaps - 1].end != address &&
			       file->nr_gaps < MAX_GAPS)) {
		if (powerof2(file->nr_gaps))
			file->gaps = allocated(
				reallocarray(file->gaps, 2 * file->nr_gaps ?: 1,
					     sizeof(*file->gaps)));
		file->gaps[file->nr_gaps++].first = address;
	}
	file->gaps[file->nr_gaps - 1].end = address + file->header->block_size;
}

static bool find_gaps(struct kdump_file *file)
{
	/* A new bit in a descriptor alone is more likely to be damage. */
	uint32_t newer = file->header->status & ~KDUMP_KNOWN_BITS;
	struct table table = { .offset = file->header->descriptors };

	for (kdump_addr_t frame = 0, end; next_run(file, &frame, &end);) {
		for (; frame < end; frame++, file->nr_pages++) {
			struct descriptor page;

			if (!next_descriptor(file, &table, &page))
				return false;
			if (!is_sound(file, &page)) {
				add_gap(file, frame * file->header->block_size);
			} else if (page.flags & newer) {
				report_compression(file, newer);
				return false;
			}
		}
	}
	return true;
}

static kdump_status start_library(struct kdump_file *file)
{
	kdump_attr_t stored = { .type = KDUMP_BITMAP };
	kdump_ctx_t *library = file->library;
	kdump_status status;

	/* Mapped pieces would stay resident, and fault where the file is cut. */
	status = kdump_set_number_attr(library, KDUMP_ATTR_FILE_MMAP_POLICY,
				       KDUMP_MMAP_NEVER);
	status = status ?:
			  kdump_set_number_attr(library, "cache.size",
						CACHED_PAGES);
	status = status ?: kdump_open_fd(library, file->dump->fd);

	/*
	 * The library has taken the kernel's page size from the notes. But QEMU
	 * stores an arm64 guest in blocks of 64 KiB, whatever size that is.
	 */
	status = status ?:
			  kdump_set_number_attr(library, KDUMP_ATTR_PAGE_SIZE,
						file->header->block_size);
	status = status ?:
			  kdump_get_attr(library, KDUMP_ATTR_FILE_PAGEMAP,
					 &stored);
	file->stored = stored.val.bitmap;
	return status;
}

static bool open_with_library(struct kdump_file *file)
{
	const char *name = file->dump->name;
	kdump_status status;

	file->library = allocated(kdump_new());
	errno = 0;
	status = start_library(file);
	if (status == KDUMP_OK)
		return true;

	if (is_system_fault(errno))
		complain_of_read(file->dump);
	else if (status == KDUMP_ERR_NOTIMPL)
		complain("this machine's libkdumpfile cannot read %s: %s", name,
			 kdump_get_err(file->library));
	else
		complain("%s is cut or damaged in its headers: %s", name,
			 kdump_get_err(file->library) ?: "impossible sizes");
	return false;
}

struct kdump_file *kdump_file_open(const struct kdump_header *header,
				   struct memory *memory)
{
	struct kdump_file *file = allocated(calloc(1, sizeof(*file)));

	file->header = header;
	file->dump = header->file;
	file->memory = memory;
	if (!open_with_library(file) || !find_gaps(file)) {
		kdump_file_close(file);
		return NULL;
	}

	if (header->status & KDUMP_UNFINISHED) {
		complain("%s is cut short: makedumpfile ran out of room for it",
			 file->dump->name);
		memory->is_damaged = true;
	}
	return file;
}

void kdump_file_close(struct kdump_file *file)
{
	if (file)
		free(file->gaps);
	free(file);
}
