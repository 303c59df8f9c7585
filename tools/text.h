/* SPDX-License-Identifier: GPL-2.0 */
/* Text from users and traces, made safe for a terminal. */
#ifndef KTRAIL_TOOLS_TEXT_H
#define KTRAIL_TOOLS_TEXT_H

#include <stdbool.h>
#include <stdio.h>

/* The room that escape_text() needs for @length bytes. */
#define ESCAPED_SIZE(length) (4 * (length) + 1)

/*
 * Writes what is printable UTF-8 as it is, and other bytes as in C. For use between
 * quotes, it escapes those and backslashes too. Returns the length, without the NUL.
 */
size_t escape_text(char *to, const char *text, size_t length, bool is_quoted);

/* Escapes @text, and returns the columns that it took. */
int print_text(FILE *file, const char *text);

/* On standard output, as a JSON string; NULL as null. For where there is no JSON library. */
void print_json_text(const char *text);

/* As asprintf(), but it exits if memory runs out. */
__attribute__((format(printf, 1, 2))) char *text_of(const char *format, ...);

/* @word as a shell would take it back. For free(). */
char *shell_quoted(const char *word);

#endif
