/* SPDX-License-Identifier: GPL-2.0 */
/* The events that the sources offer. */
#ifndef KTRAIL_CATALOGUE_H
#define KTRAIL_CATALOGUE_H

#include <linux/mutex.h>

#include <ktrail/source.h>

#include "lib/pattern.h"

/*
 * Covers the catalogue, sessions, targets, rules and sinks. The event path
 * and streams never take it. The order of locks is:
 *
 *   a target's setup lock -> the carriers' lock -> the kernel's event_mutex
 *   -> its list of modules with tracepoints -> a source's own lock
 *   -> ktrail_lock -> the kernel's locks of tracepoints, kprobes and ftrace
 *   -> the metadata's lock -> the clock's -> CPU hotplug -> a buffer's
 *
 * Module notifiers take it, so whatever it waits for holds up every module of
 * the machine. Nothing that another user or a device can delay is therefore
 * awaited under it: no user memory or file, no event_mutex, no perf event, no
 * uprobe, and no grace period for probes that may sleep.
 */
extern struct mutex ktrail_lock;

/* Of struct ktrail_event, in the order of their arrival. */
extern struct list_head ktrail_catalogue;

/* The number by which targets know an event, listed or not. It is never reused. */
void catalogue_give_serial(struct ktrail_event *event);

struct event_names catalogue_names_of(const struct ktrail_event *event);
bool catalogue_matches(const struct pattern *pattern,
		       const struct ktrail_event *event);

/* What the user may have meant, or NULL. It is valid while the lock is held. */
const char *catalogue_nearest(const struct pattern *pattern);

/* These call the sources' functions of the same names. */
int sources_hold(void);
void sources_let_go(void);
void sources_report_missed(void);

#endif
