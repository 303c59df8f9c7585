// SPDX-License-Identifier: GPL-2.0
/*
 * A clock in microseconds, an hour ahead of the monotonic one. Its parameters
 * spoil its description, and a write to "withdraw" unregisters it.
 */
#include <linux/ktime.h>

#include <ktrail/clock.h>

static char *name = "board", *description;
static unsigned long long frequency = USEC_PER_SEC;
static long offset;
static bool unreadable;

module_param(name, charp, 0);
module_param(description, charp, 0);
module_param(frequency, ullong, 0);
module_param(offset, long, 0);
module_param(unreadable, bool, 0);

static struct ktrail_clock board_clock = { .owner = THIS_MODULE };

static u64 read_microseconds(void)
{
	return div_u64(ktime_get_mono_fast_ns(), NSEC_PER_USEC) +
	       3600ULL * USEC_PER_SEC;
}

static s64 given_offset(void)
{
	return offset;
}

static int withdraw(const char *text, const struct kernel_param *parameter)
{
	ktrail_clock_unregister(&board_clock);
	return 0;
}

module_param_call(withdraw, withdraw, NULL, NULL, 0200);

static int __init board_clock_init(void)
{
	board_clock.name = name;
	board_clock.description = description;
	board_clock.frequency = frequency;
	board_clock.offset = offset ? given_offset : NULL;
	board_clock.read = unreadable ? NULL : read_microseconds;
	return ktrail_clock_register(&board_clock);
}

static void __exit board_clock_exit(void)
{
	ktrail_clock_unregister(&board_clock);
}

module_init(board_clock_init);
module_exit(board_clock_exit);

MODULE_DESCRIPTION("A trace clock for tests");
MODULE_LICENSE("GPL");
