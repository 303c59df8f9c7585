/* SPDX-License-Identifier: GPL-2.0 */
/* The targets that record nothing: maps count hits, and notifiers tell of them. */
#ifndef KTRAIL_CORE_TRIGGERS_TRIGGERS_H
#define KTRAIL_CORE_TRIGGERS_TRIGGERS_H

#include <linux/hashtable.h>
#include <linux/percpu.h>

#include "src/base/memory.h"
#include "src/core/session.h"

/**
 * struct counter_cpu - one CPU's part of a counter
 * @counts: where it counts. Atomic, since another CPU may clear a slot. A CPU
 *	that found no memory when it first came online shares another's
 * @region: its own counts, if it has any
 */
struct counter_cpu {
	atomic64_t *counts;
	struct region region;
};

/**
 * struct counter - an array of counts on each CPU
 * @cpus: the parts
 * @hotplug_node: for CPUs that come online
 * @nr_slots: in each part
 * @is_narrow: values are read as 32 bits, though they are counted in 64
 * @coalesces: a map adds 1 for a hit, however many rules select it
 */
struct counter {
	struct counter_cpu __percpu *cpus;
	struct hlist_node hotplug_node;
	u32 nr_slots;
	bool is_narrow;
	bool coalesces;
};

int kt_counters_init(void);
void kt_counters_exit(void);

/* @nr_slots is unchecked. Returns an ERR_PTR() on failure. */
struct counter *kt_counter_create(u64 nr_slots, bool is_narrow, bool coalesces);

/* Takes NULL. */
void kt_counter_free(struct counter *counter);

/* Any context, with preemption off. */
static inline void counter_add(struct counter *counter, u32 slot, u64 amount)
{
	atomic64_t *counts = __this_cpu_read(counter->cpus->counts);

	atomic64_add(amount, &counts[slot]);
}

u64 kt_counter_read(struct counter *counter, unsigned int cpu, u32 slot);
void kt_counter_clear(struct counter *counter, u32 slot);

/* It keeps its slot for as long as the map lasts, and never changes. */
struct map_key {
	struct hlist_node node;
	/* Of the rule that first made it. */
	u64 token;
	u32 slot;
	u32 size;
	char text[];
};

/**
 * struct map - counts of hits, by keys that its rules make. Covered by kt_lock
 * @target: its session and rules
 * @counter: a slot for each key
 * @hits_without_payload: those that its filters therefore could not test
 * @nr_keys: and so the next slot
 * @was_full: the log has said so
 * @keys: by slot. It may be read without the lock
 * @keys_by_text: the same keys
 */
struct map {
	struct target target;
	struct counter *counter;
	atomic64_t hits_without_payload;
	u32 nr_keys;
	bool was_full;
	struct xarray keys;
	DECLARE_HASHTABLE(keys_by_text, 10);
};

/*
 * Takes over @counter. Returns an ERR_PTR(), or a map and with it one more reference
 * to @session.
 */
struct map *kt_map_create(struct ktrail_session *session,
			  struct counter *counter);
u32 kt_map_nr_keys(struct map *map);

/**
 * struct listener - the client that notifiers tell of hits
 * @notify: in any context, with preemption off. @captures may be NULL. Returns
 *	false if the notification is lost
 * @errors: counts those, or NULL. It is set once, with release ordering
 */
struct listener {
	bool (*notify)(struct listener *listener, u64 token,
		       const struct captures *captures,
		       const struct staged_hit *hit);
	struct counter *errors;
};

/* Returns a target that is always started, or an ERR_PTR(). */
struct target *kt_notifier_create(struct listener *listener, u64 error_slot);

/* No rule may be left. Returns the listener, which hits may use for a grace period. */
struct listener *kt_notifier_destroy(struct target *target);

#endif
