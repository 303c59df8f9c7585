// SPDX-License-Identifier: GPL-2.0
#include <linux/trace_events.h>

/* The first reading yields the helper that sched_switch calls for prev_state. */
#ifndef TRACE_HEADER_MULTI_READ
#define CREATE_TRACE_POINTS
#endif
#include <trace/events/sched.h>
#undef CREATE_TRACE_POINTS

#include <trace/events/signal.h>
#include <trace/events/syscalls.h>
#include <trace/events/task.h>
#include <trace/events/workqueue.h>

#ifdef CONFIG_RSEQ
#include <trace/events/rseq.h>
#endif
#if __has_include(<trace/events/capability.h>)
#include <trace/events/capability.h>
#endif

#include "probes/tracepoints/compiled/reader.h"
