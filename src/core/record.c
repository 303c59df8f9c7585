// SPDX-License-Identifier: GPL-2.0
/*
 * The event path: from a source to the targets that want it.
 *
 * It runs in any context, takes no lock and allocates nothing. Preemption is
 * off from enter() to leave(), which keeps a writer on its ring's CPU and makes
 * it a reader for synchronize_rcu().
 *
 * kt_reserve() and ktrail_submit() only choose a path, and end in tail calls.
 * Thus no hit pays for the stack frame of a path that it does not take.
 */
#include "src/core/record.h"

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/rculist.h>
#include <linux/vmalloc.h>

#include "lib/filter/bound.h"
#include "src/core/in_place.h"

struct scratch {
	u8 payload[KTRAIL_PAYLOAD_MAX];
	u8 spare[HIT_SCRATCH_SIZE];
};

static_assert(CONTEXTS_MAX_SIZE <= HIT_SCRATCH_SIZE);

DEFINE_PER_CPU(size_t, kt_depth);
DEFINE_PER_CPU(struct ring *[KTRAIL_MAX_DEPTH], kt_reserved_rings);
DEFINE_PER_CPU(unsigned int[KTRAIL_MAX_DEPTH], kt_preempt_counts);

/* One for each depth. NULL if there was no memory. */
static DEFINE_PER_CPU(struct scratch *[KTRAIL_MAX_DEPTH], scratch);

DEFINE_PER_CPU(const struct ktrail_site *, ktrail_current_site);

static int hotplug_state;

/* Returns how many hits this one has interrupted. */
static __always_inline size_t deepen(void)
{
	/* Not atomic: a hit that interrupts leaves the count as it found it. */
	size_t outer = __this_cpu_inc_return(kt_depth) - 1;

	barrier();
	return outer;
}

static __always_inline size_t enter(void)
{
	preempt_disable_notrace();
	return deepen();
}

static __always_inline void leave(void)
{
	barrier();
	__this_cpu_dec(kt_depth);
	preempt_enable_notrace();
}

/*
 * Recording can fire events, as each RCU reader does under lockdep. Those are recorded,
 * but not the ones that they fire in turn, or one hit could become thousands.
 */
static __always_inline bool is_too_deep(size_t outer)
{
	return unlikely(outer >= 2) &&
	       (outer >= KTRAIL_MAX_DEPTH ||
		!((__this_cpu_read(kt_preempt_counts[outer - 2]) ^
		   preempt_count()) &
		  (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET)));
}

/*
 * A lookup can itself fire events, as rcu_read_unlock() may raise a softirq.
 * Past the deepest level none is made, and the hit is only counted.
 */
static noinline bool look_up_current_task(struct trackers *trackers)
{
	return __this_cpu_read(kt_depth) > KTRAIL_MAX_DEPTH ||
	       kt_trackers_pass_current(trackers);
}

static __always_inline bool passes_trackers(struct trackers *trackers)
{
	/* A start or a stop may come at any moment, so plain loads will do. */
	return likely(data_race(trackers->is_running)) &&
	       (!trackers->family ||
		family_has_task(trackers->family, current)) &&
	       (likely(!data_race(trackers->restricted)) ||
		look_up_current_task(trackers));
}

static bool is_about_family(const struct sink *sink, const void *payload)
{
	u32 tid;

	memcpy(&tid, payload + sink->event->tid_at, sizeof(tid));
	return kt_family_has_thread(sink->trackers->family, tid);
}

/* For a hit in a task that the sink does not take. Without @payload, it may be so. */
static noinline bool concerns_family(const struct sink *sink,
				     const void *payload)
{
	const struct trackers *trackers = sink->trackers;

	/* The other trackers can judge only the current task. */
	if (!trackers->family || !READ_ONCE(trackers->is_running) ||
	    READ_ONCE(trackers->restricted))
		return false;
	return sink->event->concern == KTRAIL_CONCERNS_ALL || !payload ||
	       is_about_family(sink, payload);
}

bool ktrail_is_own_call(void)
{
	size_t hits = __this_cpu_read(kt_depth);

	if (!hits || hits > KTRAIL_MAX_DEPTH)
		return hits;
	return interrupt_level(__this_cpu_read(kt_preempt_counts[hits - 1])) ==
	       interrupt_level(preempt_count());
}

u64 ktrail_own_time(void)
{
	size_t outer = deepen();
	u64 time;

	if (likely(outer < KTRAIL_MAX_DEPTH))
		__this_cpu_write(kt_preempt_counts[outer], preempt_count());
	time = ktime_get_mono_fast_ns();
	barrier();
	__this_cpu_dec(kt_depth);
	return time;
}

static noinline void count_lost(const struct sink *sink, u64 hits)
{
	struct buffer_slot *slot;

	if (!sink->slots) {
		sink->target->ops->count_lost(sink, hits);
		return;
	}

	slot = this_cpu_ptr(sink->slots);
	if (slot->ring)
		ring_count_discarded(slot->ring, hits);
	else
		local64_add(hits, &slot->missed);
}

