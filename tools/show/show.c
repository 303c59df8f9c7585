// SPDX-License-Identifier: GPL-2.0
/* ktrail show: a trace, line by line. */
#include "tools/commands.h"
#include "tools/read/output.h"
#include "tools/show/lines.h"

static void take_option(struct choice *choice, struct style *style, int letter)
{
	switch (letter) {
	case 'x':
		choice->only_failed = true;
		break;
	case 's':
		choice->slower = parse_duration("--slower", optarg, true);
		break;
	case 'P':
		choice->paths = choice->paths ?: g_ptr_array_new();
		g_ptr_array_add(choice->paths, optarg);
		break;
	case 'p':
		parse_ids(&choice->ids, optarg);
		break;
	case 'e':
		parse_patterns(&choice->patterns, &choice->nr_patterns, optarg);
		break;
	case 'F':
		choice->from = parse_duration("--from", optarg, false);
		break;
	case 'T':
		choice->to = parse_duration("--to", optarg, false);
		break;
	case 't':
		style->has_time_of_day = true;
		break;
	case 'N':
		style->hides_stacks = true;
		break;
	case 'S':
		take_symbols_folder(optarg);
		break;
	default:
		style->is_json = true;
	}
}

static enum status run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "failed", no_argument, NULL, 'x' },
		{ "slower", required_argument, NULL, 's' },
		{ "path", required_argument, NULL, 'P' },
		{ "pid", required_argument, NULL, 'p' },
		{ "event", required_argument, NULL, 'e' },
		{ "from", required_argument, NULL, 'F' },
		{ "to", required_argument, NULL, 'T' },
		{ "time-of-day", no_argument, NULL, 't' },
		{ "no-stacks", no_argument, NULL, 'N' },
		{ "symbols", required_argument, NULL, 'S' },
		{ "json", no_argument, NULL, 'j' },
		{},
	};
	static struct choice choice = EVERYTHING;
	static struct machine machine;
	struct style style = {};
	bool is_read;
	int letter;

	while ((letter = next_option(argc, argv, options)) != -1)
		take_option(&choice, &style, letter);
	if (choice.from > choice.to)
		usage_error("--from is after --to");

	is_read = machine_read(&machine, line_printer(&choice, style),
			       take_folder(argc, argv), false);
	warn_about_threads(&machine);
	if (machine.description.is_cut_short)
		complain(CUT_SHORT);
	return is_read		 ? STATUS_OK :
	       machine.nr_events ? STATUS_PARTIAL :
				   STATUS_FAILED;
}

const struct command show_command = {
	.name = "show",
	.summary = "print a trace, with each system call on one line",
	.help = "Usage: ktrail show [OPTION]... DIR\n"
		"Prints the trace in DIR. A line has the seconds since its start, the thread, and\n"
		"a system call or another event. A call is printed when it returns.\n"
		"\n"
		"  -x, --failed         only calls that returned an error\n"
		"  -s, --slower=TIME    only calls that took longer, such as 10ms\n"
		"  -P, --path=GLOB      only what names such a path, or a descriptor of one\n"
		"  -p, --pid=PID        only this process or thread\n"
		"  -e, --event=PATTERN  only these, such as openat or 'sched_*'\n"
		"  -F, --from=TIME      only from so many seconds on, or such as 500ms\n"
		"  -T, --to=TIME        only up to then\n"
		"  -t, --time-of-day    show that, in place of the seconds\n"
		"  -N, --no-stacks      leave out call stacks\n"
		"  -S, --symbols=DIR    also look there for the traced programs\n"
		"  -j, --json           print one JSON object on each line\n",
	.run = run,
};
