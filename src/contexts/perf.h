/* SPDX-License-Identifier: GPL-2.0 */
/* A perf counter on every CPU. */
#ifndef KTRAIL_CONTEXTS_PERF_H
#define KTRAIL_CONTEXTS_PERF_H

#include <linux/err.h>
#include <linux/printk.h>
#include <linux/types.h>

struct perf_counter;

#ifdef CONFIG_PERF_EVENTS

/* Returns an ERR_PTR() and logs the cause on failure. @name must outlast it. */
struct perf_counter *perf_counter_open(const char *name, u32 type, u64 config);

/* No hit reads it any more. */
void perf_counter_close(struct perf_counter *counter);

bool perf_counter_is(const struct perf_counter *counter, u32 type, u64 config);

/* This CPU's count. Any context, with preemption off. */
u64 perf_counter_read(const struct perf_counter *counter);

#else

static inline struct perf_counter *perf_counter_open(const char *name, u32 type,
						     u64 config)
{
	pr_notice_ratelimited(
		"cannot count %s: the kernel lacks CONFIG_PERF_EVENTS\n", name);
	return ERR_PTR(-ENOSYS);
}

/* There is no counter to call these for. */
#define perf_counter_close(counter) ((void)(counter))
#define perf_counter_is(counter, type, config) false
#define perf_counter_read(counter) 0

#endif

#endif
