// SPDX-License-Identifier: GPL-2.0
#include "src/core/buffers/buffers.h"

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>

#include "lib/ring/reader.h"
#include "lib/ring/writer.h"

static int hotplug_state;

struct buffer *kt_buffer_set_get(struct buffer_set *set, unsigned int cpu)
{
	/* Pairs with add_buffer(). */
	return smp_load_acquire(&per_cpu_ptr(set->slots, cpu)->buffer);
}

/* Unless @cpu has one. No writer runs there: it is not up yet, or the set is new. */
static int add_buffer(struct buffer_set *set, unsigned int cpu)
{
	struct buffer_slot *slot = per_cpu_ptr(set->slots, cpu);
	struct ring_config config = set->config;
	struct buffer *buffer;

	if (slot->ring)
		return 0;
	config.cpu = cpu;
	buffer = kt_buffer_create(&config, set->box);
	if (IS_ERR(buffer))
		return PTR_ERR(buffer);

	ring_count_discarded(buffer->ring, local64_xchg(&slot->missed, 0));
	slot->ring = buffer->ring;
	/* Pairs with kt_buffer_set_get(). */
	smp_store_release(&slot->buffer, buffer);
	wake_up_all(&set->arrivals);
	return 0;
}

static void for_each_buffer(struct buffer_set *set,
			    void (*visit)(struct buffer *buffer))
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct buffer *buffer = kt_buffer_set_get(set, cpu);

		if (buffer)
			visit(buffer);
	}
}

static void flush_if_open(struct buffer *buffer)
{
	if (atomic_read(&buffer->is_open))
		kt_buffer_flush(buffer);
}

static void schedule_switch(struct buffer_set *set)
{
	queue_delayed_work(kt_workqueue, &set->switch_work, set->switch_period);
}

static void switch_packets(struct work_struct *work)
{
	struct buffer_set *set =
		container_of(work, struct buffer_set, switch_work.work);

	for_each_buffer(set, flush_if_open);
	schedule_switch(set);
}

void kt_buffer_set_started(struct buffer_set *set)
{
	if (set->switch_period)
		schedule_switch(set);
}

/* With no writer running, any ring can take the count of a CPU that has none. */
static void report_missed(struct buffer_set *set)
{
	struct buffer *any = NULL;
	unsigned int cpu;
	u64 missed;

	for_each_possible_cpu(cpu)
		any = any ?: kt_buffer_set_get(set, cpu);

	for_each_possible_cpu(cpu) {
		missed = local64_xchg(&per_cpu_ptr(set->slots, cpu)->missed, 0);
		if (!missed)
			continue;
		ring_count_discarded(any->ring, missed);
		pr_warn("CPU %u has no buffer, and missed %llu events\n", cpu,
			missed);
	}
}

void kt_buffer_set_stopped(struct buffer_set *set)
{
	cancel_delayed_work_sync(&set->switch_work);

	/* A CPU that came online now would move its count to its new ring. */
	cpus_read_lock();
	report_missed(set);
	cpus_read_unlock();

	for_each_buffer(set, kt_buffer_stopped);
}

struct buffer *kt_buffer_set_find_unopened(struct buffer_set *set)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct buffer *buffer = kt_buffer_set_get(set, cpu);

		if (buffer && !atomic_read(&buffer->is_open))
			return buffer;
	}
	return NULL;
}

u64 kt_buffer_slots_half_turns(struct buffer_slot __percpu *slots)
{
	unsigned int cpu;
	u64 sum = 0;

	for_each_possible_cpu(cpu) {
		const struct ring *ring =
			READ_ONCE(per_cpu_ptr(slots, cpu)->ring);

		if (ring && ring->overwrite)
			sum += atomic64_read(&ring->head) >>
			       ilog2(ring->data_mask);
	}
	return sum;
}

static void release_buffer(struct buffer *buffer)
{
	kt_buffer_finalize(buffer);
	kt_buffer_put(buffer);
}

