// SPDX-License-Identifier: GPL-2.0
/* Has sources pass on what they only learn by looking, such as the kernel's counts of misses. */
#include "src/base/deferred.h"
#include "src/core/sources.h"

/* Covers the list, and is held while its members catch up. Taken after kt_lock. */
static DEFINE_MUTEX(watches_lock);
static LIST_HEAD(watches);

/* Keeps them current for a crash dump, which no flush precedes. It wakes no idle CPU. */
static void poll_watches(struct work_struct *work)
{
	if (!list_empty(&watches)) {
		ktrail_catch_up();
		queue_delayed_work(kt_workqueue, to_delayed_work(work), HZ);
	}
}

static DECLARE_DEFERRABLE_WORK(poll_work, poll_watches);

void ktrail_catch_up(void)
{
	struct ktrail_watch *watch;

	mutex_lock(&watches_lock);
	list_for_each_entry(watch, &watches, node)
		watch->catch_up(watch);
	mutex_unlock(&watches_lock);
}

void ktrail_watch_start(struct ktrail_watch *watch,
			void (*catch_up)(struct ktrail_watch *watch))
{
	watch->catch_up = catch_up;
	mutex_lock(&watches_lock);
	list_add(&watch->node, &watches);
	mutex_unlock(&watches_lock);
	queue_delayed_work(kt_workqueue, &poll_work, HZ);
}

void ktrail_watch_stop(struct ktrail_watch *watch)
{
	mutex_lock(&watches_lock);
	list_del(&watch->node);
	mutex_unlock(&watches_lock);
}

void kt_watches_exit(void)
{
	cancel_delayed_work_sync(&poll_work);
}
