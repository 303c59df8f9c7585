/* SPDX-License-Identifier: GPL-2.0 */
/* What the subcommands of ktrail share: options, messages, exit statuses. */
#ifndef KTRAIL_TOOLS_COMMAND_H
#define KTRAIL_TOOLS_COMMAND_H

#include <getopt.h>
#include <stdbool.h>
#include <stddef.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

enum status {
	STATUS_OK = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	/* There is a result, but a part of it is missing. */
	STATUS_PARTIAL = 3,
};

/**
 * struct command - a subcommand
 * @name: the word after "ktrail"
 * @summary: its line in "ktrail --help"
 * @help: all that its own --help prints
 * @takes_command: its options end at the first other word
 * @run: gets @name as argv[0]
 */
struct command {
	const char *name;
	const char *summary;
	const char *help;
	bool takes_command;
	enum status (*run)(int argc, char **argv);
};

extern const struct command save_command;

enum status run_command(const struct command *command, int argc, char **argv);

/*
 * Returns the next option's letter, which is also its short form, or -1 after
 * the last. Exits on a mistake, and on --help and --version, which @options
 * need not list.
 */
int next_option(int argc, char **argv, const struct option *options);

/* What a mistyped word may have meant. It starts as all zeros. */
struct suggestion {
	const char *name;
	unsigned int distance;
};

/* Makes @name the suggestion, if it is near @typed, and the nearest so far. */
void suggest(struct suggestion *best, const char *typed, const char *name);

void print_version(void);

/* One line on standard error, escaped, after the command's name. %m gives errno's text. */
PRINTF_LIKE(1, 2) void complain(const char *format, ...);

/* Complaints then begin with that, such as a file and a line. It must last; NULL for none. */
void set_place_of_complaints(const char *place);

/* Complains, points to --help, and exits with STATUS_USAGE. */
PRINTF_LIKE(1, 2) _Noreturn void usage_error(const char *format, ...);

/* Returns @memory, or exits with a message if its allocation failed. */
void *allocated(void *memory);

#endif