void kt_buffer_set_destroy(struct buffer_set *set)
{
	cpuhp_state_remove_instance_nocalls(hotplug_state, &set->hotplug_node);
	for_each_buffer(set, release_buffer);
	free_percpu(set->slots);
}

static int add_online_buffers(struct buffer_set *set)
{
	u64 size = kt_ring_memory_size(&set->config);
	unsigned int cpu;
	int error;

	/* One at a time first, so that the product cannot overflow. */
	if (!set->box && (!kt_memory_is_affordable(size) ||
			  !kt_memory_is_affordable(size * num_online_cpus()))) {
		pr_notice_ratelimited(
			"not enough memory for a buffer of %llu KiB on each of %u CPUs\n",
			size >> 10, num_online_cpus());
		return -ENOMEM;
	}

	for_each_online_cpu(cpu) {
		error = add_buffer(set, cpu);
		if (error)
			return error;
	}
	return 0;
}

static int add_shared_buffer(struct buffer_set *set)
{
	int error = add_buffer(set, SHARED_BUFFER_CPU);
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu_ptr(set->slots, cpu)->ring =
			per_cpu_ptr(set->slots, SHARED_BUFFER_CPU)->ring;
	return error;
}

/*
 * For the CPUs that are present, and for as many again of those that could be
 * plugged in: a virtual machine may have room for hundreds.
 */
static void add_spare_buffers(struct buffer_set *set)
{
	unsigned int nr_absent = 0, cpu;

	for_each_possible_cpu(cpu) {
		if (cpu_online(cpu) ||
		    (!cpu_present(cpu) && ++nr_absent > num_present_cpus()))
			continue;
		if (add_buffer(set, cpu))
			break;
	}
}

int kt_buffer_set_init(struct buffer_set *set, const struct ring_config *config,
		       u32 switch_timer_us, bool is_fixed)
{
	int error;

	set->slots = alloc_percpu(struct buffer_slot);
	if (!set->slots)
		return -ENOMEM;

	set->config = *config;
	set->switch_period = usecs_to_jiffies(switch_timer_us);
	init_waitqueue_head(&set->arrivals);
	INIT_DELAYED_WORK(&set->switch_work, switch_packets);

	/* Without a call of prepare_cpu(), this cannot fail. */
	cpuhp_state_add_instance_nocalls(hotplug_state, &set->hotplug_node);

	cpus_read_lock();
	/* Only now: a CPU that has come up since the instance was added must get its buffer. */
	set->is_fixed = is_fixed;
	error = set->is_shared ? add_shared_buffer(set) :
				 add_online_buffers(set);
	if (!error && is_fixed)
		add_spare_buffers(set);
	cpus_read_unlock();

	if (error)
		kt_buffer_set_destroy(set);
	return error;
}

/* Before @cpu runs anything. A tracer must not keep a CPU from coming up. */
static int prepare_cpu(unsigned int cpu, struct hlist_node *node)
{
	struct buffer_set *set =
		container_of(node, struct buffer_set, hotplug_node);

	if (set->is_shared)
		return 0;
	if (set->is_fixed && !kt_buffer_set_get(set, cpu))
		pr_warn("lttng-sessiond 2.16 cannot take a stream for CPU %u, whose events are only counted: create the session again\n",
			cpu);
	else if (add_buffer(set, cpu))
		pr_warn("no memory for a buffer on CPU %u: its events are only counted\n",
			cpu);
	return 0;
}

/*
 * No event will come to close the open packet, so hand it over now. But not the
 * empty one of a new ring: a stopped session may have no file to write it to.
 */
static int cpu_is_dead(unsigned int cpu, struct hlist_node *node)
{
	struct buffer *buffer = kt_buffer_set_get(
		container_of(node, struct buffer_set, hotplug_node), cpu);

	if (buffer && kt_ring_sample(buffer->ring).head > RING_HEADER_SIZE)
		kt_buffer_flush(buffer);
	return 0;
}

int kt_buffer_sets_init(void)
{
	hotplug_state = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN,
						"ktrail/buffers:prepare",
						prepare_cpu, cpu_is_dead);
	return min(hotplug_state, 0);
}

void kt_buffer_sets_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
