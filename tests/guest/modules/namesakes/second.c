// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

static __attribute__((noipa)) int s_next(const char *text,
					 const struct kernel_param *parameter)
{
	return 0;
}

module_param_call(second, s_next, NULL, NULL, 0200);
