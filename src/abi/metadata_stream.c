// SPDX-License-Identifier: GPL-2.0
/* A metadata stream: a cursor that cuts the text into packets, by mmap. */
#include "src/abi/descriptors.h"

#include <linux/sizes.h>
#include <linux/vmalloc.h>

#define WINDOW_SIZE SZ_256K
#define CATCH_UP_TIMEOUT (120 * HZ)
#define METADATA_MAGIC 0x75D11D57

/**
 * struct metadata_stream - one reader's place; the metadata's lock covers it
 * @metadata: what it reads
 * @window: the held packet
 * @generation: of the text that @cursor points into
 * @cursor: all before it is consumed
 * @held_size: the bytes of text in the held packet, or 0
 * @held_generation: of that text
 * @held_is_stale: the cursor was rewound, so a put must not move it
 * @was_polled: its reader has begun to wait for text
 * @opener: the process that opened it, and that may have passed it on
 */
struct metadata_stream {
	struct metadata *metadata;
	struct ktrail_abi_metadata_packet *window;
	u32 generation;
	size_t cursor;
	size_t held_size;
	u32 held_generation;
	bool held_is_stale;
	bool was_polled;
	pid_t opener;
};

static void rewind_stream(struct metadata_stream *stream)
{
	stream->generation = stream->metadata->text.generation;
	stream->cursor = 0;
	stream->held_is_stale = true;
}

static void lock_stream(struct metadata_stream *stream)
{
	mutex_lock(&stream->metadata->lock);
	if (stream->generation != stream->metadata->text.generation)
		rewind_stream(stream);
}

static size_t pending(const struct metadata_stream *stream)
{
	return stream->metadata->text.size - stream->cursor;
}

/* Returns 0 if there is nothing to wait for, -EAGAIN to wait, else -ETIME. */
static int catch_up_state(struct metadata *metadata)
{
	const struct metadata_stream *stream = metadata->first_stream;

	lockdep_assert_held(&metadata->lock);
	/* A program that opens its own streams may be reading them in turn. */
	if (!stream || stream->opener == task_tgid_nr(current) ||
	    (stream->generation == metadata->text.generation &&
	     !pending(stream)))
		return 0;

	/* The consumer stays in the queue, by epoll, until it gives up. */
	if (stream->was_polled && !wq_has_sleeper(&metadata->readers))
		return -ETIME;
	return time_in_range(jiffies, metadata->changed_at,
			     metadata->changed_at + CATCH_UP_TIMEOUT) ?
		       -EAGAIN :
		       -ETIME;
}

void kt_metadata_stream_catch_up(struct metadata *metadata)
{
	int state;

	/* Nothing signals that a consumer has given up, hence the timeout. */
	do {
		mutex_lock(&metadata->lock);
		state = catch_up_state(metadata);
		if (state == -EAGAIN)
			reinit_completion(&metadata->progress);
		mutex_unlock(&metadata->lock);
	} while (state == -EAGAIN &&
		 wait_for_completion_killable_timeout(&metadata->progress,
						      HZ / 10) >= 0);

	if (state == -ETIME)
		pr_warn_ratelimited(
			"the consumer has stopped writing a session's metadata, so the chunk that ends now lacks some: copy the next chunk's file over it\n");
}

static size_t held_packet_size(const struct metadata_stream *stream)
{
	return sizeof(struct ktrail_abi_metadata_packet) + stream->held_size;
}

static int get_packet(struct metadata_stream *stream)
{
	struct ktrail_abi_metadata_packet *packet = stream->window;
	struct text *text = &stream->metadata->text;

	if (stream->held_size)
		return -EBUSY;
	if (!pending(stream))
		return stream->metadata->is_final ? -ENODATA : -EAGAIN;

	stream->held_size =
		min_t(size_t, pending(stream), WINDOW_SIZE - sizeof(*packet));
	stream->held_generation = stream->generation;
	stream->held_is_stale = false;

	*packet = (struct ktrail_abi_metadata_packet){
		.magic = METADATA_MAGIC,
		.content_size = held_packet_size(stream) * 8,
		.packet_size = held_packet_size(stream) * 8,
		.major = stream->metadata->language->major,
		.minor = stream->metadata->language->minor,
	};
	export_uuid(packet->uuid, &text->trace_uuid);
	kt_text_read(text, stream->cursor, packet->text, stream->held_size);
	return 0;
}

static int put_packet(struct metadata_stream *stream, bool consume)
{
	if (!stream->held_size)
		return -EINVAL;
	if (consume && !stream->held_is_stale) {
		stream->cursor += stream->held_size;
		stream->metadata->changed_at = jiffies;
		complete_all(&stream->metadata->progress);
	}
	stream->held_size = 0;
	return 0;
}

