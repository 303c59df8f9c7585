// SPDX-License-Identifier: GPL-2.0
#include "src/core/triggers/triggers.h"

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/slab.h>

#define MAX_SLOTS (1U << 24)

static int hotplug_state;

/* NULL if that CPU has none of its own. */
static atomic64_t *counts_of(struct counter *counter, unsigned int cpu)
{
	struct counter_cpu *part = per_cpu_ptr(counter->cpus, cpu);
	/* Pairs with add_counts(). */
	atomic64_t *counts = smp_load_acquire(&part->counts);

	return counts == READ_ONCE(part->region.base) ? counts : NULL;
}

void kt_counter_free(struct counter *counter)
{
	unsigned int cpu;

	if (!counter)
		return;
	if (!hlist_unhashed(&counter->hotplug_node))
		cpuhp_state_remove_instance_nocalls(hotplug_state,
						    &counter->hotplug_node);
	for_each_possible_cpu(cpu) {
		if (counter->cpus && counts_of(counter, cpu))
			kt_region_free(
				&per_cpu_ptr(counter->cpus, cpu)->region);
	}
	free_percpu(counter->cpus);
	kfree(counter);
}

static size_t part_size(const struct counter *counter)
{
	return counter->nr_slots * sizeof(atomic64_t);
}

static int add_counts(struct counter *counter, unsigned int cpu)
{
	struct counter_cpu *part = per_cpu_ptr(counter->cpus, cpu);
	int error = kt_region_alloc(&part->region, part_size(counter),
				    cpu_to_node(cpu), true);

	/* Pairs with counts_of(). */
	if (!error)
		smp_store_release(&part->counts, part->region.base);
	return error;
}

/* Before @cpu runs anything. A tracer must not keep a CPU from coming up. */
static int prepare_cpu(unsigned int cpu, struct hlist_node *node)
{
	struct counter *counter =
		container_of(node, struct counter, hotplug_node);

	if (!counts_of(counter, cpu) && add_counts(counter, cpu))
		WRITE_ONCE(per_cpu_ptr(counter->cpus, cpu)->counts,
			   this_cpu_read(counter->cpus->counts));
	return 0;
}

static int add_online_counts(struct counter *counter)
{
	unsigned int cpu;

	if (!kt_memory_is_affordable((u64)part_size(counter) *
				     num_online_cpus()))
		return -ENOMEM;
	for_each_online_cpu(cpu) {
		if (!counts_of(counter, cpu) && add_counts(counter, cpu))
			return -ENOMEM;
	}
	return 0;
}

static int add_parts(struct counter *counter)
{
	int error;

	counter->cpus = alloc_percpu(struct counter_cpu);
	if (!counter->cpus)
		return -ENOMEM;

	error = cpuhp_state_add_instance_nocalls(hotplug_state,
						 &counter->hotplug_node);
	cpus_read_lock();
	error = error ?: add_online_counts(counter);
	cpus_read_unlock();
	return error;
}

int kt_counters_init(void)
{
	hotplug_state = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN,
						"ktrail/counters:prepare",
						prepare_cpu, NULL);
	return min(hotplug_state, 0);
}

void kt_counters_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}

struct counter *kt_counter_create(u64 nr_slots, bool is_narrow, bool coalesces)
{
	struct counter *counter;
	int error;

	if (!nr_slots || nr_slots > MAX_SLOTS) {
		pr_notice_ratelimited(
			"refusing %llu counters: the count must be 1 to %u\n",
			nr_slots, MAX_SLOTS);
		return ERR_PTR(-EINVAL);
	}

	counter = kzalloc(sizeof(*counter), GFP_KERNEL);
	if (!counter)
		return ERR_PTR(-ENOMEM);
	counter->nr_slots = nr_slots;
	counter->is_narrow = is_narrow;
	counter->coalesces = coalesces;
	error = add_parts(counter);
	if (!error)
		return counter;

	kt_counter_free(counter);
	return ERR_PTR(error);
}

u64 kt_counter_read(struct counter *counter, unsigned int cpu, u32 slot)
{
	atomic64_t *counts = counts_of(counter, cpu);

	return counts ? atomic64_read(&counts[slot]) : 0;
}

void kt_counter_clear(struct counter *counter, u32 slot)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		atomic64_t *counts = counts_of(counter, cpu);

		if (counts)
			atomic64_set(&counts[slot], 0);
	}
}
