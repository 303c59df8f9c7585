/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A target is whatever has rules and takes the hits that they choose: a channel
 * records them, a map counts them, a notifier tells the session daemon.
 *
 *   event --> sink --> binding --> rule
 *              |          |         |
 *              |       binding --> rule
 *              v                    |
 *            target <---------------+
 */
#ifndef KTRAIL_TARGET_H
#define KTRAIL_TARGET_H

#include <linux/mutex.h>
#include <linux/xarray.h>

#include "lib/ctf/packet.h"
#include "lib/filter/filter.h"
#include "src/contexts/context.h"

struct binding;
struct buffer_slot;
struct rule;
struct sink;
struct target;

#define HIT_SPARE_SIZE 4096

/* Scratch memory of that size, for the staged hit that is being delivered. */
void *hit_spare(void);

/* A hit whose payload is complete. */
struct staged_hit {
	struct hit_site site;
	const void *payload;
	size_t size;
	/* See ktrail_submit_unread(). */
	bool is_unread;
};

/**
 * struct target_ops - what the kinds of target do differently
 * @take: a hit has passed the trackers; the filters are yet to be asked
 * @lose: hits have come without a payload, or could not be delivered
 * @prepare_sink: before an event's first binding. Returns 0 or an error
 * @prepare_binding: before it is used. Returns 0 or an error
 * @declare: the session is about to start. Returns 0 or an error
 * @started: it runs
 * @stopped: it has stopped, and no hit is left
 * @destroy: it is gone
 * @put: drops the reference that a rule held
 *
 * The first two run in any context, with preemption off. A channel has neither:
 * record.c writes to its rings. The next five may be NULL, and hold ktrail_lock.
 */
struct target_ops {
	void (*take)(const struct sink *sink, const struct staged_hit *hit);
	void (*lose)(const struct sink *sink, u64 hits);
	int (*prepare_sink)(struct sink *sink);
	int (*prepare_binding)(struct binding *binding);
	int (*declare)(struct target *target);
	void (*started)(struct target *target);
	void (*stopped)(struct target *target);
	void (*destroy)(struct target *target);
	void (*put)(struct target *target);
};

/**
 * struct target - covered by ktrail_lock
 * @ops: its kind
 * @session: its owner; NULL for a notifier
 * @setup_lock: the session's, or a notifier's own. It is taken before
 *	ktrail_lock for each change of @rules, of their state or of the two flags
 *	below, so either lock is enough to read those. It alone is held while a
 *	probe is prepared, which can take for ever
 * @session_node: in the session's list
 * @rules: those that are open
 * @sinks: one for each event that it ever wanted, by the event's serial
 * @routed_node: in routing.c's list, from its first start on
 * @is_started: between route_start() and route_stop()
 * @is_enabled: by the user
 */
struct target {
	const struct target_ops *ops;
	struct ktrail_session *session;
	struct mutex *setup_lock;
	struct list_head session_node;
	struct list_head rules;
	struct xarray sinks;
	struct list_head routed_node;
	bool is_started;
	bool is_enabled;
};

/* How much work a hit needs, from the most to the least. */
enum sink_way {
	/* A complete payload first, to be looked at. */
	SINK_STAGED,
	/* Straight into a ring, after context fields of a fixed size. */
	SINK_WITH_CONTEXTS,
	SINK_PLAIN,
};

/**
 * struct sink - one event's way into one target
 * @node: in the event's list, under RCU, while it has bindings and its target
 *	is started
 * @way: @unfiltered_way while a binding has no filter, else SINK_STAGED
 * @unfiltered_way: the best that the target allows
 * @was_linked: so @unlinked_at counts
 * @session: the target's
 * @slots: a channel's buffers; NULL for any other target
 * @header: with the event's id in a channel
 * @contexts: a channel's, if it has any
 * @bindings: under RCU. Those of one slot are next to each other
 * @target: where it leads
 * @event: whose list it is in
 * @room: the largest payload that it takes
 * @unlinked_at: the RCU state when it last left the event's list
 * @rcu: for freeing it
 */
struct sink {
	struct hlist_node node;
	u8 way;
	u8 unfiltered_way;
	bool was_linked;
	struct ktrail_session *session;
	struct buffer_slot __percpu *slots;
	struct ctf_event_header header;
	const struct context_set *contexts;
	struct hlist_head bindings;
	struct target *target;

	struct ktrail_event *event;
	size_t room;
	unsigned long unlinked_at;
	struct rcu_head rcu;
};

/**
 * struct binding - one enabled rule, applied to one event
 * @node: in the sink's list
 * @filter: the rule's, or NULL
 * @captures: a notifier's, or NULL
 * @slot: where a map counts it
 * @names_text: its filter reads a text field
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
	bool names_text;

	struct sink *sink;
	struct rule *rule;
	struct list_head rule_node;
	struct rcu_head rcu;
};

static inline void target_init(struct target *target,
			       const struct target_ops *ops,
			       struct ktrail_session *session,
			       struct mutex *setup_lock)
{
	target->setup_lock = setup_lock;
	target->ops = ops;
	target->session = session;
	INIT_LIST_HEAD(&target->rules);
	xa_init(&target->sinks);
	INIT_LIST_HEAD(&target->routed_node);
}

/* For hits, which keep preemption off. */
#define for_each_binding(binding, sink) \
	hlist_for_each_entry_rcu_notrace(binding, &(sink)->bindings, node)

static __always_inline bool binding_accepts(const struct binding *binding,
					    const struct staged_hit *hit)
{
	return !binding->filter ||
	       kt_filter_accepts(binding->filter, hit->payload, hit->size,
				 &hit->site);
}

/* For maps and triggers, which must not act twice on one occurrence. */
static inline bool binding_acts_on(const struct binding *binding,
				   const struct staged_hit *hit)
{
	return !(hit && hit->is_unread && binding->names_text) &&
	       binding_accepts(binding, hit);
}

#endif
