// SPDX-License-Identifier: GPL-2.0
/*
 * Waking a reader fires events of its own, on which there may be triggers. So a
 * reader asks for one wake-up when it finds the queue empty, and gets no second
 * one until it asks again. What the wake-up itself causes joins the queue
 * quietly, is read with the rest, and there it ends.
 */
#include "src/triggers/notifications.h"

#include <linux/mm.h>
#include <linux/poll.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include <ktrail/later.h>

#include "src/request.h"

#define QUEUE_SIZE SZ_256K

/* All groups share these: a machine has one session daemon that traces it. */
static DECLARE_WAIT_QUEUE_HEAD(readers);
static struct ktrail_later wake_up_readers;
static atomic_t wake_is_wanted;

bool notifications_send(struct notifications *notifications,
			const void *message, size_t size)
{
	if (!kt_queue_push(&notifications->queue, message, size))
		return false;

	/* Pairs with has_data(): it sees our message, or we see its wish. */
	smp_mb();
	if (atomic_read(&wake_is_wanted) && atomic_xchg(&wake_is_wanted, 0))
		ktrail_later_ask(&wake_up_readers);
	return true;
}

/* A hint, without the lock. If there is none, a wake-up will come with it. */
static bool has_data(struct notifications *notifications)
{
	if (READ_ONCE(notifications->offset) < READ_ONCE(notifications->size) ||
	    kt_queue_peek(&notifications->queue))
		return true;

	atomic_set(&wake_is_wanted, 1);
	/* Pairs with notifications_send(). */
	smp_mb();
	return kt_queue_peek(&notifications->queue);
}

/* Up to the end of one notification. -EAGAIN if there is none. */
static ssize_t read_some(struct notifications *notifications, char __user *to,
			 size_t size)
{
	if (notifications->offset == notifications->size) {
		size_t next = kt_queue_peek(&notifications->queue);

		if (!next)
			return -EAGAIN;
		kt_queue_pop(&notifications->queue, notifications->message);
		WRITE_ONCE(notifications->size, next);
		WRITE_ONCE(notifications->offset, 0);
	}

	size = min(size, notifications->size - notifications->offset);
	if (copy_to_user(to, notifications->message + notifications->offset,
			 size))
		return -EFAULT;
	WRITE_ONCE(notifications->offset, notifications->offset + size);
	return size;
}

static ssize_t notifications_read(struct file *file, char __user *to,
				  size_t size, loff_t *position)
{
	struct notifications *notifications = file->private_data;
	ssize_t result;

	if (!size)
		return 0;

	for (;;) {
		if (mutex_lock_interruptible(&notifications->lock))
			return -ERESTARTSYS;
		result = read_some(notifications, to, size);
		mutex_unlock(&notifications->lock);

		if (result != -EAGAIN)
			return result;
		if (file->f_flags & O_NONBLOCK && !has_data(notifications))
			return -EAGAIN;
		if (wait_event_interruptible(readers, has_data(notifications)))
			return -ERESTARTSYS;
	}
}

static __poll_t notifications_poll(struct file *file, poll_table *table)
{
	poll_wait(file, &readers, table);
	return has_data(file->private_data) ? EPOLLIN | EPOLLRDNORM : 0;
}

static void close_reader(struct notifications *notifications)
{
	/* The next reader starts at the start of a notification. */
	notifications->offset = notifications->size;
	/* Pairs with the exchange in notifications_open(). */
	atomic_set_release(&notifications->is_open, 0);
	notifications_put(notifications);
}

static int notifications_release(struct inode *inode, struct file *file)
{
	close_reader(file->private_data);
	return 0;
}

static const struct file_operations notifications_fops = {
	.owner = THIS_MODULE,
	.read = notifications_read,
	.poll = notifications_poll,
	.release = notifications_release,
};

int notifications_open(struct notifications *notifications)
{
	int fd;

	if (atomic_xchg(&notifications->is_open, 1))
		return -ENOENT;

	kref_get(&notifications->kref);
	fd = request_new_fd("[ktrail notifications]", &notifications_fops,
			    notifications);
	if (fd < 0)
		close_reader(notifications);
	return fd;
}

struct notifications *notifications_create(void)
{
	struct notifications *notifications =
		kzalloc(sizeof(*notifications), GFP_KERNEL);
	void *memory = kvzalloc(QUEUE_SIZE, GFP_KERNEL);

	if (!notifications || !memory) {
		kfree(notifications);
		kvfree(memory);
		return NULL;
	}

	kref_init(&notifications->kref);
	mutex_init(&notifications->lock);
	kt_queue_init(&notifications->queue, memory, QUEUE_SIZE);
	return notifications;
}

static void free_notifications(struct kref *kref)
{
	struct notifications *notifications =
		container_of(kref, struct notifications, kref);

	kvfree(notifications->queue.data);
	mutex_destroy(&notifications->lock);
	kfree(notifications);
}

void notifications_put(struct notifications *notifications)
{
	kref_put(&notifications->kref, free_notifications);
}

static void wake_readers(struct work_struct *unused)
{
	wake_up_all(&readers);
}

void notifications_init(void)
{
	ktrail_later_init(&wake_up_readers, wake_readers);
}

void notifications_exit(void)
{
	ktrail_later_sync(&wake_up_readers);
}
