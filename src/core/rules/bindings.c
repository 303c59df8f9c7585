// SPDX-License-Identifier: GPL-2.0
/* Keeps sinks and bindings in step with the rules, their targets and the sources. */
#include "src/core/rules/rules.h"

#include <linux/rculist.h>
#include <linux/slab.h>

#include "src/base/memory.h"
#include "src/core/record.h"

/* Notifiers, and the targets of sessions that have ever been started. */
static LIST_HEAD(known_targets);

/*
 * An event that returns, as with its module, takes over the sink that it left. So it
 * keeps its id, and the metadata does not grow.
 */
static struct sink *find_departed_sink(struct target *target,
				       const struct ktrail_event *event)
{
	struct sink *sink;

	list_for_each_entry(sink, &target->departed_sinks, departed_node) {
		if (!strcmp(sink->event->names.name, event->names.name) &&
		    kt_ctf_are_equal(&sink->event->payload, &event->payload))
			return sink;
	}
	return NULL;
}

/* An RCU reader may still hold an unlinked sink, and must not see it reused. */
static void wait_for_readers(const struct sink *sink)
{
	if (sink->was_linked)
		cond_synchronize_rcu(sink->unlinked_at);
}

static struct sink *create_sink(struct target *target,
				struct ktrail_event *event)
{
	struct sink *sink = kzalloc(sizeof(*sink), GFP_KERNEL);
	int error;

	if (!sink)
		return ERR_PTR(-ENOMEM);
	sink->target = target;
	sink->trackers = target->trackers;
	sink->event = event;
	sink->room = SIZE_MAX;

	error = target->ops->prepare_sink ? target->ops->prepare_sink(sink) : 0;
	if (!error)
		return sink;
	kfree(sink);
	return ERR_PTR(error);
}

static struct sink *get_sink(struct target *target, struct ktrail_event *event)
{
	struct sink *sink = xa_load(&target->sinks, event->serial);

	if (sink)
		return sink;
	/* First, since a declaration in the metadata cannot be taken back. */
	if (xa_reserve(&target->sinks, event->serial, GFP_KERNEL))
		return ERR_PTR(-ENOMEM);

	sink = find_departed_sink(target, event);
	if (sink) {
		wait_for_readers(sink);
		list_del(&sink->departed_node);
		ktrail_event_put(sink->event);
		sink->event = event;
	} else {
		sink = create_sink(target, event);
	}

	if (IS_ERR(sink)) {
		xa_release(&target->sinks, event->serial);
	} else {
		refcount_inc(&event->refs);
		xa_store(&target->sinks, event->serial, sink, GFP_KERNEL);
	}
	return sink;
}

/* Sets it to the least room of the linked sinks, and to at most @room. */
static void update_room(struct ktrail_event *event, size_t room)
{
	const struct sink *sink;

	room = min_t(size_t, room, KTRAIL_PAYLOAD_MAX);
	hlist_for_each_entry(sink, &event->sinks, node)
		room = min(room, sink->room);
	WRITE_ONCE(event->room, max_t(size_t, room, KTRAIL_ROOM_MIN));
}

/* Most hits have one sink with no filter, context or tracker, and find that out by one load. */
static void update_direct_sink(struct ktrail_event *event)
{
	const struct sink *sink =
		hlist_entry_safe(event->sinks.first, struct sink, node);

	if (sink && (sink->node.next || sink->delivery != DELIVER_DIRECT ||
		     !sink->trackers->may_be_skipped))
		sink = NULL;
	rcu_assign_pointer(event->direct_sink, sink);
}

/* Misses are charged to the targets that wanted the event when they happened. */
static void flush_missed(struct ktrail_event *event)
{
	if (event->ops && event->ops->report_missed)
		event->ops->report_missed(event);
}

static int link_sink(struct sink *sink)
{
	struct ktrail_event *event = sink->event;
	int error;

	/* Relinking a node that a reader holds would deliver one event twice. */
	wait_for_readers(sink);

	flush_missed(event);
	update_room(event, sink->room);

	if (hlist_empty(&event->sinks) && event->ops && event->ops->attach) {
		error = event->ops->attach(event);
		if (error)
			return error;
	}

	/* Notifiers last: the snapshot that one causes must hold its event. */
	if (sink->target->session)
		hlist_add_head_rcu(&sink->node, &event->sinks);
	else
		hlist_add_tail_rcu(&sink->node, &event->sinks);
	update_direct_sink(event);
	return 0;
}

static void unlink_sink(struct sink *sink)
{
	struct ktrail_event *event = sink->event;

	hlist_del_init_rcu(&sink->node);
	update_direct_sink(event);
	kt_record_wait_for_missed();
	sink->unlinked_at = get_state_synchronize_rcu();
	sink->was_linked = true;
	update_room(event, SIZE_MAX);

	if (hlist_empty(&event->sinks) && event->ops && event->ops->detach)
		event->ops->detach(event);
}

