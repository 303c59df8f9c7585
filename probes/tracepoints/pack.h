/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a kernel record into a CTF payload. All of it runs in any context. */
#ifndef KTRAIL_PROBES_TRACEPOINTS_PACK_H
#define KTRAIL_PROBES_TRACEPOINTS_PACK_H

#include <linux/bitops.h>

#include "probes/tracepoints/event.h"

/**
 * struct tp_sizes - of one hit
 * @size: of its payload, or an error
 * @extent: of its record, as far as location words tell
 */
struct tp_sizes {
	ssize_t size;
	size_t extent;
};

/* Packs any event into scratch. The record ends within @limit bytes. */
struct tp_sizes kt_tp_pack(const struct tp_event *event, const void *record,
			   size_t limit, void *payload);

/* A whole hit, from a record that perf has delivered. It fills in the rest of @site. */
void kt_tp_record(struct tp_event *event, struct ktrail_site *site,
		  const struct trace_entry *record, size_t size);

/*
 * Ends a staged hit whose record lies in the upper half of its scratch. @nr_letters is
 * the length of all its strings, if each is known to end at its first NUL; else -1.
 */
void kt_tp_submit(struct tp_event *event, void *record, size_t size,
		  ssize_t nr_letters);

static __always_inline void tp_end_staged(struct tp_event *event, void *payload,
					  ssize_t size)
{
	if (likely(size >= 0))
		ktrail_submit(&event->event, payload, size);
	else
		ktrail_discard(&event->event);
}

static __always_inline u32 tp_load_u32(const void *from)
{
	u32 value;

	__builtin_memcpy(&value, from, sizeof(value));
	return value;
}

static __always_inline void tp_copy_word(char *to, const char *from, size_t at)
{
	__builtin_memcpy(to + at, from + at, sizeof(u64));
}

/* For so few bytes, a call of memcpy() would cost more than the copy. */
static __always_inline void tp_copy(char *to, const char *from, size_t size)
{
	/* One less than the offset, so that the loop need only test its sign. */
	ssize_t at = size - 2 * sizeof(u64) - 1;

	if (at >= 0) {
		do {
			tp_copy_word(to, from, at + 1);
			tp_copy_word(to, from, at + 1 + sizeof(u64));
			/* Or the compiler would call memcpy(). */
			barrier();
			at -= 2 * sizeof(u64);
		} while (at >= 0);
		tp_copy_word(to, from, 0);
		tp_copy_word(to, from, sizeof(u64));
	} else if (size >= sizeof(u64)) {
		tp_copy_word(to, from, 0);
		tp_copy_word(to, from, size - sizeof(u64));
	} else if (size >= sizeof(u32)) {
		__builtin_memcpy(to, from, sizeof(u32));
		__builtin_memcpy(to + size - sizeof(u32),
				 from + size - sizeof(u32), sizeof(u32));
	} else if (size) {
		to[0] = from[0];
		to[size / 2] = from[size / 2];
		to[size - 1] = from[size - 1];
	}
}

/*
 * Adds the strings of a simple event to @sizes, which start as the event's least. Gives
 * false unless each lies after the one before, within @limit, and ends at its first NUL.
 * It reads up to a word past @limit.
 */
static __always_inline bool tp_measure_simple(const struct tp_event *event,
					      const void *record, size_t limit,
					      struct tp_sizes *sizes)
{
	const u16 *string = event->strings;

	do {
		u32 location = tp_load_u32(record + *string);
		size_t at = location & U16_MAX, end = at + (location >> 16);
		u64 nuls;

		if (unlikely(at < sizes->extent || end > limit))
			return false;
		sizes->size += end - at - 1;
		sizes->extent = end;
		while (!(
			nuls = ktrail_nuls_in(ktrail_text_word(record + at)))) {
			at += sizeof(nuls);
			if (unlikely(at >= end))
				return false;
		}
		if (unlikely(at + __ffs64(nuls) / BITS_PER_BYTE + 1 != end))
			return false;
	} while (*++string);
	return true;
}

/* Packs a simple event that has a fixed size, or was measured. It calls nothing. */
static __always_inline void tp_pack_simple(const struct tp_event *event,
					   const void *record, char *to)
{
	const struct tp_step *step = event->steps, *end = event->steps_end;

	do {
		const char *from = record + step->offset;
		size_t size = step->size;
		u32 location;

		if (likely(step->op == TP_COPY)) {
			tp_copy(to, from, size);
		} else if (step->op == TP_STRING) {
			location = tp_load_u32(from);
			size = location >> 16;
			tp_copy(to, record + (location & U16_MAX), size);
		} else {
			tp_copy(to, from, size);
			ktrail_clear_after_nul(to, size);
		}
		to += size;
	} while (++step != end);
}

#endif
