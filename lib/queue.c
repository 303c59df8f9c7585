// SPDX-License-Identifier: GPL-2.0
#include "lib/queue.h"

#define WORD_SIZE sizeof(atomic64_t)

void kt_queue_init(struct queue *queue, void *memory, size_t size)
{
	*queue = (struct queue){ .mask = size - 1, .data = memory };
}

static void *queue_data(struct queue *queue, u64 position)
{
	return queue->data + (position & queue->mask);
}

static size_t footprint(size_t size)
{
	return WORD_SIZE + ALIGN(size, WORD_SIZE);
}

/* How many of @size bytes from @position on lie before the end of the memory. */
static size_t until_wrap(struct queue *queue, u64 position, size_t size)
{
	size_t room = queue->mask + 1 - (position & queue->mask);

	return min(size, room);
}

bool kt_queue_push(struct queue *queue, const void *message, size_t size)
{
	u64 tail, start, end;
	size_t first;

	do {
		/* Read the tail first, so that the head is never behind it. */
		tail = atomic64_read_acquire(&queue->tail); /* B */
		start = atomic64_read(&queue->head);
		end = start + footprint(size);
		if (end - tail > queue->mask + 1)
			return false;
	} while ((u64)atomic64_cmpxchg(&queue->head, start, end) != start);

	first = until_wrap(queue, start + WORD_SIZE, size);
	memcpy(queue_data(queue, start + WORD_SIZE), message, first);
	memcpy(queue->data, message + first, size - first);
	atomic64_set_release((atomic64_t *)queue_data(queue, start),
			     size); /* A */
	return true;
}

size_t kt_queue_peek(struct queue *queue)
{
	atomic64_t *word = queue_data(queue, atomic64_read(&queue->tail));

	return atomic64_read_acquire(word); /* A */
}

void kt_queue_pop(struct queue *queue, void *to)
{
	u64 start = atomic64_read(&queue->tail);
	size_t size = kt_queue_peek(queue);
	size_t first = until_wrap(queue, start + WORD_SIZE, size);

	memcpy(to, queue_data(queue, start + WORD_SIZE), first);
	memcpy(to + first, queue->data, size - first);

	atomic64_set((atomic64_t *)queue_data(queue, start), 0);
	memset(queue_data(queue, start + WORD_SIZE), 0, first);
	memset(queue->data, 0, size - first);
	atomic64_set_release(&queue->tail, start + footprint(size)); /* B */
}
