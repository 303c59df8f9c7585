// SPDX-License-Identifier: GPL-2.0
/* Any user can put a message in the trace by writing it to a file. */
#include <linux/cred.h>
#include <linux/hash.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "probes/common/common.h"

KTRAIL_DECLARE_SOURCE(logger);

#define LOGGER_NAME "lttng-logger"
#define LOGGER_MODE 0666
#define MESSAGE_MAX 1024

/*
 * What a user who may not trace can write, so that none can wipe out a flight
 * recorder at once. One user may own many ids, so all together get twice that.
 */
#define USER_BYTES_PER_SECOND SZ_32K
#define USER_BURST_BYTES SZ_1M
#define USER_HASH_BITS 8

/* A message's length field and its header, roughly. */
#define MESSAGE_OVERHEAD 16

struct message {
	size_t length;
	char text[MESSAGE_MAX];
};

static const struct ctf_field fields[] = {
	{ "_msg_length", CTF_UINT(BITS_PER_LONG) },
	{ "msg", CTF_SEQUENCE_OF(&kt_ctf_char, "_msg_length") },
};

static struct ktrail_event event = {
	.names.name = "lttng_logger",
	.payload = CTF_STRUCT_OF(fields),
};

static struct proc_dir_entry *proc_file;

/* Token buckets: for each, the time at which it will be full again. */
static DEFINE_SPINLOCK(allowance_lock);
static u64 user_full_at[1 << USER_HASH_BITS], shared_full_at;

static bool take_allowance(size_t size)
{
	const u64 burst =
		(u64)USER_BURST_BYTES / USER_BYTES_PER_SECOND * NSEC_PER_SEC;
	u64 cost = div_u64((u64)(size + MESSAGE_OVERHEAD) * NSEC_PER_SEC,
			   USER_BYTES_PER_SECOND);
	u32 uid = __kuid_val(current_uid());
	u64 *own = &user_full_at[hash_32(uid, USER_HASH_BITS)];
	u64 now = ktime_get_ns(), own_next, shared_next;
	bool is_allowed;

	spin_lock(&allowance_lock);
	own_next = max(*own, now) + cost;
	shared_next = max(shared_full_at, now) + cost / 2;
	is_allowed = max(own_next, shared_next) - now <= burst;
	if (is_allowed) {
		*own = own_next;
		shared_full_at = shared_next;
	}
	spin_unlock(&allowance_lock);
	return is_allowed;
}

static bool may_log(size_t size)
{
	static DEFINE_RATELIMIT_STATE(notices, 60 * HZ, 1);

	if (ns_capable_noaudit(&init_user_ns, CAP_PERFMON) ||
	    ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN) ||
	    take_allowance(size))
		return true;

	ratelimit_set_flags(&notices, RATELIMIT_MSG_ON_RELEASE);
	if (__ratelimit(&notices))
		pr_notice(
			"discarding messages of user %u: the logger takes %d KiB a second from each\n",
			__kuid_val(current_uid()),
			USER_BYTES_PER_SECOND / SZ_1K);
	return false;
}

/* A short count makes the writer send the rest as another message. */
static ssize_t logger_write(struct file *file, const char __user *from,
			    size_t size, loff_t *position)
{
	struct message *message;
	bool is_allowed;
	char *text;

	size = min_t(size_t, size, MESSAGE_MAX);
	/* Copied first, since the page may have to be faulted in. */
	text = memdup_user(from, size);
	if (IS_ERR(text))
		return PTR_ERR(text);

	is_allowed = !ktrail_event_wanted(&event) || may_log(size);
	message = ktrail_stage(&event);
	if (message && !is_allowed) {
		ktrail_discard(&event);
	} else if (message) {
		message->length = size;
		memcpy(message->text, text, size);
		ktrail_submit(&event, message,
			      offsetof(struct message, text) + size);
	}
	kfree(text);
	return size;
}

static const struct proc_ops logger_proc_ops = {
	.proc_write = logger_write,
	.proc_lseek = noop_llseek,
};

static const struct file_operations logger_fops = {
	.owner = THIS_MODULE,
	.write = logger_write,
	.llseek = noop_llseek,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = LOGGER_NAME,
	.fops = &logger_fops,
	.mode = LOGGER_MODE,
};

static int logger_init(void)
{
	int error = ktrail_event_add(&kt_logger_source, &event);

	if (error)
		return error;

	proc_file =
		proc_create(LOGGER_NAME, LOGGER_MODE, NULL, &logger_proc_ops);
	error = proc_file ? misc_register(&device) : -ENOMEM;
	if (error)
		proc_remove(proc_file);
	return error;
}

static void logger_exit(void)
{
	misc_deregister(&device);
	proc_remove(proc_file);
}

struct ktrail_source kt_logger_source = {
	.init = logger_init,
	.exit = logger_exit,
	.selects = kt_select_by_name,
	.list = kt_list_added,
};
