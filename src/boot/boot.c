// SPDX-License-Identifier: GPL-2.0
#include "src/boot/boot.h"

#include <linux/crash_dump.h>
#include <linux/slab.h>
#include <linux/time.h>

#include "src/core/rules/rules.h"

#define BETWEEN_ITEMS ", \t\r\n"

static int add_rule(struct target *target, const char *pattern,
		    unsigned int kinds)
{
	const struct rule_config config = { .name = pattern, .kinds = kinds };
	struct rule *rule;

	if (strlen(pattern) >= PATTERN_SIZE) {
		pr_warn("ignoring a boot pattern of more than %d bytes\n",
			PATTERN_SIZE - 1);
		return 0;
	}
	rule = kt_rule_create(target, &config);
	/* A source has logged why it refuses the pattern, which need not cost the others. */
	if (IS_ERR(rule))
		return PTR_ERR(rule) == -ENOMEM ? -ENOMEM : 0;
	return kt_rule_set_enabled(rule, true);
}

static int add_rules(struct target *target, const char *list,
		     unsigned int kinds)
{
	char *copy = kstrdup(list ?: "", GFP_KERNEL);
	char *rest = copy, *pattern;
	int error = copy ? 0 : -ENOMEM;

	while (!error && (pattern = strsep(&rest, BETWEEN_ITEMS))) {
		if (*pattern)
			error = add_rule(target, pattern, kinds);
	}
	kfree(copy);
	return error;
}

static int add_contexts(struct channel *channel, const char *list)
{
	char *copy = kstrdup(list ?: "", GFP_KERNEL);
	char *rest = copy, *name;

	if (!copy)
		return -ENOMEM;
	strreplace(copy, '-', '_');
	while ((name = strsep(&rest, BETWEEN_ITEMS))) {
		if (*name && kt_channel_add_context(
				     channel, &(struct context_config){ name }))
			pr_warn("ignoring the boot context %*pE\n",
				(int)strlen(name), name);
	}
	kfree(copy);
	return 0;
}

/* Returns the one channel of a new session, with the one reference, or an ERR_PTR(). */
static struct channel *create_session(struct boot_settings *settings)
{
	struct ktrail_session *session = kt_session_create();
	char time[sizeof(session->title.creation_time)];
	struct channel *channel;
	struct tm now;

	if (IS_ERR(session))
		return ERR_CAST(session);

	time64_to_tm(ktime_get_real_seconds(), 0, &now);
	scnprintf(time, sizeof(time), "%04ld%02d%02dT%02d%02d%02d+0000",
		  now.tm_year + 1900, now.tm_mon + 1, now.tm_mday, now.tm_hour,
		  now.tm_min, now.tm_sec);
	kt_session_set_title(session, "boot", time);

	channel = kt_recorder_create(session, &settings->recorder);
	kt_session_put(session);
	return channel;
}

static int start_session(struct boot_settings *settings)
{
	struct channel *channel = create_session(settings);
	struct target *target;
	const void *last_rule;
	int error;

	if (IS_ERR(channel))
		return PTR_ERR(channel);
	target = &channel->target;
	last_rule = target->rules.prev;

	error = add_rules(target, settings->events, PATTERN_TRACEPOINT) ?:
			add_rules(target, settings->syscalls, PATTERN_CALL);
	if (!error && target->rules.prev == last_rule)
		error = -ENODATA;
	error = error ?: add_contexts(channel, settings->contexts);
	error = error ?: kt_session_start(target->session, true);
	error = error ?: kt_recorder_replace(channel);
	kt_session_put(target->session);
	return error;
}

/*
 * One command line often serves machines of many sizes. Their services have yet
 * to start, so a size that nobody chose leaves them a third of the memory.
 */
static int start_smaller_session(struct boot_settings *settings)
{
	u64 asked = settings->recorder.size, size = asked / 2;

	while (size >= RECORDER_SIZE_MIN &&
	       !kt_memory_is_affordable((size + size / 2) * num_online_cpus()))
		size /= 2;
	if (size < RECORDER_SIZE_MIN)
		return -ENOMEM;

	pr_warn("boot_size is lowered from %llu to %llu KiB, the most that this machine can spare\n",
		asked >> 10, size >> 10);
	settings->recorder.size = size;
	return start_session(settings);
}

int kt_boot_init(void)
{
	struct boot_settings settings;
	int error;

	kt_boot_settings_read(&settings);
	if (!settings.events && !settings.syscalls)
		return 0;

	/* It inherits the command line, and has barely the memory for the dump. */
	if (is_kdump_kernel()) {
		pr_info("no boot session, since this kernel is to save a crash dump\n");
		return 0;
	}

	if (settings.has_reserve)
		kt_boxes_init(settings.reserve);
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
			settings.recorder.size >> 10,
			settings.recorder.overwrite ? "overwrite" : "discard");
	return 0;
}

void kt_boot_exit(void)
{
	if (!IS_ERR(kt_recorder_claim())) {
		pr_notice(
			"dropping the boot session, since the module is unloaded\n");
		kt_recorder_release(true);
	}
	kt_boxes_exit();
}
