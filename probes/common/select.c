// SPDX-License-Identifier: GPL-2.0
/* The two usual kinds of event: those that people name, and those that one rule makes. */
#include "probes/common/common.h"

#include <linux/slab.h>

bool kt_select_by_name(const struct pattern *pattern, const void *state,
		       const struct ktrail_event *event)
{
	return kt_pattern_matches(pattern, &event->names);
}

bool kt_list_added(const struct ktrail_source *source,
		   ktrail_event_visitor *visit, void *data)
{
	const struct ktrail_event *event;

	list_for_each_entry(event, &source->events, node) {
		if (visit(event, data))
			return true;
	}
	return false;
}

bool kt_select_own_events(const struct pattern *pattern, const void *probe,
			  const struct ktrail_event *event)
{
	return probe_of(event) == probe;
}

struct ktrail_event *kt_probe_event_add(struct ktrail_source *source,
					const struct ktrail_event *model,
					void *probe, const char *name,
					const char *suffix)
{
	size_t size = strlen(name) + strlen(suffix) + 1;
	struct probe_event *own =
		kmalloc(struct_size(own, name, size), GFP_KERNEL);

	if (!own)
		return NULL;
	snprintf(own->name, size, "%s%s", name, suffix);
	own->probe = probe;
	own->event = *model;
	own->event.names.name = own->name;
	if (!ktrail_event_add(source, &own->event))
		return &own->event;
	kfree(own);
	return NULL;
}

void kt_probe_event_remove(struct ktrail_event *event)
{
	if (event) {
		ktrail_event_withdraw(event);
		ktrail_event_put(event);
	}
}

void kt_probe_event_free(struct ktrail_event *event)
{
	kfree(container_of(event, struct probe_event, event));
}

int kt_refuse_probe(const char *name, int error, const char *cause)
{
	pr_notice("refusing probe \"%*pE\": %s (error %d)\n", (int)strlen(name),
		  name, cause, error);
	return error;
}
