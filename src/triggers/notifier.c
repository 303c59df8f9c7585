// SPDX-License-Identifier: GPL-2.0
#include "src/triggers/notifier.h"

#include <linux/slab.h>
#include <linux/uaccess.h>

#include "src/catalogue.h"
#include "src/daemon.h"
#include "src/memory.h"
#include "src/request.h"
#include "src/rules/routing.h"
#include "src/rules/rule.h"
#include "src/triggers/counter.h"
#include "src/triggers/notifications.h"

static_assert(NOTIFICATION_MAX_SIZE <= HIT_SPARE_SIZE);

/**
 * struct notifier_group - the notifiers of one session daemon
 * @kref: held by its descriptor, by that of @errors and by each notifier
 * @notifications: what they send
 * @errors: counts what they could not; NULL until the daemon asks for it
 * @is_of_fragile_daemon: it counts in nr_fragile_daemons
 */
struct notifier_group {
	struct kref kref;
	struct notifications *notifications;
	struct counter *errors;
	bool is_of_fragile_daemon;
};

atomic_t nr_fragile_daemons;

/* A target with one rule, with which it ends. */
struct notifier {
	struct target target;
	struct mutex setup_lock;
	struct notifier_group *group;
	u64 token;
	u64 error_slot;
	struct rcu_head rcu;
};

static void free_group(struct kref *kref)
{
	struct notifier_group *group =
		container_of(kref, struct notifier_group, kref);

	if (group->is_of_fragile_daemon)
		atomic_dec(&nr_fragile_daemons);

	/* For the hits of its last notifiers. */
	synchronize_rcu();
	notifications_put(group->notifications);
	counter_free(group->errors);
	kfree(group);
}

static void group_put(struct notifier_group *group)
{
	kref_put(&group->kref, free_group);
}

static struct counter *errors_of(struct notifier_group *group)
{
	/* Pairs with the release in open_errors(). */
	return smp_load_acquire(&group->errors);
}

static struct notifier *to_notifier(struct target *target)
{
	return container_of(target, struct notifier, target);
}

static void count_errors(const struct sink *sink, u64 hits)
{
	struct notifier *notifier = to_notifier(sink->target);
	struct counter *errors = errors_of(notifier->group);

	if (errors && notifier->error_slot < errors->nr_slots)
		counter_add(errors, notifier->error_slot, hits);
}

static bool send(struct notifier *notifier, const struct captures *captures,
		 const struct staged_hit *hit)
{
	struct ktrail_abi_notification *header = hit_spare();

	*header = (struct ktrail_abi_notification){ .token = notifier->token };
	if (captures) {
		header->captures_size = kt_captures_write(
			captures, hit->payload, hit->size, &hit->site,
			header + 1, NOTIFICATION_MAX_SIZE - sizeof(*header));
		if (!header->captures_size)
			return false;
	}
	return notifications_send(notifier->group->notifications, header,
				  sizeof(*header) + header->captures_size);
}

static void notify(const struct sink *sink, const struct staged_hit *hit)
{
	const struct binding *binding;

	for_each_binding(binding, sink) {
		if (binding_acts_on(binding, hit) &&
		    !send(to_notifier(sink->target), binding->captures, hit))
			count_errors(sink, 1);
	}
}

static int bind_captures(struct binding *binding)
{
	const struct filter_scope scope = { &binding->sink->event->payload,
					    context_find };
	const struct rule *rule = binding->rule;

	if (!rule->nr_captures)
		return 0;
	return kt_captures_bind(rule->captures, rule->nr_captures, &scope,
				&binding->captures);
}

static void close_notifier(struct target *target)
{
	struct notifier *notifier = to_notifier(target);
	struct notifier_group *group = notifier->group;

	route_free_sinks(target);
	kfree_rcu(notifier, rcu);
	group_put(group);
}

static const struct target_ops notifier_ops = {
	.take = notify,
	.lose = count_errors,
	.prepare_binding = bind_captures,
	.put = close_notifier,
};

static int open_notifier(struct notifier_group *group, const void __user *from)
{
	struct counter *errors = errors_of(group);
	struct ktrail_abi_notifier description;
	struct notifier *notifier;

	if (copy_from_user(&description, from, sizeof(description)))
		return -EFAULT;
	if (errors && description.error_slot >= errors->nr_slots)
		return -EINVAL;

	notifier = kzalloc(sizeof(*notifier), GFP_KERNEL);
	if (!notifier)
		return -ENOMEM;

	kref_get(&group->kref);
	notifier->group = group;
	notifier->token = description.event.token;
	notifier->error_slot = description.error_slot;
	mutex_init(&notifier->setup_lock);
	target_init(&notifier->target, &notifier_ops, NULL,
		    &notifier->setup_lock);
	notifier->target.is_enabled = true;

	/* Slots are used again, and the last user's hits may have come late. */
	if (errors)
		counter_clear(errors, notifier->error_slot);

	/* It cannot fail, since there is no rule yet. */
	mutex_lock(&ktrail_lock);
	route_start(&notifier->target);
	mutex_unlock(&ktrail_lock);

	return rule_open(&notifier->target, &description.event, NULL);
}

static int group_release(struct inode *inode, struct file *file)
{
	group_put(file->private_data);
	return 0;
}

static long errors_ioctl(struct file *file, unsigned int request,
			 unsigned long argument)
{
	struct counter *errors = errors_of(file->private_data);

	/* Another thread can guess the descriptor before open_errors() ends. */
	if (!errors)
		return -EBADF;
	return counter_ioctl(errors, request, (void __user *)argument);
}

static const struct file_operations errors_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = errors_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.release = group_release,
};

static int open_errors(struct notifier_group *group, unsigned int request,
		       const void __user *from)
{
	struct counter *errors = counter_create(request, from);
	int fd = -EBUSY;

	if (IS_ERR(errors))
		return PTR_ERR(errors);

	kref_get(&group->kref);
	mutex_lock(&ktrail_lock);
	if (!group->errors)
		fd = request_new_fd("[ktrail errors]", &errors_fops, group);
	/* Last, as it cannot be taken back. Pairs with errors_of(). */
	if (fd >= 0)
		smp_store_release(&group->errors, errors);
	if (fd >= 0 && request == KTRAIL_COUNTER) {
		group->is_of_fragile_daemon = true;
		atomic_inc(&nr_fragile_daemons);
	}
	mutex_unlock(&ktrail_lock);

	if (fd < 0) {
		counter_free(errors);
		group_put(group);
	}
	return fd;
}

static long group_ioctl(struct file *file, unsigned int request,
			unsigned long argument)
{
	struct notifier_group *group = file->private_data;
	const void __user *from = (const void __user *)argument;

	switch (request) {
	case KTRAIL_NOTIFIER:
		return open_notifier(group, from);
	case KTRAIL_NOTIFICATION_FD:
		return notifications_open(group->notifications);
	case KTRAIL_COUNTER_FIXED:
	case KTRAIL_COUNTER:
		return open_errors(group, request, from);
	default:
		return -ENOTTY;
	}
}

static const struct file_operations group_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = group_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.release = group_release,
};

int notifier_group_open(void)
{
	struct notifier_group *group =
		memory_is_short() ? NULL : kzalloc(sizeof(*group), GFP_KERNEL);
	int fd;

	if (!group)
		return -ENOMEM;

	kref_init(&group->kref);
	group->notifications = notifications_create();
	if (!group->notifications) {
		kfree(group);
		return -ENOMEM;
	}

	fd = request_new_fd("[ktrail notifiers]", &group_fops, group);
	if (fd < 0)
		group_put(group);
	return fd;
}
