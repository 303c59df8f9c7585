// SPDX-License-Identifier: GPL-2.0
/* The general way to pack a record: any steps, into scratch. */
#include "probes/tracepoints/pack.h"

#include <linux/sched.h>

#include "lib/rwbs.h"
#include "src/core/in_place.h"

/* The longest text that TP_POINTED_STRING reads, without its NUL. */
#define POINTED_STRING_MAX 255

/* In the flags of a record's header. Older kernels keep its name private. */
#define RECORD_IRQS_OFF 0x01

/**
 * struct packer - a record on its way
 * @record: its start
 * @start: of the data that location words may lead to
 * @limit: the end of that
 * @extent: the furthest that they have led to
 * @out: the next byte of the payload
 * @spare: the room left beyond the smallest payload
 */
struct packer {
	const char *record;
	size_t start;
	size_t limit;
	size_t extent;
	char *out;
	size_t spare;
};

static __always_inline void put(struct packer *packer, const void *from,
				size_t size)
{
	tp_copy(packer->out, from, size);
	packer->out += size;
}

static __always_inline void put_u32(struct packer *packer, u32 value)
{
	put(packer, &value, sizeof(value));
}

static __always_inline bool put_variable(struct packer *packer,
					 const void *from, size_t size)
{
	if (size > packer->spare)
		return false;
	packer->spare -= size;
	put(packer, from, size);
	return true;
}

static __always_inline bool put_string(struct packer *packer, const char *text,
				       size_t limit)
{
	if (!put_variable(packer, text, text_length(text, limit)))
		return false;
	*packer->out++ = '\0';
	return true;
}

static __always_inline void put_task_name(struct packer *packer,
					  const char *text, size_t size)
{
	memset(packer->out, 0, TASK_COMM_LEN);
	tp_copy(packer->out, text, min_t(size_t, size, TASK_COMM_LEN - 1));
	ktrail_clear_after_nul(packer->out, TASK_COMM_LEN);
	packer->out += TASK_COMM_LEN;
}

static __always_inline bool put_located(struct packer *packer,
					const struct tp_step *step)
{
	u32 location = tp_load_u32(packer->record + step->offset);
	size_t offset = location & U16_MAX;
	size_t size = location >> 16;
	u32 count;

	if (step->relative)
		offset += step->offset + sizeof(location);
	if (offset < packer->start || offset + size > packer->limit)
		return false;
	packer->extent = max(packer->extent, offset + size);
	if (step->op == TP_STRING)
		return put_string(packer, packer->record + offset, size);
	if (step->op == TP_TASK_NAME) {
		put_task_name(packer, packer->record + offset, size);
		return true;
	}

	if (step->op == TP_COUNTED_TEXT)
		count = text_length(packer->record + offset, size);
	else
		count = size / step->unit;
	put_u32(packer, count);
	return put_variable(packer, packer->record + offset,
			    count * step->unit);
}

static __always_inline bool take_step(struct packer *packer,
				      const struct tp_step *step)
{
	const char *field = packer->record + step->offset;
	char *out = packer->out;
	unsigned long address;
	size_t size;

	switch ((enum tp_op)step->op) {
	case TP_COPY:
	case TP_LOW_BYTE:
		put(packer, field, step->size);
		break;
	case TP_TEXT:
		put(packer, field, step->size);
		ktrail_clear_after_nul(out, step->size);
		break;
	case TP_PRIORITY:
		put(packer, field, sizeof(int));
		tp_rebase_priority(out);
		break;
	case TP_RWBS:
		put_u32(packer, kt_rwbs_flags(field, step->size));
		break;
	case TP_CURRENT_TID:
		put_u32(packer, current->pid);
		break;
	case TP_POINTED_STRING:
		size = min_t(size_t, packer->spare, POINTED_STRING_MAX);
		memcpy(&address, field, sizeof(address));
		size = kt_read_text(out, address, size);
		out[size] = '\0';
		packer->spare -= size;
		packer->out += size + 1;
		break;
	case TP_ARRAY_STRING:
		return put_string(packer, field, step->size);
	case TP_LEADING_BYTES:
		size = min_t(u32, tp_load_u32(packer->record + step->length_at),
			     step->size);
		put_u32(packer, size);
		return put_variable(packer, field, size);
	case TP_STRING:
	case TP_SEQUENCE:
	case TP_COUNTED_TEXT:
	case TP_TASK_NAME:
		return put_located(packer, step);
	}
	return true;
}

