// SPDX-License-Identifier: GPL-2.0
/* A rule's descriptor. */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include <ktrail/dynamic.h>

#include "src/daemon.h"
#include "src/memory.h"
#include "src/request.h"
#include "src/rules/routing.h"
#include "src/rules/rule.h"
#include "src/rules/silence.h"

#define MAX_CAPTURES 1024

static struct bytecode *load_bytecode(const void __user *from, bool is_capture)
{
	struct ktrail_abi_bytecode envelope;
	struct bytecode *bytecode;
	const char *reason;
	int error;
	u8 *data;

	if (copy_from_user(&envelope, from, sizeof(envelope)))
		return ERR_PTR(-EFAULT);
	if (envelope.size > BYTECODE_MAX_SIZE)
		return ERR_PTR(-EINVAL);
	if (memory_is_short())
		return ERR_PTR(-ENOMEM);

	data = vmemdup_user(from + sizeof(envelope), envelope.size);
	if (IS_ERR(data))
		return ERR_CAST(data);
	error = kt_bytecode_load(data, envelope.size, envelope.code_size,
				 is_capture, &bytecode, &reason);
	kvfree(data);

	if (error == -EINVAL)
		pr_notice_ratelimited("refusing a %s: %s\n",
				      is_capture ? "capture" : "filter",
				      reason);
	return error ? ERR_PTR(error) : bytecode;
}

static int add_filter(struct rule *rule, struct bytecode *bytecode)
{
	if (rule->filter)
		return -EEXIST;
	rule->filter = bytecode;
	return 0;
}

static int add_capture(struct rule *rule, struct bytecode *bytecode)
{
	struct bytecode **captures;

	/* Only a notifier has anywhere to put them. */
	if (rule->target->session)
		return -EINVAL;
	if (rule->nr_captures == MAX_CAPTURES) {
		pr_notice_ratelimited("refusing more than %d captures\n",
				      MAX_CAPTURES);
		return -E2BIG;
	}

	captures = krealloc(rule->captures,
			    (rule->nr_captures + 1) * sizeof(*captures),
			    GFP_KERNEL);
	if (!captures)
		return -ENOMEM;
	captures[rule->nr_captures++] = bytecode;
	rule->captures = captures;
	return 0;
}

static int add_bytecode(struct rule *rule, const void __user *from,
			bool is_capture)
{
	struct bytecode *bytecode = load_bytecode(from, is_capture);
	int error = -EBUSY;

	if (IS_ERR(bytecode))
		return PTR_ERR(bytecode);

	mutex_lock(rule->target->setup_lock);
	if (!rule->was_enabled)
		error = is_capture ? add_capture(rule, bytecode) :
				     add_filter(rule, bytecode);
	mutex_unlock(rule->target->setup_lock);

	if (error)
		kt_bytecode_free(bytecode);
	return error;
}

static int add_site(struct rule *rule, const void __user *from)
{
	int error = -EBUSY;
	u64 offset;

	if (!rule->probe || !rule->probe->add_site)
		return -EINVAL;
	if (copy_from_user(&offset, from, sizeof(offset)))
		return -EFAULT;

	mutex_lock(rule->target->setup_lock);
	if (!rule->was_enabled)
		error = rule->probe->add_site(rule->probe, offset);
	mutex_unlock(rule->target->setup_lock);
	return error;
}

/* Passes on @result. After an error, a remedy alone would not help the user. */
static int warn_if_refused(int result, bool is_in_session)
{
	if (result < 0 && is_in_session && daemon_is_fragile())
		pr_notice_ratelimited(
			"lttng-tools 2.16 lists a refused rule as enabled, and never asks again: try it in a new session\n");
	return result;
}

static long rule_ioctl(struct file *file, unsigned int request,
		       unsigned long argument)
{
	const void __user *from = (const void __user *)argument;
	struct rule *rule = file->private_data;

	switch (request) {
	case KTRAIL_ENABLE:
		return warn_if_refused(rule_check(rule) ?:
					       route_enable_rule(rule, true),
				       rule->target->session);
	case KTRAIL_DISABLE:
		return route_enable_rule(rule, false);
	case KTRAIL_FILTER:
	case KTRAIL_CAPTURE:
		return add_bytecode(rule, from, request == KTRAIL_CAPTURE);
	case KTRAIL_ADD_CALLSITE:
		return add_site(rule, from);
	case KTRAIL_CONTEXT:
		/* Context fields belong to channels. No daemon asks here. */
		return -ENOSYS;
	default:
		return -ENOTTY;
	}
}

static int rule_release(struct inode *inode, struct file *file)
{
	rule_close(file->private_data);
	return 0;
}

static const struct file_operations rule_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = rule_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.release = rule_release,
};

int rule_open(struct target *target, const struct ktrail_abi_event *description,
	      struct key_template *key)
{
	/* A failure drops the reference to @target. */
	bool is_in_session = target->session;
	struct rule *rule = rule_create(target, description, key);
	int fd;

	if (IS_ERR(rule))
		return warn_if_refused(PTR_ERR(rule), is_in_session);

	fd = request_new_fd("[ktrail rule]", &rule_fops, rule);
	if (fd < 0)
		rule_close(rule);
	return fd;
}
