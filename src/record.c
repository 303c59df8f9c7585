// SPDX-License-Identifier: GPL-2.0
/*
 * The event path: from a source to the targets that want it.
 *
 * It runs in any context, takes no lock and allocates nothing. Preemption is
 * off from enter() to leave(), which keeps a writer on its ring's CPU and makes
 * it a reader for synchronize_rcu().
 *
 * ktrail_reserve() and ktrail_submit() only choose, and end in tail calls. Thus
 * no hit pays for the stack frame of a way that it does not take.
 */
#include "src/record.h"

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/export.h>
#include <linux/rculist.h>
#include <linux/vmalloc.h>

#include <ktrail/caller.h>

#include "lib/filter/bound.h"
#include "lib/ring/writer.h"
#include "src/buffers/buffer_set.h"
#include "src/rules/target.h"
#include "src/session.h"

/*
 * Task, softirq, interrupt and NMI, and one more for a context that enters
 * twice, as when a copy from user space fires the page fault tracepoint.
 */
#define MAX_DEPTH 5

struct scratch {
	u8 payload[KTRAIL_PAYLOAD_MAX];
	u8 spare[HIT_SPARE_SIZE];
};

static_assert(CONTEXTS_MAX_SIZE <= HIT_SPARE_SIZE);

static DEFINE_PER_CPU(size_t, depth);

/* The preemption count of the hit at each depth. */
static DEFINE_PER_CPU(unsigned int[MAX_DEPTH], preempt_counts);

/* One for each depth. NULL if there was no memory. */
static DEFINE_PER_CPU(struct scratch *[MAX_DEPTH], scratch);

DEFINE_PER_CPU(const struct ktrail_caller *, ktrail_caller);

static enum cpuhp_state hotplug_state;

/* Returns how many hits this one has interrupted. */
static __always_inline size_t enter(void)
{
	size_t outer;

	preempt_disable_notrace();
	/* Not atomic: a hit that interrupts leaves the count as it found it. */
	outer = __this_cpu_inc_return(depth) - 1;
	barrier();
	return outer;
}

static __always_inline void leave(void)
{
	barrier();
	__this_cpu_dec(depth);
	preempt_enable_notrace();
}

/*
 * A lookup can itself fire events, as rcu_read_unlock() may raise a softirq.
 * Past the deepest level none is made, and the hit is only counted.
 */
static noinline bool takes_current_task(struct ktrail_session *session)
{
	return READ_ONCE(session->is_running) &&
	       (__this_cpu_read(depth) > MAX_DEPTH ||
		trackers_take_current(&session->trackers));
}

static __always_inline bool takes_hit(struct ktrail_session *session)
{
	return likely(READ_ONCE(session->takes_every_task)) ||
	       takes_current_task(session);
}

/* Tells softirqs and interrupts from what they interrupt. */
static unsigned int interrupt_level(unsigned int count)
{
	/* Not NMIs, since a breakpoint's handler passes for one. */
	return ((count & HARDIRQ_MASK) >> HARDIRQ_SHIFT) -
	       ((count & NMI_MASK) >> NMI_SHIFT) + (count & SOFTIRQ_OFFSET);
}

bool ktrail_is_own_call(void)
{
	size_t hits = __this_cpu_read(depth);

	if (!hits || hits > MAX_DEPTH)
		return hits;
	return interrupt_level(__this_cpu_read(preempt_counts[hits - 1])) ==
	       interrupt_level(preempt_count());
}

static noinline void count_lost(const struct sink *sink, u64 hits)
{
	struct buffer_slot *slot;

	if (!sink->slots) {
		sink->target->ops->lose(sink, hits);
		return;
	}

	slot = this_cpu_ptr(sink->slots);
	if (slot->ring)
		ring_count_discarded(slot->ring, hits);
	else
		local64_add(hits, &slot->missed);
}

/* Notifiers have no session, and take every task. */
static __always_inline bool target_takes_hit(const struct sink *sink)
{
	return !sink->session || takes_hit(sink->session);
}

void ktrail_discard(struct ktrail_event *event)
{
	const struct sink *sink;

	hlist_for_each_entry_rcu_notrace(sink, &event->sinks, node) {
		if (target_takes_hit(sink))
			count_lost(sink, 1);
	}
	leave();
}

/* RCU may not be watching such a walk of the sinks, so it announces itself. */
static DEFINE_PER_CPU(unsigned int, is_counting_missed);

void ktrail_count_missed(struct ktrail_event *event, u64 hits)
{
	const struct sink *sink;

	enter();
	this_cpu_inc(is_counting_missed);
	/* Both barriers pair with those of record_wait_for_missed(). */
	smp_mb();
	hlist_for_each_entry_rcu_notrace(sink, &event->sinks, node)
		count_lost(sink, hits);
	smp_mb();
	this_cpu_dec(is_counting_missed);
	leave();
}

