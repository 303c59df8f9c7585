// SPDX-License-Identifier: GPL-2.0
#include "src/core/channel.h"

#include <linux/slab.h>

#include "src/core/rules/rules.h"

static struct channel *to_channel(struct target *target)
{
	return container_of(target, struct channel, target);
}

/* The declaration is in the metadata before any event can have its id. */
static int prepare_sink(struct sink *sink)
{
	struct channel *channel = to_channel(sink->target);
	const struct context_set *contexts = &channel->contexts;
	int error;

	sink->slots = channel->buffers.slots;
	ctf_event_header_init(&sink->header, channel->header_form,
			      channel->next_event_id);
	sink->room = ring_payload_max(channel->buffers.config.slot_size,
				      &sink->header) -
		     contexts->max_size;

	sink->contexts = contexts->max_size ? contexts : NULL;
	/* Only its payload tells whether a hit in another task concerns a family. */
	if (!contexts->is_variable &&
	    !(sink->trackers->family && sink->event->concern))
		sink->unfiltered_delivery =
			sink->contexts ? DELIVER_WITH_CONTEXTS : DELIVER_DIRECT;

	error = kt_metadata_declare_event(sink->target->session->metadata,
					  channel->buffers.config.stream_id,
					  sink->header.id,
					  sink->event->names.name,
					  &sink->event->payload);
	channel->next_event_id += !error;
	return error;
}

/* Events that come later and find no short id take extended headers. */
static enum ctf_header_form choose_header_form(struct channel *channel)
{
	struct ktrail_event *wanted[CTF_COMPACT_ESCAPE - 1];
	size_t i, nr_wanted = 0;
	struct ktrail_event *event;
	struct rule *rule;

	list_for_each_entry(rule, &channel->target.rules, node) {
		if (!rule->is_enabled)
			continue;
		for_each_selected(event, &rule->selection) {
			for (i = 0; i < nr_wanted && wanted[i] != event; i++)
				;
			if (i == ARRAY_SIZE(wanted))
				return CTF_HEADER_LARGE;
			if (i == nr_wanted)
				wanted[nr_wanted++] = event;
		}
		cond_resched();
	}
	return CTF_HEADER_COMPACT;
}

static int declare_stream(struct target *target)
{
	struct channel *channel = to_channel(target);
	const struct context_set *contexts = &channel->contexts;
	int error;

	if (channel->is_declared)
		return 0;

	channel->header_form = choose_header_form(channel);
	error = kt_metadata_declare_stream(
		target->session->metadata, channel->buffers.config.stream_id,
		channel->header_form,
		contexts->max_size ? &contexts->type : NULL);
	channel->is_declared = !error;
	return error;
}

/* The events that meet a need. Their rules last as long as the channel. */
static const struct companion {
	enum ktrail_need need;
	const char *name;
} companions[] = {
	{ KTRAIL_NEEDS_MAPPINGS, "ktrail_mapping" },
	{ KTRAIL_NEEDS_MAPPINGS, "ktrail_mapping_fork" },
	{ KTRAIL_NEEDS_CGROUPS, "ktrail_cgroup" },
};

int kt_channel_add_own_rule(struct channel *channel, const char *name)
{
	const struct rule_config config = { name, PATTERN_TRACEPOINT };
	struct rule *rule = kt_rule_create(&channel->target, &config);
	int error;

	if (IS_ERR(rule))
		return PTR_ERR(rule);
	error = kt_rule_set_enabled(rule, true);
	if (error)
		kt_rule_close(rule);
	return error;
}

static int accompany(struct target *target, unsigned int needs)
{
	unsigned long *added = &to_channel(target)->companions;
	unsigned int i;
	int error;

	for (i = 0; i < ARRAY_SIZE(companions); i++) {
		if (!(needs & companions[i].need) || test_and_set_bit(i, added))
			continue;
		error = kt_channel_add_own_rule(to_channel(target),
						companions[i].name);
		if (error) {
			clear_bit(i, added);
			return error;
		}
	}
	if (needs & KTRAIL_NEEDS_KERNEL_NAMES)
		kt_session_name_kernel(target->session);
	return 0;
}

u64 ktrail_event_half_turns(const struct ktrail_event *event)
{
	const struct sink *sink;
	u64 sum = 0;

	rcu_read_lock();
	hlist_for_each_entry_rcu(sink, &event->sinks, node)
		sum += sink->slots ? kt_buffer_slots_half_turns(sink->slots) :
				     0;
	rcu_read_unlock();
	return sum;
}

static void on_start(struct target *target)
{
	kt_buffer_set_started(&to_channel(target)->buffers);
}

static void on_stop(struct target *target)
{
	kt_buffer_set_stopped(&to_channel(target)->buffers);
}

static void destroy_channel(struct target *target)
{
	struct channel *channel = to_channel(target);

	kt_context_set_destroy(&channel->contexts);
	kt_buffer_set_destroy(&channel->buffers);
	kfree(channel);
}

static const struct target_ops channel_ops = {
	.prepare_sink = prepare_sink,
	.accompany = accompany,
	.declare = declare_stream,
	.started = on_start,
	.stopped = on_stop,
	.destroy = destroy_channel,
};

struct channel *kt_channel_create(struct ktrail_session *session,
				  const struct channel_config *config)
{
	struct ring_config ring = {
		.slot_size = config->subbuf_size,
		.nr_slots = config->nr_subbufs,
		.page_size = PAGE_SIZE,
		.overwrite = config->overwrite,
		.uuid = session->uuid.b,
	};
	struct channel *channel;
	int error;

	if (!kt_ring_config_is_valid(&ring)) {
		pr_notice_ratelimited(
			"refusing %llu sub-buffers of %llu bytes: both must be powers of two, the count 1 (2 to overwrite) to %llu, the size %lu to %llu\n",
			ring.nr_slots, ring.slot_size, RING_MAX_SLOTS,
			PAGE_SIZE, RING_MAX_SLOT_SIZE);
		return ERR_PTR(-EINVAL);
	}

	channel = kzalloc(sizeof(*channel), GFP_KERNEL);
	if (!channel)
		return ERR_PTR(-ENOMEM);

	channel->buffers.is_shared = config->is_shared;
	channel->buffers.box = config->box;
	/* Large buffers take a while, so no lock is held for this. */
	ring.stream_id = atomic_fetch_inc(&session->next_stream_id);
	error = kt_buffer_set_init(&channel->buffers, &ring,
				   config->switch_timer_us, config->is_fixed);
	if (error) {
		kfree(channel);
		return ERR_PTR(error);
	}

	channel->target.is_enabled = true;
	error = kt_session_add_target(session, &channel->target, &channel_ops);
	return error ? ERR_PTR(error) : channel;
}

int kt_channel_add_context(struct channel *channel,
			   const struct context_config *config)
{
	struct target *target = &channel->target;
	int error = -EPERM;

	/* First, since a context cannot be taken back. */
	if (!READ_ONCE(target->session->has_started))
		error = accompany(target, kt_context_needs(config));
	if (error)
		return error;

	mutex_lock(target->setup_lock);
	error = target->session->has_started ?
			-EPERM :
			kt_context_set_add(&channel->contexts, config);
	mutex_unlock(target->setup_lock);
	return error;
}

int kt_channel_count_recorded(struct channel *channel, u64 *count)
{
	unsigned int cpu;

	if (!READ_ONCE(channel->contexts.max_size))
		return -EINVAL;
	*count = 0;
	for_each_possible_cpu(cpu)
		*count += local64_read(&per_cpu_ptr(channel->buffers.slots, cpu)
						->nr_with_contexts);
	return 0;
}
