// SPDX-License-Identifier: GPL-2.0
/* ktrail report: where did the time go? */
#include "tools/report/blame.h"
#include "tools/report/stacks.h"
#include "tools/report/table.h"

/* The text shows so many causes, of those that have at least this share. */
#define CAUSES_SHOWN 6
#define LEAST_PERCENT 1

#define STACKS_SHOWN 3

/* @explained is the part of @times in which it waited for another process of the trace. */
struct split {
	int64_t times[NR_CAUSES];
	int64_t explained;
};

/* From the threads that have ended so far. One speaks for all, by its @split and @chain. */
struct process_data {
	struct split split;
	struct chain chain;
	int64_t first;
	int64_t cpu_time;
	int nr_threads;
};

static int subject_pid;
static json_t *subject, *processes;

static void begin(struct machine *machine)
{
	subject_pid = report_options.ids.count ? report_options.ids.each[0] :
						 machine->description.subject;
	processes = json_array();
}

/* Of what @from has since @begin. */
static struct chain summed(const struct chain *from, int64_t begin)
{
	struct chain sum = {};

	chain_add_since(&sum, from, begin);
	chain_sum_up(&sum);
	return sum;
}

static struct split split_of(const struct chain *chain)
{
	struct split split = {};

	for (size_t i = 0; i < chain->count; i++) {
		const struct link *link = &chain->links[i];

		split.times[link->reason->cause] += link->time;
		split.explained += link->reason->is_explained ? link->time : 0;
	}
	return split;
}

static json_t *causes_of(const struct process_data *data, int64_t wall)
{
	struct chain sum = summed(&data->chain, data->first);
	json_t *rows = json_array();

	for (size_t i = 0; i < sum.count; i++) {
		const struct link *link = &sum.links[i];
		const struct reason *reason = link->reason;

		json_array_append_new(
			rows,
			json_pack(
				"{sI sf so so ss so so}", "time_ns",
				(json_int_t)link->time, "percent",
				100.0 * link->time / MAX(wall, 1), "comm",
				text_to_json(reason->name), "pid",
				link->pid ? json_integer(link->pid) :
					    json_null(),
				"cause", cause_names[reason->cause].words,
				"call",
				text_to_json(reason->call ? reason->call->name :
							    NULL),
				"path",
				text_to_json(2 * link->path_time > link->time ?
						     link->path :
						     NULL)));
	}
	chain_free(&sum);
	sort_rows(rows, "time_ns");
	return rows;
}

static int64_t sum_of(const struct split *split, enum cause last)
{
	int64_t sum = 0;

	for (enum cause cause = 0; cause <= last; cause++)
		sum += split->times[cause];
	return sum;
}

/* Of the threads that last about as long as their process, the busiest speaks for it. */
static bool says_more(const struct split *split, const struct split *other)
{
	int64_t total = sum_of(split, CAUSE_OTHER),
		others = sum_of(other, CAUSE_OTHER);

	if (llabs(total - others) > MAX(total, others) / 10)
		return total > others;
	return sum_of(split, CAUSE_DISK) >= sum_of(other, CAUSE_DISK);
}

/* A daemon that idles through the trace is no news. A new process that sleeps is. */
static int64_t weight_of(const struct machine *machine,
			 const struct process *process,
			 const struct split *split)
{
	if (process->is_new || process->pid == subject_pid ||
	    machine->description.follows)
		return sum_of(split, CAUSE_OTHER) - split->explained;
	return sum_of(split, CAUSE_DISK);
}

/* Without one that was named, it is the longest command that began and ended in the trace. */
static bool is_subject(const struct machine *machine,
		       const struct process *process,
		       const struct process_data *data)
{
	if (subject_pid)
		return process->pid == subject_pid && !subject;
	return process->is_new && !machine->is_finished &&
	       machine->now - data->first > number_in(subject, "wall_ns");
}

static void end_process(const struct machine *machine,
			const struct process *process,
			struct process_data *data)
{
	struct split *split = &data->split;
	int64_t wall = machine->now - data->first;
	json_t *row = json_pack("{so si sI}", "comm",
				text_to_json(process->name), "pid",
				process->pid, "wall_ns", (json_int_t)wall);

	add_cgroup_to_json(row, cgroup_of(machine, process));
	if (is_subject(machine, process, data)) {
		json_decref(subject);
		subject = json_copy(row);
		json_object_update_new(
			subject,
			json_pack("{sb so}", "has_ended", !machine->is_finished,
				  "causes", causes_of(data, wall)));
	}

