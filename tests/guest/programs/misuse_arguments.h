/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Random arguments, most of them valid. What could hurt the guest by the tracer's
 * working as it should is set after the damage: where a probe goes, where the
 * kernel writes, and how much memory and how many events are asked for.
 */
#ifndef KTRAIL_TESTS_MISUSE_ARGUMENTS_H
#define KTRAIL_TESTS_MISUSE_ARGUMENTS_H

#include <stddef.h>

#include "scene.h"

#define PAGE 4096
#define BAD_ADDRESS 16
#define MAX_BYTES (256 << 10)
#define NEVER_AFFORDABLE (1ULL << 40)

#define ANY_OF(array) ((array)[below(COUNT_OF(array))])

static __thread unsigned int seed;
static int own_program;

/* What arguments point to. */
static __thread char sink[PAGE];
static __thread struct ktrail_abi_dimension dimension;
static __thread __u64 slot;

static unsigned int below(unsigned int limit)
{
	return (rand_r(&seed) >> 8) % limit;
}

static bool one_in(unsigned int count)
{
	return !below(count);
}

static __u32 awkward_number(void)
{
	static const __u32 numbers[] = { 0,	   1,	 2,	   3,
					 7,	   8,	 65,	   255,
					 1024,	   PAGE, PAGE + 1, 1U << 30,
					 1U << 31, -2,	 -1 };

	return ANY_OF(numbers);
}

static void damage(void *bytes, size_t size)
{
	__u32 number = awkward_number();
	size_t at = below(size);

	if (!one_in(5))
		return;
	if (one_in(8))
		memset(bytes + at, 'x', size - at);
	else if (one_in(3) || size < sizeof(number))
		((__u8 *)bytes)[at] ^= 1 << below(8);
	else
		memcpy(bytes + below(size / sizeof(number)) * sizeof(number),
		       &number, sizeof(number));
}

static __u64 address_of(void *object)
{
	return one_in(12) ? BAD_ADDRESS : ADDRESS(object);
}

static struct ktrail_abi_event any_kernel_probe(void)
{
	/* A return probe makes thousands of allocations. */
	struct ktrail_abi_event event = kernel_probe(
		one_in(8) ? KTRAIL_ABI_KRETPROBE : KTRAIL_ABI_KPROBE);
	struct ktrail_abi_kprobe *place = &event.details.kprobe;

	place->site = below(4);
	if (one_in(8))
		strcpy(place->symbol, one_in(2) ? "no_such_symbol" : "");
	else if (one_in(8))
		place->offset = one_in(2) ? 1 : 1ULL << 32;
	return event;
}

static struct ktrail_abi_event any_event(void)
{
	/* Some are compiled, some hand-written and some take the run-time route. */
	static const char *const patterns[] = {
		"lttng_logger",	 "lttng_logger",	 "lttng_l*",
		"sched_switch",	 "sched_process_f*",	 "signal_*",
		"sched_waking",	 "oom_score_adj_update", "lttng_statedump_cpu*",
		"no_such_event",
	};
	static const char *const calls[] = { "umask", "p*64", "execve",
					     "poll" };
	struct ktrail_abi_event event = tracepoint(ANY_OF(patterns));

	if (one_in(8))
		return any_kernel_probe();
	if (one_in(6))
		return user_probe(one_in(8) ? -1 : own_program);
	if (one_in(5)) {
		event = event_named(KTRAIL_ABI_SYSCALL, ANY_OF(calls));
		event.details.syscall.site = below(3);
		damage(&event.details.syscall, sizeof(event.details.syscall));
	}
	event.token = below(100);
	damage(event.name + 4, sizeof(event.name) - 4);
	if (one_in(20))
		event.instrumentation = KTRAIL_ABI_UPROBE + 1 + below(100);
	return event;
}

/* Each fill_*() writes an argument, and returns its size. */
#define FILLED(to, value) (memcpy(to, &(value), sizeof(value)), sizeof(value))

static size_t fill_result(void *to)
{
	__u64 result = 0;

	return FILLED(to, result);
}

static size_t fill_version(void *to)
{
	struct ktrail_abi_tracer_version version = {};

	return FILLED(to, version);
}

static size_t fill_text(void *to)
{
	char text[KTRAIL_ABI_NAME_SIZE] = "sched_\"\\\n*";

	if (one_in(2))
		strcpy(text, "lttng_*");
	damage(text + 4, sizeof(text) - 4);
	return FILLED(to, text);
}

static size_t fill_channel(void *to)
{
	struct ktrail_abi_channel channel =
		mmap_channel(PAGE << below(2), 1 << below(4), below(2));
	double bytes;

	channel.output = !one_in(4);
	channel.switch_timer_us = one_in(4) ? 20000 : 0;
	damage(&channel, offsetof(struct ktrail_abi_channel, reserved));
	bytes = (double)channel.subbuf_size * channel.nr_subbufs;
	if (bytes > MAX_BYTES && bytes < NEVER_AFFORDABLE) {
		channel.subbuf_size = 1 << 30;
		channel.nr_subbufs = 1 << 10;
	}
	return FILLED(to, channel);
}

