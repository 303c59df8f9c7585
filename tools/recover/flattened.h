/* SPDX-License-Identifier: GPL-2.0 */
/* The flattened form of an ELF or compressed dump, which suits a pipe. */
#ifndef KTRAIL_RECOVER_FLATTENED_H
#define KTRAIL_RECOVER_FLATTENED_H

#include "tools/recover/spool.h"

#define FLATTENED_MAGIC "makedumpfile"

/* The source must have given exactly this many bytes before unflatten(). */
#define FLATTENED_MAGIC_SIZE 16

/*
 * Rebuilds the dump in @spool. If the source is cut or damaged, complains,
 * keeps what came before that place, and sets @is_damaged. Complains and
 * returns false if nothing can be used.
 */
bool unflatten(struct spool *spool, bool *is_damaged);

#endif
