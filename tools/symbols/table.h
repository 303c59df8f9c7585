/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names of a program's functions, as text: a heading, and then a line of "OFFSET SIZE NAME"
 * for each, in hex. The offset is in the file, so no reader needs the file itself.
 */
#ifndef KTRAIL_SYMBOLS_TABLE_H
#define KTRAIL_SYMBOLS_TABLE_H

#include <stdbool.h>
#include <stdio.h>

/* In a trace's folder. It has a table for each file, named by its build id or stamp. */
#define SYMBOLS_FOLDER "symbols"
#define SYMBOLS_HEADING "ktrail-symbols 1\n"

/* Could it be a build id or a stamp, and so is it safe as a file's name? */
bool is_file_id(const char *id);

/*
 * Writes the table of the ELF file @fd, and closes that. It writes nothing and gives false
 * unless the file is the one that @id stands for.
 */
bool write_symbol_table(FILE *table, int fd, const char *id);

#endif
