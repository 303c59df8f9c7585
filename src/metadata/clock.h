/* SPDX-License-Identifier: GPL-2.0 */
/* The trace clock: the kernel's monotonic one, or a module's. This sleeps. */
#ifndef KTRAIL_SRC_CLOCK_H
#define KTRAIL_SRC_CLOCK_H

#include "lib/ctf/language.h"

/* port_clock() reads one and the same clock for as long as anyone holds it. */
void clock_hold(void);
void clock_release(void);

/* These two are for a holder, and their texts last as long as the hold. */
const char *clock_name(void);

/*
 * With the offset as of now. The kernel's clock stands still in a suspend, so its
 * offset grows by each: @asleep nanoseconds of that are left out.
 */
struct ctf_clock clock_describe(s64 asleep);

#endif
