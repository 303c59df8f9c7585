/* SPDX-License-Identifier: GPL-2.0 */
/* Events that users have made through tracefs: kprobes, uprobes, fprobes, synthetic events. */
#ifndef KTRAIL_PROBES_TRACEPOINTS_DYNAMIC_H
#define KTRAIL_PROBES_TRACEPOINTS_DYNAMIC_H

#include <linux/mount.h>

#include "lib/format/tracefs.h"
#include "probes/tracepoints/event.h"
#include "src/base/percpu_perf.h"

/* The letters of tracefs's dynamic_events. */
#define KIND_PROBE 'p'
#define KIND_RETURN_PROBE 'r'
#define KIND_SYNTHETIC 's'
#define KIND_EVENT_PROBE 'e'

/**
 * struct dynamic_event - one definition of a name. A name can return with another
 * @event: what the core sees. Its name is "GROUP:NAME", and its @data is this
 * @kind: its letter
 * @group: its folder in tracefs
 * @name: the kernel's
 * @format: the text of its format file, which tells the definitions apart
 * @type: its number for perf
 * @node: in the list of all
 * @nr_rules: that have it
 * @nr_users: of those, the ones that are prepared. Only they keep it from being deleted
 * @perf: delivers its records, while it has users and no @file
 * @file: held while it has a probe of our own
 */
struct dynamic_event {
	struct tp_event *event;
	char kind;
	char *group;
	char *name;
	char *format;
	u32 type;
	struct list_head node;
	unsigned int nr_rules;
	unsigned int nr_users;
	struct percpu_perf perf;
	struct trace_event_file *file;
};

/* dynamic_format.c. Returns the text for kfree(), or an ERR_PTR(). It is "" if that is gone. */
char *kt_dynamic_read_format(struct vfsmount *tracefs, const char *group,
			     const char *name);

/* Sets @event and @type from the rest. */
int kt_dynamic_describe(struct dynamic_event *dynamic);

/* dynamic_record.c. Returns NULL, or the cause of the error in *@error. */
const char *kt_dynamic_open(struct dynamic_event *dynamic,
			    struct vfsmount *tracefs, int *error);

/* Waits for its running probes. */
void kt_dynamic_close(struct dynamic_event *dynamic);

#endif
