/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the symbols of the files that traced processes ran. */
#ifndef KTRAIL_READ_PROGRAMS_H
#define KTRAIL_READ_PROGRAMS_H

#include "tools/read/symbols.h"

/* There is one for each id and path. Its texts are interned. */
struct program {
	const char *id;
	const char *path;
	const char *base_name;
	GArray *symbols;
	gboolean is_searched;
};

/* @id is a build id or a stamp, or "". */
struct program *program_named(const char *id, const char *path);

/* Also looks in this folder: a trace's, the root of another machine, or one of programs. */
void programs_add_folder(const char *folder);

/* NULL unless some file or saved table has its id. */
const GArray *program_symbols(struct program *program);

/* Says which were asked for in vain. */
void warn_about_programs(void);

#endif
