// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/tracepoint.h>

#include <ktrail/later.h>
#include <ktrail/source.h>
#include <ktrail/version.h>

#include "src/boot/boot.h"
#include "src/buffers/buffer_set.h"
#include "src/control.h"
#include "src/host.h"
#include "src/memory.h"
#include "src/metadata/keeper.h"
#include "src/record.h"
#include "src/triggers/counter.h"
#include "src/triggers/notifications.h"

static size_t nr_sources_started;

static void stop_sources(void)
{
	/* Rules and bindings are freed by callbacks in this module. */
	rcu_barrier();
	/* A probe may have been preempted before it reached the tracer. */
	tracepoint_synchronize_unregister();

	while (nr_sources_started)
		ktrail_sources[--nr_sources_started]->exit();
}

static int __init start_sources(void)
{
	int error;

	while (ktrail_sources[nr_sources_started]) {
		error = ktrail_sources[nr_sources_started]->init();
		if (error)
			return error;
		nr_sources_started++;
	}
	return 0;
}

static int __init ktrail_init(void)
{
	int error;

	error = control_check_name();
	if (error)
		return error;
	ktrail_host_init();
	memory_init();
	error = ktrail_later_start();
	if (error)
		return error;
	error = record_init();
	if (error)
		goto undo_later;
	error = buffer_sets_init();
	if (error)
		goto undo_record;
	error = counters_init();
	if (error)
		goto undo_buffers;
	notifications_init();
	keeper_init();
	error = start_sources();
	if (error)
		goto undo_sources;
	boot_init();
	error = control_init();
	if (error)
		goto undo_boot;
	return 0;

undo_boot:
	boot_exit();
undo_sources:
	stop_sources();
	keeper_exit();
	notifications_exit();
	counters_exit();
undo_buffers:
	buffer_sets_exit();
undo_record:
	record_exit();
undo_later:
	ktrail_later_stop();
	return error;
}

/* Every descriptor pins the module, so only the boot session can be left. */
static void __exit ktrail_exit(void)
{
	control_exit();
	boot_exit();
	stop_sources();
	keeper_exit();
	notifications_exit();
	counters_exit();
	buffer_sets_exit();
	record_exit();
	ktrail_later_stop();
}

module_init(ktrail_init);
module_exit(ktrail_exit);

/* Scripts look for a kernel tracer by this name. */
MODULE_ALIAS("lttng-tracer");
MODULE_DESCRIPTION("Kernel tracer for lttng-tools");
MODULE_LICENSE("GPL");
MODULE_VERSION(KTRAIL_VERSION);
