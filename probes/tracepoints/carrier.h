/* SPDX-License-Identifier: GPL-2.0 */
/* The run-time route. These sleep. */
#ifndef KTRAIL_TRACEPOINTS_CARRIER_H
#define KTRAIL_TRACEPOINTS_CARRIER_H

#include "probes/tracepoints/event.h"

#ifdef CONFIG_PERF_EVENTS

/* Proves that the route works on this kernel. On failure, do not use it. */
int ktrail_tp_carrier_init(void);
void ktrail_tp_carrier_exit(void);

/* An event can be attached only during a hold. Not under the tracer's lock. */
int ktrail_tp_carrier_hold(void);
void ktrail_tp_carrier_let_go(void);

/*
 * Makes @event record through the perf probe of @call. An event that returns
 * with its module is bound again, while detached. One call at a time.
 */
int ktrail_tp_carrier_bind(struct tp_event *event,
			   const struct trace_event_call *call);

#else

static inline int ktrail_tp_carrier_init(void)
{
	return -EOPNOTSUPP;
}

static inline void ktrail_tp_carrier_exit(void)
{
}

static inline int ktrail_tp_carrier_hold(void)
{
	return -EOPNOTSUPP;
}

static inline void ktrail_tp_carrier_let_go(void)
{
}

static inline int ktrail_tp_carrier_bind(struct tp_event *event,
					 const struct trace_event_call *call)
{
	return -EOPNOTSUPP;
}

#endif
#endif
