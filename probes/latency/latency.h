/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How long a thread has waited, as one event at the end of the wait. The beginning is only
 * noted in the thread's slot, so that a filter can leave out all but the long ones.
 */
#ifndef KTRAIL_PROBES_LATENCY_LATENCY_H
#define KTRAIL_PROBES_LATENCY_LATENCY_H

#include "probes/common/common.h"
#include "src/base/thread_slots.h"

/* A NULL @probe ends a list. */
struct latency_probe {
	const char *tracepoint;
	void *probe;
};

/**
 * struct latency - one kind
 * @event: what the core sees
 * @slots: where its probes keep the beginnings
 * @probes: those that end a wait come first, so that no beginning is left over
 */
struct latency {
	struct ktrail_event event;
	struct thread_slots slots;
	const struct latency_probe *probes;
};

#define LATENCY_NAMES(what)                                                 \
	{                                                                   \
		.name = "latency_" what, .alias = what, .group = "latency", \
		.is_on_request = true                                       \
	}

extern struct latency kt_wakeup_latency, kt_syscall_latency;

/* Learns the calls' names from the events that there are. */
void kt_syscall_latency_init(void);

#endif
