// SPDX-License-Identifier: GPL-2.0
#include "probes/latency/latency.h"
#include "src/base/compat/compat.h"
#include "src/base/host.h"

KTRAIL_DECLARE_SOURCE(latency);

static struct latency *const latencies[] = {
	&kt_wakeup_latency,
	&kt_syscall_latency,
};

/* Those before @end, the last first. */
static void take_off(struct latency *latency, const struct latency_probe *end)
{
	while (end-- != latency->probes)
		tracepoint_probe_unregister(kt_find_tracepoint(end->tracepoint),
					    end->probe, NULL);
	kt_thread_slots_put(&latency->slots);
}

static int attach(struct ktrail_event *event)
{
	struct latency *latency = container_of(event, struct latency, event);
	const struct latency_probe *each;
	int error = kt_thread_slots_get(&latency->slots,
					kt_thread_slots_bits_for_all());

	for (each = latency->probes; !error && each->probe; each++) {
		error = tracepoint_probe_register(
			kt_find_tracepoint(each->tracepoint), each->probe,
			NULL);
		if (error)
			take_off(latency, each);
	}
	return error;
}

static void detach(struct ktrail_event *event)
{
	struct latency *latency = container_of(event, struct latency, event);
	const struct latency_probe *end = latency->probes;

	while (end->probe)
		end++;
	take_off(latency, end);
}

static const struct ktrail_event_ops ops = {
	.attach = attach,
	.detach = detach,
};

static int offer(struct latency *latency)
{
	const struct latency_probe *each;

	for (each = latency->probes; each->probe; each++) {
		if (!kt_find_tracepoint(each->tracepoint))
			return 0;
	}
	latency->event.ops = &ops;
	/* Its probe turns preemption off once more, for the slot. */
	latency->event.preempt_levels =
		1 + tracepoint_preempt_levels(
			    kt_find_tracepoint(latency->probes->tracepoint));
	return ktrail_event_add(&kt_latency_source, &latency->event);
}

static int latencies_init(void)
{
	int error = 0;
	size_t i;

	kt_syscall_latency_init();
	for (i = 0; i < ARRAY_SIZE(latencies) && !error; i++)
		error = offer(latencies[i]);
	return error;
}

static void latencies_exit(void)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(latencies); i++)
		kt_thread_slots_free(&latencies[i]->slots);
}

struct ktrail_source kt_latency_source = {
	.init = latencies_init,
	.exit = latencies_exit,
	.selects = kt_select_by_name,
	.list = kt_list_added,
};
