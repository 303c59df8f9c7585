// SPDX-License-Identifier: GPL-2.0
/* ktrail report sched: how long woken threads wait for a CPU, and behind whom. */
#include "tools/read/formats.h"
#include "tools/report/groups.h"
#include "tools/report/report.h"
#include "tools/report/table.h"

/* So many of a CPU's latest turns are remembered. A power of two. */
#define NR_TURNS 256
#define HOLDERS_NAMED 3

/* A thread has had the CPU until @end, since the turn before ended. */
struct turn {
	int64_t end;
	int tid;
	int priority;
	char name[NAME_SIZE];
};

struct history {
	struct turn turns[NR_TURNS];
	uint64_t count;
};

static GHashTable *histories;
static struct groups threads;
static struct times wakeups, preemptions;
static json_t *worst;

static void begin(struct machine *machine)
{
	(void)machine;
	histories = g_hash_table_new(NULL, NULL);
	worst = json_array();
}

static void take_event(struct machine *machine, struct thread *thread,
		       const struct event *event)
{
	struct history *history;
	struct turn *turn;

	(void)machine;
	if (event->kind->role != ROLE_SWITCH)
		return;
	history = g_hash_table_lookup(histories, GUINT_TO_POINTER(event->cpu));
	if (!history) {
		history = g_new0(struct history, 1);
		g_hash_table_insert(histories, GUINT_TO_POINTER(event->cpu),
				    history);
	}
	turn = &history->turns[history->count++ % NR_TURNS];
	turn->end = event->time;
	turn->tid = thread->tid;
	turn->priority = field_number(event->fields, "prev_prio", 0);
	g_strlcpy(turn->name,
		  thread->tid ? field_text(event->fields, "prev_comm") ?: "" :
				"idle",
		  NAME_SIZE);
}

/* As chrt and nice have it. Events give the kernel's number, less 100. */
static json_t *priority_to_json(int priority)
{
	if (priority < -100)
		return json_string("deadline");
	return priority < 0 ? json_sprintf("rt %d", -1 - priority) :
			      json_sprintf("nice %d", priority - 20);
}

static void add_holder(json_t *holders, const struct turn *turn, int64_t time)
{
	json_t *holder;
	size_t i;

	json_array_foreach(holders, i, holder) {
		if (number_in(holder, "tid") == turn->tid) {
			json_object_set_new(
				holder, "held_ns",
				json_integer(number_in(holder, "held_ns") +
					     time));
			return;
		}
	}
	json_array_append_new(
		holders, json_pack("{so si so sI}", "comm",
				   text_to_json(turn->name), "tid", turn->tid,
				   "priority", priority_to_json(turn->priority),
				   "held_ns", (json_int_t)time));
}

static json_t *find_holders(const struct span *span)
{
	const struct history *history =
		g_hash_table_lookup(histories, GUINT_TO_POINTER(span->cpu));
	uint64_t count = history ? history->count : 0;
	json_t *holders = json_array();

	/* The oldest that is remembered only tells when the next began. */
	for (uint64_t age = 1; age <= MIN(count, NR_TURNS - 1); age++) {
		const struct turn *turn =
			&history->turns[(count - age) % NR_TURNS];
		int64_t start =
			history->turns[(count - age - 1) % NR_TURNS].end;

		if (turn->end <= span->begin)
			break;
		add_holder(holders, turn, turn->end - MAX(start, span->begin));
	}
	sort_rows(holders, "held_ns");
	return holders;
}

static json_t *spell_holders(const json_t *holders)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (size_t i = 0; i < MIN(json_array_size(holders), HOLDERS_NAMED);
	     i++) {
		const json_t *holder = json_array_get(holders, i);

		g_string_append_printf(
			text, "%s%s", i ? ", " : "",
			json_string_value(json_object_get(holder, "comm")));
		if (number_in(holder, "tid"))
			put_short(text, "/%lld (%s)", number_in(holder, "tid"),
				  json_string_value(
					  json_object_get(holder, "priority")));
		put_short(text, " %s",
			  spell_duration(number_in(holder, "held_ns")).text);
	}
	return json_string(text->str);
}

