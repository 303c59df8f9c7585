/* SPDX-License-Identifier: GPL-2.0 */
/* What the probes that reader.h generates are made of. */
#ifndef KTRAIL_TRACEPOINTS_COMPILED_RECORD_H
#define KTRAIL_TRACEPOINTS_COMPILED_RECORD_H

#include <linux/overflow.h>

#include "probes/tracepoints/compiled/unit.h"
#include "probes/tracepoints/pack.h"

/* The hit's @payload is where to fill the record: in the ring, if it can be. */
static __always_inline struct ktrail_hit tp_begin(struct tp_event *event,
						  size_t size)
{
	void *scratch;

	if (likely(event->is_verbatim))
		return ktrail_reserve(&event->event, size);
	scratch = ktrail_stage(&event->event);
	return (struct ktrail_hit){ scratch ? scratch + TP_RECORD_MAX : NULL };
}

/**
 * struct tp_tail - the data that follows a staged record's fields
 * @end: its offset in the record
 * @nr_letters: in its strings, without their NULs
 * @is_plain: it holds nothing but those strings, and no other code has touched them
 */
struct tp_tail {
	size_t end;
	size_t nr_letters;
	bool is_plain;
};

/* These add data to the tail. They return its location word, or 0 if there is no room. */
static __always_inline u32 tp_locate(struct tp_tail *tail, size_t length)
{
	u32 location = length << 16 | tail->end;

	tail->end += length;
	return location;
}

static __always_inline u32 tp_append_zeros(void *record, struct tp_tail *tail,
					   size_t length)
{
	if (length > TP_RECORD_MAX - tail->end)
		return 0;
	memset(record + tail->end, 0, length);
	tail->is_plain = false;
	return tp_locate(tail, length);
}

static __always_inline u32 tp_append_string(void *record, struct tp_tail *tail,
					    const char *text)
{
	ssize_t length = strscpy((char *)record + tail->end, text ?: "(null)",
				 TP_RECORD_MAX - tail->end);

	if (length < 0)
		return 0;
	tail->nr_letters += length;
	return tp_locate(tail, length + 1);
}

#endif
