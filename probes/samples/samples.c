// SPDX-License-Identifier: GPL-2.0
/* Where each CPU is, so many times a second. Each rule has its own perf event on every CPU. */
#include <linux/slab.h>

#include "lib/sample_pattern.h"
#include "probes/common/common.h"
#include "src/base/compat/compat.h"
#include "src/base/percpu_perf.h"
#include "src/base/seen_code.h"

KTRAIL_DECLARE_SOURCE(sample);

#define TIMER 0

struct sample {
	unsigned long ip;
	u8 is_user;
	char comm[TASK_COMM_LEN];
	s32 tid;
	s32 pid;
	u8 counter;
	u64 period;
} __packed;

static const struct ctf_field fields[] = {
	{ "ip", CTF_HEX(BITS_PER_LONG) },
	{ "is_user", CTF_UINT(8) },
	{ "comm", CTF_COMM },
	{ "tid", CTF_SINT(32) },
	{ "pid", CTF_SINT(32) },
	{ "counter", CTF_ENUM_OF(8, kt_sample_counters) },
	{ "period", CTF_UINT(64) },
};

/**
 * struct sampler - one rule's state
 * @pattern: the rule's
 * @event: its own
 * @counter: an index of kt_sample_counters
 * @perf: open while the rule is prepared
 * @is_open: so that a later failure is one for a CPU that has come online
 * @counts: on each CPU, the counter's value at the last sample
 */
struct sampler {
	const struct pattern *pattern;
	struct ktrail_event *event;
	u8 counter;
	struct percpu_perf perf;
	bool is_open;
	u64 __percpu *counts;
};

#ifdef CONFIG_PERF_EVENTS

/*
 * What the counter has really advanced. So a sample that comes late, since interrupts were
 * off or perf has throttled it, stands for all the time before it.
 */
static u64 period_of(struct sampler *sampler, struct perf_event *event)
{
	u64 count = local64_read(&event->count);
	u64 last = __this_cpu_read(*sampler->counts);

	__this_cpu_write(*sampler->counts, count);
	/* A new event counts from 0, as when a CPU has come back. */
	return count < last ? count : count - last;
}

static void record(struct sampler *sampler, struct pt_regs *regs, u64 period)
{
	struct ktrail_hit hit =
		ktrail_reserve(sampler->event, sizeof(struct sample));
	struct sample *sample = hit.payload;

	if (!sample)
		return;
	sample->ip = instruction_pointer(regs);
	sample->is_user = user_mode(regs);
	put_comm(sample->comm, current);
	sample->tid = current->pid;
	sample->pid = current->tgid;
	sample->counter = sampler->counter;
	sample->period = period;
	if (user_mode(regs))
		note_seen_code(instruction_pointer(regs));
	ktrail_commit(sampler->event, hit, sizeof(*sample));
}

/* In a timer's interrupt, or in an NMI. */
static void on_sample(struct perf_event *event, struct perf_sample_data *data,
		      struct pt_regs *regs)
{
	struct sampler *sampler = container_of(event->overflow_handler_context,
					       struct sampler, perf);
	const struct ktrail_site site = {
		.event = sampler->event,
		.regs = regs,
		.address = instruction_pointer(regs),
		.is_interruptible = regs_are_interruptible(regs),
		.is_sampled = true,
	};
	u64 period = period_of(sampler, event);
	const struct ktrail_site *outer;

	/* Not by perf's exclude_idle, which would add the idle time to the next period. */
	if (is_idle_task(current) && !in_serving_softirq())
		return;
	if (!ktrail_may_enter()) {
		ktrail_count_missed(sampler->event, 1);
		return;
	}
	outer = ktrail_set_site(&site);
	record(sampler, regs, period);
	ktrail_set_site(outer);
}

#else
#define on_sample NULL
#endif

static void report_cpu(struct percpu_perf *perf, unsigned int cpu, int error)
{
	if (READ_ONCE(container_of(perf, struct sampler, perf)->is_open))
		pr_warn("CPU %u is not sampled (error %d)\n", cpu, error);
}

