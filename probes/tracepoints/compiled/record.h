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

/*
 * These add data to a staged record of *@size bytes. They return its location
 * word, or 0 if there is no room.
 */
static inline u32 tp_locate(size_t *size, size_t length)
{
	u32 location = length << 16 | *size;

	*size += length;
	return location;
}

static inline u32 tp_append_zeros(void *record, size_t *size, size_t length)
{
	if (length > TP_RECORD_MAX - *size)
		return 0;
	memset(record + *size, 0, length);
	return tp_locate(size, length);
}

static inline u32 tp_append_string(void *record, size_t *size, const char *text)
{
	ssize_t length = strscpy((char *)record + *size, text ?: "(null)",
				 TP_RECORD_MAX - *size);

	return length < 0 ? 0 : tp_locate(size, length + 1);
}

#endif
