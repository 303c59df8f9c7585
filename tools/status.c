// SPDX-License-Identifier: GPL-2.0
/* ktrail status: whether the recorder runs, what it holds, and what waits to be saved. */
#include "tools/status.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "tools/client/catalogue.h"
#include "tools/client/session.h"
#include "tools/client/status.h"
#include "tools/text.h"
#include "tools/units.h"

struct facts {
	bool is_loaded;
	struct ktrail_abi_status module;
	char triggers[4096];
};

/* The file outlives a watcher that is killed, but its lock does not. */
static void read_triggers(struct facts *facts)
{
	int fd = open(TRIGGERS_FILE, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	if (flock(fd, LOCK_SH | LOCK_NB) &&
	    read(fd, facts->triggers, sizeof(facts->triggers) - 1) < 0)
		complain("cannot read " TRIGGERS_FILE ": %m");
	close(fd);
}

static double seconds(const struct ktrail_abi_status *module, uint64_t cycles)
{
	return (double)cycles / module->frequency;
}

static void print_list(char *lines, void (*print)(const char *text))
{
	const char *separator = "";

	for (char *line = strtok(lines, "\n"); line;
	     line = strtok(NULL, "\n")) {
		fputs(separator, stdout);
		print(line);
		separator = ", ";
	}
}

static void print_plainly(const char *text)
{
	print_text(stdout, text);
}

static void print_recorder(struct facts *facts)
{
	struct ktrail_abi_status *module = &facts->module;

	fputs("recorder   running as '", stdout);
	print_text(stdout, module->name);
	printf("' for %.0f s, in %s\n", seconds(module, module->age),
	       module->is_reserved ? "reserved memory" :
				     "ordinary memory, which a reset loses");
	printf("history    %s %.1f s, in %s on each CPU\n",
	       module->overwrites ? "the last" : "the first",
	       seconds(module, module->history), spell_size(module->size).text);
	printf("lost       %" PRIu64 " events\nevents     ",
	       (uint64_t)module->discarded);
	print_list(module->patterns, print_plainly);
	printf("\ntriggers   %s", *facts->triggers ? "" : "none");
	print_list(facts->triggers, print_plainly);
	putchar('\n');
}

static void print_facts(struct facts *facts)
{
	const struct ktrail_abi_status *module = &facts->module;

	if (module->is_running)
		print_recorder(facts);
	else
		printf("recorder   not running%s\n",
		       facts->is_loaded ? "" : ": the module is not loaded");

	if (*module->refusal)
		printf("reserved   refused: %s\n", module->refusal);
	else if (facts->is_loaded)
		printf("reserved   %s\n",
		       module->reserved_size ?
			       spell_size(module->reserved_size).text :
			       "no memory");
	if (module->has_previous)
		printf("previous   a boot ended in %s. Next: ktrail recover --previous -o DIR\n",
		       ending_of(module->previous_ending)->words);
	else if (module->reserved_size)
		puts("previous   no earlier boot's trace waits");
}

static const char *truth(bool value)
{
	return value ? "true" : "false";
}

static void print_recorder_as_json(struct ktrail_abi_status *module)
{
	fputs("{\n    \"name\": ", stdout);
	print_json_text(module->name);
	printf(",\n    \"reserved\": %s,\n    \"overwrites\": %s,\n"
	       "    \"size\": %" PRIu64 ",\n    \"running_seconds\": %.3f,\n"
	       "    \"history_seconds\": %.3f,\n    \"lost_events\": %" PRIu64
	       ",\n    \"events\": [",
	       truth(module->is_reserved), truth(module->overwrites),
	       (uint64_t)module->size, seconds(module, module->age),
	       seconds(module, module->history), (uint64_t)module->discarded);
	print_list(module->patterns, print_json_text);
	fputs("]\n  }", stdout);
}

static void print_facts_as_json(struct facts *facts)
{
	struct ktrail_abi_status *module = &facts->module;

	printf("{\n  \"loaded\": %s,\n  \"recorder\": ",
	       truth(facts->is_loaded));
	if (module->is_running)
		print_recorder_as_json(module);
	else
		fputs("null", stdout);
	fputs(",\n  \"triggers\": [", stdout);
	print_list(facts->triggers, print_json_text);
	printf("],\n  \"reserved_size\": %" PRIu64 ",\n  \"refusal\": ",
	       (uint64_t)module->reserved_size);
	print_json_text(*module->refusal ? module->refusal : NULL);
	fputs(",\n  \"previous\": ", stdout);
	print_json_text(module->has_previous ?
				ending_of(module->previous_ending)->name :
				NULL);
	puts("\n}");
}

static enum status run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{},
	};
	static struct facts facts;
	bool as_json = false;

	while (next_option(argc, argv, options) != -1)
		as_json = true;
	if (optind < argc)
		usage_error("unexpected argument %s", argv[optind]);

	facts.is_loaded = is_module_loaded();
	if (facts.is_loaded)
		read_status(open_tracer(), &facts.module);
	read_triggers(&facts);
	(as_json ? print_facts_as_json : print_facts)(&facts);
	return STATUS_OK;
}

const struct command status_command = {
	.name = "status",
	.summary = "say whether the recorder runs, and what it holds",
	.help = "Usage: ktrail status [--json]\n"
		"Says whether the permanent recorder or the boot session runs, how many seconds\n"
		"it holds, what it has lost, and whether an earlier boot's trace waits.\n"
		"\n"
		"  -j, --json  report as JSON\n",
	.run = run,
};
