// SPDX-License-Identifier: GPL-2.0
/*
 * The rules for events that were made through tracefs. Nothing announces those, so a rule
 * looks when it is made, and at each start. It holds them only while its session runs.
 */
#include "probes/tracepoints/dynamic.h"

#include <linux/slab.h>

#include <ktrail/route.h>

#include "lib/function_pattern.h"
#include "lib/glob.h"
#include "lib/sample_pattern.h"
#include "src/base/host.h"

KTRAIL_DECLARE_SOURCE(dynamic);

/* Each takes a perf event on every CPU, and the kernel's grace periods to close. */
#define EVENTS_MAX 256

/* Covers the list and its members. It is taken before event_mutex and the core's lock. */
static DEFINE_MUTEX(dynamic_lock);
static LIST_HEAD(dynamic_events);

/* It holds each. */
struct dynamic_set {
	struct dynamic_event *each[EVENTS_MAX];
	unsigned int count;
};

struct dynamic_rule {
	const struct pattern *pattern;
	struct dynamic_set events;
};

static bool matches(const struct pattern *pattern, const char *group,
		    const char *name)
{
	return kt_glob_matches_any_case(pattern->group, group, SIZE_MAX) &&
	       kt_glob_matches_any_case(pattern->name, name, SIZE_MAX);
}

static void free_dynamic(struct dynamic_event *dynamic)
{
	if (dynamic->event)
		kt_tp_free(&dynamic->event->event);
	kfree(dynamic->format);
	kfree(dynamic->name);
	kfree(dynamic->group);
	kfree(dynamic);
}

static struct dynamic_event *dynamic_of(const struct ktrail_event *event)
{
	return container_of(event, struct tp_event, event)->data;
}

static void free_event(struct ktrail_event *event)
{
	free_dynamic(dynamic_of(event));
}

/* Takes over @format. Returns one that no rule has yet, or an ERR_PTR(). */
static struct dynamic_event *create(const struct tracefs_event *listed,
				    char *format)
{
	static const struct ktrail_event_ops ops = { .free = free_event };
	struct dynamic_event *dynamic = kzalloc(sizeof(*dynamic), GFP_KERNEL);
	int error = -ENOMEM;

	if (!dynamic) {
		kfree(format);
		return ERR_PTR(error);
	}
	dynamic->kind = listed->kind;
	dynamic->format = format;
	dynamic->group = kstrdup(listed->group, GFP_KERNEL);
	dynamic->name = kstrdup(listed->name, GFP_KERNEL);
	if (dynamic->group && dynamic->name)
		error = kt_dynamic_describe(dynamic);
	if (!error) {
		dynamic->event->data = dynamic;
		dynamic->event->event.ops = &ops;
		dynamic->event->event.route = KTRAIL_ROUTE_TRACEFS;
		dynamic->event->event.preempt_levels = 1;
		error = ktrail_event_add(&kt_dynamic_source,
					 &dynamic->event->event);
	}
	if (error) {
		free_dynamic(dynamic);
		return ERR_PTR(error);
	}
	list_add(&dynamic->node, &dynamic_events);
	return dynamic;
}

/* Returns NULL if it has just been deleted, or an ERR_PTR(). */
static struct dynamic_event *find_or_create(struct vfsmount *tracefs,
					    const struct tracefs_event *listed)
{
	char *format =
		kt_dynamic_read_format(tracefs, listed->group, listed->name);
	struct dynamic_event *dynamic, *found = NULL;

	if (IS_ERR(format))
		return ERR_CAST(format);
	list_for_each_entry(dynamic, &dynamic_events, node) {
		if (dynamic->kind == listed->kind &&
		    !strcmp(dynamic->group, listed->group) &&
		    !strcmp(dynamic->format, format))
			found = dynamic;
	}
	if (*format && !found)
		return create(listed, format);
	kfree(format);
	return found;
}

static void drop(struct dynamic_set *set)
{
	while (set->count) {
		struct dynamic_event *dynamic = set->each[--set->count];

		if (--dynamic->nr_rules)
			continue;
		list_del(&dynamic->node);
		ktrail_event_withdraw(&dynamic->event->event);
		ktrail_event_put(&dynamic->event->event);
	}
}

struct search {
	const struct pattern *pattern;
	struct vfsmount *tracefs;
	int error;
	struct dynamic_set found;
};

static int add_listed(struct search *search, const struct tracefs_event *listed)
{
	struct dynamic_set *found = &search->found;
	struct dynamic_event *dynamic;
	unsigned int i;

	/* An event of several probes has a line for each. */
	for (i = 0; i < found->count; i++) {
		if (!strcmp(found->each[i]->name, listed->name) &&
		    !strcmp(found->each[i]->group, listed->group))
			return 0;
	}
	if (listed->kind == KIND_EVENT_PROBE) {
		ktrail_remark(
			search->pattern,
			"%s is left out: the kernel hands event probes to nobody",
			listed->name);
		return 0;
	}
	/* Said now, since at the start it would hold back the whole session. */
	if (!IS_ENABLED(CONFIG_PERF_EVENTS) && listed->kind != KIND_SYNTHETIC)
		return ktrail_refuse(
			search->pattern, -EOPNOTSUPP,
			"the kernel lacks CONFIG_PERF_EVENTS, which %s needs",
			listed->name);
	if (found->count == EVENTS_MAX)
		return ktrail_refuse(
			search->pattern, -E2BIG,
			"it matches more than %d events of tracefs",
			EVENTS_MAX);

	dynamic = find_or_create(search->tracefs, listed);
	if (IS_ERR(dynamic))
		return ktrail_refuse(search->pattern, PTR_ERR(dynamic),
				     "%s cannot be described (error %ld)",
				     listed->name, PTR_ERR(dynamic));
	if (dynamic) {
		dynamic->nr_rules++;
		found->each[found->count++] = dynamic;
	}
	return 0;
}

