// SPDX-License-Identifier: GPL-2.0
/* The descriptor of a channel. */
#include "src/abi/descriptors.h"

#include <linux/capability.h>
#include <linux/nospec.h>
#include <linux/perf_event.h>

static_assert(RECORDER_SIZE_USUAL == KTRAIL_RECORDER_USUAL_SIZE);

static int open_next_stream(struct channel *channel)
{
	struct metadata *metadata = channel->target.session->metadata;
	struct buffer *buffer;
	int fd;

	/* Two of the daemon's threads may be at this. */
	do {
		buffer = kt_buffer_set_find_unopened(&channel->buffers);
		fd = buffer ? kt_stream_open(buffer, metadata, false) : -ENOENT;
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
	struct ktrail_abi_event event;

	if (copy_from_user(&event, from, sizeof(event)))
		return -EFAULT;
	return kt_rule_open(&channel->target, &event, NULL, 0);
}

static const char *const context_names[] = { KTRAIL_CONTEXT_NAMES };

static_assert(ARRAY_SIZE(context_names) == KTRAIL_NR_CONTEXTS);

static int add_context(struct channel *channel, const void __user *from)
{
	struct ktrail_abi_context request;
	struct context_config config = {};

	if (copy_from_user(&request, from, sizeof(request)))
		return -EFAULT;
	if (request.kind >= KTRAIL_NR_CONTEXTS) {
		pr_notice_ratelimited("there is no context of type %u\n",
				      request.kind);
		return -EINVAL;
	}

	config.name = context_names[array_index_nospec(request.kind,
						       KTRAIL_NR_CONTEXTS)];
	if (request.kind == KTRAIL_CONTEXT_PERF_COUNTER) {
		config = (struct context_config){ request.perf.name, true,
						  request.perf.type,
						  request.perf.config };
		if (!*config.name ||
		    !memchr(config.name, '\0', sizeof(request.perf.name))) {
			pr_notice_ratelimited(
				"a perf counter needs a name of 1 to %d bytes\n",
				KTRAIL_ABI_NAME_SIZE - 1);
			return -EINVAL;
		}
		/* lttng-tools passes on no context that it does not know, but any counter. */
		if (config.perf_type == PERF_TYPE_RAW && !config.perf_config &&
		    !strcmp(config.name, KTRAIL_CGROUP_ID_COUNTER))
			config = (struct context_config){ "cgroup_id" };
	}
	return kt_channel_add_context(channel, &config);
}

static int reply_with_count(struct channel *channel, void __user *to)
{
	u64 count;

	return kt_channel_count_recorded(channel, &count) ?:
		       kt_request_reply(to, &count, sizeof(count));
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
		return kt_target_set_enabled(&channel->target,
					     request == KTRAIL_ENABLE);
	case KTRAIL_CONTEXT:
		return add_context(channel, (const void __user *)argument);
	case KTRAIL_GET_RECORDED:
		return reply_with_count(channel, (void __user *)argument);
	case KTRAIL_BECOME_RECORDER:
		return kt_recorder_replace(channel);
	default:
		return -ENOTTY;
	}
}

static __poll_t channel_poll(struct file *file, poll_table *table)
{
	struct channel *channel = file->private_data;

	poll_wait(file, &channel->buffers.arrivals, table);
	return kt_buffer_set_find_unopened(&channel->buffers) ?
		       EPOLLIN | EPOLLRDNORM :
		       0;
}

static void close_channel(void *object)
{
	struct channel *channel = object;

	kt_session_put(channel->target.session);
}

static const struct descriptor_kind channel_kind =
	DESCRIPTOR_KIND("channel", close_channel,
			.unlocked_ioctl = channel_ioctl, .poll = channel_poll);

/* The read timer needs nothing: a reader is woken as soon as a packet closes. */
int kt_channel_open(struct ktrail_session *session,
		    const struct ktrail_abi_channel *settings)
{
	const struct channel_config config = {
		.subbuf_size = settings->subbuf_size,
		.nr_subbufs = settings->nr_subbufs,
		.switch_timer_us = settings->switch_timer_us,
		.overwrite = settings->overwrite,
		.is_fixed = kt_daemon_is_2_16(),
	};

	if (settings->output > KTRAIL_OUTPUT_MMAP)
		return -EINVAL;
	return NEW_FD(&channel_kind, kt_channel_create(session, &config));
}

static struct channel *make_recorder(struct ktrail_session *session,
				     struct ktrail_abi_recorder __user *both)
{
	struct recorder_config config = { .overwrite = true,
					  .explains_itself = true };
	struct ktrail_abi_recorder request;
	struct channel *channel;

	if (copy_from_user(&request, both, sizeof(request)))
		return ERR_PTR(-EFAULT);
	if (request.unused || request.size > RECORDER_SIZE_MAX)
		return ERR_PTR(-EINVAL);
	if (request.size)
		config.size = 1ULL << fls64(max_t(u64, request.size,
						  RECORDER_SIZE_MIN) -
					    1);
	config.is_filtered = request.is_filtered;

	channel = kt_recorder_create(session, &config);
	if (IS_ERR(channel) || !put_user(config.size, &both->size))
		return channel;
	kt_session_put(session);
	return ERR_PTR(-EFAULT);
}

int kt_recorder_channel_open(struct ktrail_session *session, void __user *both)
{
	return capable(CAP_SYS_ADMIN) ?
		       NEW_FD(&channel_kind, make_recorder(session, both)) :
		       -EPERM;
}
