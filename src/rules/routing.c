// SPDX-License-Identifier: GPL-2.0
#include "src/rules/routing.h"

#include <linux/rculist.h>
#include <linux/slab.h>

#include <ktrail/dynamic.h>

#include "src/catalogue.h"
#include "src/daemon.h"
#include "src/memory.h"
#include "src/record.h"
#include "src/rules/rule.h"
#include "src/rules/silence.h"

/* Notifiers, and the targets of sessions that have ever been started. */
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
	record_wait_for_missed();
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

	kt_filter_free(binding->filter);
	kt_captures_free(binding->captures);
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
	record_wait_for_missed();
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
		kt_filter_free(filter);
		return -ENOMEM;
	}
	binding->filter = filter;
	binding->names_text = kt_filter_names_text(filter);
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
	return 0;
}

static void report_missing(const struct ktrail_event *event, int error)
{
	pr_warn("event %*pE cannot be recorded (error %d)\n",
		(int)strlen(event->name), event->name, error);
}

/* For an event that @rule matches. Logs a failure. */
static int bind_rule_to_event(struct rule *rule, struct ktrail_event *event)
{
	struct filter *filter;
	int error = rule_bind_filter(rule, event, &filter);

	/* Under a wildcard, it is usual for most events to lack a field. */
	if (error && error != -ENOMEM)
		return 0;

	/* Such a rule of a map or a trigger has acted on the first reading. */
	if (!error && event->is_second_reading && rule->target->ops->take &&
	    !kt_filter_names_text(filter)) {
		kt_filter_free(filter);
		return 0;
	}

	error = error ?: bind(rule, event, filter);
	/* A full map has said so. */
	if (error == -ENOSPC)
		return 0;
	if (error)
		report_missing(event, error);
	return error;
}

/* NULL if there is none. */
static struct binding *find_binding(const struct rule *rule,
				    const struct ktrail_event *event)
{
	struct sink *sink = xa_load(&rule->target->sinks, event->serial);
	struct binding *binding = NULL;

	if (sink) {
		hlist_for_each_entry(binding, &sink->bindings, node) {
			if (binding->rule == rule)
				break;
		}
	}
	return binding;
}

/* Logs a failure. */
static int link_binding(struct binding *binding)
{
	struct sink *sink = binding->sink;
	int error = hlist_unhashed(&sink->node) ? link_sink(sink) : 0;

	if (error)
		report_missing(sink->event, error);
	return error;
}

static void unbind_rule(struct rule *rule)
{
	struct binding *binding, *next;

	list_for_each_entry_safe(binding, next, &rule->bindings, rule_node) {
		unbind(binding);
		cond_resched();
	}
	rule->was_in_force = false;
}

static bool is_in_force(const struct rule *rule)
{
	return rule->is_enabled && rule->target->is_enabled &&
	       rule->target->is_started;
}

static int bind_matches(struct rule *rule)
{
	struct ktrail_event *event = NULL;
	int error = 0;

	while (!error && (event = rule_next_match(rule, event))) {
		if (!rule->was_in_force)
			error = bind_rule_to_event(rule, event);
		else if (!find_binding(rule, event))
			bind_rule_to_event(rule, event);
		cond_resched();
	}
	return error;
}

/* One event that the kernel refuses must not take "*" down with it. */
static int link_bindings(struct rule *rule)
{
	struct binding *binding;
	bool has_event = false;
	int error = 0;

	list_for_each_entry(binding, &rule->bindings, rule_node) {
		error = link_binding(binding);
		if (error == -ENOMEM && !rule->was_in_force)
			return error;
		has_event |= !error;
		cond_resched();
	}
	return has_event || rule->was_in_force ? 0 : error;
}

/*
 * Follows a change of is_in_force(). A rule that was in force before a stop
 * cannot fail: "lttng clear" takes the start that follows for granted.
 */
static int sync_rule(struct rule *rule)
{
	int error = 0;

	lockdep_assert_held(rule->target->setup_lock);
	lockdep_assert_held(&ktrail_lock);
	if (is_in_force(rule))
		error = bind_matches(rule) ?: link_bindings(rule);

	if (error || !rule->is_enabled || !rule->target->is_enabled) {
		unbind_rule(rule);
	} else if (is_in_force(rule)) {
		rule->was_in_force = true;
		rule_report_silence(rule);
	}
	return error;
}

/* If it @forgives, a rule fails the others only for lack of memory. */
static int for_each_rule(struct target *target, int (*apply)(struct rule *rule),
			 bool forgives)
{
	struct rule *rule;
	int error;

	list_for_each_entry(rule, &target->rules, node) {
		error = apply(rule);
		if (error && (error == -ENOMEM || !forgives))
			return error;
	}
	return 0;
}

