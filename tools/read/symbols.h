/* SPDX-License-Identifier: GPL-2.0 */
/* Names for ranges of numbers: a file's offsets, or the kernel's addresses. */
#ifndef KTRAIL_READ_SYMBOLS_H
#define KTRAIL_READ_SYMBOLS_H

#include <glib.h>
#include <stdint.h>

/* @name lasts as long as the program. */
struct symbol {
	uint64_t start;
	uint64_t size;
	const char *name;
};

/* A table is an array of those. @name has @length bytes. */
GArray *symbols_create(void);
void symbols_add(GArray *table, uint64_t start, uint64_t size, const char *name,
		 size_t length);
void symbols_sort(GArray *table);

/* In a sorted table. NULL if none has it. */
const struct symbol *symbols_find(const GArray *table, uint64_t number);

/* Of the text that tools/symbols/table.h describes. Sorted, or NULL if it is none. */
GArray *symbols_parse(const char *text);

#endif