static void update_delivery(struct sink *sink)
{
	const struct binding *binding;
	u8 delivery = DELIVER_STAGED;

	hlist_for_each_entry(binding, &sink->bindings, node) {
		if (!binding->filter) {
			delivery = sink->unfiltered_delivery;
			break;
		}
	}
	WRITE_ONCE(sink->delivery, delivery);
	update_direct_sink(sink->event);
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
	update_delivery(sink);
}

static void unbind(struct binding *binding)
{
	struct sink *sink = binding->sink;

	flush_missed(sink->event);
	list_del(&binding->rule_node);
	hlist_del_rcu(&binding->node);
	kt_record_wait_for_missed();
	call_rcu(&binding->rcu, free_binding);

	update_delivery(sink);
	if (hlist_empty(&sink->bindings) && !hlist_unhashed(&sink->node))
		unlink_sink(sink);
}

/* Takes over @filter. */
static int bind(struct rule *rule, struct ktrail_event *event,
		struct filter *filter)
{
	struct binding *binding = kt_memory_is_short() ?
					  NULL :
					  kzalloc(sizeof(*binding), GFP_KERNEL);
	struct target *target = rule->target;
	int error;

	if (!binding) {
		kt_filter_free(filter);
		return -ENOMEM;
	}
	binding->filter = filter;
	binding->reads_text = kt_filter_names_text(filter);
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

static void report_unrecorded(const struct ktrail_event *event, int error)
{
	pr_warn("event %*pE cannot be recorded (error %d)\n",
		(int)strlen(event->names.name), event->names.name, error);
}

/* As kt_filter_bind(). A rule without a filter gives NULL. */
static int bind_filter(struct rule *rule, const struct ktrail_event *event,
		       struct filter **filter)
{
	const struct filter_scope scope = { &event->payload, kt_context_find };
	struct filter_fault fault;
	int error = 0;

	*filter = NULL;
	rule->has_matched = true;
	if (rule->filter)
		error = kt_filter_bind(rule->filter, &scope, filter, &fault);

