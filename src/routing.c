// SPDX-License-Identifier: GPL-2.0
#include "src/routing.h"

#include <linux/rculist.h>
#include <linux/slab.h>

#include "src/catalogue.h"
#include "src/channel.h"
#include "src/rule.h"

/* The channels of sessions that run, or are being started. */
static LIST_HEAD(routed_channels);

static bool is_linked(const struct sink *sink)
{
	return sink && !hlist_unhashed(&sink->node);
}

/* The declaration is in the metadata before any event can have its id. */
static struct sink *create_sink(struct channel *channel,
				struct ktrail_event *event)
{
	struct sink *sink = kzalloc(sizeof(*sink), GFP_KERNEL);
	int error;

	if (!sink)
		return ERR_PTR(-ENOMEM);

	sink->session = channel->session;
	sink->slots = channel->buffers.slots;
	sink->event = event;
	ctf_event_header_init(&sink->header, channel->header_form,
			      channel->next_event_id);
	sink->room = ring_payload_max(channel->buffers.config.slot_size,
				      &sink->header);

	error = xa_insert(&channel->sinks, event->serial, sink, GFP_KERNEL);
	if (error)
		goto free_sink;

	error = metadata_declare_event(channel->session->metadata,
				       channel->buffers.config.stream_id,
				       sink->header.id, event->name,
				       &event->payload);
	if (error)
		goto forget_sink;

	channel->next_event_id++;
	return sink;

forget_sink:
	xa_erase(&channel->sinks, event->serial);
free_sink:
	kfree(sink);
	return ERR_PTR(error);
}

/* Until no writer stands on the sink, from when it was last linked. */
static void wait_until_unused(struct sink *sink)
{
	if (sink->was_linked)
		cond_synchronize_rcu(sink->unlinked_at);
}

/* For the sinks that are linked, and at most @room. */
static void update_room(struct ktrail_event *event, size_t room)
{
	const struct sink *sink;

	room = min_t(size_t, room, KTRAIL_PAYLOAD_MAX);
	hlist_for_each_entry(sink, &event->sinks, node)
		room = min(room, sink->room);
	WRITE_ONCE(event->room, room);
}

static int link_sink(struct sink *sink)
{
	struct ktrail_event *event = sink->event;
	int error;

	/* Such a writer would be led through the list a second time. */
	wait_until_unused(sink);

	update_room(event, sink->room);

	if (hlist_empty(&event->sinks) && event->ops && event->ops->attach) {
		error = event->ops->attach(event);
		if (error)
			return error;
	}
	hlist_add_head_rcu(&sink->node, &event->sinks);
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

static void report_missing(const struct ktrail_event *event, int error)
{
	pr_warn("event %s cannot be recorded (error %d)\n", event->name, error);
}

/* Brings one pair in line with the rules. Fails only for lack of memory. */
static int follow_event(struct channel *channel, struct ktrail_event *event)
{
	struct sink *sink = xa_load(&channel->sinks, event->serial);
	int error;

	if (!channel->is_enabled || !rules_match(channel, event)) {
		if (is_linked(sink))
			unlink_sink(sink);
		return 0;
	}

	if (is_linked(sink))
		return 0;
	if (!sink)
		sink = create_sink(channel, event);
	if (IS_ERR(sink))
		return PTR_ERR(sink);

	error = link_sink(sink);
	if (error == -ENOMEM)
		return error;

	/* One event that the kernel refuses must not take "*" down with it. */
	if (error)
		report_missing(event, error);
	return 0;
}

/* For the events that @rule matches or, if that is NULL, for all. */
static int follow_rules(struct channel *channel, const struct rule *rule,
			bool may_link)
{
	struct ktrail_event *event;
	int error;

	lockdep_assert_held(&ktrail_lock);
	list_for_each_entry(event, &ktrail_catalogue, node) {
		if (rule && !rule_matches(rule, event))
			continue;
		if (!may_link &&
		    !is_linked(xa_load(&channel->sinks, event->serial)))
			continue;

		error = follow_event(channel, event);
		if (error)
			return error;
		cond_resched();
	}
	return 0;
}

int route_declare_stream(struct channel *channel)
{
	const struct ktrail_event *event;
	size_t nr_events = 0;
	int error;

	if (channel->is_declared)
		return 0;

	/* Events that come later and find no short id take extended headers. */
	list_for_each_entry(event, &ktrail_catalogue, node)
		nr_events += rules_match(channel, event);
	channel->header_form = nr_events < CTF_COMPACT_ESCAPE ?
				       CTF_HEADER_COMPACT :
				       CTF_HEADER_LARGE;

	error = metadata_declare_stream(channel->session->metadata,
					channel->buffers.config.stream_id,
					channel->header_form, NULL);
	channel->is_declared = !error;
	return error;
}

int route_start(struct channel *channel)
{
	list_add(&channel->routed_node, &routed_channels);
	return follow_rules(channel, NULL, true);
}

void route_nothing(struct channel *channel)
{
	unsigned long serial;
	struct sink *sink;

	lockdep_assert_held(&ktrail_lock);
	list_del_init(&channel->routed_node);
	xa_for_each(&channel->sinks, serial, sink) {
		if (is_linked(sink))
			unlink_sink(sink);
		cond_resched();
	}
}

int route_switch(struct channel *channel, bool *flag, bool enable,
		 const struct rule *rule)
{
	int error;

	if (*flag == enable)
		return 0;
	*flag = enable;
	if (list_empty(&channel->routed_node))
		return 0;

	error = follow_rules(channel, rule, enable);
	if (error) {
		*flag = false;
		follow_rules(channel, rule, false);
	}
	return error;
}

void route_event_added(struct ktrail_event *event)
{
	struct channel *channel;
	int error;

	lockdep_assert_held(&ktrail_lock);

	/* A probe may see its first sink before that sink's room: never 0. */
	update_room(event, SIZE_MAX);

	list_for_each_entry(channel, &routed_channels, routed_node) {
		error = follow_event(channel, event);
		if (error)
			report_missing(event, error);
	}
}

void route_event_withdrawn(struct ktrail_event *event)
{
	struct hlist_node *next;
	struct sink *sink;

	lockdep_assert_held(&ktrail_lock);
	hlist_for_each_entry_safe(sink, next, &event->sinks, node)
		unlink_sink(sink);
}

void route_free_sinks(struct channel *channel)
{
	unsigned long serial;
	struct sink *sink;

	xa_for_each(&channel->sinks, serial, sink) {
		wait_until_unused(sink);
		kfree(sink);
	}
	xa_destroy(&channel->sinks);
}
