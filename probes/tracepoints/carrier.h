/* SPDX-License-Identifier: GPL-2.0 */
/* The run-time route. It needs CONFIG_PERF_EVENTS. All of this sleeps. */
#ifndef KTRAIL_PROBES_TRACEPOINTS_CARRIER_H
#define KTRAIL_PROBES_TRACEPOINTS_CARRIER_H

#include "probes/tracepoints/event.h"

/* Proves that the route works on this kernel. On failure, do not use it. */
int kt_tp_carrier_init(void);
void kt_tp_carrier_exit(void);

/* An event can be attached only between these two. Not under the core's lock. */
int kt_tp_carrier_get(void);
void kt_tp_carrier_put(void);

/* Makes @event record through the perf probe of @call. */
int kt_tp_carrier_bind(struct tp_event *event,
		       const struct trace_event_call *call);

#endif
