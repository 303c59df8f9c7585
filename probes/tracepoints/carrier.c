// SPDX-License-Identifier: GPL-2.0
/*
 * The run-time route. Every trace event has a perf probe, which fills a record
 * and hands it to the perf events listed in the trace_event_call that it was
 * registered with. We register it with a stand-in of our own:
 *
 *   tracepoint -> kernel's perf probe -> this CPU's carrier -> deliver()
 *                       |                      ^                  ^
 *                   stand-in: .perf_events ----'   .event.type ---'
 *
 * So one perf event per CPU, the carrier, serves all trace events, and the
 * type in a record's header tells them apart. No module is pinned. The kernel
 * promises none of this, hence the proof at load.
 *
 * Opening or closing a carrier takes the kernel's event_mutex, and closing waits
 * for other tracers' probes. So rules hold the carriers open beforehand, and
 * attaching only registers the probe.
 */
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/perf_event.h>

#include <ktrail/caller.h>
#include <ktrail/later.h>

#include "probes/tracepoints/carrier.h"

#define CREATE_TRACE_POINTS
#include "probes/tracepoints/carrier_event.h"

/* Our types count down from the top, clear of the kernel's, which count up. */
#define PROOF_TYPE U16_MAX
#define FIRST_TYPE (PROOF_TYPE - 1)
#define CARRIED_MAX 16384

/* In the flags of a record's header. Older kernels keep its name private. */
#define RECORD_IRQS_OFF 0x01

#define PROOF_TOKEN 0x6b747261696c2121

/* By FIRST_TYPE - type. An entry is set before its probe is registered. */
static struct tp_event *carried[CARRIED_MAX];
static unsigned int nr_carried;
static u64 proof_token;

/* Only work items take it, and they take event_mutex under it. */
static DEFINE_MUTEX(carriers_lock);
static DEFINE_PER_CPU(struct perf_event *, carriers);

/* What stand-ins point to. Others who open our event are on the kernel's list. */
static DEFINE_PER_CPU(struct hlist_head, carrier_list);

/* Holds and attached events. It leaves 0 under the lock, with the carriers open. */
static atomic_t nr_users;

static int hotplug_state;

/*
 * @regs are those that the perf probe took of its caller, the traced site. Perf
 * may have turned interrupts off since it wrote the record's header.
 */
static void record_from(struct pt_regs *regs, struct tp_event *event,
			const struct trace_entry *record, size_t size)
{
	const struct ktrail_caller *outer = __this_cpu_read(ktrail_caller);
	const struct ktrail_caller caller = {
		.event = &event->event,
		.address = instruction_pointer(regs),
		.is_interruptible = !(record->flags & RECORD_IRQS_OFF),
	};

	/* A hit that interrupts must find it filled. */
	barrier_data(&caller);
	__this_cpu_write(ktrail_caller, &caller);
	ktrail_tp_record(event, record, size);
	__this_cpu_write(ktrail_caller, outer);
}

static void deliver(struct perf_event *carrier, struct perf_sample_data *sample,
		    struct pt_regs *regs)
{
	struct trace_entry *record;
	unsigned int index;
	size_t size;

	if (!sample->raw)
		return;
	record = sample->raw->frag.data;
	size = sample->raw->frag.size;
	index = FIRST_TYPE - record->type;

	if (likely(index < CARRIED_MAX && carried[index]))
		record_from(regs, carried[index], record, size);
	else if (record->type == PROOF_TYPE)
		proof_token =
			((struct trace_event_raw_ktrail_carrier *)record)->token;

	/* The buffer is used again, and probes may leave fields unset. */
	memset(record, 0, size);
}

/* Perf adds and removes on the event's CPU, with interrupts off. 1 means done. */
static int list_carriers_apart(struct trace_event_call *call,
			       enum trace_reg request, void *data)
{
	struct perf_event *event = data;

	if ((request != TRACE_REG_PERF_ADD && request != TRACE_REG_PERF_DEL) ||
	    event->overflow_handler != deliver)
		return trace_event_reg(call, request, data);

	if (request == TRACE_REG_PERF_ADD)
		hlist_add_head_rcu(&event->hlist_entry,
				   this_cpu_ptr(&carrier_list));
	else
		hlist_del_rcu(&event->hlist_entry);
	return 1;
}

/*
 * Perf pins the module of an open event. That would keep a boot session from
 * being unloaded, and our exit closes the carriers: so they go without it.
 */
static void replace_carrier(unsigned int cpu, struct perf_event *successor)
{
	if (per_cpu(carriers, cpu)) {
		__module_get(THIS_MODULE);
		perf_event_release_kernel(per_cpu(carriers, cpu));
	}
	if (successor)
		module_put(THIS_MODULE);
	per_cpu(carriers, cpu) = successor;
}

/*
 * A carrier dies when its CPU goes offline. It is kept until it has a
 * successor, since the buffers that perf's probes fill go with the last one.
 */
static int open_missing_carriers(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = event_ktrail_carrier.event.type,
		.sample_period = 1,
		/* Without the period, a hit that has a count would repeat. */
		.sample_type = PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD,
		.pinned = true,
	};
	struct perf_event *carrier;
	bool has_one = false;
	unsigned int cpu;

	lockdep_assert_held(&carriers_lock);
	for_each_online_cpu(cpu) {
		carrier = per_cpu(carriers, cpu);
		if (carrier &&
		    READ_ONCE(carrier->state) >= PERF_EVENT_STATE_INACTIVE)
			continue;
		carrier = perf_event_create_kernel_counter(&attr, cpu, NULL,
							   deliver, NULL);
		/* ENODEV is a CPU on its way up or down. */
		if (!IS_ERR(carrier))
			replace_carrier(cpu, carrier);
		else if (PTR_ERR(carrier) != -ENODEV)
			return PTR_ERR(carrier);
	}
	for_each_possible_cpu(cpu)
		has_one |= !!per_cpu(carriers, cpu);
	return has_one ? 0 : -ENODEV;
}

