// SPDX-License-Identifier: GPL-2.0
#include <linux/backing-dev.h>
#include <linux/fs.h>
#include <linux/pagemap.h>

#if __has_include(<linux/filelock.h>)
#include <linux/filelock.h>
#endif

#include <trace/events/block.h>
#include <trace/events/filelock.h>

#if __has_include(<trace/events/timestamp.h>)
#include <trace/events/timestamp.h>
#endif

/* The first reading yields the helpers that find a cgroup's number. */
#include <linux/trace_events.h>
#ifndef TRACE_HEADER_MULTI_READ
#define CREATE_TRACE_POINTS
#endif
#include <trace/events/writeback.h>
#undef CREATE_TRACE_POINTS

#include "probes/tracepoints/compiled/reader.h"
