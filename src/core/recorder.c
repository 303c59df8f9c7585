// SPDX-License-Identifier: GPL-2.0
#include "src/core/recorder.h"

#include <linux/sizes.h>

#include "src/core/rules/rules.h"

/* State dumps take at most this part of one CPU's time. */
#define TIME_PER_DUMP_TIME 50

/* Covers these three. Taken before a session's locks. */
static DEFINE_MUTEX(recorder_lock);
static struct channel *recorder;
static u64 recording_since;
static bool is_claimed;

/* Many, so that overwriting drops little; but with room for any event. */
static struct channel_config shape(u64 size, bool overwrite, struct box *box)
{
	u64 subbuf_size = max3(size / BOX_SLOTS_MAX, (u64)PAGE_SIZE,
			       min_t(u64, size / RECORDER_SUBBUFS_MIN, SZ_32K));

	return (struct channel_config){
		.subbuf_size = subbuf_size,
		.nr_subbufs = size >> ilog2(subbuf_size),
		.overwrite = overwrite,
		.box = box,
	};
}

static u64 size_in_box(u64 size)
{
	struct channel_config channel = shape(size, true, NULL);
	struct ring_config ring = { channel.subbuf_size, channel.nr_subbufs,
				    PAGE_SIZE, true };

	return kt_ring_memory_size(&ring) + BOX_SEALS_SIZE;
}

static u64 state_size(u64 size, const struct box *box)
{
	return rounddown_pow_of_two(
		box ? min_t(u64, box->memory.size / 16, SZ_16M) :
		      clamp_t(u64, size * num_present_cpus() / 8, SZ_512K,
			      SZ_16M));
}

/* Lowers *@size to what the box has room for. */
static int fit_into(struct box *box, u64 *size)
{
	u64 needed;

	for (; *size >= RECORDER_SIZE_MIN; *size /= 2) {
		needed = size_in_box(*size) * num_present_cpus() +
			 size_in_box(state_size(*size, box));
		if (needed <= kt_box_room(box)) {
			kt_box_divide(box, needed);
			return 0;
		}
	}
	pr_warn("the reserved memory is too small for %u CPUs\n",
		num_present_cpus());
	return -ERANGE;
}

/* The state has a ring of its own, where no flood of events can overwrite it. */
static int add_state(struct channel *channel, u64 size, struct box *box)
{
	static const char *const names[] = {
		"lttng_statedump_process_state",
		"lttng_statedump_file_descriptor",
		"lttng_statedump_block_device",
	};
	struct ktrail_session *session = channel->target.session;
	struct channel_config config = shape(state_size(size, box), true, box);
	struct channel *state;
	int error = 0;
	size_t i;

	config.is_shared = true;
	state = kt_channel_create(session, &config);
	if (IS_ERR(state))
		return PTR_ERR(state);
	for (i = 0; i < ARRAY_SIZE(names) && !error; i++)
		error = kt_channel_add_own_rule(state, names[i]);
	channel->state = state;
	kt_session_name_kernel(session);
	kt_session_put(session);
	return error;
}

static struct channel *create_channels(struct ktrail_session *session,
				       struct recorder_config *config,
				       struct box *box)
{
	bool has_state = config->explains_itself || box;
	struct channel_config events;
	struct channel *channel;
	int error;

	config->size = config->size ?:
			       box  ? RECORDER_SIZE_MAX :
				      RECORDER_SIZE_USUAL;
	error = box ? fit_into(box, &config->size) : 0;
	error = error ?:
			kt_session_make_recorder(session, box, has_state,
						 config->is_filtered);
	if (error)
		return ERR_PTR(error);

	events = shape(config->size, config->overwrite, box);
	channel = kt_channel_create(session, &events);
	if (IS_ERR(channel))
		return channel;
	/* The date is often set after the start, and the trace has only the last. */
	error = kt_channel_add_own_rule(channel, "ktrail_clock_step");
	if (!error && has_state)
		error = add_state(channel, config->size, box);
	if (error) {
		kt_session_put(session);
		return ERR_PTR(error);
	}
	channel->may_be_recorder = true;
	return channel;
}

struct channel *kt_recorder_create(struct ktrail_session *session,
				   struct recorder_config *config)
{
	struct box *box = kt_box_create(&session->uuid);
	struct channel *channel;

	if (IS_ERR(box))
		return ERR_CAST(box);
	channel = create_channels(session, config, box);
	kt_box_put(box);
	return channel;
}

/* The recorder stays as it is while this is queued. */
static u64 dumped_at_turns;

/* A reset leaves no time for a dump, so the oldest events always have one not long after them. */
static void repeat_dump(struct work_struct *work)
{
	unsigned long began = jiffies;

	if (kt_buffer_slots_half_turns(recorder->buffers.slots) !=
	    dumped_at_turns) {
		kt_session_dump(recorder->target.session);
		dumped_at_turns =
			kt_buffer_slots_half_turns(recorder->buffers.slots);
	}
	queue_delayed_work(kt_workqueue, to_delayed_work(work),
			   max_t(unsigned long, HZ / 2,
				 (jiffies - began) * TIME_PER_DUMP_TIME));
}

static DECLARE_DELAYED_WORK(dump_work, repeat_dump);

/* The new one's box begins first, so that a reset always finds one. */
static void switch_to_channel(struct channel *channel)
{
	cancel_delayed_work_sync(&dump_work);
	if (channel) {
		kref_get(&channel->target.session->kref);
		channel->may_be_recorder = false;
		recording_since = port_clock();
		dumped_at_turns = 0;
		if (channel->buffers.box)
			kt_box_begin(channel->buffers.box);
	}
	swap(recorder, channel);
	if (channel) {
		if (channel->buffers.box)
			kt_box_end(channel->buffers.box);
		kt_session_put(channel->target.session);
	}
	if (recorder && recorder->state)
		queue_delayed_work(kt_workqueue, &dump_work, HZ / 2);
}

int kt_recorder_replace(struct channel *channel)
{
	int error = -EINVAL;

	mutex_lock(&recorder_lock);
	if (channel->may_be_recorder &&
	    READ_ONCE(channel->target.session->trackers.is_running))
		error = is_claimed ? -EBUSY : 0;
	if (!error)
		switch_to_channel(channel);
	mutex_unlock(&recorder_lock);
	return error;
}

struct channel *kt_recorder_claim(void)
{
	struct channel *channel;

	mutex_lock(&recorder_lock);
	channel = is_claimed ? ERR_PTR(-EBUSY) : recorder ?: ERR_PTR(-ENOENT);
	is_claimed = recorder;
	mutex_unlock(&recorder_lock);
	return channel;
}

void kt_recorder_release(bool ends)
{
	mutex_lock(&recorder_lock);
	if (ends)
		switch_to_channel(NULL);
	is_claimed = false;
	mutex_unlock(&recorder_lock);
}

struct channel *kt_recorder_get(u64 *since)
{
	struct channel *channel;

	mutex_lock(&recorder_lock);
	channel = recorder;
	if (channel)
		kref_get(&channel->target.session->kref);
	*since = recording_since;
	mutex_unlock(&recorder_lock);
	return channel;
}
