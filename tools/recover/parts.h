/* SPDX-License-Identifier: GPL-2.0 */
/* Checks that the files of a compressed dump belong together. */
#ifndef KTRAIL_RECOVER_PARTS_H
#define KTRAIL_RECOVER_PARTS_H

#include "tools/recover/kdump_header.h"

#define NOT_A_PART \
	"%s is no part of a split dump. Name one dump, or the parts of one"

/*
 * Sorts @parts by address, drops those that add nothing, and updates @count.
 * Complains and returns false if they are not of one dump. If they are not all
 * of it, complains and sets @is_lacking.
 */
bool parts_arrange(struct kdump_header *parts, size_t *count, bool *is_lacking);

#endif
