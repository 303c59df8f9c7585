// SPDX-License-Identifier: GPL-2.0
/* Starts every part of the module in order, and stops them in reverse. */
#include <linux/module.h>

#include <ktrail/version.h>

#include "src/abi/descriptors.h"
#include "src/base/host.h"
#include "src/base/percpu_perf.h"
#include "src/boot/boot.h"
#include "src/core/record.h"

/* A source is a folder of probes/ that defines kt_NAME_source, and a line here. */
/* clang-format off */
#define FOR_EACH_SOURCE(source) \
	source(tracepoint) \
	source(syscall) \
	source(statedump) \
	source(logger) \
	source(clock_step) \
	source(module) \
	source(kprobe) \
	source(uprobe) \
	source(function) \
	source(dynamic) \
	source(marker) \
	source(latency) \
	source(sample) \
	source(mapping) \
	source(cgroup)

#define DECLARE(name) KTRAIL_DECLARE_SOURCE(name);
#define ADDRESS(name) &kt_##name##_source,

FOR_EACH_SOURCE(DECLARE)

static int start_sources(void)
{
	static struct ktrail_source *const sources[] = {
		FOR_EACH_SOURCE(ADDRESS)
	};
	/* clang-format on */

	BUILD_BUG_ON(ARRAY_SIZE(sources) > MAX_SOURCES);
	return kt_sources_start(sources, ARRAY_SIZE(sources));
}

/* A part whose init fails has undone its own work. */
static const struct part {
	int (*init)(void);
	void (*exit)(void);
} parts[] = {
	{ .init = kt_control_check_name },
	{ .init = kt_host_init },
	{ .init = kt_memory_init },
	{ .init = kt_workqueue_init, .exit = kt_workqueue_exit },
#ifdef CONFIG_PERF_EVENTS
	{ .init = kt_percpu_perf_init, .exit = kt_percpu_perf_exit },
#endif
	{ .init = kt_record_init, .exit = kt_record_exit },
	{ .init = kt_buffer_sets_init, .exit = kt_buffer_sets_exit },
	{ .init = kt_counters_init, .exit = kt_counters_exit },
	{ .init = kt_notifications_init, .exit = kt_notifications_exit },
	{ .init = kt_metadata_init, .exit = kt_metadata_exit },
	{ .init = kt_kernel_names_init, .exit = kt_kernel_names_exit },
	{ .init = start_sources, .exit = kt_sources_stop },
	{ .init = kt_boot_init, .exit = kt_boot_exit },
	{ .init = kt_control_init, .exit = kt_control_exit },
};

static void stop_parts(size_t count)
{
	while (count--) {
		if (parts[count].exit)
			parts[count].exit();
	}
}

static bool has_started __initdata __maybe_unused;

static int __init ktrail_init(void)
{
	size_t i;
	int error;

	for (i = 0; i < ARRAY_SIZE(parts); i++) {
		error = parts[i].init();
		if (error) {
			stop_parts(i);
			return error;
		}
	}
	has_started = true;
	return 0;
}

/* Every descriptor pins the module, so only the boot session can be left. */
static void __exit ktrail_exit(void)
{
	stop_parts(ARRAY_SIZE(parts));
}

#ifdef MODULE
module_init(ktrail_init);
#else
/* /proc/sys is filled only later. */
static int __init ktrail_finish_init(void)
{
	if (!has_started)
		return 0;
	kt_host_read_boot_id();
	kt_sysctl_open_missing();
	return kt_metadata_init();
}

/* Before any driver, but after the clock source, /proc and tracefs, which are fs_initcalls. */
fs_initcall_sync(ktrail_init);
late_initcall_sync(ktrail_finish_init);
#endif
module_exit(ktrail_exit);

/* Scripts look for a kernel tracer by this name. */
MODULE_ALIAS("lttng-tracer");
MODULE_DESCRIPTION("Kernel tracer for lttng-tools");
MODULE_LICENSE("GPL");
MODULE_VERSION(KTRAIL_VERSION);
