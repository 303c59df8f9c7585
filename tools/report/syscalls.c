// SPDX-License-Identifier: GPL-2.0
/* ktrail report syscalls. */
#include "tools/read/formats.h"
#include "tools/report/groups.h"
#include "tools/report/report.h"
#include "tools/report/table.h"

static struct groups calls;
static struct times all;

static void count_error(json_t *errors, int error)
{
	g_autoptr(GString) name = g_string_new(NULL);

	put_error(name, error);
	json_object_set_new(errors, name->str,
			    json_integer(number_in(errors, name->str) + 1));
}

static void take_call(struct machine *machine, struct thread *thread,
		      const struct call *call)
{
	struct group *group;

	if (!is_reported(thread))
		return;
	group = find_group(&calls, call->kind->name, strlen(call->kind->name));
	if (!group->row)
		group->row = json_pack("{so s{}}", "name",
				       text_to_json(call->kind->name),
				       "errors_by_name");

	/* Where threads cannot be told apart, the entry has counted as a call already. */
	group->count += call->entry || !is_unpaired(machine, thread);
	if (call->error) {
		group->errors++;
		count_error(json_object_get(group->row, "errors_by_name"),
			    call->error);
	}
	if (call->entry && call->exit && !call->is_unsure) {
		times_add(&group->times, call->end - call->begin);
		times_add(&all, call->end - call->begin);
	}
}

static void finish_row(struct group *group)
{
	const char *name, *commonest = NULL;
	json_t *errors = json_object_get(group->row, "errors_by_name"), *count;

	json_object_foreach(errors, name, count) {
		if (!commonest ||
		    json_integer_value(count) > number_in(errors, commonest))
			commonest = name;
	}
	json_object_update_new(
		group->row,
		json_pack("{sI sI ss? so}", "count", (json_int_t)group->count,
			  "errors", (json_int_t)group->errors,
			  "commonest_error", commonest, "histogram",
			  times_to_histogram(&group->times)));
}

static void finish(const struct machine *machine, json_t *json, json_t *notes)
{
	const bool *roles = machine->description.roles;

	if (!roles[ROLE_ENTRY] || !roles[ROLE_EXIT])
		json_array_append_new(
			notes,
			json_string(
				"Times need both the entries and the exits, and a filter keeps only one."));
	json_object_update_new(
		json, json_pack("{so so}", "syscalls",
				groups_to_json(&calls, finish_row), "histogram",
				times_to_histogram(&all)));
}

static void print(const json_t *json)
{
	static const struct column columns[] = {
		{ "name", "CALL", CELL_TEXT },
		{ "count", "COUNT", CELL_NUMBER },
		{ "errors", "ERRORS", CELL_NUMBER },
		TIMES_COLUMNS,
		{ "commonest_error", "MOSTLY", CELL_TEXT },
		{},
	};
	const json_t *rows = json_object_get(json, "syscalls"), *row;
	json_int_t count = 0, errors = 0;
	size_t i;

	json_array_foreach(rows, i, row) {
		count += number_in(row, "count");
		errors += number_in(row, "errors");
	}
	print_title("%lld system calls, of which %lld failed", count, errors);
	print_table(NULL, columns, rows);
	print_histogram("How long they took",
			json_object_get(json, "histogram"));
}

const struct report syscalls_report = {
	.name = "syscalls",
	.needs = { ROLE_EXIT },
	.events = "--syscall --all",
	.usual_limit = SIZE_MAX,
	.observer.call = take_call,
	.finish = finish,
	.print = print,
};
