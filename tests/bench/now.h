/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_TESTS_BENCH_NOW_H
#define KTRAIL_TESTS_BENCH_NOW_H

#include <time.h>

static inline long long nanoseconds(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static inline long long now(void)
{
	return nanoseconds(CLOCK_MONOTONIC);
}

#endif
