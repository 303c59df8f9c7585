// SPDX-License-Identifier: GPL-2.0
#include "tools/read/symbols.h"

#include <string.h>

#include "tools/symbols/table.h"

GArray *symbols_create(void)
{
	return g_array_new(false, false, sizeof(struct symbol));
}

void symbols_add(GArray *table, uint64_t start, uint64_t size, const char *name,
		 size_t length)
{
	static GStringChunk *names;
	struct symbol symbol = { start, size, NULL };

	names = names ?: g_string_chunk_new(1 << 16);
	symbol.name = g_string_chunk_insert_len(names, name, length);
	if (size && length)
		g_array_append_val(table, symbol);
}

/* Of a function's names, the plainest comes last, where a search ends. */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (int)strspn(b->name, "_") - (int)strspn(a->name, "_") ?:
		       (int)strlen(b->name) - (int)strlen(a->name)   ?:
		       strcmp(b->name, a->name);
}

void symbols_sort(GArray *table)
{
	g_array_sort(table, compare_symbols);
}

const struct symbol *symbols_find(const GArray *table, uint64_t number)
{
	const struct symbol *each = (const struct symbol *)table->data;
	size_t low = 0, high = table->len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (each[middle].start <= number)
			low = middle + 1;
		else
			high = middle;
	}
	return low && number - each[low - 1].start < each[low - 1].size ?
		       &each[low - 1] :
		       NULL;
}

GArray *symbols_parse(const char *text)
{
	GArray *table;

	if (!g_str_has_prefix(text, SYMBOLS_HEADING))
		return NULL;
	table = symbols_create();
	while ((text = strchr(text, '\n')) && *++text) {
		char *at;
		uint64_t start = g_ascii_strtoull(text, &at, 16);
		uint64_t size = g_ascii_strtoull(at, &at, 16);
		size_t length = strcspn(at, "\n");

		/* A last line that was cut short would give a wrong name. */
		if (*at == ' ' && at[length])
			symbols_add(table, start, size, at + 1, length - 1);
		text = at;
	}
	symbols_sort(table);
	return table;
}