/* With the lock held. A request that has a result leaves it in @value. */
static int serve(struct metadata_stream *stream, unsigned int request,
		 u64 *value)
{
	int unless_held = stream->held_size ? 0 : -EINVAL;
	int error;

	switch (request) {
	case KTRAIL_GET_NEXT:
	case KTRAIL_GET_NEXT_METADATA_CHECK:
		error = get_packet(stream);
		/* Only whole declarations are committed. */
		*value = stream->held_size == pending(stream);
		return error;
	case KTRAIL_PUT_SUBBUF:
		return put_packet(stream, false);
	case KTRAIL_PUT_NEXT:
		return put_packet(stream, true);
	case KTRAIL_FLUSH:
		return 0;
	case KTRAIL_METADATA_REWIND:
		rewind_stream(stream);
		stream->metadata->changed_at = jiffies;
		wake_up_all(&stream->metadata->readers);
		return 0;
	case KTRAIL_SNAPSHOT:
		/* Any other error makes a live consumer drop a data stream. */
		return pending(stream) ? 0 : -EAGAIN;
	case KTRAIL_GET_CONSUMED:
	case KTRAIL_GET_PRODUCED:
		/* If these differ, lttng-tools never finishes a rotation. */
		*value = 0;
		return 0;
	case KTRAIL_GET_MAX_SUBBUF_SIZE:
	case KTRAIL_GET_MMAP_LEN:
		*value = WINDOW_SIZE;
		return 0;
	case KTRAIL_GET_MMAP_READ_OFFSET:
		*value = 0;
		return unless_held;
	case KTRAIL_GET_SUBBUF_SIZE:
	case KTRAIL_GET_PADDED_SUBBUF_SIZE:
		*value = held_packet_size(stream);
		return unless_held;
	case KTRAIL_GET_METADATA_VERSION:
		*value = stream->held_size ? stream->held_generation :
					     stream->generation;
		return 0;
	default:
		return -ENOTTY;
	}
}

static int lock_and_serve(struct metadata_stream *stream, unsigned int request,
			  u64 *value)
{
	int error;

	lock_stream(stream);
	error = serve(stream, request, value);
	mutex_unlock(&stream->metadata->lock);
	return error;
}

static long metadata_stream_ioctl(struct file *file, unsigned int request,
				  unsigned long argument)
{
	struct metadata_stream *stream = file->private_data;
	u64 value = 0;
	int error;

	error = lock_and_serve(stream, kt_request_as_native(request), &value);
	if (error || _IOC_DIR(request) != _IOC_READ)
		return error;
	if (request != KTRAIL_GET_NEXT_METADATA_CHECK)
		return kt_request_put_number(request, argument, value);

	/* The consumer probes for this request with a null pointer. */
	error = put_user((u8)value, (u8 __user *)argument);
	if (error)
		lock_and_serve(stream, KTRAIL_PUT_SUBBUF, &value);
	return error;
}

static __poll_t metadata_stream_poll(struct file *file, poll_table *table)
{
	struct metadata_stream *stream = file->private_data;
	__poll_t events = 0;

	poll_wait(file, &stream->metadata->readers, table);

	lock_stream(stream);
	stream->was_polled = true;
	if (pending(stream))
		events |= EPOLLIN;
	if (stream->metadata->is_final)
		events |= EPOLLHUP;
	mutex_unlock(&stream->metadata->lock);
	return events;
}

static int metadata_stream_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct metadata_stream *stream = file->private_data;

	return kt_request_map(vma, stream->window, WINDOW_SIZE);
}

static struct metadata_stream *make_stream(struct metadata *metadata)
{
	struct metadata_stream *stream = kzalloc(sizeof(*stream), GFP_KERNEL);

	if (!stream)
		return ERR_PTR(-ENOMEM);
	stream->window = xchg(&metadata->spare_window, NULL) ?:
				 vmalloc_user(WINDOW_SIZE);
	if (!stream->window) {
		kfree(stream);
		return ERR_PTR(-ENOMEM);
	}
	kref_get(&metadata->kref);
	stream->metadata = metadata;
	stream->opener = task_tgid_nr(current);

	mutex_lock(&metadata->lock);
	metadata->first_stream = metadata->first_stream ?: stream;
	mutex_unlock(&metadata->lock);
	return stream;
}

static void close_stream(void *object)
{
	struct metadata_stream *stream = object;
	struct metadata *metadata = stream->metadata;

	mutex_lock(&metadata->lock);
	if (metadata->first_stream == stream)
		metadata->first_stream = NULL;
	complete_all(&metadata->progress);
	mutex_unlock(&metadata->lock);

	/*
	 * Each snapshot opens a stream. The window is kept for the next, since freeing
	 * such memory ends in a TLB flush that interrupts isolated CPUs too.
	 */
	vfree(xchg(&metadata->spare_window, stream->window));
	kt_metadata_put(metadata);
	kfree(stream);
}

static const struct descriptor_kind stream_kind = DESCRIPTOR_KIND(
	"metadata stream", close_stream,
	.unlocked_ioctl = metadata_stream_ioctl, .poll = metadata_stream_poll,
	.mmap = metadata_stream_mmap);

int kt_metadata_stream_open(struct metadata *metadata)
{
	return NEW_FD(&stream_kind, make_stream(metadata));
}
