// SPDX-License-Identifier: GPL-2.0
#include "src/rules/silence.h"

#include <linux/ratelimit.h>

#include "src/catalogue.h"
#include "src/rules/rule.h"

/* The two arguments of %*pE, which escapes what a user has typed. */
#define ESCAPED(text) (int)strnlen(text, KTRAIL_NAME_SIZE), text

/* A search reads every name under the lock, and rules can come in thousands. */
#define SEARCHES_AT_ONCE 50

static void report_no_match(const struct pattern *pattern)
{
	static DEFINE_RATELIMIT_STATE(searches, DEFAULT_RATELIMIT_INTERVAL,
				      SEARCHES_AT_ONCE);
	const char *kind = pattern->kinds & PATTERN_TRACEPOINT ? "tracepoint" :
								 "system call";
	const char *nearest = NULL;

	ratelimit_set_flags(&searches, RATELIMIT_MSG_ON_RELEASE);
	if (__ratelimit(&searches))
		nearest = catalogue_nearest(pattern);

	if (nearest)
		pr_notice(
			"no %s matches \"%*pE\" so far; the nearest name is %*pE\n",
			kind, ESCAPED(pattern->text), ESCAPED(nearest));
	else
		pr_notice("no %s matches \"%*pE\" so far\n", kind,
			  ESCAPED(pattern->text));
}

static bool has_operand(const struct ktrail_event *event, const char *name)
{
	const struct filter_scope scope = { &event->payload, context_find };

	return kt_filter_scope_has(&scope, name);
}

/* The first match of @rule that has what its filter calls @name, or NULL. */
static struct ktrail_event *find_holder(const struct rule *rule,
					const char *name)
{
	struct ktrail_event *event = NULL;

	while ((event = rule_next_match(rule, event)) &&
	       !has_operand(event, name))
		cond_resched();
	return event;
}

/* The first name in the filter that @event lacks, or NULL. */
static const char *find_lacking(const struct rule *rule,
				const struct ktrail_event *event)
{
	const char *name;
	u32 i;

	for (i = 0; (name = kt_bytecode_name(rule->filter, i)); i++) {
		if (!has_operand(event, name))
			break;
	}
	return name;
}

/* Gives false unless two of the filter's fields are in different events. */
static bool report_fields_apart(const struct rule *rule)
{
	const char *name = rule->fault.name, *other;
	const struct ktrail_event *event, *other_event;

	event = name ? find_holder(rule, name) : NULL;
	other = event ? find_lacking(rule, event) : NULL;
	other_event = other ? find_holder(rule, other) : NULL;
	if (!other_event)
		return false;

	pr_notice_ratelimited(
		"no single event that \"%*pE\" matches has all the fields of its filter, which sees one event at a time: %*pE is in %*pE, and %*pE in %*pE\n",
		ESCAPED(rule->pattern.text), ESCAPED(other),
		ESCAPED(other_event->name), ESCAPED(name),
		ESCAPED(event->name));
	return true;
}

/* A name that no match has is a typo, wherever in the filter it stands. */
static const char *find_typo(const struct rule *rule)
{
	const char *name;
	u32 i;

	for (i = 0; (name = kt_bytecode_name(rule->filter, i)); i++) {
		if (!find_holder(rule, name))
			break;
	}
	return name;
}

static void report_filter(const struct rule *rule)
{
	const char *name = rule->fault.name, *reason = rule->fault.reason;

	if (rule->fault.is_unknown) {
		const char *typo = find_typo(rule);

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
		ESCAPED(rule->pattern.text), ESCAPED(name), reason);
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

	if (!rule->was_useful && rule->has_matched)
		report_filter(rule);
	else if (!rule->was_useful)
		report_no_match(&rule->pattern);
	rule->was_useful = true;

	list_for_each_entry(binding, &rule->bindings, rule_node) {
		struct ktrail_event *event = binding->sink->event;
		const char *obstacle = obstacle_to(event);

		if (obstacle) {
			pr_notice_ratelimited("event %*pE will not fire: %s\n",
					      ESCAPED(event->name), obstacle);
			break;
		}
	}
}

static bool may_match_more(const struct rule *rule,
			   const struct ktrail_event *event)
{
	struct event_names names = catalogue_names_of(event);

	return !rule->probe && kt_pattern_is_open(&rule->pattern, &names);
}

int rule_check(struct rule *rule)
{
	const char *obstacle = NULL;
	struct ktrail_event *event;

	mutex_lock(&ktrail_lock);
	event = rule_next_match(rule, NULL);
	if (event && !may_match_more(rule, event))
		obstacle = obstacle_to(event);
	mutex_unlock(&ktrail_lock);
	if (!obstacle)
		return 0;

	pr_notice("refusing \"%*pE\", which would not fire: %s\n",
		  ESCAPED(rule->pattern.text), obstacle);
	return -EOPNOTSUPP;
}
