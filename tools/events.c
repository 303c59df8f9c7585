// SPDX-License-Identifier: GPL-2.0
/* ktrail events: lists events with their fields. */
#include "tools/events.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/commands.h"
#include "tools/text.h"
#include "tools/units.h"

#define INDENT 4
#define DETAIL_COLUMN 32
#define CALL_GROUP "syscalls:"

enum extent {
	NAMES,
	FIELDS,
	LABELS,
	JSON
};

/* Returns whether each pattern of @list matches something. */
static bool fetch_list(struct catalogue *catalogue, char *list, bool only_calls)
{
	bool all_match = true;
	char **typed = NULL;
	size_t count = 0;

	parse_patterns(&typed, &count, list);
	for (size_t i = 0; i < count; i++) {
		char *pattern =
			text_of("%s%s", only_calls ? CALL_GROUP : "", typed[i]);

		all_match &=
			catalogue_add_matches(catalogue, pattern, typed[i]);
		free(pattern);
	}
	free(typed);
	return all_match;
}

static void print_heading(const struct item *event)
{
	print_text(stdout, event->name);
	printf(" (%s", route_names[event->head.route]);
	if (*event->detail) {
		fputs(", kernel name ", stdout);
		print_text(stdout, event->detail);
	}
	puts(")");
}

static void print_part(const struct item *item)
{
	int column = printf("%*s", INDENT * item->head.depth, "");

	column += print_text(stdout, item->name);
	if (item->head.kind == KTRAIL_ITEM_LABEL)
		fputs(" = ", stdout);
	else
		printf("%*s",
		       column < DETAIL_COLUMN ? DETAIL_COLUMN - column : 1, "");
	print_text(stdout, item->detail);
	putchar('\n');
}

/* @event holds the items of one event. */
static void print_event(const struct catalogue *event, enum extent extent)
{
	struct item item;
	size_t offset = 0;

	while (catalogue_next(event, &offset, &item)) {
		if (item.head.kind == KTRAIL_ITEM_EVENT)
			print_heading(&item);
		else if (extent >= (item.head.kind == KTRAIL_ITEM_FIELD ?
					    FIELDS :
					    LABELS))
			print_part(&item);
	}
}

/* Returns a view of @all for each of its events. */
static struct catalogue *split(const struct catalogue *all, size_t *count)
{
	struct catalogue *events;
	size_t offset = 0, start = 0;
	struct item item;

	*count = 0;
	while (catalogue_next(all, &offset, &item))
		*count += item.head.kind == KTRAIL_ITEM_EVENT;
	events = allocated(calloc(*count + 1, sizeof(*events)));

	*count = offset = 0;
	for (; catalogue_next(all, &offset, &item); start = offset) {
		if (item.head.kind == KTRAIL_ITEM_EVENT)
			events[(*count)++].bytes = all->bytes + start;
		if (*count)
			events[*count - 1].size += offset - start;
	}
	return events;
}

/* By name. Only events that are alike in every way are equal. */
static int compare_events(const void *left, const void *right)
{
	const struct catalogue *a = left, *b = right;
	const size_t name = sizeof(struct ktrail_abi_item);

	return strcmp(a->bytes + name, b->bytes + name)		 ?:
		       (a->size > b->size) - (a->size < b->size) ?:
		       memcmp(a->bytes, b->bytes, a->size);
}

static bool print_events(const struct catalogue *all, enum extent extent)
{
	size_t count, nr_unlike = 0;
	struct catalogue *events = split(all, &count);
	bool is_printed = true;

	qsort(events, count, sizeof(*events), compare_events);
	for (size_t i = 0; i < count; i++) {
		if (!i || compare_events(&events[nr_unlike - 1], &events[i]))
			events[nr_unlike++] = events[i];
	}

	if (extent == JSON)
		is_printed = print_events_as_json(events, nr_unlike);
	for (size_t i = 0; extent != JSON && i < nr_unlike; i++)
		print_event(&events[i], extent);
	free(events);
	return is_printed;
}

static enum status run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "labels", no_argument, NULL, 'l' },
		{ "short", no_argument, NULL, 's' },
		{ "syscall", no_argument, NULL, 'S' },
		{},
	};
	enum status status = STATUS_OK;
	enum extent extent = FIELDS;
	struct catalogue all = {};
	bool only_calls = false;
	int letter;

	while ((letter = next_option(argc, argv, options)) != -1) {
		if (letter == 'S')
			only_calls = true;
		else if (letter == 'j')
			extent = JSON;
		else if (extent != JSON)
			extent = letter == 'l' ? LABELS : NAMES;
	}

	if (optind == argc)
		catalogue_add(&all, only_calls ? CALL_GROUP "*" : "");
	for (int i = optind; i < argc; i++) {
		if (!fetch_list(&all, argv[i], only_calls))
			status = STATUS_PARTIAL;
	}

	if (!print_events(&all, extent))
		status = STATUS_FAILED;
	free(all.bytes);
	return all.size ? status : STATUS_FAILED;
}

const struct command events_command = {
	.name = "events",
	.summary = "list events with their fields",
	.help = "Usage: ktrail events [OPTION]... [PATTERN[,PATTERN]...]...\n"
		"Lists the events of the loaded module, with their routes, kernel names,\n"
		"fields and types. Needs root.\n"
		"\n"
		"A pattern is what 'lttng enable-event --kernel' takes, with or without\n"
		"--syscall: a name such as sched_switch, sched:sched_switch or openat, or a\n"
		"glob such as 'tcp_*'.\n"
		"\n"
		"  -j, --json     list them as JSON, with their fields and labels\n"
		"  -l, --labels   also show the labels of enumerations, with their values\n"
		"  -s, --short    show one line for each event, and no fields\n"
		"  -S, --syscall  list system calls only\n",
	.run = run,
};