static size_t fill_tracker(void *to)
{
	struct ktrail_abi_tracker change = { below(KTRAIL_NR_TRACKERS),
					     (int)below(3) - 1 };

	damage(&change, sizeof(change));
	return FILLED(to, change);
}

static size_t fill_event(void *to)
{
	struct ktrail_abi_event event = any_event();

	return FILLED(to, event);
}

static size_t fill_context(void *to)
{
	struct ktrail_abi_context context =
		context_of(one_in(6) ? KTRAIL_CONTEXT_PERF_COUNTER :
				       below(KTRAIL_NR_CONTEXTS + 1));

	if (one_in(2))
		snprintf(context.perf.name, sizeof(context.perf.name), "%s",
			 one_in(2) ? "pid" : "9 lives");
	if (one_in(6))
		context.perf.type = below(PERF_TYPE_MAX + 1);
	damage(&context.perf, one_in(2) ? 16 : sizeof(context.perf));
	return FILLED(to, context);
}

static const char *any_field(void)
{
	static const char *const names[] = {
		"msg",	    "_msg_length",   "prev_tid",       "ret",
		"$ctx.tid", "$ctx.procname", "$ctx.cgroup_id", "$ctx.nothing",
	};

	return ANY_OF(names);
}

static size_t fill_program(void *to, struct program program)
{
	size_t size = sizeof(program.envelope) + program.envelope.size;

	damage(&program, size);
	memcpy(to, &program, size);
	return size;
}

static size_t fill_filter(void *to)
{
	const char *name = any_field();

	return fill_program(to, one_in(3) ? filter_matching(name) :
					    filter_comparing(name, OP_AT_LEAST,
							     below(4)));
}

static size_t fill_capture(void *to)
{
	return fill_program(to, capture_of(any_field()));
}

static size_t fill_site(void *to)
{
	__u64 offset = one_in(8) ? NEVER_AFFORDABLE : probed_offset();

	return FILLED(to, offset);
}

static size_t fill_notifier(void *to)
{
	struct ktrail_abi_notifier notifier = { any_event(), below(5), {} };

	return FILLED(to, notifier);
}

static __u64 any_slot_count(void)
{
	return one_in(10) ? below(2) * NEVER_AFFORDABLE : 1 + below(8);
}

static size_t fill_fixed_counter(void *to)
{
	struct ktrail_abi_fixed_counter counter = fixed_counter(0);

	counter.width = below(2);
	damage(&counter, offsetof(struct ktrail_abi_fixed_counter, sum_step));
	counter.dimensions[0].nr_slots = any_slot_count();
	return FILLED(to, counter);
}

static size_t fill_counter(void *to)
{
	struct ktrail_abi_counter counter = counter_with(&dimension);

	counter.width = below(2);
	counter.flags = below(2);
	damage(&counter, sizeof(counter));
	counter.dimensions = address_of(&dimension);
	dimension.flags = one_in(20);
	dimension.nr_slots = any_slot_count();
	return FILLED(to, counter);
}

/* The other two requests take a part of this, here and below. */
static size_t fill_fixed_query(void *to)
{
	struct ktrail_abi_fixed_read query = { .index = { 1, { below(3) } },
					       .cpu = one_in(4) };

	damage(&query, sizeof(query));
	return FILLED(to, query);
}

static size_t fill_query(void *to)
{
	struct ktrail_abi_read query = { .index = { sizeof(query), 1, 0 },
					 .cpu = one_in(4) };

	damage(&query, sizeof(query));
	query.index.slots = address_of(&slot);
	slot = one_in(8) ? awkward_number() : below(2);
	return FILLED(to, query);
}

static size_t fill_key_record(void *to)
{
	struct ktrail_abi_key_record record = { .size = sizeof(record),
						.number = one_in(4),
						.key_size = sizeof(sink),
						.slots_size = sizeof(slot) };

	damage(&record, sizeof(record));
	record.key = address_of(sink);
	record.slots = address_of(&slot);
	return FILLED(to, record);
}

static size_t fill_map_rule(void *to)
{
	struct map_rule rule = map_rule_for(any_event());

	damage(&rule.key, sizeof(rule) - sizeof(rule.rule));
	if (one_in(4))
		damage(&rule, offsetof(struct ktrail_abi_map_rule, event));
	return FILLED(to, rule);
}

static size_t fill_position(void *to)
{
	unsigned long position = below(3) * PAGE;

	damage(&position, sizeof(position));
	return FILLED(to, position);
}

static size_t fill_end_packet(void *to)
{
	struct ktrail_abi_end_packet end = { .address = address_of(sink) };

	return FILLED(to, end);
}

#endif
