/* SPDX-License-Identifier: GPL-2.0 */
/* The physical memory that a dump file holds, whatever its format. */
#ifndef KTRAIL_RECOVER_MEMORY_H
#define KTRAIL_RECOVER_MEMORY_H

#include <stddef.h>

#include "tools/recover/numbers.h"

#define MIN_PAGE_SIZE 4096
#define MAX_PAGE_SIZE (256 * 1024)

/* The largest physical address of any machine is far below this. */
#define ADDRESS_LIMIT (UINT64_C(1) << 60)

/* Gets memory from a multiple of MIN_PAGE_SIZE on. May read from the dump. */
typedef void visit_fn(void *context, uint64_t address, const uint8_t *bytes,
		      size_t size);

/**
 * struct memory - an open dump
 * @scan: shows all of it in rising order, but may skip zeros. Comes first
 * @read: false if any of the bytes is missing
 * @close: frees it, but leaves the file open
 * @is_raw: addresses are offsets in the file, until raw_image_place()
 * @is_damaged: a complaint has said that a file is cut or damaged
 * @lacks_parts: a complaint has said that the files are not all of the dump
 * @nr_failed_reads: those that the system failed. A complaint has said why
 */
struct memory {
	void (*scan)(struct memory *memory, visit_fn *visit, void *context);
	bool (*read)(struct memory *memory, uint64_t address, void *to,
		     size_t size);
	void (*close)(struct memory *memory);
	bool is_raw;
	bool is_damaged;
	bool lacks_parts;
	uint64_t nr_failed_reads;
};

/* Some of the dump is out of reach, through no fault of its files. */
static inline bool is_out_of_reach(const struct memory *memory)
{
	return memory->lacks_parts || memory->nr_failed_reads;
}

/* What to call a page that recovery could not use. */
static inline const char *loss_words(const struct memory *memory)
{
	return is_out_of_reach(memory) && !memory->is_damaged ?
		       "missing" :
		       "missing or damaged";
}

/**
 * struct dump_file - a file that can be read at any offset, and is not flattened
 * @name: for messages
 * @fd: the file itself, or a copy
 * @size: of @fd
 * @is_damaged: a complaint has said that the copy lacks the end of the dump
 */
struct dump_file {
	const char *name;
	int fd;
	uint64_t size;
	bool is_damaged;
};

/* On failure, errno is ENODATA if the file ends too soon. */
bool read_file(int fd, uint64_t offset, void *to, size_t size);

/* For the errno that a library left when it failed, if that was 0 before. */
bool is_system_fault(int error);

/* Both take the cause from errno, and exit if it is a lack of memory. */
void complain_of_read(const struct dump_file *file);
void note_failed_read(struct memory *memory, const struct dump_file *file);

/*
 * These four complain when they fail. A @path of "-" is standard input. A copy
 * goes into @spare_folder if there is no better place. Several @files must be
 * the parts of one dump, and must outlast the result.
 */
bool dump_file_open(struct dump_file *file, const char *path,
		    const char *spare_folder);
struct memory *memory_open(const struct dump_file *files, size_t count);
struct memory *elf_core_open(const struct dump_file *file);
struct memory *kdump_open(const struct dump_file *files, size_t count);

struct memory *raw_image_open(const struct dump_file *file);

/*
 * A raw image may begin where the RAM does, and may leave out the hole that
 * ends at 4 GiB. Each side of that line thus has a shift: address less offset.
 */
#define RAW_LINE (UINT64_C(1) << 32)
#define RAW_SHIFT_UNIT (16 << 20)
#define RAW_SHIFT_UNKNOWN UINT64_MAX

void raw_image_place(struct memory *memory, uint64_t low_shift,
		     uint64_t high_shift);

#endif
