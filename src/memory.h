/* SPDX-License-Identifier: GPL-2.0 */
/* How much memory the tracer may take. */
#ifndef KTRAIL_MEMORY_H
#define KTRAIL_MEMORY_H

#include <linux/types.h>

void memory_init(void);

/* Asked for each of the smaller things that a caller can pile up. */
bool memory_is_short(void);

/* Can the machine spare this much without coming near the OOM killer? */
bool memory_is_affordable(u64 size);

#endif
