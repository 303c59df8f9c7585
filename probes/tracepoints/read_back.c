// SPDX-License-Identifier: GPL-2.0
/*
 * The run-time route, by reading back. One probe of ours serves every event. It calls
 * the event's perf probe with a stand-in that has a list of BPF programs, but nothing
 * on it. So the kernel fills perf's buffer of this CPU and context, and returns, and
 * we pack the record where it lies. If it filled none, we count the hit.
 *
 * Perf and BPF use the same buffers, and an event may leave fields unset. So we clear
 * each record after reading it, and put a mark in the first two words, one of which
 * any other user overwrites. The kernel promises none of this, hence the proof at load.
 */
#include <linux/bpf.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/perf_event.h>

#include "probes/tracepoints/mechanism.h"
#include "probes/tracepoints/own_event.h"
#include "probes/tracepoints/pack.h"
#include "probes/tracepoints/words.h"
#include "src/base/compat/compat.h"
#include "src/core/in_place.h"

/* It is no record's header, no pointer and no system call's number. */
#define MARK ((u64)-0x6b747261)

/* Records are cleared in blocks of this size. */
#define BLOCK 32

/* Up to here, a text can be read by words, and a word follows the record's last block. */
#define QUICK_EXTENT_MAX (PERF_MAX_TRACE_SIZE - BLOCK)

/**
 * struct known_buffer - what we know of perf's buffer for one CPU and context
 * @record: its start
 * @regs: what the kernel leaves in the first word of a record that it fills for BPF
 * @clean: while the marks stand, all else is zero up to here. 0 if @record may be wrong
 */
struct known_buffer {
	u64 *record;
	struct pt_regs *regs;
	size_t clean;
};

static DEFINE_PER_CPU(struct known_buffer[PERF_NR_CONTEXTS], buffers);

static DEFINE_PER_CPU(struct hlist_head, no_perf_events);

static union {
	struct bpf_prog_array array;
	u8 room[sizeof(struct bpf_prog_array) +
		sizeof(struct bpf_prog_array_item)];
} no_programs;

static struct trace_event_call stand_in = {
	.perf_events = &no_perf_events,
	.prog_array = RCU_INITIALIZER(&no_programs.array),
};

/* Perf has its buffers, for all possible CPUs, while any event like this one exists. */
static struct perf_event *holder;

/*
 * Perf thinks the buffer free before we have read it, and the last steps of an interrupt
 * pass for the context that it interrupted. So interrupts are masked until then.
 */
static __always_inline unsigned long mask(void)
{
	unsigned long flags;

	/* Not local_irq_save(), which fires events. Lockdep would object to not being told. */
	raw_local_irq_save(flags);
	lockdep_off();
	/* The perf probes of system calls say that they may fault, though they do not. */
	if (MIGHT_FAULT_IS_CHECKED)
		pagefault_disable();
	/* The perf probe's rcu_read_unlock() could raise an interrupt, whose end could fire it again. */
	rcu_nest_silently(1);
	return flags;
}

static __always_inline void unmask(unsigned long flags)
{
	rcu_nest_silently(-1);
	if (MIGHT_FAULT_IS_CHECKED)
		pagefault_enable();
	lockdep_on();
	raw_local_irq_restore(flags);
}

/* Clears a buffer that is new, or that another has used. False if it is in use now. */
static noinline __cold bool claim(struct known_buffer *buffer, size_t size)
{
	struct pt_regs *regs;
	int context;
	u64 *record = perf_trace_buf_alloc(BLOCK, &regs, &context);

	if (!record)
		return false;
	memset(record, 0, size);
	/* Only this gives the buffer back. */
	perf_trace_run_bpf_submit(record, BLOCK, context, &stand_in, 1, regs,
				  this_cpu_ptr(&no_perf_events), NULL);
	*buffer = (struct known_buffer){ record, regs, size };
	record[0] = MARK;
	return true;
}