/* Notifiers have no trackers, and take every task. */
static __always_inline bool wants_hit(const struct sink *sink,
				      const void *payload)
{
	return !sink->trackers || passes_trackers(sink->trackers) ||
	       (sink->event->concern && concerns_family(sink, payload));
}

void ktrail_discard(struct ktrail_event *event)
{
	const struct sink *sink;

	hlist_for_each_entry_rcu_notrace(sink, &event->sinks, node) {
		if (wants_hit(sink, NULL))
			count_lost(sink, 1);
	}
	leave();
}

/* Set during ktrail_count_missed(), which may walk the sinks where RCU is not watching. */
static DEFINE_PER_CPU(unsigned int, is_counting_missed);

void ktrail_count_missed(struct ktrail_event *event, u64 hits)
{
	const struct sink *sink;

	enter();
	this_cpu_inc(is_counting_missed);
	/* Both barriers pair with those of kt_record_wait_for_missed(). */
	smp_mb();
	hlist_for_each_entry_rcu_notrace(sink, &event->sinks, node)
		count_lost(sink, hits);
	smp_mb();
	this_cpu_dec(is_counting_missed);
	leave();
}

void ktrail_count_missed_once(struct ktrail_event *event, u64 hits,
			      unsigned long round)
{
	const struct sink *sink;

	enter();
	hlist_for_each_entry_rcu_notrace(sink, &event->sinks, node) {
		if (sink->target->missed_round != round)
			count_lost(sink, hits);
		sink->target->missed_round = round;
	}
	leave();
}

void kt_record_wait_for_missed(void)
{
	unsigned int cpu;

	/* A walk that starts too late for us to see its flag will not find what was unlinked. */
	smp_mb();
	for_each_possible_cpu(cpu)
		smp_cond_load_acquire(per_cpu_ptr(&is_counting_missed, cpu),
				      !VAL);
}

static noinline void abandon(void)
{
	leave();
}

void *ktrail_stage(struct ktrail_event *event)
{
	size_t outer = enter();
	struct scratch *area =
		is_too_deep(outer) ? NULL : __this_cpu_read(scratch[outer]);

	if (unlikely(!area || !ktrail_event_wanted(event))) {
		ktrail_discard(event);
		return NULL;
	}
	__this_cpu_write(kt_preempt_counts[outer], preempt_count());
	return area->payload;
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
reserve_with_contexts(const struct sink *sink, size_t size)
{
	struct ktrail_hit hit = reserve(sink, sink->contexts->max_size + size);

	if (likely(hit.payload)) {
		local64_inc(&this_cpu_ptr(sink->slots)->nr_with_contexts);
		hit.payload += context_set_write(sink->contexts, hit.payload,
						 sink->event);
	}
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
		hit = reserve_with_contexts(sink, staged->size);
	} else {
		size_t size = context_set_write(contexts, kt_hit_scratch(),
						staged->event);

		hit = reserve(sink, size + staged->size);
		if (hit.payload) {
			local64_inc(
				&this_cpu_ptr(sink->slots)->nr_with_contexts);
			hit.payload =
				memcpy(hit.payload, kt_hit_scratch(), size) +
				size;
		}
	}
	fill_and_commit(hit, staged->payload, staged->size);
}

void *kt_hit_scratch(void)
{
	size_t hits = __this_cpu_read(kt_depth);

	return __this_cpu_read(scratch[hits - 1])->spare;
}