/* The smallest payload fits @room. Only an event that is_variable can fail. */
static __always_inline struct tp_sizes pack(const struct tp_event *event,
					    const void *record, size_t limit,
					    char *payload, size_t room)
{
	const struct tp_step *step;
	struct packer packer = {
		.record = record,
		.start = event->record_size,
		.limit = limit,
		.extent = event->record_size,
		.out = payload,
		.spare = room - event->payload_size,
	};

	for (step = event->steps; step != event->steps_end; step++) {
		/* Most steps are copies, and need not pay for a switch. */
		if (likely(step->op == TP_COPY))
			put(&packer, record + step->offset, step->size);
		else if (!take_step(&packer, step))
			return (struct tp_sizes){ -EMSGSIZE };
	}
	return (struct tp_sizes){ packer.out - payload, packer.extent };
}

struct tp_sizes kt_tp_pack(const struct tp_event *event, const void *record,
			   size_t limit, void *payload)
{
	if (unlikely(limit < event->record_size))
		return (struct tp_sizes){ -EMSGSIZE };
	return pack(event, record, limit, payload, KTRAIL_PAYLOAD_MAX);
}

static void record_hit(struct tp_event *event, const void *record, size_t size)
{
	struct ktrail_hit hit;
	void *payload;

	if (event->is_simple && !event->is_variable &&
	    size >= event->record_size) {
		hit = ktrail_reserve(&event->event, event->payload_size);
		if (!hit.payload)
			return;
		tp_pack_simple(event, record, hit.payload);
		ktrail_commit(&event->event, hit, event->payload_size);
		return;
	}

	payload = ktrail_stage(&event->event);
	if (payload)
		tp_end_staged(event, payload,
			      kt_tp_pack(event, record, size, payload).size);
}

void kt_tp_record(struct tp_event *event, struct ktrail_site *site,
		  const struct trace_entry *record, size_t size)
{
	const struct ktrail_site *outer;

	site->event = &event->event;
	/* Perf may have turned interrupts off since it wrote the record's header. */
	site->is_interruptible = !(record->flags & RECORD_IRQS_OFF);
	outer = ktrail_set_site(site);
	record_hit(event, record, size);
	ktrail_set_site(outer);
}

static noinline void submit_staged(struct tp_event *event, void *record,
				   size_t size)
{
	void *payload = record - TP_RECORD_MAX;

	tp_end_staged(event, payload,
		      pack(event, record, size, payload, TP_RECORD_MAX).size);
}

static __always_inline void submit_simple(struct tp_event *event, void *record,
					  size_t size, size_t payload_size)
{
	struct ktrail_hit hit;

	if (!ktrail_try_unstage(&event->event, payload_size, &hit))
		return submit_staged(event, record, size);
	tp_pack_simple(event, record, hit.payload);
	ktrail_commit_tried(&hit);
	preempt_enable_notrace();
}

void kt_tp_submit(struct tp_event *event, void *record, size_t size,
		  ssize_t nr_letters)
{
	struct tp_sizes sizes = { event->payload_size, event->record_size };

	if (!event->is_simple)
		return submit_staged(event, record, size);
	if (nr_letters >= 0)
		sizes.size += nr_letters;
	else if (!event->is_variable || size > TP_RECORD_MAX - sizeof(u64) ||
		 !tp_measure_simple(event, record, size, &sizes))
		return submit_staged(event, record, size);
	submit_simple(event, record, size, sizes.size);
}
