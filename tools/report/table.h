/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a list of JSON objects as a table. */
#ifndef KTRAIL_REPORT_TABLE_H
#define KTRAIL_REPORT_TABLE_H

#include <jansson.h>

enum cell {
	CELL_TEXT,
	CELL_NUMBER,
	CELL_DURATION,
	CELL_SIZE,
	CELL_PERCENT,
	/* Nanoseconds since the trace's start, as "ktrail show" has them. */
	CELL_MOMENT,
};

/* A list ends with a NULL key. A column that is empty in every row is left out. */
struct column {
	const char *key;
	const char *heading;
	enum cell cell;
};

#define TIMES_COLUMNS                               \
	{ "total_ns", "TOTAL", CELL_DURATION },     \
		{ "p50_ns", "P50", CELL_DURATION }, \
		{ "p90_ns", "P90", CELL_DURATION }, \
		{ "p99_ns", "P99", CELL_DURATION }, \
	{                                           \
		"max_ns", "MAX", CELL_DURATION      \
	}

/* The title is escaped. A blank line comes before all but the first. */
__attribute__((format(printf, 1, 2))) void print_title(const char *format, ...);

/* These print nothing without rows. @title may be NULL. */
void print_table(const char *title, const struct column *columns,
		 const json_t *rows);
void print_histogram(const char *title, const json_t *rows);

/* The largest first. Equal ones keep their order. */
void sort_rows(json_t *rows, const char *key);

static inline json_int_t number_in(const json_t *row, const char *key)
{
	return json_integer_value(json_object_get(row, key));
}

#endif
