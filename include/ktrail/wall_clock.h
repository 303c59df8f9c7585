/* SPDX-License-Identifier: GPL-2.0 */
/* The time of day, as it stands to the monotonic clock that stamps events. */
#ifndef KTRAIL_WALL_CLOCK_H
#define KTRAIL_WALL_CLOCK_H

#include <linux/notifier.h>
#include <linux/timekeeping.h>

#include <ktrail/later.h>

#define KTRAIL_CLOCK_STEP_EVENT "ktrail_clock_step"

/* The nanoseconds from the Unix epoch to the monotonic clock's 0. */
static inline s64 ktrail_wall_offset(void)
{
	return ktime_to_ns(ktime_mono_to_real(0));
}

/* The part of that which the machine has spent suspended. */
static inline s64 ktrail_time_asleep(void)
{
	return ktime_to_ns(ktime_mono_to_any(0, TK_OFFS_BOOT));
}

struct ktrail_wall_watch {
	struct notifier_block notifier;
	struct ktrail_later later;
};

/*
 * Calls @function, as struct ktrail_later does, just after the clock is set, the
 * machine resumes or a leap second comes; and at some other times. Both sleep.
 */
void ktrail_wall_watch_start(struct ktrail_wall_watch *watch,
			     work_func_t function);
void ktrail_wall_watch_stop(struct ktrail_wall_watch *watch);

#endif
