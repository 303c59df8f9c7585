// SPDX-License-Identifier: GPL-2.0
#include "src/boot/boot.h"

#include <linux/crash_dump.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <linux/time.h>

#include <ktrail/wall_clock.h>

#include "src/buffers/stream.h"
#include "src/channel.h"
#include "src/memory.h"
#include "src/metadata/stream.h"
#include "src/request.h"
#include "src/rules/routing.h"
#include "src/rules/rule.h"

/* The session's one channel; NULL if there is no session. */
static struct channel *channel;

/* Whoever sets this may use @channel, and end the session. */
static atomic_t is_open;
static bool was_saved;

/* Nothing else can reach this session, so its lists need no lock. */
static void end_session(void)
{
	struct list_head *rules = &channel->target.rules;

	while (!list_empty(rules))
		rule_close(list_first_entry(rules, struct rule, node));
	session_put(channel->target.session);
	channel = NULL;
}

static int add_rule(const char *pattern, enum ktrail_abi_instrumentation kind)
{
	struct ktrail_abi_event description = { .instrumentation = kind };
	struct rule *rule;

	if (strscpy(description.name, pattern, sizeof(description.name)) < 0) {
		pr_warn("ignoring a boot pattern of more than %d bytes\n",
			KTRAIL_ABI_NAME_SIZE - 1);
		return 0;
	}

	kref_get(&channel->target.session->kref);
	rule = rule_create(&channel->target, &description, NULL);
	return IS_ERR(rule) ? PTR_ERR(rule) : route_enable_rule(rule, true);
}

static int add_rules(const char *list, enum ktrail_abi_instrumentation kind)
{
	char *copy = kstrdup(list ?: "", GFP_KERNEL);
	char *rest = copy, *pattern;
	int error = copy ? 0 : -ENOMEM;

	while (!error && (pattern = strsep(&rest, ", \t\r\n"))) {
		if (*pattern)
			error = add_rule(pattern, kind);
	}
	kfree(copy);
	return error;
}

static void give_title(struct trace_title *title)
{
	struct tm now;

	time64_to_tm(ktime_get_real_seconds(), 0, &now);
	strscpy(title->name, "boot", sizeof(title->name));
	scnprintf(title->creation_time, sizeof(title->creation_time),
		  "%04ld%02d%02dT%02d%02d%02d+0000", now.tm_year + 1900,
		  now.tm_mon + 1, now.tm_mday, now.tm_hour, now.tm_min,
		  now.tm_sec);
}

static int start_session(const struct boot_settings *settings)
{
	struct ktrail_session *session = session_create();
	struct channel *created;
	int error;

	if (!session)
		return -ENOMEM;
	give_title(&session->title);

	created = channel_create(session, &settings->channel);
	if (IS_ERR(created)) {
		session_put(session);
		return PTR_ERR(created);
	}
	channel = created;
	list_add(&channel->target.session_node, &session->targets);

	error = add_rules(settings->events, KTRAIL_ABI_TRACEPOINT);
	if (!error)
		error = add_rules(settings->syscalls, KTRAIL_ABI_SYSCALL);
	if (!error && list_empty(&channel->target.rules))
		error = -ENODATA;
	/* The date is often set after the start, and the trace has only the last. */
	if (!error)
		error = add_rule(KTRAIL_CLOCK_STEP_EVENT,
				 KTRAIL_ABI_TRACEPOINT);
	if (!error)
		error = session_start(session);
	if (error)
		end_session();
	return error;
}

/*
 * One command line often serves machines of many sizes. Their services have yet
 * to start, so a size that nobody chose leaves them a third of the memory.
 */
static int start_smaller_session(struct boot_settings *settings)
{
	u64 asked = settings->size, size = asked / 2;

	while (size >= BOOT_SIZE_MIN &&
	       !memory_is_affordable((size + size / 2) * num_online_cpus()))
		size /= 2;
	if (size < BOOT_SIZE_MIN)
		return -ENOMEM;

	pr_warn("boot_size is lowered from %llu to %llu KiB, the most that this machine can spare\n",
		asked >> 10, size >> 10);
	boot_settings_resize(settings, size);
	return start_session(settings);
}

void boot_init(void)
{
	struct boot_settings settings;
	int error;

	boot_settings_read(&settings);
	if (!settings.events && !settings.syscalls)
		return;

	/* It inherits the command line, and has barely the memory for the dump. */
	if (is_kdump_kernel()) {
		pr_info("no boot session, since this kernel is to save a crash dump\n");
		return;
	}

	error = start_session(&settings);
	if (error == -ENOMEM)
		error = start_smaller_session(&settings);
	if (error == -ENODATA)
		pr_warn("no boot session: give a pattern, as in boot=sched_*\n");
	else if (error == -ENOMEM)
		pr_warn("no boot session: not enough memory\n");
	else if (error)
		pr_warn("no boot session (error %d)\n", error);
	else
		pr_info("the boot session is recording into %llu KiB on each CPU, in %s mode\n",
			settings.size >> 10,
			settings.channel.overwrite ? "overwrite" : "discard");
}

void boot_exit(void)
{
	if (!channel)
		return;
	pr_notice("dropping the boot session, since the module is unloaded\n");
	end_session();
}

static int open_stream(unsigned long cpu)
{
	struct buffer *buffer;

	if (cpu >= nr_cpu_ids)
		return -ERANGE;
	cpu = array_index_nospec(cpu, nr_cpu_ids);
	buffer = cpu_possible(cpu) ? buffer_set_get(&channel->buffers, cpu) :
				     NULL;
	if (!buffer)
		return -ENOENT;
	return data_stream_open(buffer, channel->target.session->metadata,
				true);
}

/* A machine often learns its name and the date only after the session began. */
static int open_metadata(struct ktrail_session *session)
{
	int error = metadata_declare_trace(session->metadata, &session->title);

	return error ?: metadata_stream_open(session->metadata);
}

static long boot_ioctl(struct file *file, unsigned int request,
		       unsigned long argument)
{
	switch (request) {
	case KTRAIL_BOOT_STREAM:
		return open_stream(argument);
	case KTRAIL_BOOT_METADATA:
		return open_metadata(channel->target.session);
	case KTRAIL_BOOT_END:
		WRITE_ONCE(was_saved, true);
		return 0;
	default:
		return -ENOTTY;
	}
}

static void let_go(void)
{
	/* Pairs with the exchange in boot_open(). */
	atomic_set_release(&is_open, 0);
}

static int boot_release(struct inode *inode, struct file *file)
{
	if (was_saved)
		end_session();
	let_go();
	return 0;
}

static const struct file_operations boot_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = boot_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.release = boot_release,
};

int boot_open(void)
{
	int fd;

	if (atomic_xchg(&is_open, 1))
		return -EBUSY;

	fd = channel ? request_new_fd("[ktrail boot]", &boot_fops, NULL) :
		       -ENOENT;
	if (fd < 0)
		let_go();
	return fd;
}
