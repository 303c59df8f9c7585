/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Generates probes from the kernel's event headers that a unit includes. As the
 * kernel does for ftrace and perf, we include the unit, TP_SOURCE, several
 * times, with the event macros redefined for each pass. A class that uses a
 * field macro not defined here fails to compile, and takes the run-time route.
 */
#ifndef KTRAIL_TRACEPOINTS_COMPILED_READER_H
#define KTRAIL_TRACEPOINTS_COMPILED_READER_H

#include <linux/stringify.h>

#include "probes/tracepoints/compiled/record.h"

/* clang-format off */

/* Records are packed: drop a class that takes the address of a member. */
#pragma GCC diagnostic error "-Waddress-of-packed-member"

/* The marks tell scan.sh which classes the unit has. */
#ifndef TP_SCANNING
#define TP_SCAN_MARK(class)
#endif
#define TP_IF_DROPPED_0(class, ...) \
	TP_SCAN_MARK(class) __VA_ARGS__
#define TP_IF_DROPPED_1(class, ...)
#define TP_UNLESS_DROPPED(class, ...) \
	__PASTE(TP_IF_DROPPED_, __is_defined(TP_DROP_##class))(class, __VA_ARGS__)

#undef DECLARE_TRACE
#undef DECLARE_TRACE_CONDITION
#undef DECLARE_EVENT_CLASS
#undef DEFINE_EVENT
#undef DEFINE_EVENT_CONDITION
#undef DEFINE_EVENT_FN
#undef DEFINE_EVENT_NOP
#undef DEFINE_EVENT_PRINT
#undef TRACE_EVENT
#undef TRACE_EVENT_CONDITION
#undef TRACE_EVENT_FN
#undef TRACE_EVENT_FN_COND
#undef TRACE_EVENT_NOP
#undef TRACE_EVENT_SYSCALL

/* Every way to declare an event comes down to TP_CLASS and TP_EVENT. */
#define DECLARE_TRACE(...)
#define DECLARE_TRACE_CONDITION(...)
#define DECLARE_EVENT_CLASS(class, proto, args, fields, assign, ...) \
	TP_UNLESS_DROPPED(class, \
		TP_CLASS(class, PARAMS(proto), PARAMS(fields), PARAMS(assign)))
#define DEFINE_EVENT(class, event, ...) \
	TP_UNLESS_DROPPED(class, TP_EVENT(class, event))
#define DEFINE_EVENT_CONDITION DEFINE_EVENT
#define DEFINE_EVENT_FN DEFINE_EVENT
#define DEFINE_EVENT_NOP(...)
#define DEFINE_EVENT_PRINT DEFINE_EVENT
#define TRACE_EVENT(event, proto, args, fields, assign, ...) \
	DECLARE_EVENT_CLASS(event, PARAMS(proto), , PARAMS(fields), PARAMS(assign)) \
	DEFINE_EVENT(event, event)
#define TRACE_EVENT_CONDITION(event, proto, args, condition, fields, assign, ...) \
	TRACE_EVENT(event, PARAMS(proto), , PARAMS(fields), PARAMS(assign))
#define TRACE_EVENT_FN TRACE_EVENT
#define TRACE_EVENT_FN_COND TRACE_EVENT_CONDITION
#define TRACE_EVENT_NOP(...)
#define TRACE_EVENT_SYSCALL TRACE_EVENT

#define TP_STRUCT__entry(...) __VA_ARGS__
#define TP_fast_assign(...) __VA_ARGS__
#define __field_ext(type, item, filter) __field(type, item)

#define TRACE_HEADER_MULTI_READ
#define TP_EVENT(class, event)

/* Pass 1: the record. A variable field is a location word in it. */
#define __field(type, item) type item;
#define __array(type, item, count) type item[count];
#define __dynamic_array(type, item, count) u32 __data_loc_##item;
#define __string(item, source) u32 __data_loc_##item; char __is_string_##item[0];
#define TP_CLASS(class, proto, fields, assign) \
	struct tp_record_##class { fields } __packed;
#include TP_SOURCE
#include "probes/tracepoints/compiled/forget.h"

/* Pass 2: the layout, as the kernel would give it at run time. */
#define TP_LAYOUT(spelling, item, bytes, element) { \
	.type = spelling, .name = #item, .size = bytes, \
	.align = __alignof__(element), .is_signed = is_signed_type(element) },
#define __field(type, item) TP_LAYOUT(#type, item, sizeof(type), type)
#define __array(type, item, count) \
	TP_LAYOUT(#type "[]", item, sizeof(type[count]), type)
#define __dynamic_array(type, item, count) \
	TP_LAYOUT("__data_loc " #type "[]", item, sizeof(u32), type)
#define __string(item, source) __dynamic_array(char, item, 0)
#define TP_CLASS(class, proto, fields, assign) \
	static const struct trace_event_fields \
	tp_layout_##class[] __maybe_unused = { fields {} };
#include TP_SOURCE
#include "probes/tracepoints/compiled/forget.h"

/* Pass 3: in a verbatim record, rebase priorities, and clear what follows each text. */
#define __field(type, item) \
	if (sizeof(type) == sizeof(int) && tp_is_priority(__stringify(TRACE_SYSTEM), #item)) \
		tp_rebase_priority((char *)record + offsetof(typeof(*record), item));
#define __array(type, item, count) \
	if (__builtin_types_compatible_p(type, char)) \
		ktrail_clear_after_nul((char *)record + offsetof(typeof(*record), item), count);
#define __dynamic_array(type, item, count)
#define __string(item, source)
#define TP_CLASS(class, proto, fields, assign) \
	static __always_inline void \
	tp_mend_##class(struct tp_record_##class *record) { fields }
#include TP_SOURCE
#include "probes/tracepoints/compiled/forget.h"

/*
 * Pass 4: the probe. It clears each field, since the kernel's code may
 * leave some unset, and then lets that code fill the record. A string is read
 * once, where it is declared, so that no change to it can spoil the record.
 */
#define __field(type, item) __entry->item = (__force typeof(type))0;
#define __array(type, item, count) \
	__builtin_memset(__entry->item, 0, sizeof(__entry->item));
#define TP_APPEND(item, location) \
	__entry->__data_loc_##item = location; \
	if (unlikely(!__entry->__data_loc_##item)) \
		return ktrail_discard(&__event->event);
#define __dynamic_array(type, item, count) \
	TP_APPEND(item, tp_append_zeros(__entry, &__tail, array_size(count, sizeof(type))))
#define __string(item, source) \
	TP_APPEND(item, tp_append_string(__entry, &__tail, source))
#define __assign_str(item, ...) (void)__entry->__is_string_##item;
#define __get_dynamic_array(item) \
	(__tail.is_plain = false, (void *)__entry + (__entry->__data_loc_##item & U16_MAX))
#define __get_dynamic_array_len(item) (__entry->__data_loc_##item >> 16)
#define __get_str(item) ((char *)__get_dynamic_array(item))
#define TP_CLASS(class, proto, fields, assign) \
	static void __maybe_unused tp_probe_##class(void *__data, proto) \
	{ \
		struct tp_event *__event = __data; \
		struct tp_record_##class *__entry; \
		struct tp_tail __tail = { sizeof(*__entry), .is_plain = true }; \
		struct ktrail_hit __hit = tp_begin(__event, sizeof(*__entry)); \
		\
		__entry = __hit.payload; \
		if (!__entry) \
			return; \
		fields \
		{ assign; } \
		if (likely(__hit.ring)) { \
			tp_mend_##class(__entry); \
			ktrail_commit_in_place(__hit.ring); \
		} else if (__event->is_verbatim) { \
			tp_mend_##class(__entry); \
			ktrail_submit(&__event->event, __entry, __tail.end); \
		} else { \
			kt_tp_submit(__event, __entry, __tail.end, \
				     __tail.is_plain ? __tail.nr_letters : -1); \
		} \
	}
#include TP_SOURCE
#include "probes/tracepoints/compiled/forget.h"

/*
 * Pass 5: the events. The headers' semicolons rule out an initialiser,
 * so they are read as the body of a function, their own declarations included.
 */
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#undef TP_EVENT
#define TP_CLASS(class, proto, fields, assign)
#define TP_EVENT(class, event) { \
	static const struct tp_definition definition = { \
		.system = __stringify(TRACE_SYSTEM), .name = #event, \
		.layout = tp_layout_##class, .is_packed = true, \
	}; \
	kt_tp_add_compiled(&definition, tp_probe_##class); \
}
void TP_UNIT(void)
{
#include TP_SOURCE
}

#endif
