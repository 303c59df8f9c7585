// SPDX-License-Identifier: GPL-2.0
#include <ktrail/wall_clock.h>

#include <linux/pvclock_gtod.h>

/* At each update of the time, under the lock that readers of the time wait for. */
static int time_updated(struct notifier_block *notifier, unsigned long was_set,
			void *timekeeper)
{
	struct ktrail_wall_watch *watch =
		container_of(notifier, struct ktrail_wall_watch, notifier);

	if (was_set)
		ktrail_later_ask(&watch->later);
	return NOTIFY_OK;
}

void ktrail_wall_watch_start(struct ktrail_wall_watch *watch,
			     work_func_t function)
{
	ktrail_later_init(&watch->later, function);
	watch->notifier.notifier_call = time_updated;
	/* Despite its name, every architecture has this. */
	pvclock_gtod_register_notifier(&watch->notifier);
}

void ktrail_wall_watch_stop(struct ktrail_wall_watch *watch)
{
	pvclock_gtod_unregister_notifier(&watch->notifier);
	ktrail_later_sync(&watch->later);
}