static void take_span(struct machine *machine, struct thread *thread,
		      const struct span *span)
{
	int64_t duration = span->end - span->begin;
	struct group *group;
	json_t *holders;

	if (span->cause != CAUSE_CPU || span->is_cut || span->is_unsure ||
	    !is_reported(thread))
		return;
	if (!span->is_after_wake)
		return times_add(&preemptions, duration);

	times_add(&wakeups, duration);
	group = find_group(&threads, &thread->serial, sizeof(thread->serial));
	if (!group->row)
		group->row = json_pack("{si si}", "pid", thread->process->pid,
				       "tid", thread->tid);
	thread->data = group;
	times_add(&group->times, duration);

	if (!is_among_worst(worst, duration))
		return;
	holders = find_holders(span);
	add_to_worst(worst, duration,
		     json_pack("{sI so si so si so so}", "time_ns",
			       (json_int_t)(span->begin - machine->start),
			       "comm", text_to_json(thread->name), "tid",
			       thread->tid, "priority",
			       priority_to_json(span->priority), "cpu",
			       span->cpu, "held_by", spell_holders(holders),
			       "holders", holders));
}

/* Its last name is the one that says most. */
static void take_end(struct machine *machine, struct thread *thread)
{
	const struct group *group = thread->data;

	(void)machine;
	if (group)
		json_object_set_new(group->row, "comm",
				    text_to_json(thread->name));
}

static void finish(const struct machine *machine, json_t *json, json_t *notes)
{
	json_t *rows = groups_to_json(&threads, NULL);

	sort_rows(rows, "max_ns");
	if (machine->description.follows && wakeups.count)
		json_array_append_new(
			notes,
			json_string(
				"Of threads that were not followed, only the last to hold a CPU is known. 'ktrail record -a' sees all."));
	json_object_update_new(
		json,
		json_pack("{so so so so so}", "wakeups",
			  times_to_json(&wakeups, json_object()), "preemptions",
			  times_to_json(&preemptions, json_object()), "worst",
			  worst, "threads", rows, "histogram",
			  times_to_histogram(&wakeups)));
}

static void print(const json_t *json)
{
	static const struct column summary[] = {
		{ "after", "AFTER", CELL_TEXT },
		{ "count", "COUNT", CELL_NUMBER },
		TIMES_COLUMNS,
		{},
	};
	static const struct column of_worst[] = {
		{ "duration_ns", "WAITED", CELL_DURATION },
		{ "time_ns", "AT", CELL_MOMENT },
		{ "comm", "THREAD", CELL_TEXT },
		{ "tid", "TID", CELL_NUMBER },
		{ "priority", "PRIORITY", CELL_TEXT },
		{ "cpu", "CPU", CELL_NUMBER },
		{ "held_by", "HELD BY", CELL_TEXT },
		{},
	};
	static const struct column of_threads[] = {
		{ "comm", "THREAD", CELL_TEXT },
		{ "tid", "TID", CELL_NUMBER },
		{ "count", "WAKE-UPS", CELL_NUMBER },
		TIMES_COLUMNS,
		{},
	};
	json_t *kinds = json_pack("[OO]", json_object_get(json, "wakeups"),
				  json_object_get(json, "preemptions"));

	json_object_set_new(json_array_get(kinds, 0), "after",
			    json_string("a wake-up"));
	json_object_set_new(json_array_get(kinds, 1), "after",
			    json_string("preemption"));
	print_table("Waits for a CPU", summary, kinds);
	json_decref(kinds);
	print_table("The worst wake-ups", of_worst,
		    json_object_get(json, "worst"));
	print_table("Wake-ups by thread", of_threads,
		    json_object_get(json, "threads"));
	print_histogram("From the wake-up to the CPU",
			json_object_get(json, "histogram"));
}

const struct report sched_report = {
	.name = "sched",
	.needs = { ROLE_SWITCH, ROLE_WAKING },
	.events = "sched_switch,sched_waking",
	.observer = { .begin = begin,
		      .event = take_event,
		      .span = take_span,
		      .ended = take_end },
	.finish = finish,
	.print = print,
};
