/* SPDX-License-Identifier: GPL-2.0 */
/* The two ways of the run-time route to get a record out of the kernel's perf probe. */
#ifndef KTRAIL_PROBES_TRACEPOINTS_MECHANISM_H
#define KTRAIL_PROBES_TRACEPOINTS_MECHANISM_H

#include "probes/tracepoints/event.h"

/**
 * struct tp_mechanism - any of these may sleep
 * @open: opens perf events on our own trace event, so that perf has its buffers. It
 *	takes the kernel's event_mutex. Returns 0 or an error
 * @close: closes them. Before perf frees its buffers, it waits for running probes
 * @prove: while open, fires our own event. Returns 0 if its record arrived whole
 * @bind: sets the event's @probe and @data, and its preemption levels
 * @unbind: before the event is freed. May be NULL
 * @may_linger: its probes leave perf's buffers alone while their events have no sink
 */
struct tp_mechanism {
	int (*open)(struct trace_event_call *own);
	void (*close)(void);
	int (*prove)(struct trace_event_call *own);
	int (*bind)(struct tp_event *event);
	void (*unbind)(struct tp_event *event);
	bool may_linger;
};

/* It counts every hit that it cannot record. */
extern const struct tp_mechanism kt_tp_read_back;

/* Slower, and it cannot count what perf drops, but it asks less of the kernel. */
extern const struct tp_mechanism kt_tp_carrier;

#endif
