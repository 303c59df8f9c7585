/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The trace event that our perf events are opened on. It fires only at load, as a
 * proof, with as many arguments as an event can have, each as wide as one can be.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ktrail

#if !defined(KTRAIL_OWN_EVENT_H) || defined(TRACE_HEADER_MULTI_READ)
#define KTRAIL_OWN_EVENT_H

#include <linux/tracepoint.h>

/* clang-format off */

/* Each argument brings one bit to each half of the token. */
#define PROOF_BITS(n) (0x100000001ULL << (n))
#define PROOF_TOKEN 0xfff00000fffULL
#define fire_own_event() trace_ktrail_carrier( \
	PROOF_BITS(0), PROOF_BITS(1), PROOF_BITS(2), PROOF_BITS(3), \
	PROOF_BITS(4), PROOF_BITS(5), PROOF_BITS(6), PROOF_BITS(7), \
	PROOF_BITS(8), PROOF_BITS(9), PROOF_BITS(10), PROOF_BITS(11))

TRACE_EVENT(ktrail_carrier,
	TP_PROTO(u64 a, u64 b, u64 c, u64 d, u64 e, u64 f,
		 u64 g, u64 h, u64 i, u64 j, u64 k, u64 l),
	TP_ARGS(a, b, c, d, e, f, g, h, i, j, k, l),
	TP_STRUCT__entry(__field(u64, token)),
	TP_fast_assign(__entry->token = a + b + c + d + e + f + g + h + i + j + k + l;),
	TP_printk("token=%llx", __entry->token)
);

/* The token follows the header of the record, which PREEMPT_RT's patches lengthen. */
#define token_in(record) \
	(((const u64 *)(record))[DIV_ROUND_UP(sizeof(struct trace_entry), sizeof(u64))])

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH probes/tracepoints
#define TRACE_INCLUDE_FILE own_event
#include <trace/define_trace.h>