	/* Keep the error furthest into the expression: later names have higher addresses. */
	if (!error)
		rule->needs_no_warning = true;
	else if (error != -ENOMEM && fault.name >= rule->fault.name)
		rule->fault = fault;
	return error;
}

/* For an event that @rule selects. Logs a failure. */
static int bind_rule_to_event(struct rule *rule, struct ktrail_event *event)
{
	struct filter *filter;
	int error = bind_filter(rule, event, &filter);

	/* Under a wildcard, it is usual for most events to lack a field. */
	if (error && error != -ENOMEM)
		return 0;

	/* Unless it reads a text, a map or a trigger has acted on the first reading. */
	if (!error && event->is_second_reading && rule->target->ops->deliver &&
	    !kt_filter_names_text(filter)) {
		kt_filter_free(filter);
		return 0;
	}

	error = error ?: bind(rule, event, filter);
	/* The map is full, and has logged that itself. */
	if (error == -ENOSPC)
		return 0;
	if (error)
		report_unrecorded(event, error);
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
		report_unrecorded(sink->event, error);
	return error;
}

static void unbind_rule(struct rule *rule)
{
	struct binding *binding, *next;

	list_for_each_entry_safe(binding, next, &rule->bindings, rule_node) {
		unbind(binding);
		cond_resched();
	}
	rule->was_active = false;
}

static bool is_active(const struct rule *rule)
{
	return rule->is_enabled && rule->target->is_enabled &&
	       rule->target->is_started;
}

static int bind_selected(struct rule *rule)
{
	struct ktrail_event *event;
	int error;

	for_each_selected(event, &rule->selection) {
		if (!rule->was_active || !find_binding(rule, event)) {
			error = bind_rule_to_event(rule, event);
			if (error && !rule->was_active)
				return error;
		}
		cond_resched();
	}
	return 0;
}

/* One event that the kernel refuses must not take "*" down with it. */
static int link_bindings(struct rule *rule)
{
	struct binding *binding;
	bool has_event = false;
	int error = 0;

	list_for_each_entry(binding, &rule->bindings, rule_node) {
		error = link_binding(binding);
		if (error == -ENOMEM && !rule->was_active)
			return error;
		has_event |= !error;
		cond_resched();
	}
	return has_event || rule->was_active ? 0 : error;
}

/*
 * Follows a change of is_active(). A rule that was active before a stop
 * cannot fail: "lttng clear" takes the start that follows for granted.
 */
static int sync_rule_bindings(struct rule *rule)
{
	int error = 0;

	lockdep_assert_held(rule->target->setup_lock);
	lockdep_assert_held(&kt_lock);
	if (is_active(rule))
		error = bind_selected(rule) ?: link_bindings(rule);

	if (error || !rule->is_enabled || !rule->target->is_enabled) {
		unbind_rule(rule);
	} else if (is_active(rule)) {
		rule->was_active = true;
		kt_rule_diagnose(rule);
	}
	return error;
}

/* Stops at the first error. With @skips_failed, only at a lack of memory. */
static int for_each_rule(struct target *target, int (*apply)(struct rule *rule),
			 bool skips_failed)
{
	struct rule *rule;
	int error;

	list_for_each_entry(rule, &target->rules, node) {
		error = apply(rule);
		if (error && (error == -ENOMEM || !skips_failed))
			return error;
	}
	return 0;
}

/* The source logs any other cause. */
static int prepare_rule(struct rule *rule)
{
	int error;

	lockdep_assert_held(rule->target->setup_lock);
	error = kt_selection_prepare(&rule->selection);
	if (error == -ENOMEM && rule->was_active)
		pr_warn("a rule records nothing, for want of memory\n");
	return rule->was_active ? 0 : error;
}

static void release_unless_active(struct rule *rule)
{
	lockdep_assert_held(rule->target->setup_lock);
	if (!is_active(rule))
		kt_selection_release(&rule->selection);
}

static int prepare_if_enabled(struct rule *rule)
{
	return rule->is_enabled ? prepare_rule(rule) : 0;
}

int kt_target_prepare(struct target *target, bool skips_failed)
{
	if (!target->is_enabled)
		return 0;
	return for_each_rule(target, prepare_if_enabled, skips_failed);
}

void kt_target_release(struct target *target)
{
	struct rule *rule;

	list_for_each_entry(rule, &target->rules, node)
		release_unless_active(rule);
}

int kt_target_activate(struct target *target, bool skips_failed)
{
	lockdep_assert_held(&kt_lock);
	list_move_tail(&target->known_node, &known_targets);
	target->is_started = true;
	return for_each_rule(target, sync_rule_bindings, skips_failed);
}

void kt_target_update_direct_sinks(struct target *target)
{
	unsigned long serial;
	struct sink *sink;

	lockdep_assert_held(&kt_lock);
	xa_for_each(&target->sinks, serial, sink)
		update_direct_sink(sink->event);
}

void kt_target_deactivate(struct target *target)
{
	unsigned long serial;
	struct sink *sink;

	lockdep_assert_held(&kt_lock);
	target->is_started = false;
	xa_for_each(&target->sinks, serial, sink) {
		if (!hlist_unhashed(&sink->node)) {
			flush_missed(sink->event);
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

	mutex_lock(&kt_lock);
	target->is_enabled = enable;
	error = for_each_rule(target, sync_rule_bindings, false);
	if (error) {
		target->is_enabled = false;
		for_each_rule(target, sync_rule_bindings, false);
	}
	mutex_unlock(&kt_lock);
	return error;
}

int kt_target_set_enabled(struct target *target, bool enable)
{
	int error = 0;

	mutex_lock(target->setup_lock);
	if (target->is_enabled != enable)
		error = switch_target(target, enable);
	kt_target_release(target);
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

	mutex_lock(&kt_lock);
	rule->is_enabled = enable;
	error = sync_rule_bindings(rule);
	if (error)
		rule->is_enabled = false;
	mutex_unlock(&kt_lock);
	return error;
}

int kt_rule_set_enabled(struct rule *rule, bool enable)
{
	int error = 0;

	mutex_lock(rule->target->setup_lock);
	rule->was_enabled |= enable;
	if (rule->is_enabled != enable)
		error = switch_rule(rule, enable);
	release_unless_active(rule);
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

int ktrail_event_add(struct ktrail_source *source, struct ktrail_event *event)
{
	int error = kt_event_init(event, source);
	struct target *target;
	struct rule *rule;

	if (error)
		return error;

	mutex_lock(&kt_lock);
	list_add_tail(&event->node, &source->events);
	/* A probe may see its first sink before it sees that sink's room. */
	update_room(event, SIZE_MAX);

	/* A stopped session's metadata must not grow, so its next start catches up. */
	list_for_each_entry(target, &known_targets, known_node) {
		list_for_each_entry(rule, &target->rules, node) {
			if (is_active(rule) &&
			    kt_selection_has(&rule->selection, event))
				add_to_rule(rule, event);
		}
	}
	mutex_unlock(&kt_lock);
	return 0;
}

void ktrail_event_withdraw(struct ktrail_event *event)
{
	struct target *target;

	mutex_lock(&kt_lock);
	list_del(&event->node);
	list_for_each_entry(target, &known_targets, known_node) {
		struct sink *sink = xa_erase(&target->sinks, event->serial);

		if (!sink)
			continue;
		while (!hlist_empty(&sink->bindings))
			unbind(hlist_entry(sink->bindings.first, struct binding,
					   node));
		list_add_tail(&sink->departed_node, &target->departed_sinks);
	}
	mutex_unlock(&kt_lock);
}

/* A late hit may still read the event, but its source keeps it until its probes end. */
static void free_sink(struct sink *sink)
{
	ktrail_event_put(sink->event);
	kfree_rcu(sink, rcu);
}

void kt_target_free_sinks(struct target *target)
{
	struct sink *sink, *next;
	unsigned long serial;

	mutex_lock(&kt_lock);
	list_del(&target->known_node);
	mutex_unlock(&kt_lock);

	xa_for_each(&target->sinks, serial, sink)
		free_sink(sink);
	xa_destroy(&target->sinks);
	list_for_each_entry_safe(sink, next, &target->departed_sinks,
				 departed_node)
		free_sink(sink);
}
