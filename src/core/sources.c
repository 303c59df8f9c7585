// SPDX-License-Identifier: GPL-2.0
#include "src/core/sources.h"

#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "lib/ctf/check.h"

DEFINE_MUTEX(kt_lock);

static struct ktrail_source *const *sources;
static unsigned int nr_sources;

int kt_sources_start(struct ktrail_source *const *array, unsigned int count)
{
	sources = array;
	for (; nr_sources < count; nr_sources++) {
		struct ktrail_source *source = sources[nr_sources];
		int error;

		INIT_LIST_HEAD(&source->events);
		source->index = nr_sources;
		error = source->init ? source->init() : 0;
		if (error) {
			kt_sources_stop();
			return error;
		}
	}
	return 0;
}

void kt_sources_stop(void)
{
	kt_watches_exit();
	/* Rules and bindings are freed by callbacks in this module. */
	rcu_barrier();
	/* A probe may have been preempted before it reached the core. */
	tracepoint_synchronize_unregister();

	while (nr_sources) {
		if (sources[--nr_sources]->exit)
			sources[nr_sources]->exit();
	}
}

bool kt_sources_list(ktrail_event_visitor *visit, void *data)
{
	unsigned int i;

	lockdep_assert_held(&kt_lock);
	for (i = 0; i < nr_sources; i++) {
		if (sources[i]->list &&
		    sources[i]->list(sources[i], visit, data))
			return true;
	}
	return false;
}

bool ktrail_for_each_listed(ktrail_event_visitor *visit, void *data)
{
	bool has_ended;

	mutex_lock(&kt_lock);
	has_ended = kt_sources_list(visit, data);
	mutex_unlock(&kt_lock);
	return has_ended;
}

int kt_sources_dump(struct ktrail_session *session)
{
	unsigned int i;
	int error = 0;

	for (i = 0; i < nr_sources && !error; i++)
		error = sources[i]->dump ? sources[i]->dump(session) : 0;
	return error;
}

struct name_search {
	const struct pattern *pattern;
	struct nearest_name nearest;
	char *name;
};

static bool keep_if_nearer(const struct ktrail_event *event, void *data)
{
	struct name_search *search = data;

	kt_pattern_consider(search->pattern, &event->names, &search->nearest);
	/* A listed event may last no longer than this call. */
	if (search->nearest.name && search->nearest.name != search->name) {
		strscpy_pad(search->name, search->nearest.name,
			    KTRAIL_NAME_SIZE);
		search->nearest.name = search->name;
	}
	cond_resched();
	return false;
}

void kt_find_nearest_locked(const struct pattern *pattern,
			    char name[KTRAIL_NAME_SIZE])
{
	struct name_search search = { .pattern = pattern, .name = name };

	memset(name, 0, KTRAIL_NAME_SIZE);
	kt_sources_list(keep_if_nearer, &search);
}

void kt_find_nearest(const struct pattern *pattern, char name[KTRAIL_NAME_SIZE])
{
	mutex_lock(&kt_lock);
	kt_find_nearest_locked(pattern, name);
	mutex_unlock(&kt_lock);
}

int kt_event_init(struct ktrail_event *event,
		  const struct ktrail_source *source)
{
	static atomic_long_t last_serial;
	const char *name = event->names.name;
	struct ctf_fault fault;

	if (source->list && strlen(name) >= KTRAIL_NAME_SIZE) {
		pr_warn("event %s is left out: its name is too long\n", name);
	} else if (!kt_ctf_is_valid(&event->payload, &fault)) {
		pr_warn("event %s is left out: field %s: %s\n", name,
			fault.field, fault.reason);
	} else if (kt_ctf_strictest_align(&event->payload) > BITS_PER_BYTE) {
		pr_warn("event %s is left out: it is aligned on more than a byte\n",
			name);
	} else {
		event->source_index = source->index;
		event->serial = atomic_long_inc_return(&last_serial);
		refcount_set(&event->refs, 1);
		return 0;
	}
	return -EINVAL;
}

void ktrail_event_put(struct ktrail_event *event)
{
	if (refcount_dec_and_test(&event->refs) && event->ops &&
	    event->ops->free)
		event->ops->free(event);
}

static struct selection *selection_of(const struct pattern *pattern)
{
	return container_of((struct pattern *)pattern, struct selection,
			    pattern);
}