/*
 * Has the event's perf probe fill a record in clean memory. Its first word is then 0, which
 * the buffer's next user will change. Gives false if the record is too large for perf, or if
 * this hit came from inside another's use of the buffer.
 */
static __always_inline bool fill(const struct tp_event *event, u64 **filled,
				 const long *stack, REGISTER_WORDS)
{
	struct known_buffer *buffer = this_cpu_ptr(&buffers[0]);
	u64 *record;

	if (!in_task())
		buffer += interrupt_context_level();
	if (unlikely(buffer->clean < event->clean_size ||
		     buffer->record[0] != MARK || buffer->record[1] != MARK) &&
	    !claim(buffer, event->clean_size))
		return false;

	buffer->record[1] = 0;
	call_with_words(event->perf_probe, &stand_in, stack,
			PASS_REGISTER_WORDS);
	record = buffer->record;
	if (unlikely(*(struct pt_regs **)record != buffer->regs)) {
		/* This may be part of the record that we interrupted. */
		record[1] = MARK;
		return false;
	}
	record[0] = 0;
	*filled = record;
	return true;
}

/* Puts the marks back after a record of @extent bytes. */
static __always_inline void clear(u64 *record, size_t extent)
{
	u64 *block = record;

	do {
		block[0] = block[1] = block[2] = block[3] = 0;
		block += BLOCK / sizeof(*block);
		/* Or the compiler would call memset(). */
		barrier();
	} while ((char *)block < (char *)record + extent);
	record[0] = record[1] = MARK;
}

/* A string that grew while the kernel copied it runs on past its record. */
static __always_inline void clear_variable(u64 *record, size_t extent)
{
	if (likely(extent <= QUICK_EXTENT_MAX &&
		   !record[ALIGN(extent, BLOCK) / sizeof(*record)]))
		clear(record, extent);
}

/* The usual case. It calls nothing that could fire an event while it needs the record. */
static __always_inline bool record_in_place(struct tp_event *event, u64 *record)
{
	struct tp_sizes sizes = { event->payload_size, event->record_size };
	struct ktrail_hit hit;

	if (unlikely(!event->is_simple))
		return false;
	if (event->is_variable &&
	    (!tp_measure_simple(event, record, QUICK_EXTENT_MAX, &sizes) ||
	     record[ALIGN(sizes.extent, BLOCK) / sizeof(*record)]))
		return false;

	if (!ktrail_try_reserve(&event->event, sizes.size, record, &hit))
		return false;
	tp_pack_simple(event, record, hit.payload);
	ktrail_commit_tried(&hit);
	clear(record, sizes.extent);
	return true;
}

/* Unmasks as soon as it has a copy: filters and contexts see the site as it was. */
static noinline void record_staged(struct tp_event *event, u64 *record,
				   unsigned long flags)
{
	void *payload = ktrail_stage(&event->event);
	struct tp_sizes sizes = { -EMSGSIZE };

	if (payload && record) {
		sizes = kt_tp_pack(event, record, PERF_MAX_TRACE_SIZE, payload);
		if (READ_ONCE(record[0]))
			sizes.size = -EBUSY;
		else if (sizes.size >= 0 && event->is_variable)
			clear_variable(record, sizes.extent);
		else if (sizes.size >= 0)
			clear(record, sizes.extent);
	}
	/* A hit that this one has interrupted must see that its record is gone. */
	if (record && !record[0])
		record[0] = ~MARK;
	unmask(flags);
	if (payload)
		tp_end_staged(event, payload, sizes.size);
}

static __always_inline void read_back(struct tp_event *event, const long *stack,
				      REGISTER_WORDS)
{
	unsigned long flags;
	u64 *record;

	/* A reschedule that falls due while interrupts are masked then happens at our end. */
	preempt_disable_notrace();
	flags = mask();
	if (unlikely(!fill(event, &record, stack, PASS_REGISTER_WORDS)))
		record_staged(event, NULL, flags);
	else if (unlikely(!record_in_place(event, record)))
		record_staged(event, record, flags);
	else
		unmask(flags);
	preempt_enable_notrace();
}

