// SPDX-License-Identifier: GPL-2.0
/* ktrail report io: the requests to each disk, from their queuing to their completion. */
#include "lib/rwbs.h"

#include "tools/read/requests.h"
#include "tools/report/groups.h"
#include "tools/report/report.h"
#include "tools/report/table.h"

static struct groups devices, processes;
static struct times all;
static json_t *worst;

static void begin(struct machine *machine)
{
	(void)machine;
	worst = json_array();
}

static const char *operation_of(const struct request *request)
{
	if (request->flags & RWBS_DISCARD)
		return "discard";
	if (!request->bytes)
		return request->flags & (RWBS_FLUSH | RWBS_PREFLUSH) ? "flush" :
								       "other";
	return request->flags & RWBS_WRITE ? "write" :
	       request->flags & RWBS_READ  ? "read" :
					     "other";
}

static void count(struct group *group, const struct request *request)
{
	group->count++;
	group->errors += request->error != 0;
	group->bytes += request->bytes;
	if (!request->is_unsure)
		times_add(&group->times, request->end - request->begin);
}

static json_t *name_device(const struct machine *machine,
			   const struct request *request)
{
	return json_pack("{so ss}", "device",
			 text_to_json(device_name(machine, request->device)),
			 "operation", operation_of(request));
}

static json_t *name_process(const struct request *request)
{
	return json_pack("{so so}", "comm", text_to_json(request->name), "pid",
			 request->pid == NO_ID ? json_null() :
						 json_integer(request->pid));
}

static void take_request(struct machine *machine, const struct request *request)
{
	uint32_t key[] = { request->device, *operation_of(request) };
	int64_t duration = request->end - request->begin;
	struct group *group;
	json_t *row;

	if (report_options.ids.count &&
	    !ids_have(&report_options.ids, request->pid))
		return;
	group = find_group(&devices, key, sizeof(key));
	group->row = group->row ?: name_device(machine, request);
	count(group, request);
	group = find_group(&processes, &request->pid, sizeof(request->pid));
	group->row = group->row ?: name_process(request);
	count(group, request);

	if (request->is_unsure)
		return;
	times_add(&all, duration);
	if (!is_among_worst(worst, duration))
		return;
	row = name_device(machine, request);
	json_object_update_new(row, name_process(request));
	json_object_update_new(
		row, json_pack("{sI sI sI}", "time_ns",
			       (json_int_t)(request->begin - machine->start),
			       "sector", (json_int_t)request->sector, "bytes",
			       (json_int_t)request->bytes));
	add_to_worst(worst, duration, row);
}

static void finish_row(struct group *group)
{
	json_object_update_new(group->row,
			       json_pack("{sI sI sI}", "count",
					 (json_int_t)group->count, "errors",
					 (json_int_t)group->errors, "bytes",
					 (json_int_t)group->bytes));
}

static void finish(const struct machine *machine, json_t *json, json_t *notes)
{
	if (machine->description.follows)
		json_array_append_new(
			notes,
			json_string(
				"What kernel threads write back for a process is not followed. 'ktrail record -a' sees all."));
	json_object_update_new(
		json,
		json_pack("{so so so so}", "devices",
			  groups_to_json(&devices, finish_row), "processes",
			  groups_to_json(&processes, finish_row), "worst",
			  worst, "histogram", times_to_histogram(&all)));
}

#define COUNT_COLUMNS                                \
	{ "count", "COUNT", CELL_NUMBER },           \
		{ "errors", "ERRORS", CELL_NUMBER }, \
	{                                            \
		"bytes", "SIZE", CELL_SIZE           \
	}

static void print(const json_t *json)
{
	static const struct column of_devices[] = {
		{ "device", "DEVICE", CELL_TEXT },
		{ "operation", "KIND", CELL_TEXT },
		COUNT_COLUMNS,
		TIMES_COLUMNS,
		{},
	};
	static const struct column of_processes[] = {
		{ "comm", "PROCESS", CELL_TEXT },
		{ "pid", "PID", CELL_NUMBER },
		COUNT_COLUMNS,
		TIMES_COLUMNS,
		{},
	};
	static const struct column of_worst[] = {
		{ "duration_ns", "TOOK", CELL_DURATION },
		{ "time_ns", "AT", CELL_MOMENT },
		{ "device", "DEVICE", CELL_TEXT },
		{ "operation", "KIND", CELL_TEXT },
		{ "sector", "SECTOR", CELL_NUMBER },
		{ "bytes", "SIZE", CELL_SIZE },
		{ "comm", "PROCESS", CELL_TEXT },
		{ "pid", "PID", CELL_NUMBER },
		{},
	};
	const json_t *rows = json_object_get(json, "devices");

	print_title(
		json_array_size(rows) ?
			"Requests, from the queue to their completion" :
			"No request to a disk began and ended in the trace");
	print_table(NULL, of_devices, rows);
	print_table("By the process that made them", of_processes,
		    json_object_get(json, "processes"));
	print_table("The slowest", of_worst, json_object_get(json, "worst"));
	print_histogram("How long they took",
			json_object_get(json, "histogram"));
}

const struct report io_report = {
	.name = "io",
	.needs = { ROLE_REQUEST_ISSUE, ROLE_REQUEST_COMPLETE },
	.events = "block_rq_insert,block_rq_issue,block_rq_complete",
	.observer = { .begin = begin, .request = take_request },
	.finish = finish,
	.print = print,
};
