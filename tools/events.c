// SPDX-License-Identifier: GPL-2.0
/* ktrail events: lists events with their fields. */
#include "tools/events.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/catalogue.h"

#define INDENT 4
#define DETAIL_COLUMN 32
#define BETWEEN_PATTERNS ", \t\r\n"
#define CALL_GROUP "syscalls:"

enum extent {
	NAMES,
	FIELDS,
	LABELS
};

static void fetch(struct catalogue *catalogue, const char *pattern)
{
	int error = catalogue_fetch(catalogue, pattern);

	switch (error) {
	case 0:
		return;
	case ENAMETOOLONG:
		usage_error("a pattern has at most %d bytes",
			    KTRAIL_ABI_NAME_SIZE - 1);
	case ENOENT:
		complain(
			"the ktrail module is not loaded. Run 'sudo modprobe ktrail', or 'ktrail doctor' if that fails");
		break;
	case EACCES:
		complain(
			"only root may ask the module. Run 'sudo ktrail events'");
		break;
	case ENOTTY:
		complain(
			"the loaded module is older than this command. 'ktrail doctor' says how to replace it");
		break;
	default:
		complain("cannot ask the module: %s", strerror(error));
	}
	exit(STATUS_FAILED);
}

/* Names come from modules, and may hold any byte. Returns the width. */
static int print_text(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width +=
			printf(iscntrl((unsigned char)*text) ? "\\x%02x" : "%c",
			       *text);
	return width;
}

static void explain_no_match(const char *typed, const char *pattern)
{
	char nearest[KTRAIL_ABI_NAME_SIZE] = "";

	if (!catalogue_nearest(pattern, nearest)) {
		complain("no event matches '%s'", typed);
		return;
	}
	for (char *c = nearest; *c; c++)
		*c = iscntrl((unsigned char)*c) ? '*' : *c;
	complain("no event matches '%s'. The nearest name is '%s'", typed,
		 nearest);
}

/* Returns whether @typed matches something. */
static bool fetch_pattern(struct catalogue *catalogue, const char *typed,
			  bool only_calls)
{
	size_t before = catalogue->size;
	char *pattern;

	if (asprintf(&pattern, "%s%s", only_calls ? CALL_GROUP : "", typed) < 0)
		pattern = NULL;
	fetch(catalogue, allocated(pattern));
	if (catalogue->size == before)
		explain_no_match(typed, pattern);
	free(pattern);
	return catalogue->size != before;
}

/* Returns whether each pattern of @list matches something. */
static bool fetch_list(struct catalogue *catalogue, char *list, bool only_calls)
{
	bool all_match = true;

	if (!list[strspn(list, BETWEEN_PATTERNS)])
		usage_error("a pattern is empty");

	for (char *each = strtok(list, BETWEEN_PATTERNS); each;
	     each = strtok(NULL, BETWEEN_PATTERNS))
		all_match &= fetch_pattern(catalogue, each, only_calls);
	return all_match;
}

static void print_heading(const struct item *event)
{
	print_text(event->name);
	printf(" (%s", route_names[event->head.route]);
	if (*event->detail) {
		fputs(", kernel name ", stdout);
		print_text(event->detail);
	}
	puts(")");
}

static void print_part(const struct item *item)
{
	int column = printf("%*s", INDENT * item->head.depth, "");

	column += print_text(item->name);
	if (item->head.kind == KTRAIL_ITEM_LABEL)
		fputs(" = ", stdout);
	else
		printf("%*s",
		       column < DETAIL_COLUMN ? DETAIL_COLUMN - column : 1, "");
	print_text(item->detail);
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

static void print_events(const struct catalogue *all, enum extent extent)
{
	size_t count;
	struct catalogue *events = split(all, &count);

	qsort(events, count, sizeof(*events), compare_events);
	for (size_t i = 0; i < count; i++) {
		if (!i || compare_events(&events[i - 1], &events[i]))
			print_event(&events[i], extent);
	}
	free(events);
}

static enum status run(int argc, char **argv)
{
	static const struct option options[] = {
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
		else
			extent = letter == 'l' ? LABELS : NAMES;
	}

	if (optind == argc)
		fetch(&all, only_calls ? CALL_GROUP "*" : "");
	for (int i = optind; i < argc; i++) {
		if (!fetch_list(&all, argv[i], only_calls))
			status = STATUS_PARTIAL;
	}

	print_events(&all, extent);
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
		"  -l, --labels   also show the labels of enumerations, with their values\n"
		"  -s, --short    show one line for each event, and no fields\n"
		"  -S, --syscall  list system calls only\n",
	.run = run,
};
