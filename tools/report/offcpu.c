// SPDX-License-Identifier: GPL-2.0
/* ktrail report offcpu: what threads blocked on. */
#include "tools/report/groups.h"
#include "tools/report/report.h"
#include "tools/report/table.h"

static struct groups waits;
static struct times all;
static json_t *worst;

static void begin(struct machine *machine)
{
	(void)machine;
	worst = json_array();
}

static json_t *describe(const struct thread *thread, const struct span *span)
{
	return json_pack("{so ss so}", "comm", text_to_json(thread->name),
			 "cause", cause_names[span->cause].words, "call",
			 text_to_json(span->call ? span->call->name : NULL));
}

static void take_span(struct machine *machine, struct thread *thread,
		      const struct span *span)
{
	int64_t duration = span->end - span->begin;
	struct {
		char name[NAME_SIZE];
		uint32_t cause;
		uint32_t call;
	} key = { .cause = span->cause,
		  .call = span->call ? span->call->index + 1 : 0 };
	struct group *group;
	json_t *row;

	if (!span->is_wait || span->is_idle || span->is_unsure ||
	    !is_reported(thread))
		return;
	/* Most threads of a machine wait all through a trace, for nothing that it shows. */
	if (span->is_cut && !machine->description.follows &&
	    !report_options.ids.count)
		return;

	g_strlcpy(key.name, thread->name, sizeof(key.name));
	group = find_group(&waits, &key, sizeof(key));
	group->row = group->row ?: describe(thread, span);
	times_add(&group->times, duration);
	times_add(&all, duration);

	if (!is_among_worst(worst, duration))
		return;
	row = describe(thread, span);
	json_object_update_new(
		row,
		json_pack("{sI si so so}", "time_ns",
			  (json_int_t)(span->begin - machine->start), "tid",
			  thread->tid, "path", text_to_json(span->path),
			  "waker",
			  text_to_json(*span->waker ? span->waker : NULL)));
	add_cgroup_to_json(row, cgroup_of(machine, thread->process));
	add_to_worst(worst, duration, row);
}

static void finish(const struct machine *machine, json_t *json, json_t *notes)
{
	note_lacking_for_causes(machine, notes);
	json_object_update_new(json, json_pack("{so so so}", "waits",
					       groups_to_json(&waits, NULL),
					       "worst", worst, "histogram",
					       times_to_histogram(&all)));
	times_to_json(&all, json);
}

static void print(const json_t *json)
{
	static const struct column of_waits[] = {
		{ "comm", "THREAD", CELL_TEXT },
		{ "cause", "CAUSE", CELL_TEXT },
		{ "call", "CALL", CELL_TEXT },
		{ "count", "COUNT", CELL_NUMBER },
		TIMES_COLUMNS,
		{},
	};
	static const struct column of_worst[] = {
		{ "duration_ns", "WAITED", CELL_DURATION },
		{ "time_ns", "AT", CELL_MOMENT },
		{ "comm", "THREAD", CELL_TEXT },
		{ "tid", "TID", CELL_NUMBER },
		{ "container", "CONTAINER", CELL_TEXT },
		{ "cause", "CAUSE", CELL_TEXT },
		{ "call", "CALL", CELL_TEXT },
		{ "waker", "WOKEN BY", CELL_TEXT },
		{ "path", "PATH", CELL_TEXT },
		{},
	};

	print_title("Threads blocked %lld times, for %s in all",
		    number_in(json, "count"),
		    spell_duration(number_in(json, "total_ns")).text);
	print_table(NULL, of_waits, json_object_get(json, "waits"));
	print_table("The longest waits", of_worst,
		    json_object_get(json, "worst"));
	print_histogram("How long they waited",
			json_object_get(json, "histogram"));
}

const struct report offcpu_report = {
	.name = "offcpu",
	.needs = { ROLE_SWITCH },
	.events = "sched_switch,sched_waking",
	.observer = { .begin = begin, .span = take_span },
	.finish = finish,
	.print = print,
};
