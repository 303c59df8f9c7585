// SPDX-License-Identifier: GPL-2.0
#include "tools/show/lines.h"

#include <inttypes.h>
#include <time.h>

#include "tools/command.h"
#include "tools/read/files.h"
#include "tools/read/formats.h"
#include "tools/read/output.h"
#include "tools/read/spell.h"
#include "tools/show/frames.h"

/* For a name and an id of usual lengths. */
#define THREAD_WIDTH 18

static const struct choice *choice;
static struct style style;
static GString *line;

/* The call whose entry is in @line, unprinted; if @thread is set. */
static struct {
	const struct thread *thread;
	unsigned int cpu;
	unsigned int depth;
} held;

static void put_time(const struct machine *machine, int64_t time)
{
	char text[32] = "?";
	struct tm date;

	if (style.has_time_of_day) {
		time += CLAMP(machine->description.epoch, 0, INT64_MAX / 2);
		if (localtime_r(&(time_t){ time / SECOND }, &date))
			strftime(text, sizeof(text), "%T", &date);
		put_short(line, "%s.%06d ", text,
			  (int)(time % SECOND / MICROSECOND));
	} else {
		time -= machine->start;
		put_short(line, "%4" PRId64 ".%06d ", (int64_t)(time / SECOND),
			  (int)(time % SECOND / MICROSECOND));
	}
}

static void end_line(void)
{
	g_string_append_c(line, '\n');
	fwrite_unlocked(line->str, 1, line->len, stdout);
}

void flush_held_line(void)
{
	if (held.thread) {
		g_string_append(line, " {");
		end_line();
	}
	held.thread = NULL;
}

static void begin_line(const struct machine *machine,
		       const struct thread *thread, int64_t time)
{
	const struct cgroup *cgroup =
		thread ? cgroup_of(machine, thread->process) : NULL;
	size_t start;

	flush_held_line();
	g_string_assign(line, colours()->faint);
	put_time(machine, time);
	start = line->len;
	if (thread && !thread->tid) {
		g_string_append(line, "<idle>");
	} else if (thread) {
		put_text(line, *thread->name ? thread->name : "?");
		put_short(line, thread->tid == NO_ID ? "/?" : "/%d",
			  thread->tid);
	}
	if (cgroup && cgroup->container) {
		g_string_append_c(line, '@');
		put_text(line, cgroup->container);
	}
	do
		g_string_append_c(line, ' ');
	while (line->len - start < THREAD_WIDTH);
	g_string_append(line, colours()->off);
}

static json_t *id_to_json(int id)
{
	return id == NO_ID ? json_null() : json_integer(id);
}

static json_t *begin_object(const char *type, const struct machine *machine,
			    const struct thread *thread, int64_t time)
{
	json_t *json = json_pack(
		"{ss sI sI}", "type", type, "time_ns",
		(json_int_t)(time - machine->start), "date_ns",
		(json_int_t)((uint64_t)time + machine->description.epoch));

	if (thread)
		json_object_update_new(
			json, json_pack("{so so so}", "pid",
					id_to_json(thread->process->pid), "tid",
					id_to_json(thread->tid), "comm",
					text_to_json(thread->name)));
	if (thread)
		add_cgroup_to_json(json, cgroup_of(machine, thread->process));
	g_string_truncate(line, 0);
	return json;
}

static void end_object(json_t *json, json_t *rest)
{
	json_object_update_new(json, rest);
	json_object_set_new(json, "text", text_to_json(line->str));
	print_json(json, true);
}

static json_t *paths_of(const struct call *call)
{
	json_t *paths = json_object();

	if (!call->entry)
		return paths;
	for_each_member(member, call->entry) {
		if (member->is_descriptor && member->label)
			json_object_set_new(paths, member->name,
					    text_to_json(member->label));
	}
	return paths;
}

static void print_call_as_json(struct machine *machine, struct thread *thread,
			       const struct call *call)
{
	json_t *json = begin_object("call", machine, thread, call->begin);
	json_t *arguments = call->exit ? value_to_json(call->exit) :
					 json_object();

	add_frames_to_json(json, thread->call_stack);
	json_object_del(arguments, "ret");
	if (call->entry)
		json_object_update_new(arguments, value_to_json(call->entry));
	spell_call(line, machine, call);
	g_string_append(line, " = ");
	spell_result(line, machine, call);
	end_object(json,
		   json_pack("{so so so so so so sb}", "name",
			     text_to_json(call->kind->name), "args", arguments,
			     "paths", paths_of(call), "ret",
			     call->exit ?
				     json_integer(call->error ? -1 :
								call->result) :
				     json_null(),
			     "error",
			     !call->error ?
				     json_null() :
			     error_name(call->error) ?
				     json_string(error_name(call->error)) :
				     json_sprintf("E%d", call->error),
			     "duration_ns",
			     call->entry && call->exit ?
				     json_integer(call->end - call->begin) :
				     json_null(),
			     "unsure", call->is_unsure));
}

static void print_call(struct machine *machine, struct thread *thread,
		       const struct call *call)
{
	if (!chooses_call(choice, machine, thread, call))
		return;
	if (style.is_json)
		return print_call_as_json(machine, thread, call);

	begin_line(machine, thread, call->begin);
	spell_call(line, machine, call);
	g_string_append(line, " = ");
	g_string_append(line, call->error ? colours()->bad : "");
	spell_result(line, machine, call);
	g_string_append(line, call->error ? colours()->off : "");
	if (call->entry && call->exit)
		put_short(line, " <%s%s>",
			  spell_duration(call->end - call->begin).text,
			  call->is_unsure ? ", across a loss" : "");
	spell_frames(line, thread->call_stack);
	end_line();
}

