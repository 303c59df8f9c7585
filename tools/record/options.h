/* SPDX-License-Identifier: GPL-2.0 */
/* The command line of "ktrail record" and "ktrail trace". */
#ifndef KTRAIL_RECORD_OPTIONS_H
#define KTRAIL_RECORD_OPTIONS_H

#include <ktrail/abi.h>

#include "tools/units.h"

/**
 * struct record_options - what to record, and where
 * @folder: for the trace, or NULL
 * @patterns: of events; none for the usual ones
 * @nr_patterns: how many
 * @filter: the expression, or NULL
 * @bytecode: compiled from it
 * @has_stacks: each event is to have them
 * @cgroup: as typed, or NULL
 * @cgroup_fd: of its folder, unless it @takes_all
 * @takes_all: nothing is followed
 * @pids: the processes to follow, besides the command
 * @duration: in nanoseconds; 0 for no limit
 * @command: its words, or NULL
 */
struct record_options {
	const char *folder;
	char **patterns;
	size_t nr_patterns;
	const char *filter;
	struct ktrail_abi_bytecode *bytecode;
	bool has_stacks;
	const char *cgroup;
	int cgroup_fd;
	bool takes_all;
	struct ids pids;
	int64_t duration;
	char **command;
};

/* With a cgroup, a command only says how long to record. */
static inline bool follows_command(const struct record_options *options)
{
	return options->command && !options->takes_all && !options->cgroup;
}

#define RECORD_USAGE \
	"[OPTION]... [-a | -p PID | -c PATH] [-- COMMAND [ARGUMENT]...]\n"

#define RECORD_OPTIONS_HELP                                                                     \
	"  -e, --event=PATTERN  record these events, such as openat, 'sched_*' or\n"            \
	"                       'func:vfs_*'. Without it: system calls, scheduling and\n"       \
	"                       block I/O\n"                                                    \
	"  -f, --filter=EXPR    only where this is true, as in 'ret < 0'\n"                     \
	"  -g, --stacks         with call stacks and their symbols; without -e, also samples\n" \
	"  -p, --pid=PID        follow this process, its threads and its descendants\n"         \
	"  -c, --cgroup=PATH    follow this cgroup and all below it, and name containers\n"     \
	"  -a, --all            the whole machine, as when there is nothing to follow\n"        \
	"  -d, --duration=TIME  stop after so many seconds, or such as 500ms\n"

/* A mistake is a usage error. */
void parse_record_options(struct record_options *options, int argc,
			  char **argv);

/* Shows the filter with a mark under @at, which points into it, and exits. */
_Noreturn void refuse_filter(const char *filter, const char *at,
			     const char *reason);

#endif