/* Before perf frees its buffers, it waits for the probes that may fill them. */
static void close_unless_used(void)
{
	unsigned int cpu;

	lockdep_assert_held(&carriers_lock);
	if (!atomic_read(&nr_users))
		for_each_possible_cpu(cpu)
			replace_carrier(cpu, NULL);
}

/* After the last user has left, and after a CPU has come online. */
static void update_carriers(struct work_struct *work)
{
	int error;

	mutex_lock(&carriers_lock);
	error = atomic_read(&nr_users) ? open_missing_carriers() : 0;
	if (error)
		pr_warn("some CPU records no run-time events (error %d)\n",
			error);
	close_unless_used();
	mutex_unlock(&carriers_lock);
}

static DECLARE_WORK(update_work, update_carriers);

struct opening {
	struct work_struct work;
	int error;
};

static void open_for_user(struct work_struct *work)
{
	struct opening *opening = container_of(work, struct opening, work);

	mutex_lock(&carriers_lock);
	opening->error = open_missing_carriers();
	if (!opening->error)
		atomic_inc(&nr_users);
	close_unless_used();
	mutex_unlock(&carriers_lock);
}

int ktrail_tp_carrier_hold(void)
{
	struct opening opening;

	if (atomic_inc_not_zero(&nr_users))
		return 0;

	/* Perf checks who opens an event, and the caller may lack the right. */
	INIT_WORK_ONSTACK(&opening.work, open_for_user);
	queue_work(ktrail_queue, &opening.work);
	flush_work(&opening.work);
	destroy_work_on_stack(&opening.work);
	return opening.error;
}

/* Does not wait, so the tracer's lock may be held. Was that the last user? */
static bool put_carriers(void)
{
	bool is_last = atomic_dec_and_test(&nr_users);

	if (is_last)
		queue_work(ktrail_queue, &update_work);
	return is_last;
}

void ktrail_tp_carrier_let_go(void)
{
	/* Closing pins the module, which the caller may be about to remove. */
	if (put_carriers())
		flush_work(&update_work);
}

/* Opening takes the kernel's event_mutex, whose holders wait for hotplug. */
static int cpu_came_online(unsigned int cpu)
{
	queue_work(ktrail_queue, &update_work);
	return 0;
}

static int connect(struct tracepoint *tracepoint, void *probe,
		   struct trace_event_call *stand_in)
{
	int error;

	/* A module's event has the very name by which a rule chose a compiled one. */
	if (!atomic_inc_not_zero(&nr_users))
		return -ENODEV;
	error = tracepoint_probe_register(tracepoint, probe, stand_in);
	if (error)
		put_carriers();
	return error;
}

static void disconnect(struct tracepoint *tracepoint, void *probe,
		       struct trace_event_call *stand_in)
{
	tracepoint_probe_unregister(tracepoint, probe, stand_in);
	put_carriers();
}

static int attach_carried(struct ktrail_event *base)
{
	struct tp_event *event = to_tp_event(base);

	return connect(event->tracepoint, event->probe, &event->stand_in);
}

static void detach_carried(struct ktrail_event *base)
{
	struct tp_event *event = to_tp_event(base);

	disconnect(event->tracepoint, event->probe, &event->stand_in);
}

static const struct ktrail_event_ops carried_ops = {
	.attach = attach_carried,
	.detach = detach_carried,
	.obstacle = ktrail_tp_obstacle,
};

int ktrail_tp_carrier_bind(struct tp_event *event,
			   const struct trace_event_call *call)
{
	if (!call->class->perf_probe)
		return -EOPNOTSUPP;
	if (!event->stand_in.event.type) {
		if (nr_carried == CARRIED_MAX)
			return -ENOSPC;
		event->stand_in.event.type = FIRST_TYPE - nr_carried;
		event->stand_in.perf_events = &carrier_list;
		carried[nr_carried++] = event;
	}
	event->tracepoint = call->tp;
	event->probe = call->class->perf_probe;
	event->event.ops = &carried_ops;
	event->event.needs_hold = true;
	/* Where the tracepoint leaves preemption on, the perf probe does not. */
	event->event.preempt_levels = 1;
	return 0;
}

/* Carries our own trace event as any other would be, and sees it arrive. */
static int prove(void)
{
	static struct trace_event_call stand_in = {
		.event.type = PROOF_TYPE,
		.perf_events = &carrier_list,
	};
	const struct trace_event_call *call = &event_ktrail_carrier;
	int error;

	error = connect(call->tp, call->class->perf_probe, &stand_in);
	if (error)
		return error;
	trace_ktrail_carrier(PROOF_TOKEN);
	disconnect(call->tp, call->class->perf_probe, &stand_in);
	return proof_token == PROOF_TOKEN ? 0 : -EPROTO;
}

int ktrail_tp_carrier_init(void)
{
	int error;

	event_class_ktrail_carrier.reg = list_carriers_apart;
	error = ktrail_tp_carrier_hold();
	if (error)
		return error;
	error = prove();
	ktrail_tp_carrier_let_go();
	if (error)
		return error;

	hotplug_state = cpuhp_setup_state_nocalls(
		CPUHP_AP_ONLINE_DYN, "ktrail:carrier", cpu_came_online, NULL);
	return min(hotplug_state, 0);
}

void ktrail_tp_carrier_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	flush_work(&update_work);
}
