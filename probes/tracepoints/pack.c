// SPDX-License-Identifier: GPL-2.0
/* Turns a kernel record into a CTF payload. All of it runs in any context. */
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "lib/rwbs.h"
#include "probes/tracepoints/event.h"

/* The longest text that TP_POINTED_STRING reads, without its NUL. */
#define POINTED_STRING_MAX 255

/* @spare is the room left beyond the smallest payload. */
struct packer {
	const char *record;
	size_t record_size;
	char *out;
	size_t spare;
};

static __always_inline u32 load_u32(const char *from)
{
	u32 value;

	memcpy(&value, from, sizeof(value));
	return value;
}

static __always_inline void put(struct packer *packer, const void *from,
				size_t size)
{
	/* For the commonest sizes, the call would cost more than the copy. */
	if (size == sizeof(u32))
		memcpy(packer->out, from, sizeof(u32));
	else if (size == sizeof(u64))
		memcpy(packer->out, from, sizeof(u64));
	else if (size == TASK_COMM_LEN)
		memcpy(packer->out, from, TASK_COMM_LEN);
	else
		memcpy(packer->out, from, size);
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
	if (!put_variable(packer, text, strnlen(text, limit)))
		return false;
	*packer->out++ = '\0';
	return true;
}

/* Returns the length of what it could read, at most @limit. Adds no NUL. */
static size_t read_pointed_string(char *out, const char *field, size_t limit)
{
	const char *text;
	size_t length;

	memcpy(&text, field, sizeof(text));
	for (length = 0; length < limit; length++)
		if (copy_from_kernel_nofault(out + length, text + length, 1) ||
		    !out[length])
			break;
	return length;
}

static __always_inline void put_task_name(struct packer *packer,
					  const char *text, size_t size)
{
	size_t length = strnlen(text, min_t(size_t, size, TASK_COMM_LEN - 1));

	memset(packer->out, 0, TASK_COMM_LEN);
	memcpy(packer->out, text, length);
	packer->out += TASK_COMM_LEN;
}

static __always_inline bool put_located(struct packer *packer,
					const struct tp_step *step)
{
	u32 location = load_u32(packer->record + step->offset);
	size_t offset = location & U16_MAX;
	size_t size = location >> 16;
	u32 count;

	if (step->relative)
		offset += step->offset + sizeof(location);
	if (offset + size > packer->record_size)
		return false;
	if (step->op == TP_STRING)
		return put_string(packer, packer->record + offset, size);
	if (step->op == TP_TASK_NAME) {
		put_task_name(packer, packer->record + offset, size);
		return true;
	}

	if (step->op == TP_COUNTED_TEXT)
		count = strnlen(packer->record + offset, size);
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
	size_t size;

	switch ((enum tp_op)step->op) {
	case TP_COPY:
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
	case TP_LOW_BYTE:
		*packer->out++ = load_u32(field);
		break;
	case TP_RWBS:
		put_u32(packer, kt_rwbs_flags(field, step->size));
		break;
	case TP_CURRENT_TID:
		put_u32(packer, current->pid);
		break;
	case TP_POINTED_STRING:
		size = min_t(size_t, packer->spare, POINTED_STRING_MAX);
		size = read_pointed_string(out, field, size);
		out[size] = '\0';
		packer->spare -= size;
		packer->out += size + 1;
		break;
	case TP_ARRAY_STRING:
		return put_string(packer, field, step->size);
	case TP_LEADING_BYTES:
		size = min_t(u32, load_u32(packer->record + step->length_at),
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

/*
 * The caller has checked that the record's fixed part is whole, and that the
 * smallest payload fits. Returns the payload's size, or -EMSGSIZE, which only
 * an event that is_variable can give.
 */
static ssize_t pack(const struct tp_event *event, const void *record,
		    size_t record_size, char *payload, size_t room)
{
	const struct tp_step *step = event->steps;
	const struct tp_step *end = step + event->nr_steps;
	struct packer packer = {
		.record = record,
		.record_size = record_size,
		.out = payload,
		.spare = room - event->payload_size,
	};

	for (; step < end; step++)
		if (!take_step(&packer, step))
			return -EMSGSIZE;
	return packer.out - payload;
}

static void end_staged(struct tp_event *event, void *payload, ssize_t size)
{
	if (likely(size >= 0))
		ktrail_submit(&event->event, payload, size);
	else
		ktrail_discard(&event->event);
}

void kt_tp_submit(struct tp_event *event, void *record, size_t size)
{
	void *payload = record - TP_RECORD_MAX;

	end_staged(event, payload,
		   pack(event, record, size, payload, TP_RECORD_MAX));
}

void kt_tp_record(struct tp_event *event, const void *record, size_t size)
{
	bool is_whole = size >= event->record_size;
	ssize_t packed = -EMSGSIZE;
	struct ktrail_hit hit;
	void *payload;

	if (is_whole && !event->is_variable) {
		hit = ktrail_reserve(&event->event, event->payload_size);
		if (!hit.payload)
			return;
		pack(event, record, size, hit.payload, event->payload_size);
		ktrail_commit(&event->event, hit, event->payload_size);
		return;
	}

	payload = ktrail_stage(&event->event);
	if (!payload)
		return;
	if (is_whole)
		packed = pack(event, record, size, payload, KTRAIL_PAYLOAD_MAX);
	end_staged(event, payload, packed);
}
