// SPDX-License-Identifier: GPL-2.0
/* The requests about counters, in both of their generations. */
#include "src/abi/descriptors.h"

#include <linux/nospec.h>

static int copy_settings(struct ktrail_abi_counter *settings,
			 struct ktrail_abi_dimension *dimension,
			 const void __user *from)
{
	int size = kt_request_copy_sized(settings, sizeof(*settings), from);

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

struct counter *kt_counter_make(unsigned int request, const void __user *from)
{
	struct ktrail_abi_dimension dimension = {};
	struct ktrail_abi_counter settings = {};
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
	return kt_counter_create(dimension.nr_slots,
				 settings.width == KTRAIL_WIDTH_32,
				 settings.flags & KTRAIL_COUNTER_COALESCE);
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

static int run_query(struct counter *counter, struct query *query)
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
		kt_counter_clear(counter, slot);
		return 0;
	case READ_ONE_CPU:
		if (query->cpu >= nr_cpu_ids || !cpu_possible(query->cpu))
			return -EINVAL;
		cpu = array_index_nospec(query->cpu, nr_cpu_ids);
		total = kt_counter_read(counter, cpu, slot);
		break;
	case SUM_ALL_CPUS:
		for_each_possible_cpu(cpu)
			total += kt_counter_read(counter, cpu, slot);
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
	error = run_query(counter, query);
	if (error || query->action == CLEAR_ALL_CPUS)
		return error;

	result.value = query->result.value;
	result.overflow = !!query->result.flags;
	return kt_request_reply(argument + zeros_at - sizeof(result), &result,
				sizeof(result));
}

/* Each argument is the index, then the CPU and the result if need be. */
static int serve_sized(struct counter *counter, struct query *query,
		       size_t size, void __user *argument)
{
	struct ktrail_abi_read copy = {};
	int error = kt_request_copy_sized(&copy, size, argument);

	if (error < 0)
		return error;
	if (copy_from_user(&query->slot, u64_to_user_ptr(copy.index.slots),
			   sizeof(query->slot)))
		return -EFAULT;

	query->nr_dimensions = copy.index.nr_dimensions;
	query->cpu = copy.cpu;
	error = run_query(counter, query);
	if (error || query->action == CLEAR_ALL_CPUS)
		return error;
	return kt_request_reply(argument + size - sizeof(query->result),
				&query->result, sizeof(query->result));
}

int kt_counter_ioctl(struct counter *counter, unsigned int request,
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
	return serve_sized(counter, &query, _IOC_SIZE(request), argument);
}
