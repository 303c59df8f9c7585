/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A queue of messages, in the order of their arrival, from any CPU and context
 * to one reader at a time. A writer never waits.
 *
 * Each message is a word that holds its size, then its bytes. Free memory is
 * zero, so that word is zero until the message is whole.
 *
 *      one side                              its partner
 *   A  writer: fill, release the size        reader: acquire the size, read
 *   B  reader: read and clear, release @tail writer: acquire @tail, fill
 */
#ifndef KTRAIL_LIB_QUEUE_H
#define KTRAIL_LIB_QUEUE_H

#include "lib/port.h"

/* Positions count bytes, and only grow. */
struct queue {
	atomic64_t head;
	atomic64_t tail;
	size_t mask;
	u8 *data;
};

/* @memory is @size zero bytes, a power of two, aligned for a u64. */
void kt_queue_init(struct queue *queue, void *memory, size_t size);

/* @size is 1 to INT_MAX. Returns false if there is no room. */
bool kt_queue_push(struct queue *queue, const void *message, size_t size);

/* The size of the oldest message; 0 if there is none, or it is not yet whole. */
size_t kt_queue_peek(struct queue *queue);

/* Moves the message that kt_queue_peek() has found to @to. */
void kt_queue_pop(struct queue *queue, void *to);

#endif
