/* SPDX-License-Identifier: GPL-2.0 */
/* C's integer constant expressions, as the preprocessor leaves them. */
#ifndef KTRAIL_LIB_FORMAT_CONSTANT_H
#define KTRAIL_LIB_FORMAT_CONSTANT_H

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

/* Passes blanks, and then @token if that comes next. A word must be whole. */
bool kt_format_accept(struct format_reader *reader, const char *token);

/*
 * Reads an expression, and gives its value as a cast to u64 would. Returns
 * false, leaving @reader anywhere, unless the value is certain.
 */
bool kt_format_constant(struct format_reader *reader, u64 *value);

#endif
