// SPDX-License-Identifier: GPL-2.0
/* ktrail report stacks: where threads computed, and where they were blocked. */
#include "tools/report/stacks.h"

#include "tools/command.h"
#include "tools/read/profile.h"
#include "tools/report/table.h"

/* A row of text has so many of the innermost frames. */
#define KERNEL_FRAMES_SHOWN 2
#define USER_FRAMES_SHOWN 4

static struct profile running = { &report_options.ids, true, NULL, 0 };
static struct profile blocked = { &report_options.ids, true, NULL, 0 };

void stacks_take_event(struct machine *machine, struct thread *thread,
		       const struct event *event)
{
	profile_take_sample(&running, machine, thread, event);
}

/* As in the report on waits, what outlasts a trace of the whole machine is no news. */
void stacks_take_span(struct machine *machine, struct thread *thread,
		      const struct span *span)
{
	if (!span->is_cut || machine->description.follows ||
	    report_options.ids.count)
		profile_take_wait(&blocked, thread, span);
}

/* Every wait ends in the scheduler. */
static size_t without_scheduler(const struct stack_total *total)
{
	size_t end = total->count;

	while (end > total->nr_user + 1 &&
	       (strstr(total->names[end - 1], "schedule") ||
		strstr(total->names[end - 1], "sched_switch")))
		end--;
	return end;
}

/* As in "inner < outer < main". */
static json_t *summary_of(const struct stack_total *total, size_t end)
{
	g_autoptr(GString) text = g_string_new(NULL);
	size_t kernel_end = total->nr_user ?
				    KERNEL_FRAMES_SHOWN :
				    KERNEL_FRAMES_SHOWN + USER_FRAMES_SHOWN;
	bool has_gap = false;

	for (size_t i = end; i--;) {
		bool is_shown = i < total->nr_user ? total->nr_user - i <=
							     USER_FRAMES_SHOWN :
						     end - i <= kernel_end;

		if (is_shown || !has_gap)
			g_string_append_printf(
				text, "%s%s", text->len ? " < " : "",
				is_shown ? total->names[i] : "...");
		has_gap = !is_shown;
	}
	return text_to_json(text->str);
}

static int compare_weights(const void *left, const void *right)
{
	uint64_t a = (*(struct stack_total *const *)left)->weight;
	uint64_t b = (*(struct stack_total *const *)right)->weight;

	return (a < b) - (a > b);
}

static json_t *rows_of(const struct profile *profile, size_t limit)
{
	g_autoptr(GPtrArray) totals = profile_sorted(profile);
	bool is_time = profile == &blocked;
	json_t *rows = json_array();

	g_ptr_array_sort(totals, compare_weights);
	for (size_t i = 0; i < MIN(totals->len, limit); i++) {
		const struct stack_total *total = totals->pdata[i];
		json_t *stack = json_array();

		for (size_t j = 0; j < total->count; j++)
			json_array_append_new(stack,
					      text_to_json(total->names[j]));
		json_array_append_new(
			rows,
			json_pack(
				"{sI sf so so so}",
				is_time ? "time_ns" : "samples",
				(json_int_t)total->weight, "percent",
				100.0 * total->weight / MAX(profile->weight, 1),
				"comm", text_to_json(total->comm), "summary",
				summary_of(total,
					   is_time ? without_scheduler(total) :
						     total->count),
				"stack", stack));
	}
	return rows;
}

void stacks_to_json(const struct machine *machine, json_t *json, size_t limit)
{
	if (!lack_for_samples(&machine->description))
		json_object_set_new(json, "running_stacks",
				    rows_of(&running, limit));
	if (!lack_for_waits(&machine->description))
		json_object_set_new(json, "blocked_stacks",
				    rows_of(&blocked, limit));
}

void stacks_print(const json_t *json)
{
	static const struct column columns[] = {
		{ "samples", "SAMPLES", CELL_NUMBER },
		{ "time_ns", "TIME", CELL_DURATION },
		{ "percent", "SHARE", CELL_PERCENT },
		{ "comm", "THREAD", CELL_TEXT },
		{ "summary", "STACK", CELL_TEXT },
		{},
	};

	print_table("Where threads computed", columns,
		    json_object_get(json, "running_stacks"));
	print_table("Where threads were blocked", columns,
		    json_object_get(json, "blocked_stacks"));
}

static void begin(struct machine *machine)
{
	if (lack_for_samples(&machine->description) &&
	    lack_for_waits(&machine->description)) {
		complain("%s", lack_for_samples(&machine->description));
		exit(STATUS_FAILED);
	}
}

static void finish(const struct machine *machine, json_t *json, json_t *notes)
{
	if (!running.weight && !blocked.weight)
		json_array_append_new(
			notes,
			json_string("No thread was sampled or blocked."));
	stacks_to_json(machine, json, SIZE_MAX);
}

const struct report stacks_report = {
	.name = "stacks",
	.observer = { .wants_stacks = true,
		      .begin = begin,
		      .event = stacks_take_event,
		      .span = stacks_take_span },
	.finish = finish,
	.print = stacks_print,
};
