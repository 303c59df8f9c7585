// SPDX-License-Identifier: GPL-2.0
#include "tools/command.h"

#include <assert.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <ktrail/version.h>

#define MAX_OPTIONS 16

static const struct command *running;
static char full_name[32] = "ktrail";

enum status run_command(const struct command *command, int argc, char **argv)
{
	running = command;
	snprintf(full_name, sizeof(full_name), "ktrail %s", command->name);
	return command->run(argc, argv);
}

void print_version(void)
{
	puts("ktrail " KTRAIL_VERSION);
}

PRINTF_LIKE(1, 0) static void print_complaint(const char *format, va_list args)
{
	int cause = errno;

	/* Keeps the two in order where they go to one place. */
	fflush(stdout);
	fprintf(stderr, "%s: ", full_name);
	errno = cause;
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
}

void complain(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_complaint(format, args);
	va_end(args);
}

void usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_complaint(format, args);
	va_end(args);
	fprintf(stderr, "Try '%s --help'.\n", full_name);
	exit(STATUS_USAGE);
}

int next_option(int argc, char **argv, const struct option *options)
{
	struct option all[MAX_OPTIONS + 1] = {
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
	};
	char letters[2 * MAX_OPTIONS + 2] = ":hV";
	char *end = strchr(letters, '\0');
	int letter;

	for (size_t i = 2; options->name; i++, options++) {
		assert(i < MAX_OPTIONS);
		all[i] = *options;
		*end++ = options->val;
		if (options->has_arg)
			*end++ = ':';
	}

	letter = getopt_long(argc, argv, letters, all, NULL);
	switch (letter) {
	case 'h':
		fputs(running->help, stdout);
		exit(STATUS_OK);
	case 'V':
		print_version();
		exit(STATUS_OK);
	case ':':
		usage_error("%s needs a value", argv[optind - 1]);
	case '?':
		if (optopt && argv[optind - 1][1] != '-')
			usage_error("unknown option -%c", optopt);
		usage_error("unknown option %s", argv[optind - 1]);
	}
	return letter;
}

void *allocated(void *memory)
{
	if (!memory) {
		complain("out of memory");
		exit(STATUS_FAILED);
	}
	return memory;
}