void ktrail_need(const struct pattern *pattern, unsigned int needs)
{
	selection_of(pattern)->needs |= needs;
}

void ktrail_remark(const struct pattern *pattern, const char *format, ...)
{
	char *earlier = pattern ? selection_of(pattern)->remark : NULL, *remark;
	va_list arguments;

	va_start(arguments, format);
	remark = kasprintf(GFP_KERNEL, "%s%s%pV", earlier ?: "",
			   earlier ? "; " : "",
			   &(struct va_format){ format, &arguments });
	va_end(arguments);
	kfree(earlier);

	if (pattern) {
		selection_of(pattern)->remark = remark;
	} else if (remark) {
		pr_notice("%*pE\n", (int)strlen(remark), remark);
		kfree(remark);
	}
}

/* Passes on @error. */
static int log_remark(struct selection *selection, int error)
{
	const char *text = selection->pattern.text, *remark = selection->remark;

	if (remark)
		pr_notice("%s\"%*pE\": %*pE\n", error ? "refusing " : "",
			  (int)strlen(text), text, (int)strlen(remark), remark);
	kfree(remark);
	selection->remark = NULL;
	return error;
}

static int open_sources(struct selection *selection,
			const struct ktrail_place *place, bool only_unlisted)
{
	unsigned int i;

	for (i = 0; i < nr_sources; i++) {
		void *state = NULL;

		if (sources[i]->open && !(only_unlisted && sources[i]->list))
			state = sources[i]->open(&selection->pattern, place);
		if (IS_ERR(state)) {
			kt_selection_close(selection);
			return PTR_ERR(state);
		}
		selection->states[i] = state;
	}
	return 0;
}

int kt_selection_open(struct selection *selection,
		      const struct ktrail_place *place)
{
	return log_remark(selection, open_sources(selection, place, false));
}

int kt_selection_open_unlisted(struct selection *selection)
{
	return open_sources(selection, NULL, true);
}

void kt_selection_visit_unlisted(const struct selection *selection,
				 ktrail_event_visitor *visit, void *data)
{
	struct ktrail_event *event;

	mutex_lock(&kt_lock);
	for_each_selected(event, selection) {
		if (!sources[event->source_index]->list && visit(event, data))
			break;
	}
	mutex_unlock(&kt_lock);
}

int kt_selection_add_site(struct selection *selection, u64 offset)
{
	unsigned int i;

	for (i = 0; i < nr_sources; i++) {
		if (selection->states[i] && sources[i]->add_site)
			return sources[i]->add_site(selection->states[i],
						    offset);
	}
	return -EINVAL;
}

int kt_selection_prepare(struct selection *selection)
{
	unsigned int i;
	int error;

	for_each_clear_bit(i, &selection->prepared, nr_sources) {
		if (!selection->states[i] || !sources[i]->prepare)
			continue;
		error = log_remark(selection,
				   sources[i]->prepare(selection->states[i]));
		if (error)
			return error;
		__set_bit(i, &selection->prepared);
	}
	return 0;
}

void kt_selection_release(struct selection *selection)
{
	unsigned int i;

	for_each_set_bit(i, &selection->prepared, nr_sources)
		sources[i]->release(selection->states[i]);
	selection->prepared = 0;
}

void kt_selection_close(struct selection *selection)
{
	unsigned int i;

	for (i = 0; i < nr_sources; i++) {
		if (selection->states[i])
			sources[i]->close(selection->states[i]);
		selection->states[i] = NULL;
	}
}

bool kt_selection_has(const struct selection *selection,
		      const struct ktrail_event *event)
{
	unsigned int i = event->source_index;

	return sources[i]->selects(&selection->pattern, selection->states[i],
				   event);
}

struct ktrail_event *kt_selection_next(const struct selection *selection,
				       struct ktrail_event *event)
{
	unsigned int i = event ? event->source_index : 0;

	lockdep_assert_held(&kt_lock);
	for (; i < nr_sources; i++, event = NULL) {
		event = list_prepare_entry(event, &sources[i]->events, node);
		list_for_each_entry_continue(event, &sources[i]->events, node) {
			if (kt_selection_has(selection, event))
				return event;
		}
	}
	return NULL;
}