static noinline void read_back_at_page_end(struct tp_event *event,
					   REGISTER_WORDS, const long *stack)
{
	long copy[NR_STACK_WORDS] = {};

	copy_stack_words(copy, stack);
	read_back(event, copy, PASS_REGISTER_WORDS);
}
NOKPROBE_SYMBOL(read_back_at_page_end);

static noinline void on_hit(void *data, REGISTER_WORDS)
{
	const long *stack = stack_words();
	struct tp_event *event = data;

	/* Without a sink, perf may have no buffers. The barrier's partner is link_sink(). */
	if (unlikely(!ktrail_event_wanted(&event->event)))
		return;
	smp_rmb();

	if (unlikely(may_leave_stack(stack)))
		read_back_at_page_end(event, PASS_REGISTER_WORDS, stack);
	else
		read_back(event, stack, PASS_REGISTER_WORDS);
}
NOKPROBE_SYMBOL(on_hit);

struct proof {
	struct tp_event event;
	int nr_arrived;
};

static noinline void on_proof_hit(void *data, REGISTER_WORDS)
{
	long copy[NR_STACK_WORDS] = {};
	struct proof *proof = data;
	unsigned long flags;
	u64 *record;

	copy_stack_words(copy, stack_words());
	preempt_disable_notrace();
	flags = mask();
	if (fill(&proof->event, &record, copy, PASS_REGISTER_WORDS)) {
		proof->nr_arrived += token_in(record) == PROOF_TOKEN;
		clear(record, BLOCK);
	}
	unmask(flags);
	preempt_enable_notrace();
}

/* The second hit shows that the first gave the buffer back. */
static int prove(struct trace_event_call *own)
{
	struct proof proof = {
		.event.perf_probe = own->class->perf_probe,
		.event.clean_size = BLOCK,
	};
	int error = tracepoint_probe_register(own->tp, on_proof_hit, &proof);

	if (error)
		return error;
	fire_own_event();
	fire_own_event();
	tracepoint_probe_unregister(own->tp, on_proof_hit, &proof);
	return proof.nr_arrived == 2 ? 0 : -EPROTO;
}

static int open_holder(struct trace_event_call *own)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = own->event.type,
		.disabled = true,
	};
	unsigned int cpu, context;

	/* Control-flow integrity would stop the kernel at our first call. */
	if (!IS_ENABLED(CONFIG_BPF_EVENTS) || CALLS_ARE_TYPE_CHECKED)
		return -EOPNOTSUPP;

	/* A CPU on its way up or down takes no event. Once there, the event may outlast it. */
	for_each_online_cpu(cpu) {
		holder = perf_event_create_kernel_counter(&attr, cpu, NULL,
							  NULL, NULL);
		if (PTR_ERR_OR_ZERO(holder) != -ENODEV)
			break;
	}
	if (IS_ERR(holder))
		return PTR_ERR(holder);
	/* Perf has pinned this module, whose exit could then never close the event. */
	module_put(THIS_MODULE);

	/* The buffers may be new ones. If they are not, a late hit may still use its @record. */
	for_each_possible_cpu(cpu)
		for (context = 0; context < PERF_NR_CONTEXTS; context++)
			per_cpu(buffers, cpu)[context].clean = 0;
	return 0;
}

static void close_holder(void)
{
	__module_get(THIS_MODULE);
	perf_event_release_kernel(holder);
}

static int bind(struct tp_event *event)
{
	event->probe = on_hit;
	event->data = event;
	event->clean_size = event->is_variable ?
				    PERF_MAX_TRACE_SIZE :
				    min_t(size_t,
					  ALIGN(event->record_size, BLOCK),
					  PERF_MAX_TRACE_SIZE);
	event->event.preempt_levels =
		tracepoint_preempt_levels(event->tracepoint) + 1;
	return 0;
}

const struct tp_mechanism kt_tp_read_back = {
	.open = open_holder,
	.close = close_holder,
	.prove = prove,
	.bind = bind,
	.may_linger = true,
};
