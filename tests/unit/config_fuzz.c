// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target for the recorder's file. Where the command would exit, this jumps back.
 *
 * Libraries: inih
 */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/recorder/config.h"

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);
int __lsan_is_turned_off(void);
_Noreturn void leave(int status);

static jmp_buf start;

/* An exit frees nothing. */
int __lsan_is_turned_off(void)
{
	return 1;
}

/* The sources are compiled with this for exit(). */
_Noreturn void leave(int status)
{
	longjmp(start, status);
}

/* Only "ktrail record" has options. */
int open_cgroup(const char *typed, bool *is_root);
int open_cgroup(const char *typed, bool *is_root)
{
	(void)typed, (void)is_root;
	abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	int fd = memfd_create("recorder.conf", 0);
	static struct config config;
	static char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (write(fd, input, size) != (ssize_t)size)
		abort();
	if (!setjmp(start)) {
		config_read(&config, path);
		for (size_t i = 0; i < config.nr_groups; i++) {
			const struct group *group = &config.groups[i];

			if (!group->patterns.count || group->interval <= 0 ||
			    !group->filter.text != !group->bytecode)
				abort();
		}
	}
	closefrom(fd);
	return 0;
}
