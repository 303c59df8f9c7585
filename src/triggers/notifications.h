/* SPDX-License-Identifier: GPL-2.0 */
/* The way from notifiers to the session daemon: a queue, read as a byte stream. */
#ifndef KTRAIL_NOTIFICATIONS_H
#define KTRAIL_NOTIFICATIONS_H

#include <linux/kref.h>
#include <linux/mutex.h>

#include "lib/queue.h"

/* With its header. */
#define NOTIFICATION_MAX_SIZE 4096

/**
 * struct notifications - those of one group of notifiers
 * @kref: held by the group and by the descriptor
 * @queue: whole notifications
 * @is_open: 1 while there is a descriptor
 * @lock: serialises readers, and covers what follows
 * @size: of the notification that is being read
 * @offset: how much of it has been
 * @message: its bytes
 */
struct notifications {
	struct kref kref;
	struct queue queue;
	atomic_t is_open;
	struct mutex lock;
	size_t size;
	size_t offset;
	u8 message[NOTIFICATION_MAX_SIZE];
};

void notifications_init(void);
void notifications_exit(void);

/* NULL if there is no memory. */
struct notifications *notifications_create(void);

/* The group does this once no hit can send any more. */
void notifications_put(struct notifications *notifications);

/* Returns a descriptor or an error. */
int notifications_open(struct notifications *notifications);

/* Any context, with preemption off. Returns false if the queue is full. */
bool notifications_send(struct notifications *notifications,
			const void *message, size_t size);

#endif
