// SPDX-License-Identifier: GPL-2.0
#include "tools/record/options.h"

#include <stdlib.h>
#include <string.h>

#include "tools/client/filter.h"
#include "tools/command.h"
#include "tools/record/cgroup.h"
#include "tools/text.h"

void refuse_filter(const char *filter, const char *at, const char *reason)
{
	char *before = allocated(strndup(filter, at - filter));
	size_t column = 1;
	int width;

	for (const char *byte = filter; byte < at; byte++)
		column += (*byte & 0xc0) != 0x80;
	complain("in the filter, at column %zu: %s", column, reason);
	fputs("    ", stderr);
	width = print_text(stderr, before);
	print_text(stderr, at);
	fprintf(stderr, "\n    %*s^\n", width, "");
	free(before);
	exit(STATUS_USAGE);
}

static void set_filter(struct record_options *options, const char *filter)
{
	struct filter_mistake mistake;

	if (options->filter)
		usage_error(
			"there is one filter, for all events. Join tests with && or ||");
	options->filter = filter;
	options->bytecode = filter_compile(filter, &mistake);
	if (!options->bytecode)
		refuse_filter(filter, mistake.at, mistake.reason);
}

void parse_record_options(struct record_options *options, int argc, char **argv)
{
	static const struct option known[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "event", required_argument, NULL, 'e' },
		{ "filter", required_argument, NULL, 'f' },
		{ "pid", required_argument, NULL, 'p' },
		{ "stacks", no_argument, NULL, 'g' },
		{ "cgroup", required_argument, NULL, 'c' },
		{ "all", no_argument, NULL, 'a' },
		{ "duration", required_argument, NULL, 'd' },
		{},
	};
	int letter;

	*options = (struct record_options){};
	while ((letter = next_option(argc, argv, known)) != -1) {
		switch (letter) {
		case 'o':
			options->folder = optarg;
			break;
		case 'e':
			parse_patterns(&options->patterns,
				       &options->nr_patterns, optarg);
			break;
		case 'f':
			set_filter(options, optarg);
			break;
		case 'p':
			parse_ids(&options->pids, optarg);
			break;
		case 'g':
			options->has_stacks = true;
			break;
		case 'c':
			if (options->cgroup)
				usage_error(
					"one cgroup can be followed. Name the one that has both");
			options->cgroup = optarg;
			break;
		case 'a':
			options->takes_all = true;
			break;
		default:
			options->duration =
				parse_duration("--duration", optarg, false);
			if (!options->duration)
				usage_error("--duration must be more than 0");
		}
	}

	if (options->takes_all && options->pids.count)
		usage_error(
			"-a takes the whole machine, and -p one process. Choose one");
	if (options->cgroup && (options->takes_all || options->pids.count))
		usage_error(
			"--cgroup goes with neither -a nor -p. For the whole machine, give --cgroup=/");
	if (optind < argc)
		options->command = argv + optind;
	if (options->cgroup)
		options->cgroup_fd =
			open_cgroup(options->cgroup, &options->takes_all);
	else if (!options->command && !options->pids.count)
		options->takes_all = true;
}
