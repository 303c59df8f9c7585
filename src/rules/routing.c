// SPDX-License-Identifier: GPL-2.0
#include "src/rules/routing.h"

#include <linux/rculist.h>
#include <linux/slab.h>

#include "src/catalogue.h"
#include "src/region.h"
#include "src/rules/rule.h"

/* Notifiers, and the targets of sessions that run or are being started. */
static LIST_HEAD(routed_targets);

static struct sink *get_sink(struct target *target, struct ktrail_event *event)
{
	struct sink *sink = xa_load(&target->sinks, event->serial);
	int error;

	if (sink)
		return sink;

	sink = kzalloc(sizeof(*sink), GFP_KERNEL);
	if (!sink)
		return ERR_PTR(-ENOMEM);
	sink->target = target;
	sink->session = target->session;
	sink->event = event;
	sink->room = SIZE_MAX;

	error = xa_insert(&target->sinks, event->serial, sink, GFP_KERNEL);
	if (!error && target->ops->prepare_sink)
		error = target->ops->prepare_sink(sink);
	if (!error)
		return sink;

	xa_erase(&target->sinks, event->serial);
	kfree(sink);
	return ERR_PTR(error);
}

/* For the sinks that are linked, and at most @room. */
static void update_room(struct ktrail_event *event, size_t room)
{
	const struct sink *sink;

	room = min_t(size_t, room, KTRAIL_PAYLOAD_MAX);
	hlist_for_each_entry(sink, &event->sinks, node)
		room = min(room, sink->room);
	WRITE_ONCE(event->room, max_t(size_t, room, KTRAIL_ROOM_MIN));
}

/* Misses are charged to the targets that wanted the event when they happened. */
static void settle_missed(struct ktrail_event *event)
{
	if (event->ops && event->ops->report_missed)
		event->ops->report_missed(event);
}

static int link_sink(struct sink *sink)
{
	struct ktrail_event *event = sink->event;
	int error;

	/* A hit that still stands on it would go through the list twice. */
	if (sink->was_linked)
		cond_synchronize_rcu(sink->unlinked_at);

	settle_missed(event);
	update_room(event, sink->room);

	if (hlist_empty(&event->sinks) && event->ops && event->ops->attach) {
		error = event->ops->attach(event);
		if (error)
			return error;
	}

	/* Notifiers last: the snapshot that one causes must hold its event. */
	if (sink->session)
		hlist_add_head_rcu(&sink->node, &event->sinks);
	else
		hlist_add_tail_rcu(&sink->node, &event->sinks);
	return 0;
}

static void unlink_sink(struct sink *sink)
{
	struct ktrail_event *event = sink->event;

	hlist_del_init_rcu(&sink->node);
	sink->unlinked_at = get_state_synchronize_rcu();
	sink->was_linked = true;
	update_room(event, SIZE_MAX);

	if (hlist_empty(&event->sinks) && event->ops && event->ops->detach)
		event->ops->detach(event);
}

static void update_way(struct sink *sink)
{
	const struct binding *binding;
	u8 way = SINK_STAGED;

	hlist_for_each_entry(binding, &sink->bindings, node) {
		if (!binding->filter) {
			way = sink->unfiltered_way;
			break;
		}
	}
	WRITE_ONCE(sink->way, way);
}

static void free_binding(struct rcu_head *rcu)
{
	struct binding *binding = container_of(rcu, struct binding, rcu);

	filter_free(binding->filter);
	captures_free(binding->captures);
	kfree(binding);
}

static void insert_binding(struct binding *binding)
{
	struct sink *sink = binding->sink;
	struct binding *other;

	hlist_for_each_entry(other, &sink->bindings, node) {
		if (other->slot == binding->slot)
			break;
	}
	if (other)
		hlist_add_behind_rcu(&binding->node, &other->node);
	else
		hlist_add_head_rcu(&binding->node, &sink->bindings);

	list_add_tail(&binding->rule_node, &binding->rule->bindings);
	update_way(sink);
}

static void unbind(struct binding *binding)
{
	struct sink *sink = binding->sink;

	settle_missed(sink->event);
	list_del(&binding->rule_node);
	hlist_del_rcu(&binding->node);
	call_rcu(&binding->rcu, free_binding);

	update_way(sink);
	if (hlist_empty(&sink->bindings) && !hlist_unhashed(&sink->node))
		unlink_sink(sink);
}

/* Takes over @filter. */
static int bind(struct rule *rule, struct ktrail_event *event,
		struct filter *filter)
{
	struct binding *binding = memory_is_short() ?
					  NULL :
					  kzalloc(sizeof(*binding), GFP_KERNEL);
	struct target *target = rule->target;
	int error;

