// SPDX-License-Identifier: GPL-2.0
/* The kernel keeps each hooked call that is under way in room that was set aside. */
#include <linux/sizes.h>

#include "probes/common/common.h"
#include "src/base/compat/kprobes.h"

#define CALLS_MAX 4096

/* What many hooks share out, at some 64 bytes for each call. */
#define CALLS_IN_ALL SZ_256K

/*
 * With hundreds of possible CPUs, their lists take megabytes. They are then kept
 * to 1 MiB in all, or to twice the length that the kernel would choose.
 */
unsigned int kt_return_hook_calls(unsigned int nr_hooks)
{
	unsigned int cpus = num_possible_cpus(), calls = CALLS_MAX;

	while (calls / 2 >= 4 * cpus &&
	       (calls * nr_hooks > CALLS_IN_ALL ||
		(KRETPROBE_LISTS_PER_CPU &&
		 cpus * (calls * sizeof(void *) + PAGE_SIZE) > SZ_1M)))
		calls /= 2;
	return calls;
}
