// SPDX-License-Identifier: GPL-2.0
#include "tools/progress.h"

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"
#define UPDATES_PER_SECOND 5

static bool is_shown;

static bool update_is_due(void)
{
	static int64_t last_tick = -1;
	struct timespec now;
	int64_t tick;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	tick = (int64_t)now.tv_sec * UPDATES_PER_SECOND +
	       now.tv_nsec / (1000000000 / UPDATES_PER_SECOND);
	if (tick == last_tick)
		return false;
	last_tick = tick;
	return true;
}

void progress_show(const char *verb, uint64_t done, uint64_t total)
{
	if (!update_is_due() || !isatty(STDERR_FILENO))
		return;

	fprintf(stderr, ERASE_LINE "%s: %" PRIu64 " MiB", verb, done >> 20);
	if (total)
		fprintf(stderr, " of %" PRIu64 " (%.0f%%)", total >> 20,
			100.0 * done / total);
	is_shown = true;
}

void progress_count(const char *verb, uint64_t done, const char *things)
{
	if (!update_is_due() || !isatty(STDERR_FILENO))
		return;

	fprintf(stderr, ERASE_LINE "%s: %" PRIu64 " %s", verb, done, things);
	is_shown = true;
}

void progress_erase(void)
{
	int cause = errno;

	if (is_shown)
		fputs(ERASE_LINE, stderr);
	is_shown = false;
	errno = cause;
}
