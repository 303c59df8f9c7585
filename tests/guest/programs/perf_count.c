// SPDX-License-Identifier: GPL-2.0
/*
 * perf_count COMMAND ID...
 *
 * Opens each trace event on CPU 0, as perf would, runs the shell command, and
 * prints each one's count.
 */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "client.h"

int main(int argc, char **argv)
{
	int events[argc];
	__u64 count;

	for (int i = 2; i < argc; i++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_TRACEPOINT,
			.size = sizeof(attr),
			.config = atoi(argv[i]),
		};

		events[i] =
			MUST(syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0));
	}
	if (system(argv[1]))
		return 1;
	for (int i = 2; i < argc; i++) {
		MUST(read(events[i], &count, sizeof(count)));
		printf("%llu\n", count);
	}
	return 0;
}