/* The probe logs why it fails. */
static int prepare_rule(struct rule *rule)
{
	struct ktrail_probe *probe = rule->probe;
	int error;

	lockdep_assert_held(rule->target->setup_lock);
	if (!probe || !probe->prepare || rule->is_prepared)
		return 0;
	error = probe->prepare(probe);
	rule->is_prepared = !error;
	return rule->was_in_force ? 0 : error;
}

static void release_unless_in_force(struct rule *rule)
{
	lockdep_assert_held(rule->target->setup_lock);
	if (rule->is_prepared && !is_in_force(rule)) {
		rule->probe->release(rule->probe);
		rule->is_prepared = false;
	}
}

static int prepare_if_enabled(struct rule *rule)
{
	return rule->is_enabled ? prepare_rule(rule) : 0;
}

int route_prepare(struct target *target)
{
	if (!target->is_enabled)
		return 0;
	return for_each_rule(target, prepare_if_enabled, daemon_is_fragile());
}

void route_release(struct target *target)
{
	struct rule *rule;

	list_for_each_entry(rule, &target->rules, node)
		release_unless_in_force(rule);
}

int route_start(struct target *target)
{
	list_move_tail(&target->routed_node, &routed_targets);
	target->is_started = true;
	return for_each_rule(target, sync_rule, daemon_is_fragile());
}

void route_stop(struct target *target)
{
	unsigned long serial;
	struct sink *sink;

	lockdep_assert_held(&ktrail_lock);
	target->is_started = false;
	xa_for_each(&target->sinks, serial, sink) {
		if (!hlist_unhashed(&sink->node)) {
			settle_missed(sink->event);
			unlink_sink(sink);
		}
		cond_resched();
	}
}

static int switch_target(struct target *target, bool enable)
{
	int error = 0;

	if (enable && target->is_started)
		error = for_each_rule(target, prepare_if_enabled, false);
	if (error)
		return error;

	mutex_lock(&ktrail_lock);
	target->is_enabled = enable;
	error = for_each_rule(target, sync_rule, false);
	if (error) {
		target->is_enabled = false;
		for_each_rule(target, sync_rule, false);
	}
	mutex_unlock(&ktrail_lock);
	return error;
}

int route_set_enabled(struct target *target, bool enable)
{
	int error = 0;

	mutex_lock(target->setup_lock);
	if (target->is_enabled != enable)
		error = switch_target(target, enable);
	route_release(target);
	mutex_unlock(target->setup_lock);
	return error;
}

static int switch_rule(struct rule *rule, bool enable)
{
	struct target *target = rule->target;
	int error = 0;

	if (enable && target->is_enabled && target->is_started)
		error = prepare_rule(rule);
	if (error)
		return error;

	mutex_lock(&ktrail_lock);
	rule->is_enabled = enable;
	error = sync_rule(rule);
	if (error)
		rule->is_enabled = false;
	mutex_unlock(&ktrail_lock);
	return error;
}

int route_enable_rule(struct rule *rule, bool enable)
{
	int error = 0;

	mutex_lock(rule->target->setup_lock);
	rule->was_enabled |= enable;
	if (rule->is_enabled != enable)
		error = switch_rule(rule, enable);
	release_unless_in_force(rule);
	mutex_unlock(rule->target->setup_lock);
	return error;
}

static void add_to_rule(struct rule *rule, struct ktrail_event *event)
{
	struct binding *binding;

	bind_rule_to_event(rule, event);
	binding = find_binding(rule, event);
	if (binding)
		link_binding(binding);
}

void route_event_added(struct ktrail_event *event)
{
	struct target *target;
	struct rule *rule;

	lockdep_assert_held(&ktrail_lock);

	/* A probe may see its first sink before that sink's room: never 0. */
	update_room(event, SIZE_MAX);

	/* A stopped session's metadata must not grow, so its start catches up. */
	list_for_each_entry(target, &routed_targets, routed_node) {
		list_for_each_entry(rule, &target->rules, node) {
			if (is_in_force(rule) && rule_matches(rule, event))
				add_to_rule(rule, event);
		}
	}
}

void route_event_withdrawn(struct ktrail_event *event)
{
	struct target *target;

	lockdep_assert_held(&ktrail_lock);
	list_for_each_entry(target, &routed_targets, routed_node) {
		struct sink *sink = xa_load(&target->sinks, event->serial);

		while (sink && !hlist_empty(&sink->bindings))
			unbind(hlist_entry(sink->bindings.first, struct binding,
					   node));
	}
}

void route_free_sinks(struct target *target)
{
	unsigned long serial;
	struct sink *sink;

	mutex_lock(&ktrail_lock);
	list_del(&target->routed_node);
	mutex_unlock(&ktrail_lock);

	xa_for_each(&target->sinks, serial, sink)
		kfree_rcu(sink, rcu);
	xa_destroy(&target->sinks);
}
