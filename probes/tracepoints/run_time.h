/* SPDX-License-Identifier: GPL-2.0 */
/* The run-time route. All of this sleeps. */
#ifndef KTRAIL_PROBES_TRACEPOINTS_RUN_TIME_H
#define KTRAIL_PROBES_TRACEPOINTS_RUN_TIME_H

#include "probes/tracepoints/event.h"

#ifdef CONFIG_PERF_EVENTS

/* Finds a mechanism that works on this kernel. On failure, do not use the route. */
int kt_tp_run_time_init(void);
void kt_tp_run_time_exit(void);

/* An event can be attached only between these two. Not under the core's lock. */
int kt_tp_run_time_get(void);
void kt_tp_run_time_put(void);

/* Makes @event record through the perf probe of @call. */
int kt_tp_run_time_bind(struct tp_event *event,
			const struct trace_event_call *call);

#else

static inline int kt_tp_run_time_init(void)
{
	return -EOPNOTSUPP;
}

static inline void kt_tp_run_time_exit(void)
{
}

static inline int kt_tp_run_time_get(void)
{
	return -EOPNOTSUPP;
}

static inline void kt_tp_run_time_put(void)
{
}

static inline int kt_tp_run_time_bind(struct tp_event *event,
				      const struct trace_event_call *call)
{
	return -EOPNOTSUPP;
}

#endif

#endif
