// SPDX-License-Identifier: GPL-2.0
/*
 * To put a probe on or take it off, the kernel patches code and interrupts every CPU
 * about a dozen times. So a probe that nobody wants any more lingers, and a work item
 * takes it off later. A stop does not wait for that, and a start soon after is spared it.
 */
#include "probes/tracepoints/attach.h"

#include "src/base/deferred.h"

#define LINGER_JIFFIES (5 * HZ)

/* Covers the list, and is held while a probe that was on it is taken off. */
static DEFINE_MUTEX(lingering_lock);

/* The oldest is first. */
static LIST_HEAD(lingering);

static void take_off_overdue(struct work_struct *work);
static DECLARE_DELAYED_WORK(take_off_work, take_off_overdue);

static void take_off(struct tp_event *event)
{
	list_del_init(&event->lingering_node);
	tracepoint_probe_unregister(event->tracepoint, event->probe,
				    event->data);
}

/* One at a time, so that a start waits for at most one. */
static void take_off_overdue(struct work_struct *work)
{
	struct tp_event *event;
	long wait;

	mutex_lock(&lingering_lock);
	event = list_first_entry_or_null(&lingering, struct tp_event,
					 lingering_node);
	if (event) {
		wait = event->lingers_until - jiffies;
		if (wait <= 0)
			take_off(event);
		queue_delayed_work(kt_workqueue, &take_off_work, max(wait, 0L));
	}
	mutex_unlock(&lingering_lock);
}

int kt_tp_attach(struct ktrail_event *base)
{
	struct tp_event *event = to_tp_event(base);
	bool is_on;

	mutex_lock(&lingering_lock);
	is_on = !list_empty(&event->lingering_node);
	list_del_init(&event->lingering_node);
	mutex_unlock(&lingering_lock);

	return is_on ? 0 :
		       tracepoint_probe_register(event->tracepoint,
						 event->probe, event->data);
}

void kt_tp_detach(struct ktrail_event *base)
{
	struct tp_event *event = to_tp_event(base);

	mutex_lock(&lingering_lock);
	event->lingers_until = jiffies + LINGER_JIFFIES;
	list_add_tail(&event->lingering_node, &lingering);
	queue_delayed_work(kt_workqueue, &take_off_work, LINGER_JIFFIES);
	mutex_unlock(&lingering_lock);
}

void kt_tp_stop_lingering(struct tp_event *event)
{
	mutex_lock(&lingering_lock);
	if (!list_empty(&event->lingering_node))
		take_off(event);
	mutex_unlock(&lingering_lock);
}

void kt_tp_attach_exit(void)
{
	cancel_delayed_work_sync(&take_off_work);
	mutex_lock(&lingering_lock);
	while (!list_empty(&lingering))
		take_off(list_first_entry(&lingering, struct tp_event,
					  lingering_node));
	mutex_unlock(&lingering_lock);
	tracepoint_synchronize_unregister();
}
