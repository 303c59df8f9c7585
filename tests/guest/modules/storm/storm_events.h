/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM storm

#if !defined(STORM_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define STORM_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
TRACE_EVENT(storm_traced,
	TP_PROTO(u8 context, u32 number),
	TP_ARGS(context, number),
	TP_STRUCT__entry(
		__field(u8, context)
		__field(u32, number)
		__field(u32, inverse)
	),
	TP_fast_assign(
		__entry->context = context;
		__entry->number = number;
		__entry->inverse = ~number;
	),
	TP_printk("%u", __entry->number)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE storm_events
#include <trace/define_trace.h>
