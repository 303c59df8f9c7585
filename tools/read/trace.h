/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a trace with libbabeltrace2, in the order of time. */
#ifndef KTRAIL_READ_TRACE_H
#define KTRAIL_READ_TRACE_H

#include "tools/read/events.h"

/**
 * struct reading - one pass
 * @parts: the folders
 * @after: only what is later than this, in cycles of the clock, is passed on
 * @until: and no later than this
 * @stop_at: the time of an event that ends the pass, as if it had failed; or 0
 * @least_role: only events from this on are passed on
 * @is_quiet: it does not complain, since another pass will
 * @is_continued: the folders repeat each stream's last packet of an earlier pass
 * @shows_progress: on a terminal
 * @has_later: set if an event or a loss was beyond @until
 * @end: set to that of the last packet
 * @data: the first argument of the functions
 * @describe: comes first, unless the trace has no stream
 * @take_event: for each
 * @take_loss: for each, at its beginning. It may be NULL, and @end_loss with it
 * @end_loss: a CPU that had a LOST_START, or would have had, is recorded from here on
 */
struct reading {
	GPtrArray *parts;
	uint64_t after;
	uint64_t until;
	int64_t stop_at;
	enum role least_role;
	bool is_quiet;
	bool is_continued;
	bool shows_progress;
	bool has_later;
	int64_t end;
	void *data;
	void (*describe)(void *data, const struct description *description);
	void (*take_event)(void *data, const struct event *event);
	void (*take_loss)(void *data, const struct loss *loss);
	void (*end_loss)(void *data, unsigned int cpu);
};

/* Gives false, after a complaint, if the trace is damaged or foreign. */
bool read_trace(struct reading *reading);

#endif
