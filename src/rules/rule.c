// SPDX-License-Identifier: GPL-2.0
#include "src/rules/rule.h"

#include <linux/slab.h>

#include <ktrail/dynamic.h>

#include "lib/glob.h"
#include "src/catalogue.h"
#include "src/memory.h"
#include "src/rules/routing.h"

bool pattern_matches(const char *pattern, const struct ktrail_event *event)
{
	if (pattern[0] == '*' && !pattern[1])
		return event->match != KTRAIL_MATCH_NOT_STAR;
	if (event->match == KTRAIL_MATCH_ONLY_STAR)
		return false;
	if (event->kind != KTRAIL_TRACEPOINT)
		return star_glob_matches(pattern, event->alias);

	/* Globs see one name only, so they choose what they do under LTTng. */
	return star_glob_matches(pattern, event->name) ||
	       (event->alias && !strcmp(pattern, event->alias));
}

bool rule_matches(const struct rule *rule, const struct ktrail_event *event)
{
	return rule->kinds & BIT(event->kind) &&
	       pattern_matches(rule->pattern, event);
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
		error = filter_bind(rule->filter, &scope, filter, &fault);

	/* Names lie in the order of their use. */
	if (!error)
		rule->was_useful = true;
	else if (error != -ENOMEM && fault.name >= rule->fault.name)
		rule->fault = fault;
	return error;
}

/* It is usually a typo, of which lttng-tools says nothing. */
static void report_if_idle(struct rule *rule)
{
	const char *name = rule->fault.name ?: "the expression";
	int length = strlen(rule->pattern);

	if (rule->was_useful)
		return;
	rule->was_useful = true;

	if (rule->has_matched)
		pr_notice_ratelimited(
			"no event that \"%*pE\" matches can pass its filter: %*pE: %s\n",
			length, rule->pattern,
			(int)strnlen(name, KTRAIL_NAME_SIZE), name,
			rule->fault.reason);
	else
		pr_notice("no %s matches \"%*pE\" so far\n",
			  rule->kinds & BIT(KTRAIL_TRACEPOINT) ? "tracepoint" :
								 "system call",
			  length, rule->pattern);
}

static const char *obstacle_to(struct ktrail_event *event)
{
	return event->ops && event->ops->obstacle ?
		       event->ops->obstacle(event) :
		       NULL;
}

void rule_report_silence(struct rule *rule)
{
	const struct binding *binding;

	report_if_idle(rule);
	list_for_each_entry(binding, &rule->bindings, rule_node) {
		struct ktrail_event *event = binding->sink->event;
		const char *obstacle = obstacle_to(event);

		if (obstacle) {
			pr_notice_ratelimited("event %*pE will not fire: %s\n",
					      (int)strlen(event->name),
					      event->name, obstacle);
			break;
		}
	}
}

static bool is_glob(const struct rule *rule)
{
	return !rule->probe && strchr(rule->pattern, '*');
}

int rule_check(struct rule *rule)
{
	const char *obstacle = NULL;
	struct ktrail_event *event;

	if (is_glob(rule))
		return 0;

	mutex_lock(&ktrail_lock);
	event = rule_next_match(rule, NULL);
	if (event)
		obstacle = obstacle_to(event);
	mutex_unlock(&ktrail_lock);
	if (!obstacle)
		return 0;

	pr_notice("refusing \"%*pE\", which would not fire: %s\n",
		  (int)strlen(rule->pattern), rule->pattern, obstacle);
	return -EOPNOTSUPP;
}

/* A name that no event has yet, like a glob, may be that of a module to come. */
static bool may_need_hold(const struct rule *rule)
{
	struct ktrail_event *event = NULL;
	bool is_known = false, needs_hold = false;

	if (!(rule->kinds & BIT(KTRAIL_TRACEPOINT)))
		return false;
	if (is_glob(rule))
		return true;

	mutex_lock(&ktrail_lock);
	while ((event = rule_next_match(rule, event))) {
		is_known = true;
		needs_hold |= event->needs_hold;
	}
	mutex_unlock(&ktrail_lock);
	return needs_hold || !is_known;
}

static int match_syscalls(struct rule *rule,
			  const struct ktrail_abi_event *description)
{
	u8 site = description->details.syscall.site;

	if (description->details.syscall.abi ||
	    description->details.syscall.match_by_number ||
	    site > KTRAIL_SITE_EXIT)
		return -EINVAL;

	if (site != KTRAIL_SITE_EXIT)
		rule->kinds |= BIT(KTRAIL_SYSCALL_ENTRY);
	if (site != KTRAIL_SITE_ENTRY)
		rule->kinds |= BIT(KTRAIL_SYSCALL_EXIT);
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
	if (strscpy(rule->pattern, description->name, sizeof(rule->pattern)) <
	    0)
		return -EINVAL;

	switch (description->instrumentation) {
	case KTRAIL_ABI_TRACEPOINT:
		rule->kinds = BIT(KTRAIL_TRACEPOINT);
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
		bytecode_free(rule->captures[--rule->nr_captures]);
	kfree(rule->captures);
	bytecode_free(rule->filter);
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
