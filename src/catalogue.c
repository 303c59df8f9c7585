// SPDX-License-Identifier: GPL-2.0
#include "src/catalogue.h"

#include <linux/export.h>

#include "lib/ctf/check.h"
#include "src/rules/routing.h"

DEFINE_MUTEX(ktrail_lock);
LIST_HEAD(ktrail_catalogue);

static bool is_recordable(const struct ktrail_event *event)
{
	struct ctf_fault fault;

	if (strlen(event->name) >= KTRAIL_NAME_SIZE)
		pr_warn("event %s is left out: its name is too long\n",
			event->name);
	else if (!kt_ctf_is_valid(&event->payload, &fault))
		pr_warn("event %s is left out: field %s: %s\n", event->name,
			fault.field, fault.reason);
	else if (kt_ctf_strictest_align(&event->payload) > BITS_PER_BYTE)
		pr_warn("event %s is left out: it is aligned on more than a byte\n",
			event->name);
	else
		return true;
	return false;
}

void catalogue_give_serial(struct ktrail_event *event)
{
	static atomic_long_t last_serial;

	if (!event->serial)
		event->serial = atomic_long_inc_return(&last_serial);
}

struct event_names catalogue_names_of(const struct ktrail_event *event)
{
	struct event_names names = {
		.name = event->name,
		.alias = event->alias,
		.shuns_star = event->match == KTRAIL_MATCH_NOT_STAR,
		.is_nameless = event->match == KTRAIL_MATCH_ONLY_STAR,
	};

	if (event->kind == KTRAIL_TRACEPOINT) {
		names.kind = PATTERN_TRACEPOINT;
		names.group = event->group;
	} else {
		names.kind = event->kind == KTRAIL_SYSCALL_ENTRY ?
				     PATTERN_ENTRY :
				     PATTERN_EXIT;
		names.synonyms = event->synonyms;
		names.is_compat = event->syscall_bits != BITS_PER_LONG;
	}
	return names;
}

bool catalogue_matches(const struct pattern *pattern,
		       const struct ktrail_event *event)
{
	struct event_names names = catalogue_names_of(event);

	return kt_pattern_matches(pattern, &names);
}

const char *catalogue_nearest(const struct pattern *pattern)
{
	const struct ktrail_event *event;
	struct nearest_name nearest = {};

	lockdep_assert_held(&ktrail_lock);
	list_for_each_entry(event, &ktrail_catalogue, node) {
		struct event_names names = catalogue_names_of(event);

		kt_pattern_consider(pattern, &names, &nearest);
		cond_resched();
	}
	return nearest.name;
}

/* Of the sources before @end, or of all if that is NULL. */
static void let_go_until(const struct ktrail_source *end)
{
	const struct ktrail_source *const *source;

	for (source = ktrail_sources; *source != end; source++) {
		if ((*source)->let_go)
			(*source)->let_go();
	}
}

int sources_hold(void)
{
	const struct ktrail_source *const *source;
	int error = 0;

	for (source = ktrail_sources; *source && !error; source++) {
		error = (*source)->hold ? (*source)->hold() : 0;
		if (error)
			let_go_until(*source);
	}
	return error;
}

void sources_let_go(void)
{
	let_go_until(NULL);
}

void sources_report_missed(void)
{
	const struct ktrail_source *const *source;

	for (source = ktrail_sources; *source; source++) {
		if ((*source)->report_missed)
			(*source)->report_missed();
	}
}

static bool is_taken(const char *name)
{
	const struct ktrail_event *event;

	list_for_each_entry(event, &ktrail_catalogue, node) {
		if (event->kind == KTRAIL_TRACEPOINT &&
		    (!strcmp(name, event->name) ||
		     (event->alias && !strcmp(name, event->alias))))
			return true;
	}
	return false;
}

static int add_event(struct ktrail_event *event, bool is_unique)
{
	int error = 0;

	if (!is_recordable(event))
		return -EINVAL;

	mutex_lock(&ktrail_lock);
	if (is_unique && is_taken(event->name)) {
		error = -EEXIST;
	} else {
		catalogue_give_serial(event);
		list_add_tail(&event->node, &ktrail_catalogue);
		route_event_added(event);
	}
	mutex_unlock(&ktrail_lock);
	return error;
}

int ktrail_event_add_unique(struct ktrail_event *event)
{
	return add_event(event, true);
}

int ktrail_event_add(struct ktrail_event *event)
{
	return add_event(event, false);
}
EXPORT_SYMBOL_GPL(ktrail_event_add);

void ktrail_event_withdraw(struct ktrail_event *event)
{
	mutex_lock(&ktrail_lock);
	route_event_withdrawn(event);
	list_del(&event->node);
	mutex_unlock(&ktrail_lock);
}
EXPORT_SYMBOL_GPL(ktrail_event_withdraw);
