/* SPDX-License-Identifier: GPL-2.0 */
/* What the rest of the core needs of the event path. Sources use source.h. */
#ifndef KTRAIL_CORE_RECORD_H
#define KTRAIL_CORE_RECORD_H

#define HIT_SCRATCH_SIZE 4096

/* Memory of that size, for a target to use while a staged hit is delivered to it. */
void *kt_hit_scratch(void);

/* Waits for each ktrail_count_missed() that is under way, which RCU may not cover. */
void kt_record_wait_for_missed(void);

int kt_record_init(void);
void kt_record_exit(void);

#endif
