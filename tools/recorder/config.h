/* SPDX-License-Identifier: GPL-2.0 */
/* The recorder's file. A mistake is reported with its line, and exits. */
#ifndef KTRAIL_RECORDER_CONFIG_H
#define KTRAIL_RECORDER_CONFIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <ktrail/abi.h>

#define CONFIG_PATH "/etc/ktrail/recorder.conf"

/* A pattern or a context's name, and where it stands. */
struct word {
	char *text;
	unsigned int line;
};

struct words {
	struct word *each;
	size_t count;
};

/**
 * struct group - a section of events, or a trigger
 * @trigger: its name, or NULL. Its events are recorded too
 * @line: of its heading
 * @patterns: at least one
 * @filter: its text may be NULL
 * @bytecode: of that
 * @interval: the least time between two of its saves, in nanoseconds
 */
struct group {
	char *trigger;
	unsigned int line;
	struct words patterns;
	struct word filter;
	struct ktrail_abi_bytecode *bytecode;
	int64_t interval;
};

/* The two sizes are 0 unless they are given. */
struct config {
	const char *path;
	uint64_t size;
	unsigned int size_line;
	struct words contexts;
	const char *folder;
	uint64_t disk_limit;
	unsigned int disk_limit_line;
	struct group *groups;
	size_t nr_groups;
};

void config_read(struct config *config, const char *path);

/* Complaints begin with that line of the file, until it is 0. */
void config_blame(const struct config *config, unsigned int line);

#endif
