// SPDX-License-Identifier: GPL-2.0
/* Logs why a rule records nothing, since lttng-tools reports each as created. */
#include "src/core/rules/rules.h"

#include <linux/ratelimit.h>

/* The two arguments of %*pE, which escapes what a user has typed. */
#define ESCAPED(text) (int)strnlen(text, KTRAIL_NAME_SIZE), text

/* A search reads every name under the lock, and rules can come in thousands. */
#define SEARCHES_AT_ONCE 50

static void report_no_match(const struct pattern *pattern)
{
	static DEFINE_RATELIMIT_STATE(searches, DEFAULT_RATELIMIT_INTERVAL,
				      SEARCHES_AT_ONCE);
	char nearest[KTRAIL_NAME_SIZE] = "";

	ratelimit_set_flags(&searches, RATELIMIT_MSG_ON_RELEASE);
	if (__ratelimit(&searches))
		kt_find_nearest_locked(pattern, nearest);

	pr_notice("no %s matches \"%*pE\" so far%s%*pE\n",
		  pattern_noun(pattern), ESCAPED(pattern->text),
		  *nearest ? "; the nearest name is " : "", ESCAPED(nearest));
}

static bool has_operand(const struct ktrail_event *event, const char *name)
{
	const struct filter_scope scope = { &event->payload, kt_context_find };

	return kt_filter_scope_has(&scope, name);
}

/* The first event of @rule that has what its filter calls @name, or NULL. */
static struct ktrail_event *find_event_with(const struct rule *rule,
					    const char *name)
{
	struct ktrail_event *event;

	for_each_selected(event, &rule->selection) {
		if (has_operand(event, name))
			break;
		cond_resched();
	}
	return event;
}

/* The filter's first name that @event lacks; without @event, that all events lack. */
static const char *find_lacking(const struct rule *rule,
				const struct ktrail_event *event)
{
	const char *name;
	u32 i;

	for (i = 0; (name = kt_bytecode_name(rule->filter, i)); i++) {
		if (event ? !has_operand(event, name) :
			    !find_event_with(rule, name))
			break;
	}
	return name;
}

/* Gives false unless two of the filter's fields are in different events. */
static bool report_fields_apart(const struct rule *rule)
{
	const char *name = rule->fault.name, *other;
	const struct ktrail_event *event, *other_event;

	event = find_event_with(rule, name);
	other = event ? find_lacking(rule, event) : NULL;
	other_event = other ? find_event_with(rule, other) : NULL;
	if (!other_event)
		return false;

	pr_notice_ratelimited(
		"no single event that \"%*pE\" matches has all the fields of its filter, which sees one event at a time: %*pE is in %*pE, and %*pE in %*pE\n",
		ESCAPED(rule->selection.pattern.text), ESCAPED(other),
		ESCAPED(other_event->names.name), ESCAPED(name),
		ESCAPED(event->names.name));
	return true;
}

static void report_filter(const struct rule *rule)
{
	const char *name = rule->fault.name, *reason = rule->fault.reason;

	if (rule->fault.is_unknown) {
		const char *typo = find_lacking(rule, NULL);

		if (!typo && report_fields_apart(rule))
			return;
		if (typo && typo != name) {
			name = typo;
			reason = "none of them has it";
		}
	}
	name = name ?: "the expression";
	pr_notice_ratelimited(
		"no event that \"%*pE\" matches can pass its filter: %*pE: %s\n",
		ESCAPED(rule->selection.pattern.text), ESCAPED(name), reason);
}

static const char *obstacle_to(struct ktrail_event *event)
{
	return event->ops && event->ops->obstacle ?
		       event->ops->obstacle(event) :
		       NULL;
}

void kt_rule_diagnose(struct rule *rule)
{
	const struct binding *binding;

	if (!rule->needs_no_warning && rule->has_matched)
		report_filter(rule);
	else if (!rule->needs_no_warning)
		report_no_match(&rule->selection.pattern);
	rule->needs_no_warning = true;

	list_for_each_entry(binding, &rule->bindings, rule_node) {
		struct ktrail_event *event = binding->sink->event;
		const char *obstacle = obstacle_to(event);

		if (obstacle) {
			pr_notice_ratelimited("event %*pE will not fire: %s\n",
					      ESCAPED(event->names.name),
					      obstacle);
			break;
		}
	}
}

int kt_rule_check(struct rule *rule)
{
	const char *obstacle = NULL;
	struct ktrail_event *event;

	mutex_lock(&kt_lock);
	event = kt_selection_next(&rule->selection, NULL);
	if (event &&
	    !kt_pattern_is_open(&rule->selection.pattern, &event->names))
		obstacle = obstacle_to(event);
	mutex_unlock(&kt_lock);
	if (!obstacle)
		return 0;

	pr_notice("refusing \"%*pE\", which would not fire: %s\n",
		  ESCAPED(rule->selection.pattern.text), obstacle);
	return -EOPNOTSUPP;
}

static int count_passable(struct rule *rule, struct filter_fault *furthest)
{
	struct ktrail_event *event;
	const char *typo;
	int count = 0;

	for_each_selected(event, &rule->selection) {
		struct filter_fault fault;
		struct filter *filter;
		const struct filter_scope scope = { &event->payload,
						    kt_context_find };
		int error =
			kt_filter_bind(rule->filter, &scope, &filter, &fault);

		if (error == -ENOMEM)
			return error;
		if (!error) {
			kt_filter_free(filter);
			count++;
		} else if (fault.name >= furthest->name) {
			*furthest = fault;
		}
		cond_resched();
	}
	if (count || !furthest->is_unknown)
		return count;

	typo = find_lacking(rule, NULL);
	if (!typo)
		furthest->reason =
			"no one event has it and the filter's other fields";
	else if (typo != furthest->name)
		*furthest =
			(struct filter_fault){ typo,
					       "none of the events has it" };
	return 0;
}

int kt_rule_test_filter(struct rule *rule, struct filter_fault *fault)
{
	int result;

	mutex_lock(rule->target->setup_lock);
	mutex_lock(&kt_lock);
	result = rule->filter ? count_passable(rule, fault) : -EINVAL;
	mutex_unlock(&kt_lock);
	mutex_unlock(rule->target->setup_lock);
	return result;
}