	if (!binding) {
		filter_free(filter);
		return -ENOMEM;
	}
	binding->filter = filter;
	binding->rule = rule;
	binding->sink = get_sink(target, event);

	error = PTR_ERR_OR_ZERO(binding->sink);
	if (!error && target->ops->prepare_binding)
		error = target->ops->prepare_binding(binding);
	if (error) {
		free_binding(&binding->rcu);
		return error;
	}

	insert_binding(binding);
	if (hlist_unhashed(&binding->sink->node))
		error = link_sink(binding->sink);
	if (error)
		unbind(binding);
	return error;
}

static void report_missing(const struct ktrail_event *event, int error)
{
	pr_warn("event %*pE cannot be recorded (error %d)\n",
		(int)strlen(event->name), event->name, error);
}

/* Applies @rule to an event that it matches. Fails only for lack of memory. */
static int follow_event(struct rule *rule, struct ktrail_event *event)
{
	struct filter *filter;
	int error = rule_bind_filter(rule, event, &filter);

	/* Under a wildcard, it is usual for most events to lack a field. */
	if (error)
		return error == -ENOMEM ? error : 0;

	error = bind(rule, event, filter);
	if (error == -ENOMEM)
		return error;

	/* One event that the kernel refuses must not take "*" down with it. */
	if (error && error != -ENOSPC)
		report_missing(event, error);
	return 0;
}

static void withdraw_rule(struct rule *rule)
{
	struct binding *binding, *next;

	list_for_each_entry_safe(binding, next, &rule->bindings, rule_node) {
		unbind(binding);
		cond_resched();
	}
}

static bool is_in_force(const struct rule *rule)
{
	return rule->is_enabled && rule->target->is_enabled &&
	       !list_empty(&rule->target->routed_node);
}

/* Follows a change of is_in_force(), or of something that leaves it false. */
static int follow_rule(struct rule *rule)
{
	struct ktrail_event *event = NULL;
	int error;

	lockdep_assert_held(&ktrail_lock);
	if (!is_in_force(rule)) {
		withdraw_rule(rule);
		return 0;
	}

	while ((event = rule_next_match(rule, event))) {
		error = follow_event(rule, event);
		if (error)
			return error;
		cond_resched();
	}
	rule_report_if_idle(rule);
	return 0;
}

static int follow_rules(struct target *target)
{
	struct rule *rule;
	int error;

	list_for_each_entry(rule, &target->rules, node) {
		error = follow_rule(rule);
		if (error)
			return error;
	}
	return 0;
}

int route_start(struct target *target)
{
	list_add_tail(&target->routed_node, &routed_targets);
	return follow_rules(target);
}

void route_nothing(struct target *target)
{
	list_del_init(&target->routed_node);
	follow_rules(target);
}

int route_set_enabled(struct target *target, bool enable)
{
	int error = 0;

	mutex_lock(&ktrail_lock);
	if (target->is_enabled != enable) {
		target->is_enabled = enable;
		error = follow_rules(target);
	}
	if (error) {
		target->is_enabled = false;
		follow_rules(target);
	}
	mutex_unlock(&ktrail_lock);
	return error;
}

int route_enable_rule(struct rule *rule, bool enable)
{
	int error;

	if (rule->is_enabled == enable)
		return 0;
	rule->is_enabled = enable;

	error = follow_rule(rule);
	if (error) {
		rule->is_enabled = false;
		withdraw_rule(rule);
	}
	return error;
}

void route_event_added(struct ktrail_event *event)
{
	struct target *target;
	struct rule *rule;

	lockdep_assert_held(&ktrail_lock);

	/* A probe may see its first sink before that sink's room: never 0. */
	update_room(event, SIZE_MAX);

	list_for_each_entry(target, &routed_targets, routed_node) {
		list_for_each_entry(rule, &target->rules, node) {
			if (is_in_force(rule) && rule_matches(rule, event) &&
			    follow_event(rule, event))
				report_missing(event, -ENOMEM);
		}
	}
}

void route_event_withdrawn(struct ktrail_event *event)
{
	lockdep_assert_held(&ktrail_lock);
	while (!hlist_empty(&event->sinks)) {
		struct sink *sink =
			hlist_entry(event->sinks.first, struct sink, node);

		unbind(hlist_entry(sink->bindings.first, struct binding, node));
	}
}

void route_free_sinks(struct target *target)
{
	unsigned long serial;
	struct sink *sink;

	xa_for_each(&target->sinks, serial, sink)
		kfree_rcu(sink, rcu);
	xa_destroy(&target->sinks);
}
