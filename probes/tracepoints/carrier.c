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
 * for other tracers' probes. So rules keep the carriers open beforehand, and
 * attaching only registers the probe.
 */
#include "probes/tracepoints/carrier.h"

#include <linux/idr.h>
#include <linux/module.h>

#include "src/base/deferred.h"
#include "src/base/percpu_perf.h"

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
static DEFINE_IDA(carried_indexes);
static u64 proof_token;

/* Covers @carriers and @are_open. Only work items take it, and event_mutex under it. */
static DEFINE_MUTEX(carriers_lock);
static struct percpu_perf carriers;
static bool are_open;

/* What stand-ins point to. Others who open our event are on the kernel's list. */
static DEFINE_PER_CPU(struct hlist_head, carrier_list);

/* Rules and attached events. It rises from 0 only under the lock, with the carriers open. */
static atomic_t nr_users;

/*
 * @regs are those that the perf probe took of its caller, the traced site. Perf
 * may have turned interrupts off since it wrote the record's header.
 */
static void record_from(struct pt_regs *regs, struct tp_event *event,
			const struct trace_entry *record, size_t size)
{
	const struct ktrail_site site = {
		.event = &event->event,
		.address = instruction_pointer(regs),
		.is_interruptible = !(record->flags & RECORD_IRQS_OFF),
	};
	const struct ktrail_site *outer = ktrail_set_site(&site);

	kt_tp_record(event, record, size);
	ktrail_set_site(outer);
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

static void report_no_carrier(struct percpu_perf *perf, unsigned int cpu,
			      int error)
{
	/* A failure to open the first ones reaches the user as an error. */
	if (READ_ONCE(are_open))
		pr_warn("some CPU records no run-time events (error %d)\n",
			error);
}

static int open_carriers(void)
{
	carriers = (struct percpu_perf){
		.attr = {
			.type = PERF_TYPE_TRACEPOINT,
			.size = sizeof(carriers.attr),
			.config = event_ktrail_carrier.event.type,
			.sample_period = 1,
			/* Without the period, a hit that has a count would repeat. */
			.sample_type = PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD,
			.pinned = true,
		},
		.handler = deliver,
		.report = report_no_carrier,
		.is_own_event = true,
	};
	return kt_percpu_perf_open(&carriers);
}

/* Before perf frees its buffers, it waits for the probes that may fill them. */
static void close_unless_used(struct work_struct *work)
{
	mutex_lock(&carriers_lock);
	if (are_open && !atomic_read(&nr_users)) {
		kt_percpu_perf_close(&carriers);
		WRITE_ONCE(are_open, false);
	}
	mutex_unlock(&carriers_lock);
}

static DECLARE_WORK(close_work, close_unless_used);

struct opening {
	struct work_struct work;
	int error;
};

static void open_for_user(struct work_struct *work)
{
	struct opening *opening = container_of(work, struct opening, work);

	mutex_lock(&carriers_lock);
	opening->error = are_open ? 0 : open_carriers();
	if (!opening->error) {
		WRITE_ONCE(are_open, true);
		atomic_inc(&nr_users);
	}
	mutex_unlock(&carriers_lock);
}

int kt_tp_carrier_get(void)
{
	struct opening opening;

	if (atomic_inc_not_zero(&nr_users))
		return 0;

	/* Perf checks who opens an event, and the caller may lack the right. */
	INIT_WORK_ONSTACK(&opening.work, open_for_user);
	queue_work(kt_workqueue, &opening.work);
	flush_work(&opening.work);
	destroy_work_on_stack(&opening.work);
	return opening.error;
}

/* Does not wait, so the core's lock may be held. Was that the last user? */
static bool put_carriers(void)
{
	bool is_last = atomic_dec_and_test(&nr_users);

	if (is_last)
		queue_work(kt_workqueue, &close_work);
	return is_last;
}

void kt_tp_carrier_put(void)
{
	/* Closing pins the module, which the caller may be about to remove. */
	if (put_carriers())
		flush_work(&close_work);
}

static int connect(struct tracepoint *tracepoint, void *probe,
		   struct trace_event_call *stand_in)
{
	int error;

	/* A rule that named a compiled event has none, yet selects a module's namesake. */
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

static void free_carried(struct ktrail_event *base)
{
	unsigned int index =
		FIRST_TYPE - to_tp_event(base)->stand_in.event.type;

	carried[index] = NULL;
	ida_free(&carried_indexes, index);
	kt_tp_free(base);
}

static const struct ktrail_event_ops carried_ops = {
	.attach = attach_carried,
	.detach = detach_carried,
	.obstacle = kt_tp_obstacle,
	.free = free_carried,
};

int kt_tp_carrier_bind(struct tp_event *event,
		       const struct trace_event_call *call)
{
	int index;

	if (!call->class->perf_probe)
		return -EOPNOTSUPP;
	index = ida_alloc_max(&carried_indexes, CARRIED_MAX - 1, GFP_KERNEL);
	if (index < 0)
		return index;

	carried[index] = event;
	event->stand_in.event.type = FIRST_TYPE - index;
	event->stand_in.perf_events = &carrier_list;
	event->tracepoint = call->tp;
	event->probe = call->class->perf_probe;
	event->event.ops = &carried_ops;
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

int kt_tp_carrier_init(void)
{
	int error;

	event_class_ktrail_carrier.reg = list_carriers_apart;
	error = kt_tp_carrier_get();
	if (error)
		return error;
	error = prove();
	kt_tp_carrier_put();
	return error;
}

void kt_tp_carrier_exit(void)
{
	flush_work(&close_work);
}
