// SPDX-License-Identifier: GPL-2.0
#include "src/rules/rule.h"

#include <linux/slab.h>

#include <ktrail/dynamic.h>

#include "src/catalogue.h"
#include "src/memory.h"
#include "src/rules/routing.h"

static_assert(PATTERN_SIZE == KTRAIL_ABI_NAME_SIZE);

bool rule_matches(const struct rule *rule, const struct ktrail_event *event)
{
	return !rule->probe && catalogue_matches(&rule->pattern, event);
}

struct ktrail_event *rule_next_match(const struct rule *rule,
				     struct ktrail_event *event)
{
	struct ktrail_probe *probe = rule->probe;

	lockdep_assert_held(&ktrail_lock);
	if (probe) {
		event = event ? event + 1 : probe->events;
		return event < probe->events + probe->nr_events ? event : NULL;
	}

	event = list_prepare_entry(event, &ktrail_catalogue, node);
	list_for_each_entry_continue(event, &ktrail_catalogue, node)
	{
		if (rule_matches(rule, event))
			return event;
	}
	return NULL;
}

int rule_bind_filter(struct rule *rule, const struct ktrail_event *event,
		     struct filter **filter)
{
	const struct filter_scope scope = { &event->payload, context_find };
	struct filter_fault fault;
	int error = 0;

	*filter = NULL;
	rule->has_matched = true;
	if (rule->filter)
		error = kt_filter_bind(rule->filter, &scope, filter, &fault);

	/* Names lie in the order of their use. */
	if (!error)
		rule->was_useful = true;
	else if (error != -ENOMEM && fault.name >= rule->fault.name)
		rule->fault = fault;
	return error;
}

/* A name that no event has yet, like a glob, may be that of a module to come. */
static bool may_need_hold(const struct rule *rule)
{
	struct ktrail_event *event = NULL;
	bool is_known = false, needs_hold = false;

	if (!(rule->pattern.kinds & PATTERN_TRACEPOINT))
		return false;

	mutex_lock(&ktrail_lock);
	while (!needs_hold && (event = rule_next_match(rule, event))) {
		struct event_names names = catalogue_names_of(event);

		is_known = true;
		needs_hold = event->needs_hold ||
			     kt_pattern_is_open(&rule->pattern, &names);
	}
	mutex_unlock(&ktrail_lock);
	return needs_hold || !is_known;
}

static int match_syscalls(struct rule *rule,
			  const struct ktrail_abi_event *description)
{
	u8 site = description->details.syscall.site;
	unsigned int sides = 0;

	if (description->details.syscall.abi ||
	    description->details.syscall.match_by_number ||
	    site > KTRAIL_SITE_EXIT)
		return -EINVAL;

	if (site != KTRAIL_SITE_EXIT)
		sides |= PATTERN_ENTRY;
	if (site != KTRAIL_SITE_ENTRY)
		sides |= PATTERN_EXIT;
	kt_pattern_parse(&rule->pattern, description->name, sides);
	return 0;
}

static int match_probe(struct rule *rule, struct ktrail_probe *probe)
{
	unsigned int i;

	if (IS_ERR(probe))
		return PTR_ERR(probe);

	rule->probe = probe;
	for (i = 0; i < probe->nr_events; i++)
		catalogue_give_serial(&probe->events[i]);
	return 0;
}

static int match_as_described(struct rule *rule,
			      const struct ktrail_abi_event *description)
{
	if (strnlen(description->name, PATTERN_SIZE) == PATTERN_SIZE)
		return -EINVAL;
	/* A probe's name is no pattern, and serves only for messages. */
	strscpy(rule->pattern.text, description->name, PATTERN_SIZE);

	switch (description->instrumentation) {
	case KTRAIL_ABI_TRACEPOINT:
		kt_pattern_parse(&rule->pattern, description->name,
				 PATTERN_TRACEPOINT);
		return 0;
	case KTRAIL_ABI_SYSCALL:
		return match_syscalls(rule, description);
	case KTRAIL_ABI_KPROBE:
	case KTRAIL_ABI_KRETPROBE:
		return match_probe(rule, ktrail_kprobe_create(description));
	case KTRAIL_ABI_UPROBE:
		return match_probe(rule, ktrail_uprobe_create(description));
	default:
		return -EINVAL;
	}
}

struct rule *rule_create(struct target *target,
			 const struct ktrail_abi_event *description,
			 struct key_template *key)
{
	struct rule *rule =
		memory_is_short() ? NULL : kzalloc(sizeof(*rule), GFP_KERNEL);
	int error = rule ? match_as_described(rule, description) : -ENOMEM;

	if (!error && may_need_hold(rule)) {
		rule->holds_sources = true;
		error = sources_hold();
	}
	if (error) {
		kfree(rule);
		kfree(key);
		target->ops->put(target);
		return ERR_PTR(error);
	}

	rule->target = target;
	rule->token = description->token;
	rule->key = key;
	INIT_LIST_HEAD(&rule->bindings);

	mutex_lock(target->setup_lock);
	mutex_lock(&ktrail_lock);
	list_add_tail(&rule->node, &target->rules);
	mutex_unlock(&ktrail_lock);
	mutex_unlock(target->setup_lock);
	return rule;
}

static void free_rule(struct rcu_head *rcu)
{
	struct rule *rule = container_of(rcu, struct rule, rcu);

	while (rule->nr_captures)
		kt_bytecode_free(rule->captures[--rule->nr_captures]);
	kfree(rule->captures);
	kt_bytecode_free(rule->filter);
	kfree(rule->key);
	kfree(rule);
}

void rule_close(struct rule *rule)
{
	route_enable_rule(rule, false);

	mutex_lock(rule->target->setup_lock);
	mutex_lock(&ktrail_lock);
	list_del(&rule->node);
	mutex_unlock(&ktrail_lock);
	mutex_unlock(rule->target->setup_lock);

	if (rule->holds_sources)
		sources_let_go();
	if (rule->probe)
		rule->probe->destroy(rule->probe);
	rule->target->ops->put(rule->target);
	call_rcu(&rule->rcu, free_rule);
}
