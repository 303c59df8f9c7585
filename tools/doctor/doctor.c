// SPDX-License-Identifier: GPL-2.0
/* ktrail doctor: runs the checks, and reports to a person or a program. */
#include "tools/doctor/doctor.h"

#include <stdio.h>

#include "tools/client/catalogue.h"
#include "tools/doctor/checks.h"
#include "tools/text.h"

static const char *const verdict_names[] = {
	[VERDICT_OK] = "ok",
	[VERDICT_UNKNOWN] = "unknown",
	[VERDICT_WARNING] = "warning",
	[VERDICT_FAULT] = "fault",
};

struct check {
	const char *name;
	struct finding finding;
};

struct report {
	const struct check *checks;
	size_t nr_checks;
	size_t nr_faults;
	const size_t *routes;
};

static void print_report(const struct report *report)
{
	for (size_t i = 0; i < report->nr_checks; i++) {
		const struct check *check = &report->checks[i];

		printf("%-9s%-16s%s\n", verdict_names[check->finding.verdict],
		       check->name, check->finding.cause);
		if (check->finding.remedy)
			printf("%25s$ %s\n", "", check->finding.remedy);
	}
	if (report->nr_faults)
		printf("\nTracing will not work as it should: %zu fault%s.\n",
		       report->nr_faults, report->nr_faults == 1 ? "" : "s");
	else
		puts("\nTracing will work.");
}

static void print_json_member(const char *name, const char *text)
{
	printf("\"%s\": ", name);
	print_json_text(text);
}

static void print_json(const struct report *report)
{
	printf("{\n  \"works\": %s,\n  \"checks\": {",
	       report->nr_faults ? "false" : "true");
	for (size_t i = 0; i < report->nr_checks; i++) {
		const struct check *check = &report->checks[i];

		printf("%s\n    \"%s\": {\"verdict\": \"%s\", ", i ? "," : "",
		       check->name, verdict_names[check->finding.verdict]);
		print_json_member("cause", check->finding.cause);
		fputs(", ", stdout);
		print_json_member("remedy", check->finding.remedy);
		putchar('}');
	}

	fputs("\n  },\n  \"routes\": ", stdout);
	/* A module that has answered has events of its own. */
	if (!report->routes[KTRAIL_ROUTE_OWN]) {
		puts("null\n}");
		return;
	}
	for (int route = 0; route < KTRAIL_ROUTES; route++)
		printf("%s\"%s\": %zu", route ? ", " : "{", route_names[route],
		       report->routes[route]);
	puts("}\n}");
}

static enum status examine(void (*print)(const struct report *))
{
	size_t routes[KTRAIL_ROUTES] = {};
	const struct check checks[] = {
		{ "kernel-options", check_kernel_options() },
		{ "module", check_module() },
		{ "signature", check_signature() },
		{ "lockdown", check_lockdown() },
		{ "lttng-modules", check_lttng_modules() },
		{ "modprobe-file", check_modprobe_file() },
		{ "lttng-tools", check_lttng_tools() },
		{ "reader", check_reader() },
		{ "reserve", check_reserve() },
		{ "events", check_events(routes) },
	};
	struct report report = { checks, ARRAY_SIZE(checks), 0, routes };

	for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
		report.nr_faults += checks[i].finding.verdict == VERDICT_FAULT;
	print(&report);
	return report.nr_faults ? STATUS_FAILED : STATUS_OK;
}

static enum status run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{},
	};
	bool as_json = false;

	while (next_option(argc, argv, options) != -1)
		as_json = true;
	if (optind < argc)
		usage_error("unexpected argument %s", argv[optind]);
	return examine(as_json ? print_json : print_report);
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "say whether tracing will work here, and what mends it",
	.help = "Usage: ktrail doctor [OPTION]...\n"
		"Says whether kernel tracing will work here. For each thing that is wrong,\n"
		"gives the cause and the command that mends it. Changes nothing itself.\n"
		"Exits with 1 if it finds a fault. Root sees more than other users.\n"
		"\n"
		"  -j, --json  report as JSON\n",
	.run = run,
};
