// SPDX-License-Identifier: GPL-2.0
/* An out-of-tree module with trace events, which knows nothing of ktrail. */
#include <linux/module.h>

#define CREATE_TRACE_POINTS
#include "sample_events.h"

static int first;
module_param(first, int, 0);
MODULE_PARM_DESC(first, "The number to trace at load; at unload, its negative");

static int fire_number(const char *text, const struct kernel_param *parameter)
{
	int number, error = kstrtoint(text, 0, &number);

	if (!error)
		trace_sample_number(number);
	return error;
}

static int fire_others(const char *text, const struct kernel_param *parameter)
{
	static const u32 words[] = { 1, 70000, U32_MAX };

	trace_sample_kinds(text, words, ARRAY_SIZE(words));
	trace_sample_kinds("", words, 0);
	trace_sample_arrays(0);
	trace_sample_symbols(SAMPLE_BROKEN);
	trace_sample_unset(true);
	trace_sample_unset(false);
	trace_sample_relative(513);
	trace_sample_astray(100 << 16 | 8);
	return 0;
}

module_param_call(number, fire_number, NULL, NULL, 0200);
module_param_call(others, fire_others, NULL, NULL, 0200);

static int __init sample_init(void)
{
	trace_sample_number(first);
	return 0;
}

static void __exit sample_exit(void)
{
	trace_sample_number(-first);
}

module_init(sample_init);
module_exit(sample_exit);
MODULE_DESCRIPTION("Trace events for ktrail's tests");
MODULE_LICENSE("GPL");
