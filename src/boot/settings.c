// SPDX-License-Identifier: GPL-2.0
/*
 * Every parameter is taken as text and checked later, since one that the kernel's
 * own parser refused would keep the module from loading.
 */
#include <linux/ctype.h>
#include <linux/log2.h>
#include <linux/math64.h>
#include <linux/memblock.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>

#include "src/base/host.h"
#include "src/boot/boot.h"

/* For a black box that has not been told what to record. These cost little. */
#define USUAL_EVENTS \
	"sched_switch,sched_waking,sched_process_*,signal_deliver,block_rq_issue,block_rq_complete,mark_victim,module_load,lttng_logger"
#define USUAL_CONTEXTS "tid,pid,procname"

static char *events, *syscalls, *contexts, *size, *mode, *reserve;

/* A built-in ktrail gets its parameters before there is a slab, and never afterwards. */
static __ref char *make_text(size_t size)
{
#ifdef MODULE
	return kmalloc(size, GFP_KERNEL);
#else
	return memblock_alloc(size, 1);
#endif
}

static void free_text(void *text)
{
	if (!IS_BUILT_IN)
		kfree(*(char **)text);
}

static int store_text(char **to, const char *before, const char *value)
{
	size_t size = strlen(before ?: "") + strlen(value) + sizeof(",");
	char *text = make_text(size);

	if (!text)
		return -ENOMEM;
	snprintf(text, size, "%s%s%s", before ?: "", before ? "," : "", value);
	free_text(to);
	*to = text;
	return 0;
}

static int set_text(const char *value, const struct kernel_param *parameter)
{
	return store_text(parameter->arg, NULL, value ?: "");
}

/* A list that is given twice is both lists. */
static int add_to_list(const char *value, const struct kernel_param *parameter)
{
	return store_text(parameter->arg, *(char **)parameter->arg,
			  value ?: "");
}

static int get_text(char *to, const struct kernel_param *parameter)
{
	return scnprintf(to, PAGE_SIZE, "%s\n", *(char **)parameter->arg ?: "");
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
module_param_cb(boot_contexts, &list_ops, &contexts, 0444);
MODULE_PARM_DESC(boot_contexts, "With these contexts, such as tid,procname");
module_param_cb(boot_size, &text_ops, &size, 0444);
MODULE_PARM_DESC(boot_size, "Their buffer on each CPU (default 8M)");
module_param_cb(boot_mode, &text_ops, &mode, 0444);
MODULE_PARM_DESC(boot_mode, "When it is full: discard (default) or overwrite");
module_param_cb(reserve, &text_ops, &reserve, 0444);
MODULE_PARM_DESC(
	reserve,
	"Record into memory that survives a reset: SIZE@ADDRESS or NAME");

static void ignore(const char *name, const char *value, const char *cause)
{
	pr_warn("ignoring %s=%*pE: %s\n", name, (int)strnlen(value, 64), value,
		cause);
}

/* Reads "512K", "16 MiB" or "1.5g". Gives 0 for no size, and caps one over the limit. */
static u64 parse_size(const char *text)
{
	static const char units[] = "kmgt";
	u64 whole = 0, thousandths = 0, place = 1000;
	const char *unit;
	int shift = 0;

	for (; isdigit(*text); text++)
		whole = min(whole * 10 + (*text - '0'), RECORDER_SIZE_MAX + 1);
	if (*text == '.') {
		for (text++; isdigit(*text); text++) {
			place = div_u64(place, 10);
			thousandths += place * (*text - '0');
		}
	}

	text = skip_spaces(text);
	unit = *text ? strchr(units, tolower(*text)) : NULL;
	if (unit) {
		shift = 10 * (unit - units + 1);
		text += 1 + (tolower(text[1]) == 'i');
	}
	if (*text && strcasecmp(text, "B"))
		return 0;
	if (whole > RECORDER_SIZE_MAX >> shift)
		return RECORDER_SIZE_MAX + 1;
	return (whole << shift) + div_u64(thousandths << shift, 1000);
}

static u64 read_size(void)
{
	u64 bytes = parse_size(strim(size));

	if (!bytes) {
		ignore("boot_size", size,
		       "it is no number with a unit, such as 512K or 16M");
		return 0;
	}
	if (bytes < RECORDER_SIZE_MIN) {
		ignore("boot_size", size,
		       "that many bytes are too few; give a unit, as in 16M");
		return 0;
	}
	if (bytes > RECORDER_SIZE_MAX)
		pr_warn("boot_size is lowered to its limit of 64G\n");
	return 1ULL << fls64(min(bytes, RECORDER_SIZE_MAX) - 1);
}

/* A black box is for the last events. */
static bool read_overwrite(void)
{
	const char *word = mode ? strim(mode) : NULL;

	if (word && !strcasecmp(word, "overwrite"))
		return true;
	if (word && !strcasecmp(word, "discard"))
		return false;
	if (word)
		ignore("boot_mode", mode,
		       "it is neither discard nor overwrite");
	return reserve;
}

/* "SIZE@ADDRESS", or with the $ of memmap=. All else is taken for a name. */
static struct reserved_place read_reserve(void)
{
	char *text = strim(reserve), *sign = strpbrk(text, "@$"), *end;
	struct reserved_place place = {};

	if (sign && isdigit(*text)) {
		char kept = *sign;

		*sign = '\0';
		place.size = parse_size(text) ?: memparse(text, NULL);
		*sign = kept;
		place.address = memparse(sign + 1, &end);
		if (end != sign + 1 && !*end)
			return place;
	}
	return (struct reserved_place){ text };
}

void kt_boot_settings_read(struct boot_settings *settings)
{
	*settings = (struct boot_settings){
		.events = events,
		.syscalls = syscalls,
		.contexts = contexts,
		.recorder = { .size = size ? read_size() : 0,
			      .overwrite = read_overwrite() },
		.has_reserve = reserve,
	};
	if (reserve)
		settings->reserve = read_reserve();

	if (events || syscalls)
		return;
	if (reserve) {
		settings->events = USUAL_EVENTS;
		settings->contexts = contexts ?: USUAL_CONTEXTS;
	} else if (size || mode || contexts) {
		pr_warn("no boot session: boot= or boot_syscalls= must say what to record\n");
	}
}
