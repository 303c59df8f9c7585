// SPDX-License-Identifier: GPL-2.0
/* A data stream: one buffer's packets, by mmap or splice. */
#include "src/abi/descriptors.h"

#include <linux/compat.h>
#include <linux/uio.h>

#include "lib/ring/reader.h"
#include "src/base/compat/compat.h"

struct stream {
	struct buffer *buffer;
	struct metadata *metadata;
	/*
	 * Covers the members below, and is taken before the buffer's lock. Only this one
	 * is held during a copy to the caller: a stop and CPU hotplug need the buffer's.
	 */
	struct mutex lock;
	/* No packet is held while its bytes are NULL. */
	struct ring_packet held;
	struct ring_span sampled;
	/* Where the next snapshot ends, or 0 for at the open packet. */
	u64 end;
	/* The last packet of that snapshot, or of the one being read. */
	struct ring_tail tail;
	bool has_tail;
	bool holds_tail;
	bool leaves_packet_open;
	/* The live timer asks for the time before it flushes. */
	bool is_live_tick;
};

static void lock_stream_and_ring(struct stream *stream)
{
	mutex_lock(&stream->lock);
	mutex_lock(&stream->buffer->lock);
}

static void unlock_stream_and_ring(struct stream *stream)
{
	mutex_unlock(&stream->buffer->lock);
	mutex_unlock(&stream->lock);
}

/* Check this before looking for a packet, or the last one could be missed. */
static bool is_final(const struct stream *stream)
{
	/* Pairs with kt_buffer_finalize(). */
	return smp_load_acquire(&stream->buffer->is_final);
}

static int snapshot(struct stream *stream)
{
	struct ring *ring = stream->buffer->ring;
	int nothing = is_final(stream) ? -ENODATA : -EAGAIN;
	bool is_empty;

	/* Drop a stale tail. A streaming consumer would wait for that packet for ever. */
	if (stream->has_tail && (!stream->end || stream->buffer->is_streamed)) {
		stream->has_tail = false;
		stream->end = 0;
	}

	stream->sampled = kt_ring_sample(ring);
	if (stream->end) {
		/* Leave out packets closed since: they would be saved before the end packet. */
		stream->sampled.head = stream->end;
		stream->sampled.oldest =
			min(stream->sampled.oldest, stream->end);
		stream->end = 0;
		return 0;
	}
	stream->sampled.head = ring_packet_start(ring, stream->sampled.head);
	is_empty = stream->sampled.oldest >= stream->sampled.head;

	/*
	 * A consumer that streams adds the span to the number of its last packet,
	 * to know where to rotate. Overwritten packets have numbers too.
	 */
	if (stream->buffer->is_streamed)
		stream->sampled.oldest = atomic64_read(&ring->consumed);
	return is_empty ? nothing : 0;
}

/* Holds the packet at @start, or the oldest if that is NULL. */
static int get_packet(struct stream *stream, const u64 *start)
{
	struct ring *ring = stream->buffer->ring;
	int nothing = is_final(stream) ? -ENODATA : -EAGAIN;

	if (stream->held.bytes)
		return -EBUSY;
	stream->holds_tail = start && stream->has_tail &&
			     *start == stream->tail.start;
	if (stream->holds_tail)
		return kt_ring_get_tail(ring, &stream->tail, &stream->held) ?
			       0 :
			       nothing;
	if (start)
		return kt_ring_get(ring, *start, &stream->held) ? 0 : nothing;
	return kt_ring_get_oldest(ring, &stream->held) ? 0 : nothing;
}

static int put_packet(struct stream *stream, bool consume)
{
	if (!stream->held.bytes)
		return -EINVAL;
	if (consume && !stream->holds_tail) {
		stream->buffer->reported = stream->held.bytes->events_discarded;
		kt_ring_consume(stream->buffer->ring, &stream->held);
	}
	stream->held.bytes = NULL;
	return 0;
}

static int clear(struct stream *stream)
{
	/* The held packet's slot would go back to the writers. */
	if (stream->held.bytes)
		return -EBUSY;
	kt_ring_clear(stream->buffer->ring);
	stream->has_tail = false;
	stream->end = 0;
	return 0;
}

static int stream_command(struct stream *stream, unsigned int request)
{
	switch (request) {
	case KTRAIL_SNAPSHOT:
		return snapshot(stream);
	case KTRAIL_SAMPLE_POSITIONS:
		stream->sampled = kt_ring_sample(stream->buffer->ring);
		return 0;
	case KTRAIL_GET_NEXT:
		return get_packet(stream, NULL);
	case KTRAIL_PUT_SUBBUF:
		return put_packet(stream, false);
	case KTRAIL_PUT_NEXT:
		return put_packet(stream, true);
	case KTRAIL_CLEAR:
		return clear(stream);
	default:
		return -ENOTTY;
	}
}

