// SPDX-License-Identifier: GPL-2.0
#include <linux/pvclock_gtod.h>

#include "src/base/clock.h"

/* Runs at each update of the time, under the lock that readers of the time wait for. */
static int time_updated(struct notifier_block *notifier, unsigned long was_set,
			void *timekeeper)
{
	struct wall_watch *watch =
		container_of(notifier, struct wall_watch, notifier);

	if (was_set)
		kt_deferred_queue(&watch->call);
	return NOTIFY_OK;
}

void kt_wall_watch_start(struct wall_watch *watch, work_func_t function)
{
	kt_deferred_init(&watch->call, function);
	watch->notifier.notifier_call = time_updated;
	/* Despite its name, every architecture has this. */
	pvclock_gtod_register_notifier(&watch->notifier);
}

void kt_wall_watch_stop(struct wall_watch *watch)
{
	pvclock_gtod_unregister_notifier(&watch->notifier);
	kt_deferred_sync(&watch->call);
}
