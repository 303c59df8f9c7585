/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A target is whatever has rules and takes the hits that they select: a channel
 * records them, a map counts them, a notifier tells a listener.
 *
 *   event --> sink --> binding --> rule
 *              |          |         |
 *              |       binding --> rule
 *              v                    |
 *            target <---------------+
 */
#ifndef KTRAIL_CORE_TARGET_H
#define KTRAIL_CORE_TARGET_H

#include <linux/mutex.h>
#include <linux/xarray.h>

#include "lib/ctf/packet.h"
#include "lib/filter/filter.h"
#include "src/core/contexts/contexts.h"

struct binding;
struct buffer_slot;
struct rule;
struct sink;
struct target;

/* A hit whose payload is complete. */
struct staged_hit {
	const struct ktrail_event *event;
	const void *payload;
	size_t size;
	/* See ktrail_submit_unread(). */
	bool is_unread;
};

/**
 * struct target_ops - what the kinds of target do differently
 * @deliver: a hit has passed the trackers, but not yet the filters
 * @count_lost: hits have come without a payload, or could not be delivered
 * @prepare_sink: before an event's first binding. Returns 0 or an error
 * @prepare_binding: before it is used. Returns 0 or an error
 * @accompany: a new rule has these needs, of enum ktrail_need. Returns 0 or an error
 * @declare: the session is about to start. Returns 0 or an error
 * @started: the session runs
 * @stopped: the session has stopped, and no hit is left
 * @destroy: the session is gone
 *
 * @deliver and @count_lost run in any context, with preemption off. A channel has
 * neither, since record.c writes to its rings. @accompany and @destroy run without any
 * lock, and the others with kt_lock. All but @destroy may be NULL.
 */
struct target_ops {
	void (*deliver)(const struct sink *sink, const struct staged_hit *hit);
	void (*count_lost)(const struct sink *sink, u64 hits);
	int (*prepare_sink)(struct sink *sink);
	int (*prepare_binding)(struct binding *binding);
	int (*accompany)(struct target *target, unsigned int needs);
	int (*declare)(struct target *target);
	void (*started)(struct target *target);
	void (*stopped)(struct target *target);
	void (*destroy)(struct target *target);
};

/**
 * struct target - covered by kt_lock
 * @ops: its kind
 * @session: its owner; NULL for a notifier
 * @trackers: the session's, or NULL
 * @setup_lock: the session's, or a notifier's own. It is taken before kt_lock for
 *	each change of @rules, of their state, of @is_started or of @is_enabled, so
 *	either lock is enough to read those. It alone is held while a source
 *	prepares, which can take for ever
 * @session_node: in the session's list
 * @rules: those that are open
 * @sinks: one for each present event that it ever wanted, by the event's serial
 * @departed_sinks: those whose events have been withdrawn
 * @known_node: in bindings.c's list, from its first start on
 * @missed_round: the last of ktrail_count_missed_once(), whose callers cover it
 * @is_started: between kt_target_activate() and kt_target_deactivate()
 * @is_enabled: by the user
 */
struct target {
	const struct target_ops *ops;
	struct ktrail_session *session;
	struct trackers *trackers;
	struct mutex *setup_lock;
	struct list_head session_node;
	struct list_head rules;
	struct xarray sinks;
	struct list_head departed_sinks;
	struct list_head known_node;
	unsigned long missed_round;
	bool is_started;
	bool is_enabled;
};

/* How much work a hit needs, from the most to the least. */
enum sink_delivery {
	/* Through scratch memory, where filters can read the whole payload. */
	DELIVER_STAGED,
	/* Straight into a ring, after context fields of a fixed size. */
	DELIVER_WITH_CONTEXTS,
	/* Straight into a ring. */
	DELIVER_DIRECT,
};

/**
 * struct sink - joins one event to one target
 * @node: in the event's list, under RCU, while it has bindings and its target
 *	is started
 * @delivery: @unfiltered_delivery while a binding has no filter, else DELIVER_STAGED
 * @unfiltered_delivery: the best that the target allows
 * @was_linked: @unlinked_at is valid
 * @trackers: the target's
 * @slots: a channel's buffers; NULL for any other target
 * @header: with the event's id in a channel
 * @contexts: a channel's, if it has any
 * @bindings: under RCU. Those of one slot are next to each other
 * @target: where it leads
 * @event: it holds a reference
 * @room: the largest payload that it takes
 * @unlinked_at: the RCU state when it last left the event's list
 * @departed_node: in the target's @departed_sinks
 * @rcu: for freeing it
 */
struct sink {
	struct hlist_node node;
	u8 delivery;
	u8 unfiltered_delivery;
	bool was_linked;
	struct trackers *trackers;
	struct buffer_slot __percpu *slots;
	struct ctf_event_header header;
	const struct context_set *contexts;
	struct hlist_head bindings;
	struct target *target;

	struct ktrail_event *event;
	size_t room;
	unsigned long unlinked_at;
	union {
		struct list_head departed_node;
		struct rcu_head rcu;
	};
};

/**
 * struct binding - one enabled rule, applied to one event
 * @node: in the sink's list
 * @filter: the rule's, or NULL
 * @captures: a notifier's, or NULL
 * @slot: where a map counts it
 * @reads_text: its filter reads a text field
 * @sink: the event and the target
 * @rule: whose it is
 * @rule_node: in the rule's list
 * @rcu: for freeing it
 */
struct binding {
	struct hlist_node node;
	struct filter *filter;
	struct captures *captures;
	u32 slot;
	bool reads_text;

	struct sink *sink;
	struct rule *rule;
	struct list_head rule_node;
	struct rcu_head rcu;
};

static inline void target_init(struct target *target,
			       const struct target_ops *ops,
			       struct mutex *setup_lock)
{
	target->ops = ops;
	target->setup_lock = setup_lock;
	INIT_LIST_HEAD(&target->rules);
	xa_init(&target->sinks);
	INIT_LIST_HEAD(&target->departed_sinks);
	INIT_LIST_HEAD(&target->known_node);
}

/* For hits, which keep preemption off. */
#define for_each_binding(binding, sink) \
	hlist_for_each_entry_rcu_notrace(binding, &(sink)->bindings, node)

static __always_inline bool binding_accepts(const struct binding *binding,
					    const struct staged_hit *hit)
{
	return !binding->filter ||
	       kt_filter_accepts(binding->filter, hit->payload, hit->size,
				 hit->event);
}

/*
 * A map or a trigger must not act twice on a hit that has a second reading. If its
 * filter reads a text, it waits for that reading.
 */
static inline bool binding_acts_on(const struct binding *binding,
				   const struct staged_hit *hit)
{
	return !(hit && hit->is_unread && binding->reads_text) &&
	       binding_accepts(binding, hit);
}

#endif