static int packet_query(const struct stream *stream, unsigned int request,
			u64 *value)
{
	static const struct ctf_packet_header none;
	const struct ctf_packet_header *header = stream->held.bytes ?: &none;

	switch (request) {
	case KTRAIL_GET_SUBBUF_SIZE:
	case KTRAIL_GET_PADDED_SUBBUF_SIZE:
		*value = stream->held.size;
		break;
	case KTRAIL_GET_MMAP_READ_OFFSET:
		*value = (unsigned long)header -
			 (unsigned long)kt_ring_view(stream->buffer->ring);
		break;
	case KTRAIL_GET_TIMESTAMP_BEGIN:
		*value = header->timestamp_begin;
		break;
	case KTRAIL_GET_TIMESTAMP_END:
		*value = header->timestamp_end;
		break;
	case KTRAIL_GET_EVENTS_DISCARDED:
		*value = header->events_discarded;
		break;
	case KTRAIL_GET_CONTENT_SIZE:
		*value = header->content_size;
		break;
	case KTRAIL_GET_PACKET_SIZE:
		*value = header->packet_size;
		break;
	case KTRAIL_GET_SEQ_NUM:
		*value = header->packet_seq_num;
		break;
	default:
		return -ENOTTY;
	}
	return stream->held.bytes ? 0 : -EINVAL;
}

static int stream_query(const struct stream *stream, unsigned int request,
			u64 *value)
{
	struct ring *ring = stream->buffer->ring;

	switch (request) {
	case KTRAIL_GET_CONSUMED:
		*value = stream->sampled.oldest;
		return 0;
	case KTRAIL_GET_PRODUCED:
		*value = stream->sampled.head;
		return 0;
	case KTRAIL_GET_MAX_SUBBUF_SIZE:
		*value = ring->slot_mask + 1;
		return 0;
	case KTRAIL_GET_MMAP_LEN:
		*value = kt_ring_view_size(ring);
		return in_compat_syscall() && *value > INT_MAX ? -EFBIG : 0;
	case KTRAIL_GET_STREAM_ID:
		*value = ring->identity.stream_id;
		return 0;
	case KTRAIL_GET_INSTANCE_ID:
		*value = ring->identity.stream_instance_id;
		return 0;
	case KTRAIL_GET_CURRENT_TIMESTAMP:
		*value = kt_ring_now(ring);
		return 0;
	default:
		return packet_query(stream, request, value);
	}
}

static int get_at_position(struct stream *stream, unsigned int request,
			   const void __user *from)
{
	u32 low_bits = 0;
	u64 start = 0;
	int error;
	bool is_short = _IOC_SIZE(request) == sizeof(low_bits);

	if (is_short ? copy_from_user(&low_bits, from, sizeof(low_bits)) :
		       copy_from_user(&start, from, sizeof(start)))
		return -EFAULT;

	lock_stream_and_ring(stream);
	/* A 32-bit caller counted up from the position that we gave it. */
	if (is_short)
		start = stream->sampled.oldest +
			(u32)(low_bits - (u32)stream->sampled.oldest);
	error = get_packet(stream, &start);
	unlock_stream_and_ring(stream);
	return error;
}

/*
 * Begins a snapshot. An idle stream's must end at the present too, but an empty
 * packet in the ring would push out events: so the caller gets it to keep.
 */
static int flush_or_populate(struct stream *stream,
			     struct ktrail_abi_end_packet __user *argument)
{
	struct ktrail_abi_end_packet reply = { .is_flushed = 1 };
	struct ctf_packet_header header;
	int error = 0;

	if (copy_from_user(&reply.address, argument, sizeof(reply.address)))
		return -EFAULT;

	lock_stream_and_ring(stream);
	stream->has_tail = false;
	stream->end = kt_ring_make_end_packet(stream->buffer->ring, &header);
	mutex_unlock(&stream->buffer->lock);
	if (stream->end) {
		reply.is_populated = 1;
		reply.size = sizeof(header);
		reply.padded_size = sizeof(header);
	}
	if (copy_to_user(u64_to_user_ptr(reply.address), &header, reply.size) ||
	    copy_to_user(argument, &reply, sizeof(reply))) {
		stream->end = 0;
		error = -EFAULT;
	}
	mutex_unlock(&stream->lock);

	if (!error && !reply.is_populated)
		kt_buffer_flush_or_add_empty(stream->buffer);
	return error;
}

/* Before lttng-tools 2.14 this begins a snapshot, which then gets a tail. */
static void flush_or_add_empty(struct stream *stream)
{
	struct ring *ring = stream->buffer->ring;
	struct ring_tail *tail = &stream->tail;
	bool has_tail = false;

	lock_stream_and_ring(stream);
	if (!stream->buffer->is_streamed)
		has_tail = stream->leaves_packet_open ?
				   kt_ring_note_open(ring, tail) :
				   kt_ring_note_end(ring, tail);
	stream->has_tail = has_tail;
	stream->end = has_tail ? ring_packet_end(ring, tail->start) : 0;
	unlock_stream_and_ring(stream);

	if (!has_tail)
		kt_buffer_flush_or_add_empty(stream->buffer);
}

