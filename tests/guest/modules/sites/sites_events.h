/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM sites

#if !defined(SITES_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define SITES_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
TRACE_EVENT(sites_mark,
	TP_PROTO(int state),
	TP_ARGS(state),
	TP_STRUCT__entry(__field(int, state)),
	TP_fast_assign(__entry->state = state;),
	TP_printk("%d", __entry->state)
);
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE sites_events
#include <trace/define_trace.h>
