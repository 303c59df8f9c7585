/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM hits

#if !defined(HITS_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define HITS_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
TRACE_EVENT(hits_step,
	TP_PROTO(u8 context, u32 number),
	TP_ARGS(context, number),
	TP_STRUCT__entry(
		__field(u8, context)
		__field(u32, number)
		__array(u32, inverse, 9)
	),
	TP_fast_assign(
		__entry->context = context;
		__entry->number = number;
		memset32(__entry->inverse, ~number, 9);
	),
	TP_printk("%u", __entry->number)
);

/* The first text may be shorter than its room, which is @room bytes. */
TRACE_EVENT(hits_texts,
	TP_PROTO(u8 context, u32 number, const char *text, size_t room),
	TP_ARGS(context, number, text, room),
	TP_STRUCT__entry(
		__dynamic_array(char, first, room)
		__field(u8, context)
		__field(u32, number)
		__dynamic_array(char, second, 3)
	),
	TP_fast_assign(
		memcpy(__get_str(second), "ok", 3);
		memcpy(__get_str(first), text, strlen(text) + 1);
		__entry->context = context;
		__entry->number = number;
	),
	TP_printk("%s %s", __get_str(first), __get_str(second))
);

/* As when a name grows between the kernel's measuring it and copying it. */
TRACE_EVENT(hits_grown,
	TP_PROTO(size_t excess),
	TP_ARGS(excess),
	TP_STRUCT__entry(__dynamic_array(char, text, 4)),
	TP_fast_assign(memset(__get_str(text), 'G', 4 + excess);),
	TP_printk("%s", __get_str(text))
);

TRACE_EVENT(hits_wide,
	TP_PROTO(u8 a, u64 b, s16 c, bool d, void *e, s32 f, u64 g, s8 h, u16 i, u64 j, u32 k, s64 l),
	TP_ARGS(a, b, c, d, e, f, g, h, i, j, k, l),
	TP_STRUCT__entry(__array(s64, values, 12)),
	TP_fast_assign(
		const s64 values[] = { a, b, c, d, (long)e, f, g, h, i, j, k, l };

		memcpy(__entry->values, values, sizeof(values));
	),
	TP_printk("%lld", __entry->values[0])
);

/* It fires another event while its record is being filled. */
TRACE_EVENT(hits_outer,
	TP_PROTO(u32 number),
	TP_ARGS(number),
	TP_STRUCT__entry(
		__field(u32, before)
		__field(u32, after)
	),
	TP_fast_assign(
		__entry->before = number;
		trace_hits_step(0, number);
		__entry->after = number;
	),
	TP_printk("%u", __entry->before)
);

TRACE_EVENT(hits_secret,
	TP_PROTO(u32 number),
	TP_ARGS(number),
	TP_STRUCT__entry(
		__field(u32, number)
		__array(u8, bytes, 400)
	),
	TP_fast_assign(
		__entry->number = number;
		memset(__entry->bytes, 0xee, 400);
	),
	TP_printk("%u", __entry->number)
);

/* These two records hold whatever their buffer held. */
TRACE_EVENT(hits_unset,
	TP_PROTO(int unused),
	TP_ARGS(unused),
	TP_STRUCT__entry(__array(u8, bytes, 40)),
	TP_fast_assign(),
	TP_printk("%u", __entry->bytes[0])
);

TRACE_EVENT(hits_sized,
	TP_PROTO(size_t size),
	TP_ARGS(size),
	TP_STRUCT__entry(__dynamic_array(u8, bytes, size)),
	TP_fast_assign(),
	TP_printk("%u", __get_dynamic_array_len(bytes))
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE hits_events
#include <trace/define_trace.h>
