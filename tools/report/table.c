// SPDX-License-Identifier: GPL-2.0
#include "tools/report/table.h"

#include "tools/read/formats.h"
#include "tools/report/report.h"
#include "tools/text.h"

#define COLUMNS_MAX 16
#define BAR_WIDTH 40

void print_title(const char *format, ...)
{
	static bool is_later;
	g_autofree char *title = NULL;
	va_list arguments;

	va_start(arguments, format);
	title = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	printf("%s%s", is_later ? "\n" : "", colours()->bold);
	print_text(stdout, title);
	printf("%s\n", colours()->off);
	is_later = true;
}

/* Empty for null, and for a time or size of 0. */
static void spell_cell(GString *to, const struct column *column,
		       const json_t *row)
{
	const json_t *value = json_object_get(row, column->key);
	json_int_t number = json_integer_value(value);

	g_string_truncate(to, 0);
	if (!value || json_is_null(value))
		return;
	if (column->cell == CELL_TEXT)
		put_text(to, json_string_value(value));
	else if (column->cell == CELL_NUMBER)
		put_short(to, "%lld", number);
	else if (column->cell == CELL_PERCENT)
		put_short(to, "%.0f%%", json_number_value(value));
	else if (column->cell == CELL_MOMENT)
		put_short(to, "%lld.%06lld", number / SECOND,
			  number % SECOND / MICROSECOND);
	else if (number)
		g_string_append(to, (column->cell == CELL_SIZE ?
					     spell_size(number) :
					     spell_duration(number))
					    .text);
}

/* With no @row, the headings. */
static void print_row(const struct column *columns, const int *widths,
		      const json_t *row)
{
	g_autoptr(GString) line = g_string_new(NULL);
	g_autoptr(GString) cell = g_string_new(NULL);

	for (size_t i = 0; columns[i].key; i++) {
		int padding;

		if (!widths[i])
			continue;
		if (row)
			spell_cell(cell, &columns[i], row);
		else
			g_string_assign(cell, columns[i].heading);
		if (!cell->len && columns[i].cell != CELL_TEXT)
			g_string_assign(cell, "-");
		padding = widths[i] - g_utf8_strlen(cell->str, -1);
		if (columns[i].cell == CELL_TEXT)
			g_string_append_printf(line, "  %s%*s", cell->str,
					       padding, "");
		else
			g_string_append_printf(line, "  %*s%s", padding, "",
					       cell->str);
	}
	printf("%s%s%s\n", row ? "" : colours()->faint, g_strchomp(line->str),
	       row ? "" : colours()->off);
}

void print_table(const char *title, const struct column *columns,
		 const json_t *rows)
{
	size_t count = MIN(json_array_size(rows), report_options.limit);
	g_autoptr(GString) cell = g_string_new(NULL);
	int widths[COLUMNS_MAX] = {};

	if (!count)
		return;
	for (size_t i = 0; columns[i].key; i++) {
		for (size_t row = 0; row < count; row++) {
			spell_cell(cell, &columns[i],
				   json_array_get(rows, row));
			widths[i] =
				MAX(widths[i], g_utf8_strlen(cell->str, -1));
		}
		if (widths[i])
			widths[i] =
				MAX(widths[i], (int)strlen(columns[i].heading));
	}

	if (title)
		print_title("%s", title);
	print_row(columns, widths, NULL);
	for (size_t row = 0; row < count; row++)
		print_row(columns, widths, json_array_get(rows, row));
	if (count < json_array_size(rows))
		printf("  and %zu more, which --top shows\n",
		       json_array_size(rows) - count);
}

void print_histogram(const char *title, const json_t *rows)
{
	json_int_t most = 0;
	const json_t *row;
	size_t i;

	json_array_foreach(rows, i, row)
		most = MAX(most, number_in(row, "count"));
	if (most)
		print_title("%s", title);
	json_array_foreach(rows, i, row) {
		json_int_t count = number_in(row, "count");
		g_autofree char *bar =
			g_strnfill((count * BAR_WIDTH + most - 1) / most, '#');

		printf("  %9s to %9s %9lld%s%s\n",
		       spell_duration(number_in(row, "from_ns")).text,
		       spell_duration(number_in(row, "to_ns")).text, count,
		       count ? " " : "", bar);
	}
}

static int compare_rows(const void *left, const void *right, void *key)
{
	json_int_t a = number_in(*(json_t *const *)left, key),
		   b = number_in(*(json_t *const *)right, key);

	return (a < b) - (a > b);
}

void sort_rows(json_t *rows, const char *key)
{
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();
	json_t *row;
	size_t i;

	json_array_foreach(rows, i, row)
		g_ptr_array_add(sorted, json_incref(row));
	g_ptr_array_sort_with_data(sorted, compare_rows, (void *)key);
	for (i = 0; i < sorted->len; i++)
		json_array_set_new(rows, i, sorted->pdata[i]);
}
