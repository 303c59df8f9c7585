/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The event path's usual case, inline: one channel takes the hit, and its ring has room.
 * A source that cannot afford the calls of source.h uses the ktrail_ functions.
 */
#ifndef KTRAIL_CORE_IN_PLACE_H
#define KTRAIL_CORE_IN_PLACE_H

#include "lib/ring/writer.h"
#include "src/core/buffers/buffers.h"
#include "src/core/target.h"

/* The preemption count of the hit at each depth. */
DECLARE_PER_CPU(unsigned int[KTRAIL_MAX_DEPTH], kt_preempt_counts);

/* The event's one sink, if it takes this hit straight into a ring. Else NULL. */
static __always_inline const struct sink *
direct_sink(const struct ktrail_event *event)
{
	return rcu_dereference_raw_check(event->direct_sink);
}

/* Not atomic: a hit that interrupts leaves the depth as it found it. */
static __always_inline void set_depth(size_t depth)
{
	barrier();
	__this_cpu_write(kt_depth, depth);
	barrier();
}

static __always_inline void enter_outermost(void)
{
	set_depth(1);
	__this_cpu_write(kt_preempt_counts[0], preempt_count());
}

/* For a hit that has interrupted no other. It calls nothing. */
static __always_inline bool reserve_or_back_out(const struct sink *sink,
						size_t size, u64 now,
						struct ktrail_hit *hit)
{
	hit->ring = __this_cpu_read(sink->slots->ring);
	if (unlikely(!hit->ring))
		return false;
	ring_set_nesting(hit->ring, 1);
	if (likely(ring_reserve_at_once(hit->ring, &sink->header, size, now,
					&hit->payload)))
		return true;
	ring_commit_outermost(hit->ring);
	return false;
}

/*
 * For a staged hit whose size is now known, to spare it a copy. If it gives true, fill
 * @hit, end with ktrail_commit_tried(), and turn preemption on. Otherwise the hit is
 * still staged.
 */
static __always_inline bool ktrail_try_unstage(struct ktrail_event *event,
					       size_t size,
					       struct ktrail_hit *hit)
{
	const struct sink *sink = direct_sink(event);

	return likely(sink && __this_cpu_read(kt_depth) == 1) &&
	       reserve_or_back_out(sink, size, port_clock(), hit);
}

/*
 * For a payload that is copied from memory which any tracer's next hit may reuse. Its one
 * call is to the clock, after which *@canary must still be 0. If it gives false, nothing
 * has happened, and the source stages the hit. The caller keeps preemption off.
 */
static __always_inline bool ktrail_try_reserve(struct ktrail_event *event,
					       size_t size, const u64 *canary,
					       struct ktrail_hit *hit)
{
	const struct sink *sink = direct_sink(event);
	u64 now;

	if (unlikely(!sink || __this_cpu_read(kt_depth)))
		return false;
	enter_outermost();
	now = port_clock();
	if (likely(!READ_ONCE(*canary) &&
		   reserve_or_back_out(sink, size, now, hit)))
		return true;
	set_depth(0);
	return false;
}

/* Ends a hit for which either of those gave true. */
static __always_inline void ktrail_commit_tried(const struct ktrail_hit *hit)
{
	ring_commit_outermost(hit->ring);
	set_depth(0);
}

#endif
