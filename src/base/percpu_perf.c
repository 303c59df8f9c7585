// SPDX-License-Identifier: GPL-2.0
#include "src/base/percpu_perf.h"

#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "src/base/deferred.h"

/* @base is what the predecessors of @event counted. */
struct perf_count {
	struct perf_event *event;
	u64 base;
};

static int hotplug_state;

/*
 * Reading a hardware counter fires the rdpmc event. If that hit read it too, the
 * first read would find it changed and try again, for ever.
 */
static DEFINE_PER_CPU(bool, is_reading);

u64 kt_percpu_perf_read(const struct percpu_perf *perf)
{
	unsigned int cpu = smp_processor_id();
	struct perf_count *count = rcu_dereference_raw(perf->cpus[cpu]);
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

static void free_count(struct percpu_perf *perf, struct perf_count *count)
{
	if (!count)
		return;
	/* Perf is about to drop the reference that open_on() took away. */
	if (perf->is_own_event)
		__module_get(THIS_MODULE);
	perf_event_release_kernel(count->event);
	kfree(count);
}

static int open_on(struct percpu_perf *perf, unsigned int cpu)
{
	struct perf_count *new,
		*old = rcu_dereference_protected(perf->cpus[cpu],
						 lockdep_is_held(&perf->lock));
	struct perf_event *event;

	if (old && READ_ONCE(old->event->state) >= PERF_EVENT_STATE_INACTIVE)
		return 0;

	new = kzalloc_node(sizeof(*new), GFP_KERNEL, cpu_to_node(cpu));
	if (!new)
		return -ENOMEM;
	event = perf_event_create_kernel_counter(&perf->attr, cpu, NULL,
						 perf->handler, perf);
	if (IS_ERR(event)) {
		kfree(new);
		return PTR_ERR(event);
	}
	if (perf->is_own_event)
		module_put(THIS_MODULE);

	new->event = event;
	if (old)
		new->base = old->base + local64_read(&old->event->count);
	rcu_assign_pointer(perf->cpus[cpu], new);
	if (old) {
		synchronize_rcu();
		free_count(perf, old);
	}

	/* A pinned event that finds no free register is made, but stopped. */
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR ? -EBUSY : 0;
}

/* Returns the first error, or -ENODEV if no CPU has an event. */
static int open_where_missing(struct percpu_perf *perf)
{
	bool has_event = false;
	int first_error = 0;
	unsigned int cpu;

	mutex_lock(&perf->lock);
	for_each_online_cpu(cpu) {
		int nr_arrivals = atomic_read(&perf->nr_arrivals);
		int error = open_on(perf, cpu);

		has_event |= !error;
		/*
		 * A CPU on its way up or down takes no event. If it has come up
		 * meanwhile, cpu_came_online() has queued another pass.
		 */
		if (error == -ENODEV &&
		    (!cpu_active(cpu) ||
		     atomic_read(&perf->nr_arrivals) != nr_arrivals))
			continue;
		if (error && !first_error) {
			first_error = error;
			perf->report(perf, cpu, error);
		}
	}
	mutex_unlock(&perf->lock);
	return first_error ?: has_event ? 0 : -ENODEV;
}

static void reopen(struct work_struct *work)
{
	open_where_missing(container_of(work, struct percpu_perf, reopen));
}

/* Opening takes the hotplug lock, which is held here, or event_mutex, which precedes it. */
static int cpu_came_online(unsigned int cpu, struct hlist_node *node)
{
	struct percpu_perf *perf =
		container_of(node, struct percpu_perf, hotplug_node);

	atomic_inc(&perf->nr_arrivals);
	queue_work(kt_workqueue, &perf->reopen);
	return 0;
}

int kt_percpu_perf_open(struct percpu_perf *perf)
{
	int error;

	perf->cpus = kcalloc(nr_cpu_ids, sizeof(*perf->cpus), GFP_KERNEL);
	if (!perf->cpus)
		return -ENOMEM;
	mutex_init(&perf->lock);
	INIT_WORK(&perf->reopen, reopen);
	/* Without a call of cpu_came_online(), this cannot fail. */
	cpuhp_state_add_instance_nocalls(hotplug_state, &perf->hotplug_node);

	error = open_where_missing(perf);
	if (error)
		kt_percpu_perf_close(perf);
	return error;
}

void kt_percpu_perf_close(struct percpu_perf *perf)
{
	unsigned int cpu;

	cpuhp_state_remove_instance_nocalls(hotplug_state, &perf->hotplug_node);
	cancel_work_sync(&perf->reopen);
	for_each_possible_cpu(cpu)
		free_count(perf,
			   rcu_dereference_protected(perf->cpus[cpu], true));
	mutex_destroy(&perf->lock);
	kfree(perf->cpus);
}

int kt_percpu_perf_init(void)
{
	hotplug_state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN,
						"ktrail/perf:online",
						cpu_came_online, NULL);
	return min(hotplug_state, 0);
}

void kt_percpu_perf_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
