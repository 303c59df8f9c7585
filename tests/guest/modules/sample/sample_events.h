/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM sample

#if !defined(SAMPLE_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define SAMPLE_EVENTS_H

#include <linux/tracepoint.h>
#include <linux/uuid.h>

#ifndef TRACE_HEADER_MULTI_READ
enum {
	SAMPLE_IDLE,
	SAMPLE_BUSY = 7,
	SAMPLE_BROKEN = -2
};
#endif

/* clang-format off */
TRACE_EVENT(sample_number,
	TP_PROTO(int number),
	TP_ARGS(number),
	TP_STRUCT__entry(__field(int, number)),
	TP_fast_assign(__entry->number = number;),
	TP_printk("%d", __entry->number)
);

TRACE_EVENT(sample_kinds,
	TP_PROTO(const char *text, const u32 *words, unsigned int count),
	TP_ARGS(text, words, count),
	TP_STRUCT__entry(
		__field(s8, small)
		__field(u64, large)
		__field(bool, flag)
		__field(void *, pointer)
		__field(__be16, port)
		__array(char, label, 11)
		__array(char, mac, 6)
		__array(char, volume, 16)
		__array(s16, pair, 2)
		__field_struct(uuid_t, uuid)
		__string(text, text)
		__dynamic_array(u32, words, count)
		__field(u8, _words_length)
		__dynamic_array(char, blob, 3)
		__bitmask(mask, 64)
		__field(int, event)
	),
	TP_fast_assign(
		__entry->small = -5;
		__entry->large = U64_MAX;
		__entry->flag = true;
		__entry->pointer = (void *)0xabc0;
		__entry->port = htons(8080);
		memcpy(__entry->label, "ab\0LEFTOVER", 11);
		memcpy(__entry->mac, "\2\0\0\0\0\7", 6);
		memset(__entry->volume, 0, 16);
		__entry->volume[15] = 3;
		__entry->pair[0] = -1;
		__entry->pair[1] = 2;
		memset(&__entry->uuid, 9, sizeof(uuid_t));
		memcpy(__get_str(text), text, strlen(text) + 1);
		memcpy(__get_dynamic_array(words), words, count * sizeof(u32));
		__entry->_words_length = 77;
		memcpy(__get_dynamic_array(blob), "\1\0\2", 3);
		memset(__get_dynamic_array(mask), 1, 8);
		__entry->event = 42;
	),
	TP_printk("%s %pM %pU %s", __get_str(text), __entry->mac, __entry->volume,
		  __print_hex(__get_dynamic_array(blob), 3))
);

/* Each is text or bytes by its own conversion, whatever its type or its size. */
TRACE_EVENT(sample_arrays,
	TP_PROTO(int unused),
	TP_ARGS(unused),
	TP_STRUCT__entry(
		__array(char, addr, 4)
		__array(char, raw, 3)
		__array(char, ifname, 16)
		__array(char, id, 16)
		__array(char, short_name, 6)
		__array(char, mac, 6)
		__array(char, parts, 2)
		__array(u8, ssid, 8)
	),
	TP_fast_assign(
		memcpy(__entry->addr, "\12\0\0\7", 4);
		memcpy(__entry->raw, "\1\0\2", 3);
		strscpy_pad(__entry->ifname, "eth0", 16);
		memset(__entry->id, 0, 16);
		strscpy_pad(__entry->short_name, "lo", 6);
		memset(__entry->mac, 0, 6);
		memcpy(__entry->parts, "\0\5", 2);
		memcpy(__entry->ssid, "home\0OLD", 8);
	),
	TP_printk("100%% %pI4 %*ph %s %pU %-8s" " %pM %d.%d %.*s", __entry->addr, 3, __entry->raw,
		  __entry->ifname, __entry->id, __entry->short_name, __entry->mac,
		  __entry->parts[0], __entry->parts[1], 8, __entry->ssid)
);

TRACE_DEFINE_ENUM(SAMPLE_BUSY);
TRACE_DEFINE_ENUM(SAMPLE_BROKEN);

/* Only the first two fields have symbols that are certain. */
TRACE_EVENT(sample_symbols,
	TP_PROTO(int state),
	TP_ARGS(state),
	TP_STRUCT__entry(
		__field(int, state)
		__field(u8, flags)
		__field(int, unresolved)
		__field(int, masked)
		__field(int, conditional)
		__field(int, twice)
	),
	TP_fast_assign(
		__entry->state = state;
		__entry->flags = 4;
	),
	TP_printk("%s %s %s %s %s %s %s",
		  __print_symbolic(__entry->state, { SAMPLE_BUSY, "busy" },
				   { SAMPLE_BROKEN, "\"broken\"" }),
		  __print_flags(__entry->flags, "|", { BIT(0), "A" }, { BIT(2), "C" }),
		  __print_symbolic(__entry->unresolved, { 1, "one" }, { SAMPLE_IDLE, "idle" }),
		  __print_symbolic(__entry->masked & 3, { 1, "one" }),
		  __entry->flags ? __print_symbolic(__entry->conditional, { 1, "one" }) : "",
		  __print_symbolic(__entry->twice, { 1, "one" }),
		  __print_symbolic(__entry->twice, { 1, "first" }))
);

/* With @set false, the record holds whatever its buffer held. */
TRACE_EVENT(sample_unset,
	TP_PROTO(bool set),
	TP_ARGS(set),
	TP_STRUCT__entry(__array(u8, bytes, 32)),
	TP_fast_assign(if (set) memset(__entry->bytes, 0xee, 32);),
	TP_printk("%u", __entry->bytes[0])
);

/* Its location word leads out of the record. */
TRACE_EVENT(sample_astray,
	TP_PROTO(u32 location),
	TP_ARGS(location),
	TP_STRUCT__entry(__dynamic_array(u8, bytes, 1)),
	TP_fast_assign(__entry->__data_loc_bytes = location;),
	TP_printk("%u", __get_dynamic_array_len(bytes))
);

/* Kernels that have this header have relative location words. */
#if __has_include(<trace/stages/init.h>)
TRACE_EVENT(sample_relative,
	TP_PROTO(u16 value),
	TP_ARGS(value),
	TP_STRUCT__entry(
		__rel_dynamic_array(u16, values, 1)
		__field(u64, after)
	),
	TP_fast_assign(
		memcpy(__get_rel_dynamic_array(values), &value, sizeof(value));
		__entry->after = 1;
	),
	TP_printk("%llu", __entry->after)
);
#else
#define trace_sample_relative(value)
#endif

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE sample_events
#include <trace/define_trace.h>