static __always_inline void deliver_to(const struct sink *sink,
				       const struct staged_hit *hit)
{
	const struct binding *binding;

	if (READ_ONCE(sink->delivery) == DELIVER_DIRECT) {
		fill_and_commit(reserve(sink, hit->size), hit->payload,
				hit->size);
	} else if (!sink->slots) {
		sink->target->ops->deliver(sink, hit);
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
				    const void *payload, size_t size,
				    bool is_unread)
{
	const struct staged_hit hit = { event, payload, size, is_unread };
	const struct sink *sink;

	hlist_for_each_entry_rcu_notrace(sink, &event->sinks, node) {
		if (wants_hit(sink, payload))
			deliver_to(sink, &hit);
	}
	leave();
}

static noinline void deliver_to_all(struct ktrail_event *event,
				    const void *payload, size_t size)
{
	deliver(event, payload, size, false);
}

static noinline void deliver_direct(const struct sink *sink,
				    const void *payload, size_t size)
{
	fill_and_commit(reserve(sink, size), payload, size);
	leave();
}

void ktrail_submit(struct ktrail_event *event, const void *payload, size_t size)
{
	const struct sink *sink = direct_sink(event);
	const struct binding *binding;

	if (sink)
		return deliver_direct(sink, payload, size);

	/* Check filters before anything else: most filtered hits are rejected. */
	hlist_for_each_entry_rcu_notrace(sink, &event->sinks, node) {
		for_each_binding(binding, sink) {
			if (!binding->filter ||
			    !filter_rejects_at_once(binding->filter, payload,
						    size))
				return deliver_to_all(event, payload, size);
		}
	}
	leave();
}

void ktrail_submit_unread(struct ktrail_event *event, const void *payload,
			  size_t size)
{
	deliver(event, payload, size, true);
}

static bool wants_state(const struct sink *sink, const void *payload)
{
	const struct trackers *trackers = sink->trackers;

	return !trackers || (READ_ONCE(trackers->is_running) &&
			     (!trackers->family ||
			      sink->event->concern != KTRAIL_CONCERNS_THREAD ||
			      is_about_family(sink, payload)));
}

void ktrail_submit_state(struct ktrail_session *session,
			 struct ktrail_event *event, const void *payload,
			 size_t size)
{
	const struct staged_hit hit = { event, payload, size };
	const struct sink *sink;

	hlist_for_each_entry_rcu_notrace(sink, &event->sinks, node) {
		if ((!session || sink->target->session == session) &&
		    wants_state(sink, payload))
			deliver_to(sink, &hit);
	}
	leave();
}

/* What kt_reserve() returns, for a hit that has interrupted @outer others. */
static __always_inline void *hand_over(struct ktrail_hit hit, size_t outer)
{
	if (likely(hit.payload))
		__this_cpu_write(kt_reserved_rings[outer], hit.ring);
	else
		abandon();
	return hit.payload;
}

/* For the outermost writer, which has entered the ring. */
static noinline void *reserve_slowly(const struct sink *sink, size_t size,
				     struct ring *ring)
{
	void *payload = kt_ring_reserve_slowly(ring, &sink->header, size);

	return hand_over((struct ktrail_hit){ payload, ring }, 0);
}

/* With trackers or contexts, or on a CPU that has no ring. */
static noinline void *reserve_with_extras(const struct sink *sink, size_t size)
{
	struct ktrail_hit hit = {};

	if (passes_trackers(sink->trackers))
		hit = sink->contexts ? reserve_with_contexts(sink, size) :
				       reserve(sink, size);
	return hand_over(hit, __this_cpu_read(kt_depth) - 1);
}

/* For a hit that has interrupted no other, and so is its ring's outermost writer. */
static noinline void *reserve_direct(const struct sink *sink, size_t size)
{
	u64 now = port_clock();
	struct ring *ring = __this_cpu_read(sink->slots->ring);
	void *payload;

	if (unlikely(!ring))
		return reserve_with_extras(sink, size);
	ring_set_nesting(ring, 1);
	if (unlikely(!ring_reserve_at_once(ring, &sink->header, size, now,
					   &payload)))
		return reserve_slowly(sink, size, ring);
	__this_cpu_write(kt_reserved_rings[0], ring);
	return payload;
}

static noinline void *refuse(struct ktrail_event *event)
{
	ktrail_discard(event);
	return NULL;
}

static __always_inline void *reserve_or_stage(struct ktrail_event *event,
					      size_t size)
{
	size_t outer = deepen();
	const struct sink *sink;
	struct hlist_node *first;
	struct scratch *area;

	if (is_too_deep(outer))
		return refuse(event);
	__this_cpu_write(kt_preempt_counts[outer], preempt_count());

	first = rcu_dereference_raw_check(hlist_first_rcu(&event->sinks));
	if (unlikely(!first))
		return refuse(event);
	/* Several targets share one staged copy. */
	sink = hlist_entry(first, struct sink, node);
	if (READ_ONCE(sink->delivery) != DELIVER_STAGED &&
	    !READ_ONCE(first->next))
		return reserve_with_extras(sink, size);

	area = __this_cpu_read(scratch[outer]);
	if (unlikely(!area))
		return refuse(event);
	__this_cpu_write(kt_reserved_rings[outer], NULL);
	return area->payload;
}

void *kt_reserve(struct ktrail_event *event, size_t size)
{
	const struct sink *sink;

	preempt_disable_notrace();
	sink = direct_sink(event);
	if (unlikely(!sink || __this_cpu_read(kt_depth)))
		return reserve_or_stage(event, size);
	enter_outermost();
	return reserve_direct(sink, size);
}

void ktrail_commit_in_place(struct ring *ring)
{
	ring_commit(ring);
	leave();
}

/* Before @cpu runs anything. A tracer must not keep a CPU from coming up. */
static int prepare_cpu(unsigned int cpu)
{
	struct scratch **areas = per_cpu(scratch, cpu);
	unsigned int i;

	for (i = 0; i < KTRAIL_MAX_DEPTH; i++) {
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

int kt_record_init(void)
{
	unsigned int cpu;

	/* Not cpuhp_setup_state(): older kernels skip its calls for this kind. */
	cpus_read_lock();
	hotplug_state = cpuhp_setup_state_nocalls_cpuslocked(
		CPUHP_BP_PREPARE_DYN, "ktrail/record:prepare", prepare_cpu,
		NULL);
	if (hotplug_state >= 0) {
		for_each_online_cpu(cpu)
			prepare_cpu(cpu);
	}
	cpus_read_unlock();
	return min(hotplug_state, 0);
}

void kt_record_exit(void)
{
	unsigned int cpu, i;

	cpuhp_remove_state_nocalls(hotplug_state);
	for_each_possible_cpu(cpu)
		for (i = 0; i < KTRAIL_MAX_DEPTH; i++)
			vfree(per_cpu(scratch, cpu)[i]);
}
