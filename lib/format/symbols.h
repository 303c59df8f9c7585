/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The symbols that a trace event's print format gives to a field's values:
 *
 *   "%s", __print_symbolic(REC->state, { 0, "idle" }, { (1 << 1), "busy" })
 */
#ifndef KTRAIL_LIB_FORMAT_SYMBOLS_H
#define KTRAIL_LIB_FORMAT_SYMBOLS_H

#include "lib/port.h"
#include "lib/format/constant.h"

/**
 * struct format_table - the entries of a __print_symbolic or __print_flags
 * @field: the name of the field that it is about; it has no NUL
 * @field_length: of @field
 * @entries: the text from the first entry to the end of the argument
 * @size: of @entries, and so a bound on its labels with their NULs
 * @max_count: a bound on the number of entries
 * @is_flags: an entry names bits that may be set among others
 */
struct format_table {
	const char *field;
	size_t field_length;
	const char *entries;
	size_t size;
	size_t max_count;
	bool is_flags;
};

/*
 * Finds the next table that applies to the whole of a field, whatever the other
 * fields hold. *@format starts as the print format, and is moved on.
 */
bool kt_format_next_table(const char **format, struct format_table *table);

/*
 * Fills @mappings with the values of @integer that the table labels, and @text
 * with the labels. Returns their number: 0 if any entry is not understood.
 * @reader says how to find enumerators.
 */
size_t kt_format_read_table(const struct format_table *table,
			    struct format_reader reader,
			    const struct ctf_type *integer,
			    struct ctf_mapping *mappings, char *text);

#endif
