/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parsing a trace event's print format: C's tokens and constant expressions,
 * and the tables of symbols that it gives to a field's values:
 *
 *   "%s", __print_symbolic(REC->state, { 0, "idle" }, { (1 << 1), "busy" })
 */
#ifndef KTRAIL_LIB_FORMAT_SYMBOLS_H
#define KTRAIL_LIB_FORMAT_SYMBOLS_H

#include "lib/port.h"

/**
 * struct format_reader - a place in C text
 * @at: what is read next
 * @find_enumerator: may be NULL. Gives the value of the @length bytes at @name,
 *	or returns false
 * @data: for @find_enumerator
 */
struct format_reader {
	const char *at;
	bool (*find_enumerator)(const void *data, const char *name,
				size_t length, long *value);
	const void *data;
};

/* The length of the identifier or number at @text. */
size_t kt_format_word_length(const char *text);

/* The closing quote of the literal at @text, or the end of the text. */
const char *kt_format_literal_end(const char *text);

/* The comma that ends the argument at @text, or the end of the text. */
const char *kt_format_argument_end(const char *text, size_t *nr_braces);

/* Skips blanks, then consumes @token if it is next. Words must match whole. */
bool kt_format_accept(struct format_reader *reader, const char *token);

/*
 * Reads an expression, and gives its value as a cast to u64 would. Returns
 * false, leaving @reader anywhere, unless the value is certain.
 */
bool kt_format_constant(struct format_reader *reader, u64 *value);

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