/* A consumer that streams takes a snapshot only to rotate, or for a live tick. */
static void wait_if_rotating(struct stream *stream)
{
	bool is_live_tick = READ_ONCE(stream->is_live_tick);

	WRITE_ONCE(stream->is_live_tick, false);
	if (READ_ONCE(stream->buffer->is_streamed) && !is_live_tick)
		kt_metadata_stream_catch_up(stream->metadata);
}

static long stream_ioctl(struct file *file, unsigned int request,
			 unsigned long argument)
{
	unsigned int native = kt_request_as_native(request);
	bool has_result = _IOC_DIR(request) == _IOC_READ;
	struct stream *stream = file->private_data;
	u64 value = 0;
	int error;

	switch (native) {
	case KTRAIL_FLUSH:
		ktrail_catch_up();
		kt_buffer_flush(stream->buffer);
		return 0;
	case KTRAIL_FLUSH_EMPTY:
		ktrail_catch_up();
		flush_or_add_empty(stream);
		return 0;
	case KTRAIL_FLUSH_OR_POPULATE:
		ktrail_catch_up();
		return flush_or_populate(stream, (void __user *)argument);
	case KTRAIL_GET_CURRENT_TIMESTAMP:
		WRITE_ONCE(stream->is_live_tick, true);
		break;
	case KTRAIL_SNAPSHOT:
		wait_if_rotating(stream);
		break;
	case KTRAIL_GET_SUBBUF:
		return get_at_position(stream, request,
				       (const void __user *)argument);
	}

	lock_stream_and_ring(stream);
	error = has_result ? stream_query(stream, native, &value) :
			     stream_command(stream, native);
	unlock_stream_and_ring(stream);

	if (error || !has_result)
		return error;
	return kt_request_put_number(request, argument, value);
}

static __poll_t stream_poll(struct file *file, poll_table *table)
{
	struct stream *stream = file->private_data;
	__poll_t nothing;

	WRITE_ONCE(stream->buffer->is_streamed, true);
	poll_wait(file, &stream->buffer->readers, table);
	/* Pairs with packet_closed(): we see its packet, or it sees us. */
	smp_mb();

	nothing = is_final(stream) ? EPOLLHUP : 0;
	return kt_ring_has_packet(stream->buffer->ring) ?
		       EPOLLIN | EPOLLRDNORM :
		       nothing;
}

/*
 * Serves splice, at offsets within the held packet. The pipe gets a copy: a
 * socket keeps the pages that it is given for longer than we could tell.
 */
static ssize_t stream_read(struct kiocb *iocb, struct iov_iter *to)
{
	struct stream *stream = iocb->ki_filp->private_data;
	const struct ring_packet *held = &stream->held;
	/* Never 0, which would make the consumer try for ever. */
	ssize_t copied = -ENODATA;

	if (!iov_iter_count(to))
		return 0;

	mutex_lock(&stream->lock);
	if (held->bytes && (u64)iocb->ki_pos < held->size) {
		copied = copy_to_iter((const u8 *)held->bytes + iocb->ki_pos,
				      held->size - iocb->ki_pos, to);
		iocb->ki_pos += copied;
	}
	mutex_unlock(&stream->lock);
	return copied ?: -EFAULT;
}

static int stream_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct stream *stream = file->private_data;
	struct ring *ring = stream->buffer->ring;

	if (stream->buffer->region.lent_frame)
		return -ENODEV;
	return kt_request_map(vma, kt_ring_view(ring), kt_ring_view_size(ring));
}

static struct stream *make_stream(struct buffer *buffer,
				  struct metadata *metadata,
				  bool leaves_packet_open)
{
	struct stream *stream = kzalloc(sizeof(*stream), GFP_KERNEL);

	if (!stream)
		return ERR_PTR(-ENOMEM);
	/* Pairs with close_stream(). */
	if (atomic_xchg(&buffer->is_open, 1)) {
		kfree(stream);
		return ERR_PTR(-EBUSY);
	}

	mutex_init(&stream->lock);
	stream->leaves_packet_open = leaves_packet_open;
	kref_get(&buffer->kref);
	stream->buffer = buffer;
	kref_get(&metadata->kref);
	stream->metadata = metadata;
	return stream;
}

static void close_stream(void *object)
{
	struct stream *stream = object;

	/* Pairs with make_stream(): the next stream finds the ring as we leave it. */
	atomic_set_release(&stream->buffer->is_open, 0);
	kt_buffer_put(stream->buffer);
	kt_metadata_put(stream->metadata);
	mutex_destroy(&stream->lock);
	kfree(stream);
}

static const struct descriptor_kind stream_kind =
	DESCRIPTOR_KIND("stream", close_stream, .unlocked_ioctl = stream_ioctl,
			.poll = stream_poll, .read_iter = stream_read,
			.splice_read = copy_splice_read, .mmap = stream_mmap);

int kt_stream_open(struct buffer *buffer, struct metadata *metadata,
		   bool leaves_packet_open)
{
	return NEW_FD(&stream_kind,
		      make_stream(buffer, metadata, leaves_packet_open));
}