void record_wait_for_missed(void)
{
	unsigned int cpu;

	/* A walk that we do not see sees what the caller has unlinked. */
	smp_mb();
	for_each_possible_cpu(cpu)
		smp_cond_load_acquire(per_cpu_ptr(&is_counting_missed, cpu),
				      !VAL);
}

static noinline void abandon(void)
{
	leave();
}

static __always_inline void *stage(struct ktrail_event *event)
{
	size_t outer = enter();
	struct scratch *area =
		outer < MAX_DEPTH ? __this_cpu_read(scratch[outer]) : NULL;

	if (unlikely(!area || !ktrail_event_wanted(event))) {
		ktrail_discard(event);
		return NULL;
	}
	__this_cpu_write(preempt_counts[outer], preempt_count());
	return area->payload;
}

void *ktrail_stage(struct ktrail_event *event)
{
	return stage(event);
}

/* Room in a channel's ring on this CPU, or a hit that is counted as lost. */
static __always_inline struct ktrail_hit reserve(const struct sink *sink,
						 size_t size)
{
	struct ktrail_hit hit = { .ring = __this_cpu_read(sink->slots->ring) };

	if (likely(hit.ring))
		hit.payload = ring_reserve(hit.ring, &sink->header, size);
	else
		count_lost(sink, 1);
	return hit;
}

/* The same, after context fields of a fixed size. */
static __always_inline struct ktrail_hit
reserve_with_contexts(const struct sink *sink, const struct hit_site *site,
		      size_t size)
{
	struct ktrail_hit hit = reserve(sink, sink->contexts->max_size + size);

	if (likely(hit.payload))
		hit.payload +=
			context_set_write(sink->contexts, hit.payload, site);
	return hit;
}

static __always_inline void fill_and_commit(struct ktrail_hit hit,
					    const void *payload, size_t size)
{
	if (likely(hit.payload)) {
		memcpy(hit.payload, payload, size);
		ring_commit(hit.ring);
	}
}

static noinline void record_staged(const struct sink *sink,
				   const struct staged_hit *staged)
{
	const struct context_set *contexts = sink->contexts;
	struct ktrail_hit hit;

	if (!contexts) {
		hit = reserve(sink, staged->size);
	} else if (!contexts->is_variable) {
		hit = reserve_with_contexts(sink, &staged->site, staged->size);
	} else {
		size_t size =
			context_set_write(contexts, hit_spare(), &staged->site);

		hit = reserve(sink, size + staged->size);
		if (hit.payload)
			hit.payload =
				memcpy(hit.payload, hit_spare(), size) + size;
	}
	fill_and_commit(hit, staged->payload, staged->size);
}

void *hit_spare(void)
{
	size_t hits = __this_cpu_read(depth);

	return __this_cpu_read(scratch[hits - 1])->spare;
}

static __always_inline void deliver_to(const struct sink *sink,
				       const struct staged_hit *hit)
{
	const struct binding *binding;

	if (READ_ONCE(sink->way) == SINK_PLAIN) {
		fill_and_commit(reserve(sink, hit->size), hit->payload,
				hit->size);
	} else if (!sink->slots) {
		sink->target->ops->take(sink, hit);
	} else {
		for_each_binding(binding, sink) {
			if (binding_accepts(binding, hit)) {
				record_staged(sink, hit);
				break;
			}
		}
	}
}

/* Ends a staged hit. */
static __always_inline void deliver(struct ktrail_event *event,
				    struct pt_regs *regs, const void *payload,
				    size_t size)
{
	const struct staged_hit hit = { { event, regs }, payload, size };
	const struct sink *sink;

	hlist_for_each_entry_rcu_notrace(sink, &event->sinks, node) {
		if (target_takes_hit(sink))
			deliver_to(sink, &hit);
	}
	leave();
}

static noinline void deliver_to_all(struct ktrail_event *event,
				    const void *payload, size_t size)
{
	deliver(event, NULL, payload, size);
}

static noinline void deliver_plainly(const struct sink *sink,
				     const void *payload, size_t size)
{
	fill_and_commit(reserve(sink, size), payload, size);
	leave();
}

static __always_inline const struct sink *first_sink(struct ktrail_event *event)
{
	struct hlist_node *first =
		rcu_dereference_raw_check(hlist_first_rcu(&event->sinks));

	return hlist_entry_safe(first, struct sink, node);
}

/* Several targets share one staged copy. */
static __always_inline u8 way_from(const struct sink *first)
{
	return unlikely(READ_ONCE(first->node.next)) ? SINK_STAGED :
						       READ_ONCE(first->way);
}

static __always_inline bool is_plain(const struct sink *first, u8 way)
{
	return way == SINK_PLAIN && READ_ONCE(first->session->takes_every_task);
}

static __always_inline void deliver_wanted(struct ktrail_event *event,
					   const void *payload, size_t size)
{
	const struct sink *sink = first_sink(event);

	if (sink && is_plain(sink, way_from(sink)))
		deliver_plainly(sink, payload, size);
	else
		deliver_to_all(event, payload, size);
}