/* NULL if it has none to show. A sample's line says where it was. */
static const GArray *frames_of(struct machine *machine,
			       const struct thread *thread,
			       const struct event *event)
{
	return !style.hides_stacks && (event->kernel_stack.count ||
				       event->user_stack.count) ?
		       stack_of(machine, thread, event) :
		       NULL;
}

static void begin_function_line(struct machine *machine,
				const struct thread *thread, int64_t time,
				const struct function_call *call)
{
	begin_line(machine, thread, MAX(time, machine->start));
	for (unsigned int i = 0; i < call->depth; i++)
		g_string_append(line, "  ");
}

static void print_function_entry(struct machine *machine, struct thread *thread,
				 const struct event *event)
{
	const GArray *frames = frames_of(machine, thread, event);
	struct function_call *call = event->function;

	call->is_shown = true;
	begin_function_line(machine, thread, event->time, call);
	spell_function(line, machine, event);
	if (call->has_exit && !frames) {
		held.thread = thread;
		held.cpu = event->cpu;
		held.depth = call->depth;
		return;
	}
	g_string_append(line, call->has_exit ? " {" : "");
	spell_frames(line, frames);
	end_line();
}

/* A call with nothing inside it takes one line. */
static void print_function_exit(struct machine *machine, struct thread *thread,
				const struct event *event)
{
	const struct function_call *call = event->function;

	if (!call->is_shown) {
		begin_function_line(machine, thread, call->begin, call);
		spell_function(line, machine, event);
	} else if (held.thread == thread && held.cpu == event->cpu &&
		   held.depth == call->depth) {
		held.thread = NULL;
	} else {
		begin_function_line(machine, thread, event->time, call);
		g_string_append(line, "} ");
		put_text(line, event->kind->function);
	}
	spell_function_end(line, machine, event);
	if (!call->is_shown)
		spell_frames(line, frames_of(machine, thread, event));
	end_line();
}

static void print_event_as_json(struct machine *machine, struct thread *thread,
				const struct event *event)
{
	json_t *json = begin_object("event", machine, thread, event->time);

	spell_event(line, machine, event);
	if (event->function)
		json_object_set_new(json, "depth",
				    json_integer(event->function->depth));
	add_frames_to_json(json, frames_of(machine, thread, event));
	end_object(json,
		   json_pack("{so si so}", "name",
			     text_to_json(event->kind->name), "cpu", event->cpu,
			     "fields", value_to_json(event->fields)));
}

static void print_event(struct machine *machine, struct thread *thread,
			const struct event *event)
{
	if (!chooses_event(choice, machine, thread, event))
		return;
	if (style.is_json)
		return print_event_as_json(machine, thread, event);
	if (event->kind->role == ROLE_FUNCTION_ENTRY)
		return print_function_entry(machine, thread, event);
	if (event->kind->role == ROLE_FUNCTION_EXIT)
		return print_function_exit(machine, thread, event);

	begin_line(machine, thread, event->time);
	spell_event(line, machine, event);
	spell_frames(line, frames_of(machine, thread, event));
	end_line();
}

static void take_end(struct machine *machine, struct thread *thread)
{
	(void)machine;
	if (held.thread == thread)
		flush_held_line();
}

static void print_loss(struct machine *machine, const struct loss *loss)
{
	int64_t time = MAX(loss->begin, machine->start);
	json_t *json;

	if (!chooses_loss(choice, machine, loss))
		return;
	if (!style.is_json) {
		begin_line(machine, NULL, time);
		put_short(line, "%s*** ", colours()->warning);
		spell_loss(line, loss);
		put_short(line, " ***%s", colours()->off);
		return end_line();
	}

	json = begin_object("loss", machine, NULL, time);
	spell_loss(line, loss);
	end_object(json, json_pack("{si so}", "cpu", loss->cpu, "events",
				   loss->kind == LOST_EVENTS && loss->count ?
					   json_integer(loss->count) :
					   json_null()));
}

static void begin(struct machine *machine)
{
	check_patterns(choice, &machine->description);
}

const struct observer *line_printer(const struct choice *chosen,
				    struct style how)
{
	static struct observer printer = {
		.wants_labels = true,
		.begin = begin,
		.event = print_event,
		.call = print_call,
		.ended = take_end,
		.loss = print_loss,
	};

	printer.wants_stacks = !how.hides_stacks;
	choice = chosen;
	style = how;
	line = g_string_new(NULL);
	return &printer;
}

void warn_about_threads(const struct machine *machine)
{
	const struct description *description = &machine->description;

	if (!machine->nr_events || description->has_tids)
		return;
	if (machine->lacks_switches)
		complain(
			"the trace lacks some switches, so the first lines may name the wrong thread. 'lttng add-context -k -t tid -t procname' names them all");
	else if (!description->roles[ROLE_SWITCH] &&
		 description->roles[ROLE_ENTRY])
		complain(
			"the trace does not tell threads apart, so each call takes two lines. It needs sched_switch, or 'lttng add-context -k -t tid -t procname'");
}
