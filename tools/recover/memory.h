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
 * @is_damaged: a complaint has said that a part of the file is lost
 */
struct memory {
	void (*scan)(struct memory *memory, visit_fn *visit, void *context);
	bool (*read)(struct memory *memory, uint64_t address, void *to,
		     size_t size);
	void (*close)(struct memory *memory);
	bool is_raw;
	bool is_damaged;
};

struct dump_file {
	const char *name;
	int fd;
	uint64_t size;
};

/* "-" is standard input. These four complain when they fail. */
bool dump_file_open(struct dump_file *file, const char *path);
struct memory *memory_open(const struct dump_file *file);
struct memory *elf_core_open(const struct dump_file *file);
struct memory *kdump_file_open(const struct dump_file *file);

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
