// SPDX-License-Identifier: GPL-2.0
#include "src/channel.h"

#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "src/buffers/stream.h"
#include "src/daemon.h"
#include "src/request.h"
#include "src/rules/routing.h"
#include "src/rules/rule.h"

static int open_next_stream(struct channel *channel)
{
	struct buffer *buffer;
	int fd;

	/* Two of the daemon's threads may be at this. */
	do {
		buffer = buffer_set_find_unopened(&channel->buffers);
		fd = buffer ?
			     data_stream_open(buffer,
					      channel->target.session->metadata,
					      false) :
			     -ENOENT;
	} while (fd == -EBUSY);

	/* The daemon takes any error for the end of the list, and says nothing. */
	if (fd < 0 && buffer)
		pr_warn_ratelimited(
			"cannot open a stream (error %d): the trace will lack CPU %u\n",
			fd, buffer->ring->identity.cpu_id);

	return fd;
}

static int add_rule(struct channel *channel, const void __user *from)
{
	struct ktrail_abi_event description;

	if (copy_from_user(&description, from, sizeof(description)))
		return -EFAULT;

	kref_get(&channel->target.session->kref);
	return rule_open(&channel->target, &description, NULL);
}

static int add_context(struct channel *channel, const void __user *from)
{
	struct ktrail_abi_context request;
	int error = -EPERM;

	if (copy_from_user(&request, from, sizeof(request)))
		return -EFAULT;

	mutex_lock(channel->target.setup_lock);
	if (!channel->target.session->has_started)
		error = context_set_add(&channel->contexts, &request);
	mutex_unlock(channel->target.setup_lock);
	return error;
}

static long channel_ioctl(struct file *file, unsigned int request,
			  unsigned long argument)
{
	struct channel *channel = file->private_data;

	switch (request) {
	case KTRAIL_STREAM:
		return open_next_stream(channel);
	case KTRAIL_EVENT:
		return add_rule(channel, (const void __user *)argument);
	case KTRAIL_ENABLE:
	case KTRAIL_DISABLE:
		return route_set_enabled(&channel->target,
					 request == KTRAIL_ENABLE);
	case KTRAIL_CONTEXT:
		return add_context(channel, (const void __user *)argument);
	default:
		return -ENOTTY;
	}
}

static __poll_t channel_poll(struct file *file, poll_table *table)
{
	struct channel *channel = file->private_data;

	poll_wait(file, &channel->buffers.arrivals, table);
	if (buffer_set_find_unopened(&channel->buffers))
		return EPOLLIN | EPOLLRDNORM;
	return 0;
}

static int channel_release(struct inode *inode, struct file *file)
{
	struct channel *channel = file->private_data;

	session_put(channel->target.session);
	return 0;
}

static const struct file_operations channel_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = channel_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.poll = channel_poll,
	.release = channel_release,
};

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
	if (!contexts->is_variable)
		sink->unfiltered_way = sink->contexts ? SINK_WITH_CONTEXTS :
							SINK_PLAIN;

	error = metadata_declare_event(sink->session->metadata,
				       channel->buffers.config.stream_id,
				       sink->header.id, sink->event->name,
				       &sink->event->payload);
	channel->next_event_id += !error;
	return error;
}

/* Events that come later and find no short id take extended headers. */
static enum ctf_header_form choose_header_form(struct channel *channel)
{
	struct ktrail_event *wanted[CTF_COMPACT_ESCAPE - 1];
	size_t i, nr_wanted = 0;
	struct rule *rule;

	list_for_each_entry(rule, &channel->target.rules, node) {
		struct ktrail_event *event = NULL;

		while (rule->is_enabled &&
		       (event = rule_next_match(rule, event))) {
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
	error = metadata_declare_stream(
		target->session->metadata, channel->buffers.config.stream_id,
		channel->header_form,
		contexts->max_size ? &contexts->type : NULL);
	channel->is_declared = !error;
	return error;
}

static void on_start(struct target *target)
{
	buffer_set_started(&to_channel(target)->buffers);
}

static void on_stop(struct target *target)
{
	buffer_set_stopped(&to_channel(target)->buffers);
}

static void destroy_channel(struct target *target)
{
	struct channel *channel = to_channel(target);

	context_set_destroy(&channel->contexts);
	buffer_set_destroy(&channel->buffers);
	kfree(channel);
}

static const struct target_ops channel_ops = {
	.prepare_sink = prepare_sink,
	.declare = declare_stream,
	.started = on_start,
	.stopped = on_stop,
	.destroy = destroy_channel,
	.put = session_put_target,
};

/* The read timer needs nothing: a reader is woken as soon as a packet closes. */
struct channel *channel_create(struct ktrail_session *session,
			       const struct ktrail_abi_channel *settings)
{
	struct ring_config config = {
		.slot_size = settings->subbuf_size,
		.nr_slots = settings->nr_subbufs,
		.page_size = PAGE_SIZE,
		.overwrite = settings->overwrite,
		.uuid = session->uuid.b,
	};
	struct channel *channel;
	int error;

	if (settings->output > KTRAIL_OUTPUT_MMAP)
		return ERR_PTR(-EINVAL);
	if (!kt_ring_config_is_valid(&config)) {
		pr_notice_ratelimited(
			"refusing %llu sub-buffers of %llu bytes: both must be powers of two, the count 1 (2 to overwrite) to %llu, the size %lu to %llu\n",
			config.nr_slots, config.slot_size, RING_MAX_SLOTS,
			PAGE_SIZE, RING_MAX_SLOT_SIZE);
		return ERR_PTR(-EINVAL);
	}

	channel = kzalloc(sizeof(*channel), GFP_KERNEL);
	if (!channel)
		return ERR_PTR(-ENOMEM);

	config.stream_id = atomic_fetch_inc(&session->next_stream_id);
	error = buffer_set_init(&channel->buffers, &config,
				settings->switch_timer_us, daemon_is_fragile());
	if (error) {
		kfree(channel);
		return ERR_PTR(error);
	}

	target_init(&channel->target, &channel_ops, session,
		    &session->setup_lock);
	channel->target.is_enabled = true;
	return channel;
}

int channel_open(struct ktrail_session *session,
		 const struct ktrail_abi_channel *settings)
{
	/* Large buffers take a while, so other sessions are not locked out. */
	struct channel *channel = channel_create(session, settings);
	int fd = -EINVAL;

	if (IS_ERR(channel))
		return PTR_ERR(channel);

	kref_get(&session->kref);
	mutex_lock(&session->setup_lock);
	if (!session->has_started)
		fd = request_new_fd("[ktrail channel]", &channel_fops, channel);
	if (fd >= 0)
		list_add_tail(&channel->target.session_node, &session->targets);
	mutex_unlock(&session->setup_lock);

	if (fd < 0) {
		destroy_channel(&channel->target);
		session_put(session);
	}
	return fd;
}
