/* SPDX-License-Identifier: GPL-2.0 */
/* Set-up for the event path, whose interface is in <ktrail/source.h>. */
#ifndef KTRAIL_RECORD_H
#define KTRAIL_RECORD_H

int record_init(void);
void record_exit(void);

/* Waits for each ktrail_count_missed() that is under way, as RCU may not. */
void record_wait_for_missed(void);

#endif
