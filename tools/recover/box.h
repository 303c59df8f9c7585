/* SPDX-License-Identifier: GPL-2.0 */
/* From one half of the reserved memory to a trace. */
#ifndef KTRAIL_RECOVER_BOX_H
#define KTRAIL_RECOVER_BOX_H

#include <stdint.h>
#include <stdio.h>

#include "tools/output.h"

enum box_outcome {
	BOX_WHOLE,
	BOX_PARTIAL,
	/* Nothing can ever be had from it. */
	BOX_RUINED,
	BOX_TOO_NEW,
};

/*
 * Complains of what is missing, and tells @summary of the rest. It changes @half, which is
 * aligned as by malloc(). With @drops_unchecked, it takes only what has a checksum.
 */
enum box_outcome box_recover(uint8_t *half, size_t size, bool drops_unchecked,
			     struct output *output, FILE *summary);

#endif
