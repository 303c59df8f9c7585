// SPDX-License-Identifier: GPL-2.0
#include "lib/function_pattern.h"
#include "lib/sample_pattern.h"

#include "tools/show/choice.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "tools/command.h"
#include "tools/read/files.h"
#include "tools/read/requests.h"

/* A trace does not tell groups, but nearly every name begins with its own. */
static struct event_names names_of(const struct event_kind *kind)
{
	struct event_names names = { .name = kind->name };
	g_autofree char *group =
		g_strndup(kind->name, strcspn(kind->name, "_"));

	if (kind->call) {
		names.alias = kind->call->event_name;
		names.synonyms = kind->call->name;
		names.side = kind->role == ROLE_EXIT ? PATTERN_EXIT :
						       PATTERN_ENTRY;
		names.is_compat = !strcmp(group, "compat");
	} else {
		names.group = g_intern_string(group);
	}
	if (kind->role == ROLE_LATENCY)
		names.alias = kind->name + strlen(group) + 1;
	else if (!strcmp(kind->name, "trace_marker"))
		names = (struct event_names){ .name = kind->name,
					      .alias = "print",
					      .group = "ftrace" };
	return names;
}

static void parse(struct pattern *pattern, const char *typed)
{
	if (strlen(typed) >= PATTERN_SIZE)
		usage_error("a pattern has at most %d bytes", PATTERN_SIZE - 1);
	kt_pattern_parse(pattern, typed, PATTERN_TRACEPOINT | PATTERN_CALL);
}

/* A trace tells neither a function's module nor the rate of samples. */
static bool matches(const struct pattern *pattern,
		    const struct event_kind *kind,
		    const struct event_names *names)
{
	struct function_pattern functions;
	struct sample_pattern samples;
	const char *fault;

	if (kind->function && kt_is_function_pattern(pattern))
		return !kt_function_pattern_parse(&functions, pattern) &&
		       functions.sides &
			       (kind->exit ? PATTERN_ENTRY : PATTERN_EXIT) &&
		       kt_function_pattern_matches(&functions, NULL,
						   kind->function);
	return (kind->role == ROLE_SAMPLE &&
		kt_sample_pattern_parse(&samples, pattern, &fault)) ||
	       kt_pattern_matches(pattern, names);
}

/* The kinds of event and of call that the patterns match. */
static GHashTable *named;

static void add_named(const char *typed, const struct description *description)
{
	struct nearest_name nearest = {};
	const struct event_kind *kind;
	struct pattern pattern;
	bool has_match = false;
	GHashTableIter each;

	parse(&pattern, typed);
	g_hash_table_iter_init(&each, description->kinds);
	while (g_hash_table_iter_next(&each, (void **)&kind, NULL)) {
		struct event_names names = names_of(kind);

		kt_pattern_consider(&pattern, &names, &nearest);
		if (matches(&pattern, kind, &names)) {
			g_hash_table_add(named, kind->call ?
							(void *)kind->call :
							(void *)kind);
			has_match = true;
		}
	}
	if (!has_match) {
		complain(
			"the trace has no event that matches '%s'. The nearest name is '%s'",
			typed, nearest.name ?: "");
		exit(STATUS_USAGE);
	}
}

void check_patterns(const struct choice *choice,
		    const struct description *description)
{
	named = g_hash_table_new(NULL, NULL);
	for (size_t i = 0; i < choice->nr_patterns; i++)
		add_named(choice->patterns[i], description);
}

static bool is_in_range(const struct choice *choice,
			const struct machine *machine, int64_t time)
{
	return time - machine->start >= choice->from &&
	       time - machine->start <= choice->to;
}

static bool has_thread(const struct choice *choice, const struct thread *thread)
{
	return thread && (ids_have(&choice->ids, thread->tid) ||
			  ids_have(&choice->ids, thread->process->pid));
}

static bool is_recorder(const struct choice *choice,
			const struct machine *machine,
			const struct thread *thread)
{
	return choice->hides_recorder && thread && thread->is_recorded &&
	       thread->process->pid == machine->description.recorder;
}

