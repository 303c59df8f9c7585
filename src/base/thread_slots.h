/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A word for each thread that needs one, since a module has no room in the task.
 * No thread ever gets another's: a slot is claimed, and freed with its task.
 */
#ifndef KTRAIL_BASE_THREAD_SLOTS_H
#define KTRAIL_BASE_THREAD_SLOTS_H

#include <linux/types.h>

/* Slots work from the first get to the last put. The caller serialises these. */
int kt_thread_slots_get(void);
void kt_thread_slots_put(void);

/* In the thread's own context. Takes no lock. Gives false if there is no room. */
bool kt_thread_slot_set(unsigned long value);

/* Likewise. Empties the slot, and returns its value, or 0 if there was none. */
unsigned long kt_thread_slot_take(void);

#endif
