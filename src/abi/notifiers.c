// SPDX-License-Identifier: GPL-2.0
/*
 * A session daemon's group of notifiers, and the queue that it reads as a byte stream.
 *
 * Waking a reader fires events of its own, on which there may be triggers. So a
 * reader asks for one wake-up when it finds the queue empty, and gets no second
 * one until it asks again. What the wake-up itself causes joins the queue
 * quietly, is read with the rest, and there it ends.
 */
#include "src/abi/descriptors.h"

#include <linux/mm.h>
#include <linux/sizes.h>

#include "lib/queue.h"
#include "src/core/record.h"

#define QUEUE_SIZE SZ_256K

/* With its header. */
#define NOTIFICATION_MAX_SIZE 4096

static_assert(NOTIFICATION_MAX_SIZE <= HIT_SCRATCH_SIZE);

/**
 * struct notifier_group - the notifiers of one session daemon
 * @kref: held by its descriptor, and by each that comes from it
 * @listener: what the core calls
 * @is_2_16: it counts in nr_2_16_daemons
 * @queue: whole notifications
 * @has_reader: 1 while there is a descriptor to read them from
 * @read_lock: serialises readers, and covers @size, @offset and @message
 * @size: of the notification that is being read
 * @offset: how much of it has been
 * @message: its bytes
 */
struct notifier_group {
	struct kref kref;
	struct listener listener;
	bool is_2_16;
	struct queue queue;
	atomic_t has_reader;
	struct mutex read_lock;
	size_t size;
	size_t offset;
	u8 message[NOTIFICATION_MAX_SIZE];
};

static atomic_t nr_2_16_daemons;

/* All groups share these: a machine has one session daemon that traces it. */
static DECLARE_WAIT_QUEUE_HEAD(readers);
static struct deferred_call wake_up_readers;
static atomic_t wake_is_wanted;

bool kt_daemon_is_2_16(void)
{
	return atomic_read(&nr_2_16_daemons);
}

static struct notifier_group *to_group(struct listener *listener)
{
	return container_of(listener, struct notifier_group, listener);
}

static bool send_notification(struct listener *listener, u64 token,
			      const struct captures *captures,
			      const struct staged_hit *hit)
{
	struct ktrail_abi_notification *header = kt_hit_scratch();

	*header = (struct ktrail_abi_notification){ .token = token };
	if (captures) {
		header->captures_size = kt_captures_write(
			captures, hit->payload, hit->size, hit->event,
			header + 1, NOTIFICATION_MAX_SIZE - sizeof(*header));
		if (!header->captures_size)
			return false;
	}
	if (!kt_queue_push(&to_group(listener)->queue, header,
			   sizeof(*header) + header->captures_size))
		return false;

	/* Pairs with has_data(): it sees our message, or we see its request. */
	smp_mb();
	if (atomic_read(&wake_is_wanted) && atomic_xchg(&wake_is_wanted, 0))
		kt_deferred_queue(&wake_up_readers);
	return true;
}

static void wake_readers(struct work_struct *unused)
{
	wake_up_all(&readers);
}

/* A hint, without the lock. If there is no data, a wake-up will come with the next. */
static bool has_data(struct notifier_group *group)
{
	if (READ_ONCE(group->offset) < READ_ONCE(group->size) ||
	    kt_queue_peek(&group->queue))
		return true;

	atomic_set(&wake_is_wanted, 1);
	/* Pairs with send_notification(). */
	smp_mb();
	return kt_queue_peek(&group->queue);
}

/* Up to the end of one notification. -EAGAIN if there is none. */
static ssize_t read_some(struct notifier_group *group, char __user *to,
			 size_t size)
{
	if (group->offset == group->size) {
		size_t next = kt_queue_peek(&group->queue);

		if (!next)
			return -EAGAIN;
		kt_queue_pop(&group->queue, group->message);
		WRITE_ONCE(group->size, next);
		WRITE_ONCE(group->offset, 0);
	}

	size = min(size, group->size - group->offset);
	if (copy_to_user(to, group->message + group->offset, size))
		return -EFAULT;
	WRITE_ONCE(group->offset, group->offset + size);
	return size;
}

static ssize_t reader_read(struct file *file, char __user *to, size_t size,
			   loff_t *position)
{
	struct notifier_group *group = file->private_data;
	ssize_t result;

	if (!size)
		return 0;

	for (;;) {
		if (mutex_lock_interruptible(&group->read_lock))
			return -ERESTARTSYS;
		result = read_some(group, to, size);
		mutex_unlock(&group->read_lock);

		if (result != -EAGAIN)
			return result;
		if (file->f_flags & O_NONBLOCK && !has_data(group))
			return -EAGAIN;
		if (wait_event_interruptible(readers, has_data(group)))
			return -ERESTARTSYS;
	}
}

static __poll_t reader_poll(struct file *file, poll_table *table)
{
	poll_wait(file, &readers, table);
	return has_data(file->private_data) ? EPOLLIN | EPOLLRDNORM : 0;
}

