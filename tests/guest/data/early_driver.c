// SPDX-License-Identifier: GPL-2.0
/* A built-in driver that offers an event too early, and then in time. */
#include <linux/init.h>

#include <ktrail/events.h>

#ifndef MODULE
static const struct ctf_field fields[] = { { "early_error", CTF_SINT(32) } };
static struct ktrail_module_event started =
	KTRAIL_EVENT_INIT("driver_started", fields);
static int early_error;

static int __init try_early(void)
{
	early_error = ktrail_register(&started);
	return 0;
}
subsys_initcall(try_early);

static int __init start(void)
{
	int error = ktrail_register(&started);

	ktrail_emit(&started, ktrail_int(early_error));
	return error;
}
device_initcall(start);
#endif