void ktrail_submit(struct ktrail_event *event, const void *payload, size_t size)
{
	const struct binding *binding;
	const struct sink *sink;

	/* People filter to be rid of most hits, so that is made the short way. */
	hlist_for_each_entry_rcu_notrace(sink, &event->sinks, node) {
		for_each_binding(binding, sink) {
			if (!binding->filter ||
			    !filter_rejects_at_once(binding->filter, payload,
						    size))
				return deliver_wanted(event, payload, size);
		}
	}
	leave();
}
EXPORT_SYMBOL_GPL(ktrail_submit);

void ktrail_submit_unread(struct ktrail_event *event, const void *payload,
			  size_t size)
{
	const struct staged_hit hit = { { event }, payload, size, true };
	const struct sink *sink;

	hlist_for_each_entry_rcu_notrace(sink, &event->sinks, node) {
		if (target_takes_hit(sink))
			deliver_to(sink, &hit);
	}
	leave();
}

void ktrail_submit_fact(struct ktrail_session *session,
			struct ktrail_event *event, const void *payload,
			size_t size)
{
	const struct staged_hit hit = { { event }, payload, size };
	const struct sink *sink;

	hlist_for_each_entry_rcu_notrace(sink, &event->sinks, node) {
		if ((!session || sink->session == session) &&
		    (!sink->session || READ_ONCE(sink->session->is_running)))
			deliver_to(sink, &hit);
	}
	leave();
}

void ktrail_record(struct ktrail_event *event, struct pt_regs *regs,
		   const void *payload, size_t size)
{
	if (stage(event))
		deliver(event, regs, payload, size);
}

static __always_inline struct ktrail_hit leave_if_none(struct ktrail_hit hit)
{
	if (unlikely(!hit.payload))
		abandon();
	return hit;
}

static noinline struct ktrail_hit reserve_plainly(const struct sink *sink,
						  size_t size)
{
	return leave_if_none(reserve(sink, size));
}

/* With trackers, contexts or both. */
static noinline struct ktrail_hit reserve_with_extras(const struct sink *sink,
						      size_t size)
{
	const struct hit_site site = { sink->event };
	struct ktrail_hit hit = {};

	if (takes_hit(sink->session))
		hit = sink->contexts ?
			      reserve_with_contexts(sink, &site, size) :
			      reserve(sink, size);
	return leave_if_none(hit);
}

static noinline struct ktrail_hit refuse(struct ktrail_event *event)
{
	ktrail_discard(event);
	return (struct ktrail_hit){};
}

struct ktrail_hit ktrail_reserve(struct ktrail_event *event, size_t size)
{
	size_t outer = enter();
	const struct sink *sink = first_sink(event);
	struct scratch *area;
	u8 way;

	if (unlikely(!sink || outer >= MAX_DEPTH))
		return refuse(event);
	__this_cpu_write(preempt_counts[outer], preempt_count());

	way = way_from(sink);
	if (likely(is_plain(sink, way)))
		return reserve_plainly(sink, size);
	if (way != SINK_STAGED)
		return reserve_with_extras(sink, size);

	area = __this_cpu_read(scratch[outer]);
	if (unlikely(!area))
		return refuse(event);
	return (struct ktrail_hit){ area->payload };
}
EXPORT_SYMBOL_GPL(ktrail_reserve);

void ktrail_commit_in_place(struct ring *ring)
{
	ring_commit(ring);
	leave();
}
EXPORT_SYMBOL_GPL(ktrail_commit_in_place);

/* Before @cpu runs anything. A tracer must not keep a CPU from coming up. */
static int prepare_cpu(unsigned int cpu)
{
	struct scratch **areas = per_cpu(scratch, cpu);
	unsigned int i;

	for (i = 0; i < MAX_DEPTH; i++) {
		if (!areas[i])
			areas[i] =
				vzalloc_node(sizeof(**areas), cpu_to_node(cpu));
		if (!areas[i]) {
			pr_warn("no scratch memory for CPU %u: some of its events will be counted as discarded\n",
				cpu);
			break;
		}
	}
	return 0;
}

int record_init(void)
{
	unsigned int cpu;
	int state;

	/* Not cpuhp_setup_state(): older kernels skip its calls for this kind. */
	cpus_read_lock();
	state = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_BP_PREPARE_DYN,
						     "ktrail/record:prepare",
						     prepare_cpu, NULL);
	if (state >= 0) {
		hotplug_state = state;
		for_each_online_cpu(cpu)
			prepare_cpu(cpu);
	}
	cpus_read_unlock();
	return min(state, 0);
}

void record_exit(void)
{
	unsigned int cpu, i;

	cpuhp_remove_state_nocalls(hotplug_state);
	for_each_possible_cpu(cpu)
		for (i = 0; i < MAX_DEPTH; i++)
			vfree(per_cpu(scratch, cpu)[i]);
}