static int prepare(void *state)
{
	struct sampler *sampler = state;
	int cpu, error = -EOPNOTSUPP;

	for_each_possible_cpu(cpu)
		*per_cpu_ptr(sampler->counts, cpu) = 0;
	if (IS_ENABLED(CONFIG_PERF_EVENTS))
		error = kt_percpu_perf_open(&sampler->perf);
	WRITE_ONCE(sampler->is_open, !error);

	if (error && error != -ENOMEM && sampler->counter != TIMER)
		ktrail_remark(
			sampler->pattern,
			"this machine has no such counter to spare (error %d), as most virtual ones have none. sample:cpu-clock needs none",
			error);
	else if (error)
		ktrail_remark(sampler->pattern,
			      "perf cannot start a timer (error %d)", error);
	return error;
}

/* Perf stops each event on its own CPU, so no handler is left afterwards. */
static void release(void *state)
{
	struct sampler *sampler = state;

	if (IS_ENABLED(CONFIG_PERF_EVENTS))
		kt_percpu_perf_close(&sampler->perf);
	WRITE_ONCE(sampler->is_open, false);
}

static void close_sampler(void *state)
{
	struct sampler *sampler = state;

	kt_probe_event_remove(sampler->event);
	free_percpu(sampler->counts);
	kfree(sampler);
}

static void choose_counter(struct sampler *sampler,
			   const struct sample_pattern *samples)
{
	struct perf_event_attr *attr = &sampler->perf.attr;

	sampler->counter = samples->counter;
	sampler->perf.handler = on_sample;
	sampler->perf.report = report_cpu;
	attr->size = sizeof(*attr);
	attr->pinned = true;
	if (samples->counter == TIMER) {
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = PERF_COUNT_SW_CPU_CLOCK;
		attr->sample_period = NSEC_PER_SEC / samples->hz;
	} else {
		attr->type = PERF_TYPE_HARDWARE;
		attr->config = PERF_COUNT_HW_CPU_CYCLES + samples->counter - 1;
		attr->freq = true;
		attr->sample_freq = samples->hz;
	}
}

static int set_up(struct sampler *sampler)
{
	static const struct ktrail_event_ops ops = {
		.free = kt_probe_event_free,
	};
	static const struct ktrail_event model = {
		.payload = CTF_STRUCT_OF(fields),
		.ops = &ops,
	};
	int error;

	sampler->counts = alloc_percpu(u64);
	if (!sampler->counts)
		return -ENOMEM;
	sampler->event = kt_probe_event_add(&kt_sample_source, &model, sampler,
					    SAMPLE_EVENT, "");
	if (!sampler->event)
		return -ENOMEM;
	if (sampler->counter == TIMER)
		return 0;

	/* Now is when the user hears of a counter that the machine lacks. */
	error = prepare(sampler);
	if (!error)
		release(sampler);
	return error;
}

static void *open_sampler(const struct pattern *pattern,
			  const struct ktrail_place *place)
{
	struct sample_pattern samples;
	struct sampler *sampler;
	const char *fault;
	int error;

	if (!kt_sample_pattern_parse(&samples, pattern, &fault))
		return NULL;
	if (fault)
		return ERR_PTR(ktrail_refuse(pattern, -EINVAL, "%s", fault));
	if (!IS_ENABLED(CONFIG_PERF_EVENTS))
		return ERR_PTR(
			ktrail_refuse(pattern, -EOPNOTSUPP,
				      "the kernel lacks CONFIG_PERF_EVENTS"));
	sampler = kzalloc(sizeof(*sampler), GFP_KERNEL);
	if (!sampler)
		return ERR_PTR(-ENOMEM);

	sampler->pattern = pattern;
	choose_counter(sampler, &samples);
	ktrail_need(pattern, KTRAIL_NEEDS_KERNEL_NAMES | KTRAIL_NEEDS_MAPPINGS);
	error = set_up(sampler);
	if (!error)
		return sampler;
	close_sampler(sampler);
	return ERR_PTR(error);
}

struct ktrail_source kt_sample_source = {
	.open = open_sampler,
	.selects = kt_select_own_events,
	.prepare = prepare,
	.release = release,
	.close = close_sampler,
};
