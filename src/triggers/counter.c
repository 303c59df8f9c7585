// SPDX-License-Identifier: GPL-2.0
#include "src/triggers/counter.h"

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "src/memory.h"
#include "src/request.h"

#define MAX_SLOTS (1U << 24)

static enum cpuhp_state hotplug_state;

/* NULL if that CPU has none of its own. */
static atomic64_t *counts_of(struct counter *counter, unsigned int cpu)
{
	struct counter_cpu *part = per_cpu_ptr(counter->cpus, cpu);
	/* Pairs with add_counts(). */
	atomic64_t *counts = smp_load_acquire(&part->counts);

	return counts == READ_ONCE(part->region.base) ? counts : NULL;
}

void counter_free(struct counter *counter)
{
	unsigned int cpu;

	if (!counter)
		return;
	if (!hlist_unhashed(&counter->hotplug_node))
		cpuhp_state_remove_instance_nocalls(hotplug_state,
						    &counter->hotplug_node);
	for_each_possible_cpu(cpu) {
		if (counter->cpus && counts_of(counter, cpu))
			region_free(&per_cpu_ptr(counter->cpus, cpu)->region);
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
	int error = region_alloc(&part->region, part_size(counter),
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

	if (!memory_is_affordable((u64)part_size(counter) * num_online_cpus()))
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

int counters_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN,
					    "ktrail/counters:prepare",
					    prepare_cpu, NULL);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void counters_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}

static int copy_settings(struct ktrail_abi_counter *settings,
			 struct ktrail_abi_dimension *dimension,
			 const void __user *from)
{
	int size = request_copy_sized(settings, sizeof(*settings), from);

	if (size < 0)
		return size;
	if (settings->nr_dimensions != 1 ||
	    settings->dimension_size < sizeof(*dimension) ||
	    settings->dimension_size > PAGE_SIZE)
		return -EINVAL;
	return copy_struct_from_user(dimension, sizeof(*dimension),
				     u64_to_user_ptr(settings->dimensions),
				     settings->dimension_size);
}

static int copy_fixed_settings(struct ktrail_abi_counter *settings,
			       struct ktrail_abi_dimension *dimension,
			       const void __user *from)
{
	struct ktrail_abi_fixed_counter fixed;

	if (copy_from_user(&fixed, from, sizeof(fixed)))
		return -EFAULT;

	settings->arithmetic = fixed.arithmetic;
	settings->width = fixed.width;
	dimension->nr_slots = fixed.dimensions[0].nr_slots;
	return fixed.nr_dimensions == 1 ? 0 : -EINVAL;
}

struct counter *counter_create(unsigned int request, const void __user *from)
{
	struct ktrail_abi_dimension dimension = {};
	struct ktrail_abi_counter settings = {};
	struct counter *counter;
	int error;

	error = request == KTRAIL_COUNTER ?
			copy_settings(&settings, &dimension, from) :
			copy_fixed_settings(&settings, &dimension, from);
	if (error)
		return ERR_PTR(error);

	/* Arithmetic is modular, and no slot is set aside for hits out of range. */
	if (settings.arithmetic || settings.width > KTRAIL_WIDTH_64 ||
	    settings.flags & ~KTRAIL_COUNTER_COALESCE || dimension.flags)
		return ERR_PTR(-EINVAL);
	if (!dimension.nr_slots || dimension.nr_slots > MAX_SLOTS) {
		pr_notice_ratelimited(
			"refusing %llu counters: the count must be 1 to %u\n",
			dimension.nr_slots, MAX_SLOTS);
		return ERR_PTR(-EINVAL);
	}

	counter = kzalloc(sizeof(*counter), GFP_KERNEL);
	if (!counter)
		return ERR_PTR(-ENOMEM);
	counter->nr_slots = dimension.nr_slots;
	counter->is_narrow = settings.width == KTRAIL_WIDTH_32;
	counter->coalesces = settings.flags & KTRAIL_COUNTER_COALESCE;
	error = add_parts(counter);
	if (!error)
		return counter;

	counter_free(counter);
	return ERR_PTR(error);
}

static u64 read_count(struct counter *counter, unsigned int cpu, u32 slot)
{
	atomic64_t *counts = counts_of(counter, cpu);

	return counts ? atomic64_read(&counts[slot]) : 0;
}

void counter_clear(struct counter *counter, u32 slot)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		atomic64_t *counts = counts_of(counter, cpu);

		if (counts)
			atomic64_set(&counts[slot], 0);
	}
}

