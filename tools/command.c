// SPDX-License-Identifier: GPL-2.0
#include "tools/command.h"

#include <assert.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <ktrail/version.h>

#include "lib/spelling.h"
#include "tools/text.h"

#define MAX_OPTIONS 16

static const struct command *running;
static char full_name[32] = "ktrail";
static const char *complaints_place;

void set_place_of_complaints(const char *place)
{
	complaints_place = place;
}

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
	char *message;

	/* It may quote a path or a name. Without memory, the format must do. */
	if (vasprintf(&message, format, args) < 0)
		message = NULL;
	/* Keeps the two in order where they go to one place. */
	fflush(stdout);
	fprintf(stderr, "%s: ", full_name);
	if (complaints_place) {
		print_text(stderr, complaints_place);
		fputs(": ", stderr);
	}
	print_text(stderr, message ?: format);
	fputc('\n', stderr);
	free(message);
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
	if (!complaints_place)
		fprintf(stderr, "Try '%s --help'.\n", full_name);
	exit(STATUS_USAGE);
}

/* The edit distance counts that as two mistakes, which is too many for a short name. */
static bool has_two_swapped(const char *typed, const char *name)
{
	while (*typed && *typed == *name)
		typed++, name++;
	return *typed && *name && typed[0] == name[1] && typed[1] == name[0] &&
	       !strcmp(typed + 2, name + 2);
}

void suggest(struct suggestion *best, const char *typed, const char *name)
{
	/* Past half of a short name, any other would be as near. */
	unsigned int limit = best->name ? best->distance : strlen(name) / 2 + 1;
	unsigned int distance =
		has_two_swapped(typed, name) ?
			1 :
			spelling_distance(typed, name, strlen(name), limit);

	if (distance < limit && distance <= strlen(name) / 2)
		*best = (struct suggestion){ name, distance };
}

_Noreturn static void refuse_option(const char *word,
				    const struct option *options)
{
	char *name = allocated(strndup(word, strcspn(word, "=")));
	struct suggestion best = {};

	for (; options->name; options++) {
		if (options->has_arg || strcmp(name + 2, options->name))
			suggest(&best, name + 2, options->name);
		else
			usage_error("%s takes no value", name);
	}
	if (best.name)
		usage_error("unknown option %s. Did you mean --%s?", word,
			    best.name);
	usage_error("unknown option %s", word);
}

/* A slip could turn a path or an id into another. */
static void check_value(char **argv, const struct option *option)
{
	bool is_apart = optarg == argv[optind - 1];

	/* getopt leaves the sign of "-o=x" in the value. */
	if (!is_apart && argv[optind - 1][1] != '-' && *optarg == '=')
		optarg++;

	if (!*optarg)
		usage_error("the value of -%c is empty", option->val);
	if (!strcmp(optarg, "-"))
		usage_error(
			"-%c cannot be -, since standard output is not written to",
			option->val);
	/* A filter may begin with a sign. */
	if (is_apart && *optarg == '-' && !strpbrk(optarg, " <>&"))
		usage_error(
			"-%c needs a value, and %s looks like an option. For a path, write ./%s",
			option->val, optarg, optarg);
	if (!strcmp(optarg, "~") || !strncmp(optarg, "~/", 2))
		usage_error(
			"the shell has not expanded the ~ of %s. Write $HOME%s, or ./%s",
			optarg, optarg + 1, optarg);
}

int next_option(int argc, char **argv, const struct option *options)
{
	struct option all[MAX_OPTIONS + 1] = {
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
	};
	char letters[2 * MAX_OPTIONS + 3] = "+:hV";
	char *end = strchr(letters, '\0');
	int letter;

	for (size_t i = 2; options->name; i++, options++) {
		assert(i < MAX_OPTIONS);
		all[i] = *options;
		*end++ = options->val;
		if (options->has_arg)
			*end++ = ':';
	}

	letter = getopt_long(argc, argv, letters + !running->takes_command, all,
			     NULL);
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
		if (optopt && strncmp(argv[optind - 1], "--", 2))
			usage_error("unknown option -%c", optopt);
		refuse_option(argv[optind - 1], all);
	}
	for (const struct option *each = all; each->name; each++) {
		if (each->val == letter && each->has_arg)
			check_value(argv, each);
	}
	return letter;
}

void *allocated(void *memory)
{
	if (!memory) {
		/* Not complain(), which needs some. */
		fprintf(stderr, "%s: out of memory\n", full_name);
		exit(STATUS_FAILED);
	}
	return memory;
}
