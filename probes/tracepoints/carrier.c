// SPDX-License-Identifier: GPL-2.0
/*
 * The run-time route where records cannot be read back. A perf probe hands its record
 * to the perf events listed in the trace_event_call that it was registered with. We
 * register it with a stand-in:
 *
 *   tracepoint -> kernel's perf probe -> this CPU's carrier -> deliver()
 *                       |                      ^                  ^
 *                   stand-in: .perf_events ----'   .event.type ---'
 *
 * So one perf event per CPU, the carrier, serves all trace events, and the type in
 * a record's header tells them apart. An ordinary perf event for each would pin its
 * module, and take a grace period to close, and another for each CPU that returns.
 */
#include <linux/idr.h>
#include <linux/slab.h>

#include "probes/tracepoints/mechanism.h"
#include "probes/tracepoints/own_event.h"
#include "probes/tracepoints/pack.h"
#include "src/base/percpu_perf.h"

/* Our types count down from the top, clear of the kernel's, which count up. */
#define PROOF_TYPE U16_MAX
#define FIRST_TYPE (PROOF_TYPE - 1)
#define CARRIED_MAX 16384

/* By FIRST_TYPE - type. An entry is set before its probe is registered. */
static struct tp_event *carried[CARRIED_MAX];
static DEFINE_IDA(carried_indexes);
static u64 proof_token;

static struct percpu_perf carriers;
static bool are_open;

/* What stand-ins point to. Others who open our event are on the kernel's list. */
static DEFINE_PER_CPU(struct hlist_head, carrier_list);

static void deliver(struct perf_event *carrier, struct perf_sample_data *sample,
		    struct pt_regs *regs)
{
	/* The perf probe has taken the registers of its caller, the traced site. */
	struct ktrail_site site = { .address = instruction_pointer(regs) };
	struct trace_entry *record;
	unsigned int index;
	size_t size;

	if (!sample->raw)
		return;
	record = sample->raw->frag.data;
	size = sample->raw->frag.size;
	index = FIRST_TYPE - record->type;

	if (likely(index < CARRIED_MAX && carried[index]))
		kt_tp_record(carried[index], &site, record, size);
	else if (record->type == PROOF_TYPE)
		proof_token = token_in(record);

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

static int open_carriers(struct trace_event_call *own)
{
	int error;

	own->class->reg = list_carriers_apart;
	carriers = (struct percpu_perf){
		.attr = TRACE_EVENT_ATTRIBUTES(own->event.type),
		.handler = deliver,
		.report = report_no_carrier,
		.is_own_event = true,
	};
	error = kt_percpu_perf_open(&carriers);
	WRITE_ONCE(are_open, !error);
	return error;
}

static void close_carriers(void)
{
	kt_percpu_perf_close(&carriers);
	WRITE_ONCE(are_open, false);
}

static int prove(struct trace_event_call *own)
{
	static struct trace_event_call stand_in = {
		.event.type = PROOF_TYPE,
		.perf_events = &carrier_list,
	};
	int error;

	error = tracepoint_probe_register(own->tp, own->class->perf_probe,
					  &stand_in);
	if (error)
		return error;
	fire_own_event();
	tracepoint_probe_unregister(own->tp, own->class->perf_probe, &stand_in);
	return proof_token == PROOF_TOKEN ? 0 : -EPROTO;
}

static int bind(struct tp_event *event)
{
	struct trace_event_call *stand_in =
		kzalloc(sizeof(*stand_in), GFP_KERNEL);
	int index = stand_in ? ida_alloc_max(&carried_indexes, CARRIED_MAX - 1,
					     GFP_KERNEL) :
			       -ENOMEM;

	if (index < 0) {
		kfree(stand_in);
		return index;
	}

	carried[index] = event;
	stand_in->event.type = FIRST_TYPE - index;
	stand_in->perf_events = &carrier_list;
	event->probe = event->perf_probe;
	event->data = stand_in;
	/* Where the tracepoint leaves preemption on, the perf probe does not. */
	event->event.preempt_levels = 1;
	return 0;
}

static void unbind(struct tp_event *event)
{
	struct trace_event_call *stand_in = event->data;
	unsigned int index = FIRST_TYPE - stand_in->event.type;

	carried[index] = NULL;
	ida_free(&carried_indexes, index);
	kfree(stand_in);
}

const struct tp_mechanism kt_tp_carrier = {
	.open = open_carriers,
	.close = close_carriers,
	.prove = prove,
	.bind = bind,
	.unbind = unbind,
};
