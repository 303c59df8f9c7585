// SPDX-License-Identifier: GPL-2.0
#include "tools/read/calls.h"

#include "tools/read/files.h"
#include "tools/read/waits.h"

static void end_call(struct machine *machine, struct thread *thread)
{
	struct call *call = &thread->call;

	call->end = machine->now;
	call->is_unsure = call->entry &&
			  is_unsure_since(machine, call->nr_losses);
	settle_wait(machine, thread);
	if (!thread->is_unstarted)
		NOTIFY(machine, call, thread, call);
	if (call->exit && !call->error)
		apply_result(machine, thread->process, call);
	release_files(call);
	*call = (struct call){};
}

void abandon_call(struct machine *machine, struct thread *thread)
{
	if (thread->call.kind)
		end_call(machine, thread);
}

void move_call(struct machine *machine, struct thread *to, struct thread *from)
{
	struct value_buffer spare = to->arguments;
	GArray *spare_stack = to->call_stack;

	abandon_call(machine, to);
	to->call_stack = from->call_stack;
	from->call_stack = spare_stack;
	to->call = from->call;
	to->arguments = from->arguments;
	from->call = (struct call){};
	from->arguments = spare;
}

static void take_entry(struct machine *machine, struct thread *thread,
		       const struct event *event)
{
	struct value *entry;

	abandon_call(machine, thread);
	settle_wait(machine, thread);
	entry = value_copy(&thread->arguments, event->fields);
	thread->call = (struct call){
		.kind = event->kind->call,
		.begin = event->time,
		.entry = entry,
		.nr_losses = machine->nr_losses,
	};
	keep_stack(machine, thread, event, &thread->call_stack);
	thread->activity.has_begun_io = false;
	thread->is_exiting = event->kind->call->effect == EFFECT_EXIT;
	if (thread->is_unstarted && event->kind->call->effect == EFFECT_EXEC)
		start_activity(machine, thread);
	hold_files(machine, thread->process, &thread->call, entry);

	if (thread->is_exiting || !machine->description.roles[ROLE_EXIT] ||
	    is_unpaired(machine, thread))
		abandon_call(machine, thread);
}

/* It has the texts that the entry could not read. After an exec, it has nothing else. */
static void take_late_entry(struct thread *thread, const struct event *event)
{
	struct call *call = &thread->call;
	const struct value *first = call->entry;
	struct value *late = event->fields;

	if (call->kind != event->kind->call || first->kind != VALUE_STRUCT)
		return;
	for_each_member(member, late) {
		const struct value *earlier = find_field(first, member->name);

		if (earlier && value_is_integer(member) &&
		    value_is_integer(earlier) &&
		    (call->kind->effect == EFFECT_EXEC ||
		     member->is_descriptor))
			late[member - late] = *earlier;
	}
	call->entry = value_copy(&thread->arguments, late);
}

static void take_exit(struct machine *machine, struct thread *thread,
		      const struct event *event)
{
	const struct call_kind *kind = event->kind->call;
	struct call *call = &thread->call;
	int64_t result = field_number(event->fields, "ret", 0);

	if (call->kind != kind) {
		abandon_call(machine, thread);
		/* A new thread begins by returning from its parent's call. */
		if (kind->effect == EFFECT_FORK && !result)
			return;
		*call = (struct call){ .kind = kind, .begin = event->time };
		keep_stack(machine, thread, event, &thread->call_stack);
	}
	call->exit = event->fields;
	call->result = result;
	call->error = error_of(event);
	end_call(machine, thread);
}

void take_call_event(struct machine *machine, struct thread *thread,
		     const struct event *event)
{
	if (event->kind->role == ROLE_EXIT)
		take_exit(machine, thread, event);
	else if (event->kind->role == ROLE_LATE_ENTRY &&
		 thread->call.kind == event->kind->call)
		take_late_entry(thread, event);
	else
		take_entry(machine, thread, event);
}
