// SPDX-License-Identifier: GPL-2.0
#include "tools/read/functions.h"

#include "tools/read/threads.h"

/* Deeper than a kernel's stack lets them be, so their exits are missing. */
#define DEPTH_MAX 256

static void free_call(void *call)
{
	g_free((void *)((struct function_call *)call)->entry);
}

void forget_functions(GArray **under_way)
{
	g_clear_pointer(under_way, g_array_unref);
}

/* All CPUs' idle threads have one id. */
static GArray *calls_of(struct machine *machine, struct thread *thread,
			const struct event *event)
{
	GArray **calls = thread->tid ?
				 &thread->functions :
				 &get_cpu(machine, event->cpu)->idle_functions;

	if (*calls && (*calls)->len == DEPTH_MAX)
		forget_functions(calls);
	if (!*calls) {
		*calls =
			g_array_new(false, false, sizeof(struct function_call));
		g_array_set_clear_func(*calls, free_call);
	}
	return *calls;
}

static void take_entry(struct machine *machine, struct thread *thread,
		       struct event event, GArray *calls)
{
	struct function_call call = {
		.begin = event.time,
		.depth = calls->len,
		.entry = event.fields,
		.exit_kind = event.kind->exit,
	};

	call.has_exit = g_hash_table_contains(machine->description.kinds,
					      call.exit_kind);
	event.function = &call;
	NOTIFY(machine, event, thread, &event);
	if (call.has_exit) {
		call.entry = g_memdup2(call.entry,
				       call.entry->span * sizeof(*call.entry));
		g_array_append_val(calls, call);
	}
}

static void take_exit(struct machine *machine, struct thread *thread,
		      struct event event, GArray *calls)
{
	int64_t duration = field_number(event.fields, "duration", 0);
	struct function_call alone = {
		.begin = event.time - CLAMP(duration, 0, event.time),
		.depth = calls->len,
	};

	event.function = &alone;
	for (unsigned int i = calls->len; i-- && event.function == &alone;) {
		struct function_call *call =
			&g_array_index(calls, struct function_call, i);

		if (call->exit_kind == event.kind)
			event.function = call;
	}
	NOTIFY(machine, event, thread, &event);
	g_array_set_size(calls, event.function->depth);
}

void take_function_event(struct machine *machine, struct thread *thread,
			 const struct event *event)
{
	GArray *calls = calls_of(machine, thread, event);

	if (event->kind->role == ROLE_FUNCTION_ENTRY)
		take_entry(machine, thread, *event, calls);
	else
		take_exit(machine, thread, *event, calls);
}
