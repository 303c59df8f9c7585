// SPDX-License-Identifier: GPL-2.0
/*
 * A perf event dies when its CPU goes offline. It stays readable until the CPU
 * is back and has a successor, which counts on from where it stopped.
 */
#include "src/contexts/perf.h"

#include <linux/cpuhotplug.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include <ktrail/later.h>

/* @base is what the predecessors of @event counted. */
struct cpu_count {
	struct perf_event *event;
	u64 base;
};

struct perf_counter {
	struct list_head node;
	const char *name;
	u32 type;
	u64 config;
	struct cpu_count __rcu *cpus[];
};

/* Covers all below. Taken before the CPU hotplug lock. */
static DEFINE_MUTEX(counters_lock);
static LIST_HEAD(counters);

/* Set up while there are counters. */
static enum cpuhp_state hotplug_state;

/*
 * Reading a hardware counter fires the rdpmc event. If that hit read it too, the
 * first read would find it changed and try again, for ever.
 */
static DEFINE_PER_CPU(bool, is_reading);

u64 perf_counter_read(const struct perf_counter *counter)
{
	unsigned int cpu = smp_processor_id();
	struct cpu_count *count = rcu_dereference_raw(counter->cpus[cpu]);
	unsigned long flags;

	if (!count)
		return 0;

	/* Perf starts and stops events from interrupts. */
	raw_local_irq_save(flags);
	if (READ_ONCE(count->event->oncpu) == cpu &&
	    !this_cpu_xchg(is_reading, true)) {
		count->event->pmu->read(count->event);
		this_cpu_write(is_reading, false);
	}
	raw_local_irq_restore(flags);
	return count->base + local64_read(&count->event->count);
}

static struct cpu_count *count_on(struct perf_counter *counter,
				  unsigned int cpu)
{
	return rcu_dereference_protected(counter->cpus[cpu],
					 lockdep_is_held(&counters_lock));
}

static void free_count(struct cpu_count *count)
{
	if (count)
		perf_event_release_kernel(count->event);
	kfree(count);
}

static bool is_counting(const struct cpu_count *count)
{
	return READ_ONCE(count->event->state) >= PERF_EVENT_STATE_INACTIVE;
}

static int open_on(struct perf_counter *counter, unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = counter->type,
		.size = sizeof(attr),
		.config = counter->config,
		.pinned = true,
	};
	struct cpu_count *old = count_on(counter, cpu), *new;
	struct perf_event *event;

	if (old && is_counting(old))
		return 0;

	event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(event)) {
		/* A CPU on its way up or down has no perf events. */
		return PTR_ERR(event) == -ENODEV && !cpu_active(cpu) ?
			       0 :
			       PTR_ERR(event);
	}
	new = kzalloc_node(sizeof(*new), GFP_KERNEL, cpu_to_node(cpu));
	if (!new) {
		perf_event_release_kernel(event);
		return -ENOMEM;
	}
	new->event = event;
	if (old)
		new->base = old->base + local64_read(&old->event->count);
	rcu_assign_pointer(counter->cpus[cpu], new);
	if (old) {
		synchronize_rcu();
		free_count(old);
	}

	/* A pinned event that finds no free register is made, but stopped. */
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR ? -EBUSY : 0;
}

static const char *cause_of(int error)
{
	switch (error) {
	case -EBUSY:
		return "all its counters are in use";
	case -ENOMEM:
		return "out of memory";
	default:
		return "it has no such counter";
	}
}

static int open_where_missing(struct perf_counter *counter)
{
	unsigned int cpu;
	int error = 0;

	for_each_online_cpu(cpu) {
		int result = open_on(counter, cpu);

		if (result && !error) {
			error = result;
			pr_notice_ratelimited(
				"cannot count %s on CPU %u: %s (error %d)\n",
				counter->name, cpu, cause_of(error), error);
		}
	}
	return error;
}

static void reopen_counters(struct work_struct *work)
{
	struct perf_counter *counter;

	mutex_lock(&counters_lock);
	list_for_each_entry(counter, &counters, node)
		open_where_missing(counter);
	mutex_unlock(&counters_lock);
}

static DECLARE_WORK(reopen_work, reopen_counters);

/* Opening a software event takes the hotplug lock, which is held here. */
static int cpu_came_online(unsigned int cpu)
{
	queue_work(ktrail_queue, &reopen_work);
	return 0;
}

static int enlist(struct perf_counter *counter)
{
	if (list_empty(&counters)) {
		int state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN,
						      "ktrail/perf:online",
						      cpu_came_online, NULL);

		if (state < 0)
			return state;
		hotplug_state = state;
	}
	list_add(&counter->node, &counters);
	return 0;
}

static void free_counter(struct perf_counter *counter)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		free_count(rcu_dereference_protected(counter->cpus[cpu], true));
	kfree(counter);
}

void perf_counter_close(struct perf_counter *counter)
{
	mutex_lock(&counters_lock);
	list_del(&counter->node);
	if (list_empty(&counters))
		cpuhp_remove_state_nocalls(hotplug_state);
	mutex_unlock(&counters_lock);

	/* After the last counter, the module may go. */
	flush_work(&reopen_work);
	free_counter(counter);
}

/* Other kinds of event cannot be read from every context. */
static bool is_counter_type(u32 type)
{
	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_SOFTWARE ||
	       type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW;
}

struct perf_counter *perf_counter_open(const char *name, u32 type, u64 config)
{
	struct perf_counter *counter;
	int error;

	if (!is_counter_type(type)) {
		pr_notice_ratelimited(
			"cannot count %s: perf's type %u is no counter\n", name,
			type);
		return ERR_PTR(-EINVAL);
	}
	counter = kzalloc(struct_size(counter, cpus, nr_cpu_ids), GFP_KERNEL);
	if (!counter)
		return ERR_PTR(-ENOMEM);
	counter->name = name;
	counter->type = type;
	counter->config = config;

	mutex_lock(&counters_lock);
	error = enlist(counter);
	if (error) {
		mutex_unlock(&counters_lock);
		kfree(counter);
		return ERR_PTR(error);
	}
	error = open_where_missing(counter);
	mutex_unlock(&counters_lock);
	if (!error)
		return counter;

	perf_counter_close(counter);
	return ERR_PTR(error == -ENOMEM ? error : -ENOSYS);
}

bool perf_counter_is(const struct perf_counter *counter, u32 type, u64 config)
{
	return counter->type == type && counter->config == config;
}
