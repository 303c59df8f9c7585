// SPDX-License-Identifier: GPL-2.0
/* A trace has one date. This event tells where the time of day left it. */
#include <linux/spinlock.h>

#include <ktrail/wall_clock.h>

#include "probes/sources.h"

struct clock_step {
	s64 step;
	s64 asleep;
	s64 offset;
};

static const struct ctf_field fields[] = {
	{ "step", CTF_SINT(64) },
	{ "asleep", CTF_SINT(64) },
	{ "offset", CTF_SINT(64) },
};

static struct ktrail_event event;
static struct ktrail_wall_watch watch;

/* Two CPUs may each be reporting a step. */
static DEFINE_SPINLOCK(last_lock);
static s64 last_offset, last_asleep;

static void record_step(struct work_struct *work)
{
	struct clock_step change, *payload;
	unsigned long flags;

	spin_lock_irqsave(&last_lock, flags);
	change.offset = ktrail_wall_offset();
	change.step = change.offset - last_offset;
	change.asleep = ktrail_time_asleep() - last_asleep;
	last_offset += change.step;
	last_asleep += change.asleep;
	spin_unlock_irqrestore(&last_lock, flags);

	payload = change.step ? ktrail_stage(&event) : NULL;
	if (payload) {
		*payload = change;
		ktrail_submit_fact(NULL, &event, payload, sizeof(*payload));
	}
}

static int attach(struct ktrail_event *unused)
{
	last_offset = ktrail_wall_offset();
	last_asleep = ktrail_time_asleep();
	ktrail_wall_watch_start(&watch, record_step);
	return 0;
}

static void detach(struct ktrail_event *unused)
{
	ktrail_wall_watch_stop(&watch);
}

static const struct ktrail_event_ops ops = {
	.attach = attach,
	.detach = detach,
};

static struct ktrail_event event = {
	.name = KTRAIL_CLOCK_STEP_EVENT,
	.payload = CTF_STRUCT_OF(fields),
	.ops = &ops,
};

static int clock_steps_init(void)
{
	return ktrail_event_add(&event);
}

static void clock_steps_exit(void)
{
	ktrail_event_withdraw(&event);
}

const struct ktrail_source ktrail_clock_step_source = {
	.init = clock_steps_init,
	.exit = clock_steps_exit,
};
