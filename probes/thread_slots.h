/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A word for each thread that needs one, since a module has no room in the task.
 * No thread ever gets another's: a slot is claimed, and goes with its task.
 */
#ifndef KTRAIL_PROBES_THREAD_SLOTS_H
#define KTRAIL_PROBES_THREAD_SLOTS_H

#include <linux/types.h>

/* Slots work from the first get to the last put. These need the tracer's lock. */
int ktrail_thread_slots_get(void);
void ktrail_thread_slots_put(void);

/*
 * These take no lock and allocate nothing, but are for a thread's own context.
 * The first gives false if there is no room. The second empties the slot, and
 * gives 0 if there was none.
 */
bool ktrail_thread_slot_set(unsigned long value);
unsigned long ktrail_thread_slot_take(void);

#endif
