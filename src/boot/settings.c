// SPDX-License-Identifier: GPL-2.0
/*
 * Every parameter is taken as text and judged later, since one that the kernel's
 * own parser refused would keep the module from loading.
 */
#include <linux/log2.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "src/boot/boot.h"

#define DEFAULT_SIZE SZ_8M
#define MAX_SIZE (64ULL * SZ_1G)
#define MIN_SUBBUFS 4
#define MAX_SUBBUFS 64

static char *events, *syscalls, *size, *mode;

static int set_text(const char *value, const struct kernel_param *parameter)
{
	char *text = kstrdup(value ?: "", GFP_KERNEL);

	swap(text, *(char **)parameter->arg);
	kfree(text);
	return *(char **)parameter->arg ? 0 : -ENOMEM;
}

/* A list that is given twice is both lists. */
static int add_to_list(const char *value, const struct kernel_param *parameter)
{
	char **list = parameter->arg;
	char *text;

	if (!*list)
		return set_text(value, parameter);

	text = kasprintf(GFP_KERNEL, "%s,%s", *list, value ?: "");
	if (!text)
		return -ENOMEM;
	kfree(*list);
	*list = text;
	return 0;
}

static int get_text(char *to, const struct kernel_param *parameter)
{
	return scnprintf(to, PAGE_SIZE, "%s\n", *(char **)parameter->arg ?: "");
}

static void free_text(void *text)
{
	kfree(*(char **)text);
}

static const struct kernel_param_ops text_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = set_text,
	.get = get_text,
	.free = free_text,
};

static const struct kernel_param_ops list_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = add_to_list,
	.get = get_text,
	.free = free_text,
};

module_param_cb(boot, &list_ops, &events, 0444);
MODULE_PARM_DESC(boot, "Record these events from now on: PATTERN[,PATTERN...]");
module_param_cb(boot_syscalls, &list_ops, &syscalls, 0444);
MODULE_PARM_DESC(boot_syscalls, "And these system calls; * for all");
module_param_cb(boot_size, &text_ops, &size, 0444);
MODULE_PARM_DESC(boot_size, "Their buffer on each CPU (default 8M)");
module_param_cb(boot_mode, &text_ops, &mode, 0444);
MODULE_PARM_DESC(boot_mode, "When it is full: discard (default) or overwrite");

static void ignore(const char *name, const char *value, const char *cause)
{
	pr_warn("ignoring %s=%*pE: %s\n", name, (int)strnlen(value, 64), value,
		cause);
}

/* Digits, then perhaps K, M or G, then perhaps B or iB. 0 if it is not that. */
static u64 parse_size(const char *text)
{
	char *rest;
	u64 value;

	/* Any more could overflow, and a leading 0 would mean octal. */
	text += strspn(text, "0");
	if (strspn(text, "0123456789") > 11)
		return U64_MAX;

	value = simple_strtoull(text, &rest, 10);
	if (*rest && strchr("KkMmGg", *rest)) {
		if (value > U32_MAX)
			return U64_MAX;
		value = memparse(text, &rest);
		if (!strcasecmp(rest, "iB"))
			return value;
	}
	return !*rest || !strcasecmp(rest, "B") ? value : 0;
}

static u64 read_size(void)
{
	u64 bytes = size ? parse_size(strim(size)) : DEFAULT_SIZE;

	if (!bytes)
		ignore("boot_size", size,
		       "it is no whole number with a unit, such as 512K or 16M");
	else if (bytes < MIN_SUBBUFS * PAGE_SIZE)
		ignore("boot_size", size,
		       "that many bytes are too few; give a unit, as in 16M");
	else if (bytes > MAX_SIZE)
		ignore("boot_size", size, "the limit is 64G");
	else
		return 1ULL << fls64(bytes - 1);
	return DEFAULT_SIZE;
}

static bool read_overwrite(void)
{
	const char *word = mode ? strim(mode) : "discard";

	if (!strcasecmp(word, "overwrite"))
		return true;
	if (strcasecmp(word, "discard"))
		ignore("boot_mode", mode,
		       "it is neither discard nor overwrite");
	return false;
}

void boot_settings_read(struct boot_settings *settings)
{
	u64 bytes = read_size();
	/* Many, since each save ends one early; but with room for any event. */
	u64 subbuf_size = max3(bytes / MAX_SUBBUFS, (u64)PAGE_SIZE,
			       min_t(u64, bytes / MIN_SUBBUFS, SZ_32K));

	*settings = (struct boot_settings){
		.events = events,
		.syscalls = syscalls,
		.channel = {
			.subbuf_size = subbuf_size,
			.nr_subbufs = bytes >> ilog2(subbuf_size),
			.output = KTRAIL_OUTPUT_MMAP,
			.overwrite = read_overwrite(),
		},
	};

	if (!events && !syscalls && (size || mode))
		pr_warn("no boot session: boot= or boot_syscalls= must say what to record\n");
}