static void take_line(char *line, void *data)
{
	struct search *search = data;
	struct tracefs_event listed;

	if (!search->error && kt_tracefs_read_event(line, &listed) &&
	    matches(search->pattern, listed.group, listed.name))
		search->error = add_listed(search, &listed);
}

/* A failure leaves the rule as it was. */
static int look_up(struct dynamic_rule *rule, struct vfsmount *tracefs)
{
	struct search *search = kzalloc(sizeof(*search), GFP_KERNEL);
	int error;

	if (!search)
		return -ENOMEM;
	search->pattern = rule->pattern;
	search->tracefs = tracefs;
	error = kt_read_lines(tracefs, "dynamic_events", take_line, search);
	/* Under lockdown, tracefs refuses its files. */
	error = error == -ENOMEM ? error : search->error;
	drop(error ? &search->found : &rule->events);
	if (!error)
		rule->events = search->found;
	kfree(search);
	return error;
}

static void end_use(struct dynamic_set *set, unsigned int count)
{
	while (count--) {
		if (!--set->each[count]->nr_users)
			kt_dynamic_close(set->each[count]);
	}
}

static int use(struct dynamic_rule *rule, struct vfsmount *tracefs)
{
	const char *cause;
	unsigned int i;
	int error;

	for (i = 0; i < rule->events.count; i++) {
		struct dynamic_event *dynamic = rule->events.each[i];

		cause = dynamic->nr_users ?
				NULL :
				kt_dynamic_open(dynamic, tracefs, &error);
		if (cause) {
			end_use(&rule->events, i);
			return ktrail_refuse(rule->pattern, error,
					     "%s: %s (error %d)", dynamic->name,
					     cause, error);
		}
		dynamic->nr_users++;
	}
	return 0;
}

static int refresh(struct dynamic_rule *rule, bool starts)
{
	struct vfsmount *tracefs = kt_mount("tracefs");
	int error;

	/* Without tracefs, the rule never gets any event. */
	if (IS_ERR(tracefs))
		return PTR_ERR(tracefs) == -ENODEV ? 0 : PTR_ERR(tracefs);
	mutex_lock(&dynamic_lock);
	error = look_up(rule, tracefs);
	if (!error && starts)
		error = use(rule, tracefs);
	mutex_unlock(&dynamic_lock);
	mntput(tracefs);
	return error;
}

static bool is_match(const struct ktrail_event *event, void *pattern)
{
	return kt_pattern_matches(pattern, &event->names);
}

/* Others, such as "sched:*", need not wait for tracefs at each start. */
static bool may_be_dynamic(const struct pattern *pattern)
{
	struct sample_pattern samples;
	const char *fault;

	return pattern->kinds & PATTERN_TRACEPOINT && pattern->group &&
	       !kt_is_function_pattern(pattern) &&
	       !kt_sample_pattern_parse(&samples, pattern, &fault) &&
	       !ktrail_for_each_listed(is_match, (void *)pattern);
}

static void *open_rule(const struct pattern *pattern,
		       const struct ktrail_place *place)
{
	struct dynamic_rule *rule;
	int error;

	if (!may_be_dynamic(pattern))
		return NULL;
	rule = kzalloc(sizeof(*rule), GFP_KERNEL);
	if (!rule)
		return ERR_PTR(-ENOMEM);
	rule->pattern = pattern;
	error = refresh(rule, false);
	if (!error)
		return rule;
	kfree(rule);
	return ERR_PTR(error);
}

static bool selects(const struct pattern *pattern, const void *rule,
		    const struct ktrail_event *event)
{
	const struct dynamic_event *dynamic = dynamic_of(event);

	return rule && matches(pattern, dynamic->group, dynamic->name);
}

static int prepare(void *rule)
{
	return refresh(rule, true);
}

static void release(void *state)
{
	struct dynamic_rule *rule = state;

	mutex_lock(&dynamic_lock);
	end_use(&rule->events, rule->events.count);
	mutex_unlock(&dynamic_lock);
}

static void close_rule(void *state)
{
	struct dynamic_rule *rule = state;

	mutex_lock(&dynamic_lock);
	drop(&rule->events);
	mutex_unlock(&dynamic_lock);
	kfree(rule);
}

struct ktrail_source kt_dynamic_source = {
	.open = open_rule,
	.selects = selects,
	.prepare = prepare,
	.release = release,
	.close = close_rule,
};
