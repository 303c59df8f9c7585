// SPDX-License-Identifier: GPL-2.0
/* With second.c, two functions that are named as several of the kernel's are. */
#include <linux/module.h>

static __attribute__((noipa)) int s_next(const char *text,
					 const struct kernel_param *parameter)
{
	return 0;
}

module_param_call(first, s_next, NULL, NULL, 0200);
MODULE_DESCRIPTION("Functions of one name, for ktrail's tests");
MODULE_LICENSE("GPL");