/* A glob without a slash is also tried on the last part alone. */
static bool matches_path(const struct choice *choice, const char *path)
{
	const char *last = strrchr(path, '/');

	for (unsigned int i = 0; i < choice->paths->len; i++) {
		const char *glob = choice->paths->pdata[i];

		if (!strcmp(glob, path) || !fnmatch(glob, path, 0) ||
		    (last && !strchr(glob, '/') && !fnmatch(glob, last + 1, 0)))
			return true;
	}
	return false;
}

static bool has_path(const struct choice *choice, const struct value *fields)
{
	for_each_member(member, fields) {
		const char *path = member->kind == VALUE_TEXT ?
					   value_text(member) :
				   member->is_descriptor ? member->label :
							   NULL;

		if (path && matches_path(choice, path))
			return true;
	}
	return false;
}

static bool call_has_path(const struct choice *choice,
			  const struct thread *thread, const struct call *call)
{
	if (!call->entry)
		return false;
	for_each_member(member, call->entry) {
		g_autofree char *path =
			member->kind == VALUE_TEXT ?
				resolve_path(thread->process, call, member) :
				NULL;

		if (path && matches_path(choice, path))
			return true;
	}
	return has_path(choice, call->entry);
}

bool chooses_call(const struct choice *choice, const struct machine *machine,
		  const struct thread *thread, const struct call *call)
{
	return (!choice->only_failed || call->error) &&
	       call->end - call->begin > choice->slower &&
	       is_in_range(choice, machine, call->begin) &&
	       (!choice->ids.count || has_thread(choice, thread)) &&
	       !is_recorder(choice, machine, thread) &&
	       (!choice->nr_patterns ||
		g_hash_table_contains(named, call->kind)) &&
	       (!choice->paths || call_has_path(choice, thread, call));
}

/* The thread that a scheduler's event wakes or runs, or NULL. */
static const struct thread *other_thread(const struct machine *machine,
					 const struct event *event)
{
	enum role role = event->kind->role;

	if (role < ROLE_SWITCH || role > ROLE_WAKEUP_NEW)
		return NULL;
	return g_hash_table_lookup(
		machine->threads,
		GINT_TO_POINTER(field_number(
			event->fields, role == ROLE_SWITCH ? "next_tid" : "tid",
			0)));
}

/* Unless it is asked for by name, what only serves to explain other lines is left out. */
static bool is_of_interest(const struct machine *machine,
			   const struct thread *thread,
			   const struct thread *other,
			   const struct event *event)
{
	const struct description *description = &machine->description;

	if (event->kind->role == ROLE_REQUEST_COMPLETE &&
	    description->follows && description->roles[ROLE_REQUEST_ISSUE])
		return ends_known_request(machine, event);
	return event->kind->role < ROLE_DUMP && !thread->is_unstarted &&
	       !(other && other->is_unstarted);
}

/* The exit of a function and a latency are like calls in this. */
static bool is_failed_or_slow(const struct choice *choice,
			      const struct event *event)
{
	enum role role = event->kind->role;

	if (!choice->only_failed && choice->slower < 0)
		return true;
	return (role == ROLE_FUNCTION_EXIT || role == ROLE_LATENCY) &&
	       (!choice->only_failed || error_of(event)) &&
	       field_number(event->fields, "duration", 0) > choice->slower;
}

static bool event_has_path(const struct choice *choice,
			   const struct event *event)
{
	return has_path(choice, event->fields) ||
	       (event->function && event->function->entry &&
		has_path(choice, event->function->entry));
}

bool chooses_event(const struct choice *choice, const struct machine *machine,
		   const struct thread *thread, const struct event *event)
{
	const struct thread *other = other_thread(machine, event);

	return is_failed_or_slow(choice, event) &&
	       is_in_range(choice, machine, event->time) &&
	       (!choice->ids.count || has_thread(choice, thread) ||
		has_thread(choice, other)) &&
	       !is_recorder(choice, machine, thread) &&
	       !is_recorder(choice, machine, other) &&
	       (choice->nr_patterns ?
			g_hash_table_contains(named, event->kind) :
			is_of_interest(machine, thread, other, event)) &&
	       (!choice->paths || event_has_path(choice, event));
}

/* What was lost might have been chosen. */
bool chooses_loss(const struct choice *choice, const struct machine *machine,
		  const struct loss *loss)
{
	return loss->end - machine->start >= choice->from &&
	       loss->begin - machine->start <= choice->to;
}
