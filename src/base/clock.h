/* SPDX-License-Identifier: GPL-2.0 */
/* The trace clock, and how the time of day stands to it. */
#ifndef KTRAIL_BASE_CLOCK_H
#define KTRAIL_BASE_CLOCK_H

#include <linux/notifier.h>
#include <linux/timekeeping.h>

#include "lib/ctf/language.h"
#include "src/base/deferred.h"

/*
 * The trace clock is the kernel's monotonic one, or a module's. port_clock() reads
 * the same one for as long as anyone has a reference. These sleep.
 */
void kt_clock_get(void);
void kt_clock_put(void);

/* The texts of this and of kt_clock_describe() last as long as the reference. */
const char *kt_clock_name(void);

/*
 * With the offset as of now. The kernel's clock stands still in a suspend, so its
 * offset grows by each: @asleep nanoseconds of that are left out.
 */
struct ctf_clock kt_clock_describe(s64 asleep);

/* The nanoseconds from the Unix epoch to the monotonic clock's 0. */
static inline s64 wall_clock_offset(void)
{
	return ktime_to_ns(ktime_mono_to_real(0));
}

/* The part of that which the machine has spent suspended. */
static inline s64 time_suspended(void)
{
	return ktime_to_ns(ktime_mono_to_any(0, TK_OFFS_BOOT));
}

struct wall_watch {
	struct notifier_block notifier;
	struct deferred_call call;
};

/*
 * Defers a call of @function just after the clock is set, the machine resumes or
 * a leap second comes; and at some other times. Both sleep.
 */
void kt_wall_watch_start(struct wall_watch *watch, work_func_t function);
void kt_wall_watch_stop(struct wall_watch *watch);

#endif
