// SPDX-License-Identifier: GPL-2.0
/* The recorder's status, and the descriptors of its trace and of an earlier boot's. */
#include "src/abi/descriptors.h"

#include <linux/capability.h>
#include <linux/nospec.h>

#include <ktrail/boot.h>

#include "lib/ring/reader.h"
#include "src/base/clock.h"

/* Only the one descriptor that has the claim touches each. */
static bool recorder_is_saved, previous_is_saved;

static int open_stream_of(struct channel *channel, unsigned long cpu)
{
	struct buffer *buffer;

	if (cpu >= nr_cpu_ids)
		return -ERANGE;
	cpu = array_index_nospec(cpu, nr_cpu_ids);
	buffer = cpu_possible(cpu) ? kt_buffer_set_get(&channel->buffers, cpu) :
				     NULL;
	if (!buffer)
		return -ENOENT;
	return kt_stream_open(buffer, channel->target.session->metadata, true);
}

static long boot_ioctl(struct file *file, unsigned int request,
		       unsigned long argument)
{
	struct channel *channel = file->private_data;
	struct ktrail_session *session = channel->target.session;

	switch (request) {
	case KTRAIL_BOOT_STREAM:
		return open_stream_of(channel, argument);
	case KTRAIL_BOOT_DUMP_STATE:
		return channel->state ? kt_session_dump(session) : -ENOENT;
	case KTRAIL_BOOT_STATE_STREAM:
		return channel->state ? open_stream_of(channel->state,
						       SHARED_BUFFER_CPU) :
					-ENOENT;
	case KTRAIL_BOOT_METADATA:
		/* A machine often learns its name and the date only after the start. */
		return kt_session_regenerate_metadata(session) ?:
			       kt_metadata_stream_open(session->metadata);
	case KTRAIL_BOOT_END:
		WRITE_ONCE(recorder_is_saved, true);
		return 0;
	default:
		return -ENOTTY;
	}
}

static void close_boot(void *channel)
{
	bool ends = recorder_is_saved;

	recorder_is_saved = false;
	kt_recorder_release(ends);
}

static const struct descriptor_kind boot_kind =
	DESCRIPTOR_KIND("boot", close_boot, .unlocked_ioctl = boot_ioctl);

int kt_boot_open(void)
{
	return NEW_FD(&boot_kind, kt_recorder_claim());
}

static ssize_t previous_read(struct file *file, char __user *to, size_t size,
			     loff_t *position)
{
	const struct reserved_memory *half = file->private_data;

	return simple_read_from_buffer(to, size, position, half->base,
				       half->size);
}

static long previous_ioctl(struct file *file, unsigned int request,
			   unsigned long argument)
{
	if (request != KTRAIL_PREVIOUS_END)
		return -ENOTTY;
	WRITE_ONCE(previous_is_saved, true);
	return 0;
}

static void close_previous(void *half)
{
	bool is_saved = previous_is_saved;

	previous_is_saved = false;
	kt_previous_release(is_saved);
}

static const struct descriptor_kind previous_kind =
	DESCRIPTOR_KIND("previous", close_previous, .read = previous_read,
			.unlocked_ioctl = previous_ioctl);

int kt_previous_open(void)
{
	return capable(CAP_SYS_ADMIN) ?
		       NEW_FD(&previous_kind, kt_previous_claim()) :
		       -EPERM;
}

/* A ring that discards has all from the start, up to when it was full. */
static u64 history_of(struct ring *ring, u64 since, u64 now)
{
	struct ring_span span = kt_ring_sample(ring);
	struct ring_extent extent;

	if (span.oldest) {
		kt_ring_peek(ring, span.oldest, &extent);
		since = max(since, extent.begin_time);
	} else if (!ring->overwrite && span.head > ring->data_mask) {
		now = local64_read(&ring->last_time);
	}
	return now - min(now, since);
}

static void describe_buffers(struct ktrail_abi_status *status,
			     struct channel *channel, u64 since)
{
	const struct ring_config *config = &channel->buffers.config;
	u64 now = port_clock();
	unsigned int cpu;

	status->size = config->slot_size * config->nr_slots;
	status->overwrites = config->overwrite;
	status->is_reserved = !!channel->buffers.box;
	status->frequency = kt_clock_describe(0).frequency;
	status->history = status->age = now - min(now, since);
	for_each_possible_cpu(cpu) {
		struct buffer *buffer =
			kt_buffer_set_get(&channel->buffers, cpu);

		status->discarded += local64_read(
			&per_cpu_ptr(channel->buffers.slots, cpu)->missed);
		if (!buffer)
			continue;
		status->total_size += status->size;
		status->discarded += local64_read(&buffer->ring->discarded);
		status->history = min(status->history,
				      history_of(buffer->ring, since, now));
	}
	if (channel->state) {
		config = &channel->state->buffers.config;
		status->total_size += config->slot_size * config->nr_slots;
	}
}

static void describe_rules(struct ktrail_abi_status *status,
			   struct channel *channel)
{
	const struct rule *rule;
	size_t length = 0;

	mutex_lock(&kt_lock);
	strscpy(status->name, channel->target.session->title.name,
		sizeof(status->name));
	list_for_each_entry(rule, &channel->target.rules, node) {
		const struct pattern *pattern = &rule->selection.pattern;
		bool is_bare_call = !(pattern->kinds & PATTERN_TRACEPOINT) &&
				    !strchr(pattern->text, ':');

		if (rule->is_enabled)
			length += scnprintf(status->patterns + length,
					    sizeof(status->patterns) - length,
					    "%s%s\n",
					    is_bare_call ? "syscalls:" : "",
					    pattern->text);
	}
	mutex_unlock(&kt_lock);
}

int kt_status_reply(void __user *to)
{
	struct ktrail_abi_status *status = kzalloc(sizeof(*status), GFP_KERNEL);
	struct boxes_status boxes = kt_boxes_status();
	struct channel *channel;
	u64 since;
	int error;

	if (!status)
		return -ENOMEM;
	status->reserved_size = boxes.size;
	status->has_previous = boxes.has_previous;
	status->previous_ending = boxes.ending;
	strscpy(status->refusal, boxes.refusal ?: "", sizeof(status->refusal));

	channel = kt_recorder_get(&since);
	if (channel) {
		status->is_running = true;
		ktrail_catch_up();
		describe_buffers(status, channel, since);
		describe_rules(status, channel);
		kt_session_put(channel->target.session);
	}
	error = kt_request_reply(to, status, sizeof(*status));
	kfree(status);
	return error;
}