/* A request of either generation. It has a result unless it clears. */
struct query {
	enum {
		READ_ONE_CPU,
		SUM_ALL_CPUS,
		CLEAR_ALL_CPUS
	} action;
	u32 nr_dimensions;
	u64 slot;
	u32 cpu;
	struct ktrail_abi_value result;
};

static int answer(struct counter *counter, struct query *query)
{
	unsigned int cpu;
	u64 total = 0;
	u32 slot;

	if (query->nr_dimensions != 1)
		return -EINVAL;
	if (query->slot >= counter->nr_slots)
		return -EOVERFLOW;
	slot = array_index_nospec((u32)query->slot, counter->nr_slots);

	switch (query->action) {
	case CLEAR_ALL_CPUS:
		counter_clear(counter, slot);
		return 0;
	case READ_ONE_CPU:
		if (query->cpu >= nr_cpu_ids || !cpu_possible(query->cpu))
			return -EINVAL;
		cpu = array_index_nospec(query->cpu, nr_cpu_ids);
		total = read_count(counter, cpu, slot);
		break;
	case SUM_ALL_CPUS:
		for_each_possible_cpu(cpu)
			total += read_count(counter, cpu, slot);
		break;
	}

	query->result.value = counter->is_narrow ? (s32)total : (s64)total;
	if (total > (counter->is_narrow ? S32_MAX : S64_MAX))
		query->result.flags = KTRAIL_VALUE_OVERFLOW;
	return 0;
}

/* Each argument is the index, the CPU and the result if need be, then zeros. */
static int serve_fixed(struct counter *counter, struct query *query,
		       size_t size, void __user *argument)
{
	struct ktrail_abi_fixed_value result = {};
	struct ktrail_abi_fixed_read copy = {};
	size_t zeros_at = size - sizeof(copy.zero);
	int error;

	if (copy_from_user(&copy, argument, size))
		return -EFAULT;
	if (memchr_inv((u8 *)&copy + zeros_at, 0, sizeof(copy.zero)))
		return -EINVAL;

	query->nr_dimensions = copy.index.nr_dimensions;
	query->slot = copy.index.slots[0];
	query->cpu = copy.cpu;
	error = answer(counter, query);
	if (error || query->action == CLEAR_ALL_CPUS)
		return error;

	result.value = query->result.value;
	result.overflow = !!query->result.flags;
	return request_reply(argument + zeros_at - sizeof(result), &result,
			     sizeof(result));
}

/* Each argument is the index, then the CPU and the result if need be. */
static int serve(struct counter *counter, struct query *query, size_t size,
		 void __user *argument)
{
	struct ktrail_abi_read copy = {};
	int error = request_copy_sized(&copy, size, argument);

	if (error < 0)
		return error;
	if (copy_from_user(&query->slot, u64_to_user_ptr(copy.index.slots),
			   sizeof(query->slot)))
		return -EFAULT;

	query->nr_dimensions = copy.index.nr_dimensions;
	query->cpu = copy.cpu;
	error = answer(counter, query);
	if (error || query->action == CLEAR_ALL_CPUS)
		return error;
	return request_reply(argument + size - sizeof(query->result),
			     &query->result, sizeof(query->result));
}

int counter_ioctl(struct counter *counter, unsigned int request,
		  void __user *argument)
{
	struct query query = {};

	if (request == KTRAIL_READ || request == KTRAIL_READ_FIXED)
		query.action = READ_ONE_CPU;
	else if (request == KTRAIL_SUM || request == KTRAIL_SUM_FIXED)
		query.action = SUM_ALL_CPUS;
	else if (request == KTRAIL_CLEAR_SLOT ||
		 request == KTRAIL_CLEAR_SLOT_FIXED)
		query.action = CLEAR_ALL_CPUS;
	else
		return -ENOTTY;

	if (_IOC_NR(request) <= _IOC_NR(KTRAIL_CLEAR_SLOT_FIXED))
		return serve_fixed(counter, &query, _IOC_SIZE(request),
				   argument);
	return serve(counter, &query, _IOC_SIZE(request), argument);
}
