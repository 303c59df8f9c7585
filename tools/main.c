// SPDX-License-Identifier: GPL-2.0
/* The ktrail command: picks a subcommand. */
#include <locale.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/commands.h"
#include "tools/doctor/doctor.h"
#include "tools/events.h"
#include "tools/record/record.h"
#include "tools/status.h"

static const struct command *const commands[] = {
	&record_command, &trace_command,   &show_command,     &report_command,
	&export_command, &events_command,  &recorder_command, &status_command,
	&save_command,	 &recover_command, &doctor_command,   NULL,
};

static void print_help(void)
{
	puts("Usage: ktrail COMMAND [OPTION]...\n"
	     "Records what the Linux kernel does, and explains it.\n"
	     "\n"
	     "Commands:");
	for (const struct command *const *each = commands; *each; each++)
		printf("  %-15s%s\n", (*each)->name, (*each)->summary);
	puts("\n"
	     "Options:\n"
	     "  -h, --help     show this help, or after a command, its own\n"
	     "  -V, --version  show the version\n"
	     "\n"
	     "See also 'man ktrail'.");
}

static const struct command *find_command(const char *name)
{
	const char *kind = name[0] == '-' ? "option" : "command";
	const char *word = name + strspn(name, "-");
	struct suggestion best = {};

	for (const struct command *const *each = commands; *each; each++) {
		if (!strcmp((*each)->name, name))
			return *each;
		suggest(&best, word, (*each)->name);
	}
	suggest(&best, word, "help");
	suggest(&best, word, "version");
	if (best.name)
		usage_error("unknown %s %s. Did you mean 'ktrail %s'?", kind,
			    name, best.name);
	usage_error("unknown %s %s", kind, name);
}

static bool is_option(const char *word, const char *letter, const char *name)
{
	return !strcmp(word, letter) || !strcmp(word, name) ||
	       !strcmp(word, name + strlen("--"));
}

static void check_standard_output(void)
{
	if (fflush(stdout) || ferror(stdout)) {
		complain("cannot write to standard output");
		_exit(STATUS_FAILED);
	}
}

int main(int argc, char **argv)
{
	/* Names are taken for UTF-8, whatever the locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	atexit(check_standard_output);
	/* A file size limit then fails the write, which gets its message. */
	signal(SIGXFSZ, SIG_IGN);

	if (argc < 2)
		usage_error("no command given");

	if (is_option(argv[1], "-V", "--version"))
		print_version();
	else if (!is_option(argv[1], "-h", "--help"))
		return run_command(find_command(argv[1]), argc - 1, argv + 1);
	else if (argc > 2)
		fputs(find_command(argv[2])->help, stdout);
	else
		print_help();
	return STATUS_OK;
}
