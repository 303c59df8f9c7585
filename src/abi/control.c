// SPDX-License-Identifier: GPL-2.0
/* /proc/lttng, where clients find the tracer. */
#include "src/abi/descriptors.h"

#include <linux/capability.h>
#include <linux/file.h>
#include <linux/proc_fs.h>
#include <linux/sched.h>

#include <ktrail/boot.h>

#include "src/base/host.h"

static struct proc_dir_entry *control_file;

static long host_pid(unsigned long id)
{
	struct task_struct *task;
	long pid;

	rcu_read_lock();
	task = id > INT_MAX ? NULL : pid_task(find_vpid(id), PIDTYPE_PID);
	pid = task ? task_tgid_nr(task) : -ESRCH;
	rcu_read_unlock();
	return pid;
}

static long control_ioctl(struct file *file, unsigned int request,
			  unsigned long argument)
{
	static const struct ktrail_abi_tracer_version tracer = {
		TRACER_MAJOR, TRACER_MINOR, TRACER_PATCHLEVEL
	};
	/* The first with maps. */
	static const struct ktrail_abi_version abi = { 2, 8 };
	void __user *reply = (void __user *)argument;

	switch (request) {
	case KTRAIL_SESSION:
		return kt_session_open();
	case KTRAIL_TRACER_VERSION:
		return kt_request_reply(reply, &tracer, sizeof(tracer));
	case KTRAIL_ABI_VERSION:
		return kt_request_reply(reply, &abi, sizeof(abi));
	case KTRAIL_WAIT_QUIESCENT:
		synchronize_rcu();
		return 0;
	case KTRAIL_NOTIFIER_GROUP:
		return kt_notifier_group_open();
	case KTRAIL_BOOT_SESSION:
		return kt_boot_open();
	case KTRAIL_PREVIOUS:
		return kt_previous_open();
	case KTRAIL_STATUS:
		return kt_status_reply(reply);
	case KTRAIL_HOST_PID:
		return host_pid(argument);
	default:
		return kt_listing_ioctl(request, reply);
	}
}

static int control_open(struct inode *inode, struct file *file)
{
	/* The file's mode lets in a container's root, who can also change it. */
	if (!perfmon_capable()) {
		pr_notice_ratelimited(
			"refusing process %d, which has neither CAP_PERFMON nor CAP_SYS_ADMIN\n",
			task_tgid_nr(current));
		return -EACCES;
	}

	/*
	 * procfs does not pin the module for an open file. It does wait for a
	 * running release() before the entry is removed, so the last put is safe.
	 */
	return try_module_get(THIS_MODULE) ? 0 : -ENOENT;
}

static int control_release(struct inode *inode, struct file *file)
{
	module_put(THIS_MODULE);
	return 0;
}

static const struct proc_ops control_ops = {
	.proc_open = control_open,
	.proc_release = control_release,
	.proc_lseek = noop_llseek,
	.proc_ioctl = control_ioctl,
#ifdef CONFIG_COMPAT
	.proc_compat_ioctl = compat_ptr_ioctl,
#endif
};

/* This comes first, since proc_create() warns about a name that is taken. */
int kt_control_check_name(void)
{
	struct file *file = kt_open_proc(KTRAIL_CONTROL_NAME);

	if (IS_ERR(file))
		return PTR_ERR(file) == -ENOENT ? 0 : PTR_ERR(file);

	fput(file);
	pr_err("not loading: lttng-modules is loaded and owns " KTRAIL_CONTROL_PATH
	       ". Stop lttng-sessiond, remove the lttng_* modules and try again\n");
	return -EBUSY;
}

int kt_control_init(void)
{
	control_file =
		proc_create(KTRAIL_CONTROL_NAME, 0600, NULL, &control_ops);
	return control_file ? 0 : -ENOMEM;
}

void kt_control_exit(void)
{
	proc_remove(control_file);
}
