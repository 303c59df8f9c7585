// SPDX-License-Identifier: GPL-2.0
#include "tools/read/profile.h"

const char *frame_name(const struct frame *frame)
{
	g_autofree char *name = NULL;

	if (frame->function)
		return g_intern_string(frame->function);
	if (!frame->owner)
		return g_intern_static_string("[unknown]");
	name = g_strdup_printf(*frame->owner == '[' ? "%s" : "[%s]",
			       frame->owner);
	return g_intern_string(name);
}

static guint hash_total(const void *data)
{
	const struct stack_total *total = data;
	guint hash = g_direct_hash(total->comm);

	for (size_t i = 0; i < total->count; i++)
		hash = hash * 31 + g_direct_hash(total->names[i]);
	return hash;
}

static gboolean is_same_stack(const void *left, const void *right)
{
	const struct stack_total *a = left, *b = right;

	return a->comm == b->comm && a->count == b->count &&
	       !memcmp(a->names, b->names, a->count * sizeof(*a->names));
}

static void add(struct profile *profile, const struct thread *thread,
		const GArray *frames, uint64_t weight)
{
	struct stack_total *total, *known;

	if (profile->ids->count && !ids_have(profile->ids, thread->tid) &&
	    !ids_have(profile->ids, thread->process->pid))
		return;
	total = g_malloc0(sizeof(*total) + frames->len * sizeof(*total->names));
	total->comm = profile->by_comm ? g_intern_string(thread->name) : NULL;
	for (unsigned int i = frames->len; i--;) {
		const struct frame *frame =
			&g_array_index(frames, struct frame, i);

		total->names[total->count++] = frame_name(frame);
		total->nr_user += !frame->is_kernel;
	}

	profile->totals = profile->totals ?:
				  g_hash_table_new(hash_total, is_same_stack);
	known = g_hash_table_lookup(profile->totals, total);
	if (known)
		g_free(total);
	else
		g_hash_table_add(profile->totals, known = total);
	known->weight += weight;
	profile->weight += weight;
}

void profile_take_sample(struct profile *profile, struct machine *machine,
			 const struct thread *thread, const struct event *event)
{
	if (event->kind->role == ROLE_SAMPLE && !thread->is_unstarted)
		add(profile, thread, stack_of(machine, thread, event), 1);
}

void profile_take_wait(struct profile *profile, const struct thread *thread,
		       const struct span *span)
{
	if (span->is_wait && !span->is_idle && !span->is_unsure &&
	    thread->blocked_stack && thread->blocked_stack->len)
		add(profile, thread, thread->blocked_stack,
		    span->end - span->begin);
}

static int compare_totals(const void *left, const void *right)
{
	const struct stack_total *a = *(struct stack_total *const *)left;
	const struct stack_total *b = *(struct stack_total *const *)right;
	int order = g_strcmp0(a->comm, b->comm);

	for (size_t i = 0; !order && i < MIN(a->count, b->count); i++)
		order = strcmp(a->names[i], b->names[i]);
	return order ?: (a->count > b->count) - (a->count < b->count);
}

GPtrArray *profile_sorted(const struct profile *profile)
{
	GPtrArray *sorted = g_ptr_array_new();
	GHashTableIter each;
	void *total;

	if (profile->totals) {
		g_hash_table_iter_init(&each, profile->totals);
		while (g_hash_table_iter_next(&each, &total, NULL))
			g_ptr_array_add(sorted, total);
	}
	g_ptr_array_sort(sorted, compare_totals);
	return sorted;
}

const char *lack_for_samples(const struct description *description)
{
	return description->roles[ROLE_SAMPLE] ?
		       NULL :
		       "the trace has no samples. Record with 'ktrail record --stacks', or with the event sample:cpu-clock@99";
}

const char *lack_for_waits(const struct description *description)
{
	return description->roles[ROLE_SWITCH] && description->has_stacks ?
		       NULL :
		       "the trace has no stacks of blocked threads. Record with 'ktrail record --stacks', or with sched_switch and the contexts callstack-kernel, callstack-user and pid";
}
