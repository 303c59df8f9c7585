/* SPDX-License-Identifier: GPL-2.0 */
/* Descriptors that read as a line for each event of the catalogue. */
#ifndef KTRAIL_LISTING_H
#define KTRAIL_LISTING_H

#include <ktrail/source.h>

/* As snprintf(): writes the event's line, if it has one. */
typedef int line_writer(char *to, size_t room, const struct ktrail_event *event,
			const void *context);

/* Returns a descriptor that reads as the lines of all events, or an error. */
int listing_open(line_writer *write_line, const void *context);

/* Both return a descriptor that reads as lttng's list, or an error. */
int listing_open_tracepoints(void);
int listing_open_syscalls(void);

#endif
