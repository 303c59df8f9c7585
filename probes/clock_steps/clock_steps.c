// SPDX-License-Identifier: GPL-2.0
/* A trace has one offset from the time of day. This event records each change of it. */
#include <linux/spinlock.h>

#include "probes/common/common.h"
#include "src/base/clock.h"

KTRAIL_DECLARE_SOURCE(clock_step);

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
static struct wall_watch watch;

/* Two CPUs may each be reporting a step. */
static DEFINE_SPINLOCK(last_lock);
static s64 last_offset, last_asleep;

static void record_step(struct work_struct *work)
{
	struct clock_step change, *payload;
	unsigned long flags;

	spin_lock_irqsave(&last_lock, flags);
	change.offset = wall_clock_offset();
	change.step = change.offset - last_offset;
	change.asleep = time_suspended() - last_asleep;
	last_offset += change.step;
	last_asleep += change.asleep;
	spin_unlock_irqrestore(&last_lock, flags);

	payload = change.step ? ktrail_stage(&event) : NULL;
	if (payload) {
		*payload = change;
		ktrail_submit_state(NULL, &event, payload, sizeof(*payload));
	}
}

static int attach(struct ktrail_event *unused)
{
	last_offset = wall_clock_offset();
	last_asleep = time_suspended();
	kt_wall_watch_start(&watch, record_step);
	return 0;
}

static void detach(struct ktrail_event *unused)
{
	kt_wall_watch_stop(&watch);
}

static const struct ktrail_event_ops ops = {
	.attach = attach,
	.detach = detach,
};

static struct ktrail_event event = {
	.names.name = "ktrail_clock_step",
	.payload = CTF_STRUCT_OF(fields),
	.ops = &ops,
};

static int clock_steps_init(void)
{
	return ktrail_event_add(&kt_clock_step_source, &event);
}

struct ktrail_source kt_clock_step_source = {
	.init = clock_steps_init,
	.selects = kt_select_by_name,
	.list = kt_list_added,
};
