/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_RECOVER_H
#define KTRAIL_RECOVER_H

#include "tools/commands.h"
#include "tools/output.h"
#include "tools/recover/memory.h"

/*
 * Writes the traces of one boot: that of @boot_id or, if it is NULL, the one
 * that crashed. Commits or abandons @output.
 */
enum status recover(const struct dump_file *files, size_t count,
		    const uint8_t *boot_id, struct output *output);

/* The same for the parts of a dump at @paths, and a boot id as it was typed. */
enum status recover_dumps(char **paths, size_t count, const char *boot,
			  const char *folder);

#endif
