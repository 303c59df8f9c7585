/* SPDX-License-Identifier: GPL-2.0 */
/* A perf counter on every CPU. */
#ifndef KTRAIL_CONTEXTS_PERF_H
#define KTRAIL_CONTEXTS_PERF_H

#include <linux/types.h>

struct perf_counter;

/* Returns an ERR_PTR() and logs the cause on failure. @name must outlast it. */
struct perf_counter *perf_counter_open(const char *name, u32 type, u64 config);

/* No hit reads it any more. */
void perf_counter_close(struct perf_counter *counter);

bool perf_counter_is(const struct perf_counter *counter, u32 type, u64 config);

/* This CPU's count. Any context, with preemption off. */
u64 perf_counter_read(const struct perf_counter *counter);

#endif
