/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's symbols, from the notes in a trace's metadata. */
#ifndef KTRAIL_READ_NOTES_H
#define KTRAIL_READ_NOTES_H

#include "tools/read/symbols.h"

/* One load of a module, or the kernel proper. Times are in cycles of the trace's clock. */
struct kernel_code {
	const char *owner;
	uint64_t since;
	uint64_t until;
	GArray *symbols;
};

/* The text of a metadata file, without the headers of its packets. It has a NUL after @size. */
GString *metadata_text(const char *bytes, size_t size);

/* Returns an array of struct kernel_code, the latest last. */
GArray *notes_parse(const char *text);

/* Sets *@owner too. NULL if no function was there at that time. */
const struct symbol *notes_find(const GArray *codes, uint64_t address,
				uint64_t time, const char **owner);

#endif