static void free_group(struct kref *kref)
{
	struct notifier_group *group =
		container_of(kref, struct notifier_group, kref);

	if (group->is_2_16)
		atomic_dec(&nr_2_16_daemons);

	/* For the hits of its last notifiers. */
	synchronize_rcu();
	kt_counter_free(group->listener.errors);
	kvfree(group->queue.data);
	mutex_destroy(&group->read_lock);
	kfree(group);
}

static void put_group(void *object)
{
	struct notifier_group *group = object;

	kref_put(&group->kref, free_group);
}

static struct notifier_group *make_reader(struct notifier_group *group)
{
	/* Pairs with close_reader(). */
	if (atomic_xchg(&group->has_reader, 1))
		return ERR_PTR(-ENOENT);
	kref_get(&group->kref);
	return group;
}

static void close_reader(void *object)
{
	struct notifier_group *group = object;

	/* The next reader starts at the start of a notification. */
	group->offset = group->size;
	/* Pairs with make_reader(). */
	atomic_set_release(&group->has_reader, 0);
	put_group(group);
}

static const struct descriptor_kind reader_kind =
	DESCRIPTOR_KIND("notifications", close_reader, .read = reader_read,
			.poll = reader_poll);

/* A notifier has one rule, and ends with it. */
static struct rule *make_notifier(struct notifier_group *group,
				  const void __user *from)
{
	struct ktrail_abi_notifier request;
	struct target *notifier;
	struct rule *rule;

	if (copy_from_user(&request, from, sizeof(request)))
		return ERR_PTR(-EFAULT);
	notifier = kt_notifier_create(&group->listener, request.error_slot);
	if (IS_ERR(notifier))
		return ERR_CAST(notifier);

	rule = kt_rule_make(notifier, &request.event, NULL, 0);
	if (IS_ERR(rule))
		kt_notifier_destroy(notifier);
	else
		kref_get(&group->kref);
	return rule;
}

static void close_notifier(void *object)
{
	struct rule *rule = object;
	struct target *notifier = rule->target;

	kt_rule_close(rule);
	put_group(to_group(kt_notifier_destroy(notifier)));
}

static const struct descriptor_kind notifier_kind = DESCRIPTOR_KIND(
	"rule", close_notifier, .unlocked_ioctl = kt_rule_ioctl);

static struct notifier_group *make_errors(struct notifier_group *group,
					  unsigned int request,
					  const void __user *from)
{
	struct counter *errors = kt_counter_make(request, from);

	if (IS_ERR(errors))
		return ERR_CAST(errors);
	/* Pairs with errors_of() in the core's notifier.c. */
	if (cmpxchg_release(&group->listener.errors, NULL, errors)) {
		kt_counter_free(errors);
		return ERR_PTR(-EBUSY);
	}

	group->is_2_16 = request == KTRAIL_COUNTER;
	atomic_add(group->is_2_16, &nr_2_16_daemons);
	kref_get(&group->kref);
	return group;
}

static long errors_ioctl(struct file *file, unsigned int request,
			 unsigned long argument)
{
	struct notifier_group *group = file->private_data;

	return kt_counter_ioctl(group->listener.errors, request,
				(void __user *)argument);
}

static const struct descriptor_kind errors_kind =
	DESCRIPTOR_KIND("errors", put_group, .unlocked_ioctl = errors_ioctl);

static long group_ioctl(struct file *file, unsigned int request,
			unsigned long argument)
{
	struct notifier_group *group = file->private_data;
	const void __user *from = (const void __user *)argument;

	switch (request) {
	case KTRAIL_NOTIFIER:
		return NEW_FD(&notifier_kind, make_notifier(group, from));
	case KTRAIL_NOTIFICATION_FD:
		return NEW_FD(&reader_kind, make_reader(group));
	case KTRAIL_COUNTER_FIXED:
	case KTRAIL_COUNTER:
		return NEW_FD(&errors_kind, make_errors(group, request, from));
	default:
		return -ENOTTY;
	}
}

static const struct descriptor_kind group_kind =
	DESCRIPTOR_KIND("notifiers", put_group, .unlocked_ioctl = group_ioctl);

static struct notifier_group *make_group(void)
{
	struct notifier_group *group =
		kt_memory_is_short() ? NULL :
				       kzalloc(sizeof(*group), GFP_KERNEL);
	void *memory = group ? kvzalloc(QUEUE_SIZE, GFP_KERNEL) : NULL;

	if (!memory) {
		kfree(group);
		return ERR_PTR(-ENOMEM);
	}
	kref_init(&group->kref);
	group->listener.notify = send_notification;
	mutex_init(&group->read_lock);
	kt_queue_init(&group->queue, memory, QUEUE_SIZE);
	return group;
}

int kt_notifier_group_open(void)
{
	return NEW_FD(&group_kind, make_group());
}

int kt_notifications_init(void)
{
	kt_deferred_init(&wake_up_readers, wake_readers);
	return 0;
}

void kt_notifications_exit(void)
{
	kt_deferred_sync(&wake_up_readers);
}
