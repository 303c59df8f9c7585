/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A perf event on every CPU. One dies when its CPU goes offline, and is replaced
 * when the CPU is back. Until then it stays readable, and keeps perf's buffers.
 */
#ifndef KTRAIL_BASE_PERCPU_PERF_H
#define KTRAIL_BASE_PERCPU_PERF_H

#include <linux/perf_event.h>

/**
 * struct percpu_perf - the user sets @attr, @handler, @report and @is_own_event
 * @attr: of each event
 * @handler: for its samples, or NULL. Its event's overflow_handler_context is this
 * @report: logs that a CPU cannot have its event, now or when it comes online
 * @is_own_event: @attr names a trace event of this module. Perf would pin the
 *	module for that, and so keep its exit from closing the events
 * @cpus: by CPU number
 * @lock: covers @cpus. Taken before the kernel's event_mutex and CPU hotplug
 * @hotplug_node: for CPUs that come online
 * @nr_arrivals: how many have
 * @reopen: gives them their events
 */
struct percpu_perf {
	struct perf_event_attr attr;
	perf_overflow_handler_t handler;
	void (*report)(struct percpu_perf *perf, unsigned int cpu, int error);
	bool is_own_event;

	struct perf_count __rcu **cpus;
	struct mutex lock;
	struct hlist_node hotplug_node;
	atomic_t nr_arrivals;
	struct work_struct reopen;
};

int kt_percpu_perf_init(void);
void kt_percpu_perf_exit(void);

/* These need CONFIG_PERF_EVENTS. A failed open leaves nothing to close. */
int kt_percpu_perf_open(struct percpu_perf *perf);
void kt_percpu_perf_close(struct percpu_perf *perf);

/* This CPU's count since the open. Any context, with preemption off. */
u64 kt_percpu_perf_read(const struct percpu_perf *perf);

#endif
