// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target for the notes in metadata, and for saved tables of symbols.
 *
 * Libraries: glib-2.0
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "tools/read/notes.h"

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

/* GLib never frees the earlier tables of its interned strings. */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
	return 1;
}

static void check(const struct symbol *symbol, uint64_t address, size_t size)
{
	if (symbol && (symbol->start > address || strlen(symbol->name) > size))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	g_autoptr(GString) text = metadata_text((const char *)input, size);
	g_autoptr(GArray) codes = notes_parse(text->str);
	g_autoptr(GArray) table = symbols_parse(text->str);
	const char *owner;

	for (uint64_t address = 0; address < 0x100; address += 0x11) {
		check(notes_find(codes, address, 5, &owner), address, size);
		if (table)
			check(symbols_find(table, address), address, size);
	}
	return 0;
}
