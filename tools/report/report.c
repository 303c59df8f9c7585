// SPDX-License-Identifier: GPL-2.0
/* ktrail report: picks a report, and says how far it can be trusted. */
#include "tools/report/report.h"

#include <inttypes.h>

#include "tools/commands.h"

#define USUAL_LIMIT 10

struct report_options report_options;

const struct cause_name cause_names[NR_CAUSES] = {
	[CAUSE_RUNNING] = { "running", "running" },
	[CAUSE_CPU] = { "cpu_wait", "waiting for a CPU" },
	[CAUSE_DISK] = { "disk", "disk" },
	[CAUSE_PIPE] = { "pipe_or_socket", "pipe or socket" },
	[CAUSE_SLEEP] = { "sleep", "sleep" },
	[CAUSE_CHILD] = { "child", "waiting for a child" },
	[CAUSE_LOCK] = { "lock", "lock" },
	[CAUSE_OTHER] = { "other", "other" },
};

static const struct report *const reports[] = {
	&time_report,	&syscalls_report, &sched_report,
	&offcpu_report, &io_report,	  &stacks_report,
};

static const struct report *report;

static void check_needs(struct machine *machine)
{
	const bool *roles = machine->description.roles;

	for (const enum role *role = report->needs; *role; role++) {
		if (roles[*role] ||
		    (*role == ROLE_WAKING && roles[ROLE_WAKEUP]) ||
		    (*role == ROLE_EXIT && roles[ROLE_ENTRY]))
			continue;
		complain(
			"the trace lacks events that this report needs. Record with 'ktrail record', without -e, or after 'lttng enable-event -k %s'",
			report->events);
		exit(STATUS_FAILED);
	}
	if (report->observer.begin)
		report->observer.begin(machine);
}

static json_t *doubts(const struct machine *machine)
{
	const struct description *description = &machine->description;
	json_t *notes = json_array();

	if (machine->lost_events)
		json_array_append_new(
			notes,
			json_sprintf(
				"Unsure: %" PRIu64
				" events were lost, so counts are too low and times may be wrong.",
				machine->lost_events));
	if (machine->has_uncounted_loss)
		json_array_append_new(
			notes,
			json_string(
				"Unsure: packets were lost or overwritten, so some CPU's events are missing for a time."));
	if (description->is_cut_short)
		json_array_append_new(notes,
				      json_string("Unsure: " CUT_SHORT "."));
	if (description->is_filtered)
		json_array_append_new(
			notes,
			json_string("Unsure: a filter has left events out."));
	if (machine->lacks_switches)
		json_array_append_new(
			notes,
			json_string(
				"Unsure: some switches are missing, as when lttng tracks a process."));
	if (!description->has_tids && !description->roles[ROLE_SWITCH])
		json_array_append_new(
			notes,
			json_string(
				"Unsure: the trace does not tell threads apart. It needs sched_switch, or the context tid."));
	return notes;
}

void note_lacking_for_causes(const struct machine *machine, json_t *notes)
{
	const bool *roles = machine->description.roles;

	if (!roles[ROLE_WAKING])
		json_array_append_new(
			notes,
			json_string(
				"Following wakers needs sched_waking, which the trace lacks."));
	if (!roles[ROLE_FORK])
		json_array_append_new(
			notes,
			json_string(
				"Following children needs sched_process_fork, which the trace lacks."));
	if (!has_event(&machine->description, "syscall_entry_nanosleep") ||
	    !has_event(&machine->description, "syscall_entry_read"))
		json_array_append_new(
			notes,
			json_string(
				"Telling sleep from pipes, sockets and locks needs all system calls, which the trace lacks."));
}

static void print_notes(const json_t *notes)
{
	const json_t *note;
	size_t i;

	json_array_foreach(notes, i, note)
		printf("%s%s%s%s\n", i ? "" : "\n", colours()->warning,
		       json_string_value(note), colours()->off);
}

static const struct report *find_report(const char *name)
{
	struct suggestion best = {};

	for (size_t i = 0; i < ARRAY_SIZE(reports); i++) {
		if (!strcmp(reports[i]->name, name))
			return reports[i];
		suggest(&best, name, reports[i]->name);
	}
	if (best.name)
		usage_error("there is no report %s. Did you mean %s?", name,
			    best.name);
	usage_error("there is no report %s, and one folder is read at a time",
		    name);
}

/* A lone word is a folder, unless it is a report's name and no folder's. */
static bool names_report(int argc, char **argv)
{
	for (size_t i = 0; argc - optind == 1 && i < ARRAY_SIZE(reports); i++) {
		if (!strcmp(reports[i]->name, argv[optind]))
			return !g_file_test(argv[optind], G_FILE_TEST_EXISTS);
	}
	return argc - optind > 1;
}

static size_t parse_limit(const char *text)
{
	guint64 limit;

	if (!g_ascii_string_to_unsigned(text, 10, 1, INT_MAX, &limit, NULL))
		usage_error("--top takes a number of rows, not '%s'", text);
	return limit;
}

static enum status run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "pid", required_argument, NULL, 'p' },
		{ "top", required_argument, NULL, 'n' },
		{ "symbols", required_argument, NULL, 'S' },
		{ "json", no_argument, NULL, 'j' },
		{},
	};
	static struct machine machine;
	struct observer observer;
	json_t *json, *notes;
	bool is_json = false;
	int letter;

	while ((letter = next_option(argc, argv, options)) != -1) {
		if (letter == 'p')
			parse_ids(&report_options.ids, optarg);
		else if (letter == 'n')
			report_options.limit = parse_limit(optarg);
		else if (letter == 'S')
			take_symbols_folder(optarg);
		else
			is_json = true;
	}
	report = names_report(argc, argv) ? find_report(argv[optind++]) :
					    &time_report;

	report_options.limit = report_options.limit	   ?:
				       report->usual_limit ?:
							     USUAL_LIMIT;
	observer = report->observer;
	observer.begin = check_needs;
	if (!machine_read(&machine, &observer, take_folder(argc, argv), true))
		return STATUS_FAILED;

	notes = doubts(&machine);
	json = json_pack("{ss sI sI sI sb}", "report", report->name,
			 "duration_ns",
			 (json_int_t)(machine.now - machine.start), "events",
			 (json_int_t)machine.nr_events, "lost_events",
			 (json_int_t)machine.lost_events, "unsure",
			 json_array_size(notes) > 0);
	report->finish(&machine, json, notes);
	json_object_set_new(json, "notes", notes);
	if (is_json) {
		print_json(json, false);
	} else {
		report->print(json);
		print_notes(notes);
		json_decref(json);
	}
	return STATUS_OK;
}

const struct command report_command = {
	.name = "report",
	.summary =
		"say where the time went, or sum up calls, waits, disks or stacks",
	.help = "Usage: ktrail report [OPTION]... [syscalls|sched|offcpu|io|stacks] DIR\n"
		"Says where the time of the trace in DIR went, process by process. Or else:\n"
		"\n"
		"  syscalls  counts, errors and times of system calls\n"
		"  sched     the waits for a CPU after a wake-up, and who held it\n"
		"  offcpu    what threads blocked on\n"
		"  io        the requests to each disk\n"
		"  stacks    where threads computed, and where they were blocked\n"
		"\n"
		"  -p, --pid=PID      report on this process\n"
		"  -n, --top=N        the rows of a table: 10, or all system calls\n"
		"  -S, --symbols=DIR  also look there for the traced programs\n"
		"  -j, --json         print JSON\n",
	.run = run,
};