	json_object_update_new(
		row,
		json_pack("{si sI sI}", "threads", data->nr_threads,
			  "cpu_time_ns", (json_int_t)data->cpu_time, "own_ns",
			  (json_int_t)weight_of(machine, process, split)));
	split->times[CAUSE_OTHER] += MAX(wall - sum_of(split, CAUSE_OTHER), 0);
	for (enum cause cause = 0; cause < NR_CAUSES; cause++) {
		g_autofree char *key =
			g_strconcat(cause_names[cause].key, "_ns", NULL);

		json_object_set_new(row, key,
				    json_integer(split->times[cause]));
	}
	if (number_in(row, "own_ns") &&
	    (!report_options.ids.count || process->is_new ||
	     ids_have(&report_options.ids, process->pid)))
		json_array_append(processes, row);
	json_decref(row);
}

static void add_to_process(struct process *process, struct blame *blame)
{
	struct split split = split_of(&blame->chains[OWN_PROCESS]);
	struct process_data *data = process->data;

	if (!data) {
		data = process->data = g_new0(struct process_data, 1);
		data->first = blame->first;
	}
	data->nr_threads++;
	data->first = MIN(data->first, blame->first);
	data->cpu_time += blame->cpu_time;
	if (says_more(&split, &data->split)) {
		struct chain unwanted = data->chain;

		data->split = split;
		data->chain = blame->chains[ANY_WAKER];
		blame->chains[ANY_WAKER] = unwanted;
	}
}

static void take_span(struct machine *machine, struct thread *thread,
		      const struct span *span)
{
	blame_span(machine, thread, span);
	stacks_take_span(machine, thread, span);
}

static void take_end(struct machine *machine, struct thread *thread)
{
	struct process *process = thread->process;

	if (thread->data) {
		add_to_process(process, thread->data);
		blame_free(thread->data);
	}
	if (process->nr_threads == 1 && process->data) {
		end_process(machine, process, process->data);
		chain_free(&((struct process_data *)process->data)->chain);
		g_free(process->data);
	}
}

static void finish(const struct machine *machine, json_t *json, json_t *notes)
{
	note_lacking_for_causes(machine, notes);
	if (report_options.ids.count && !subject)
		json_array_append_new(
			notes, json_sprintf("The trace has no process %d.",
					    subject_pid));
	sort_rows(processes, "own_ns");
	json_object_update_new(json, json_pack("{so? so}", "subject", subject,
					       "processes", processes));
	stacks_to_json(machine, json, STACKS_SHOWN);
}

static void print_subject(const json_t *json)
{
	static const struct column columns[] = {
		{ "time_ns", "TIME", CELL_DURATION },
		{ "percent", "SHARE", CELL_PERCENT },
		{ "comm", "PROCESS", CELL_TEXT },
		{ "pid", "PID", CELL_NUMBER },
		{ "cause", "CAUSE", CELL_TEXT },
		{ "call", "CALL", CELL_TEXT },
		{ "path", "PATH", CELL_TEXT },
		{},
	};
	json_t *shown = json_array(), *row;
	size_t i;

	json_array_foreach(json_object_get(json, "causes"), i, row) {
		if (i < CAUSES_SHOWN &&
		    json_number_value(json_object_get(row, "percent")) >=
			    LEAST_PERCENT)
			json_array_append(shown, row);
	}
	print_title("Where the %s of %s (%lld) went",
		    spell_duration(number_in(json, "wall_ns")).text,
		    json_string_value(json_object_get(json, "comm")),
		    number_in(json, "pid"));
	print_table(NULL, columns, shown);
	json_decref(shown);
}

static void print(const json_t *json)
{
	static const struct column columns[] = {
		{ "comm", "PROCESS", CELL_TEXT },
		{ "pid", "PID", CELL_NUMBER },
		{ "container", "CONTAINER", CELL_TEXT },
		{ "wall_ns", "WALL", CELL_DURATION },
		{ "running_ns", "RUNNING", CELL_DURATION },
		{ "cpu_wait_ns", "CPU WAIT", CELL_DURATION },
		{ "disk_ns", "DISK", CELL_DURATION },
		{ "pipe_or_socket_ns", "PIPE/SOCK", CELL_DURATION },
		{ "sleep_ns", "SLEEP", CELL_DURATION },
		{ "child_ns", "CHILD", CELL_DURATION },
		{ "lock_ns", "LOCK", CELL_DURATION },
		{ "other_ns", "OTHER", CELL_DURATION },
		{},
	};
	const json_t *rows = json_object_get(json, "processes");

	if (subject)
		print_subject(subject);
	print_title(json_array_size(rows) ? "The time of each process" :
					    "No process ran in the trace");
	print_table(NULL, columns, rows);
	stacks_print(json);
}

const struct report time_report = {
	.name = "time",
	.needs = { ROLE_SWITCH },
	.events =
		"sched_switch,sched_waking,sched_process_fork,sched_process_exec",
	.observer = { .wants_stacks = true,
		      .begin = begin,
		      .event = stacks_take_event,
		      .span = take_span,
		      .woken = blame_wake,
		      .born = blame_birth,
		      .ended = take_end },
	.finish = finish,
	.print = print,
};
