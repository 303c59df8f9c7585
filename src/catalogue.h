/* SPDX-License-Identifier: GPL-2.0 */
/* The events that the sources offer. */
#ifndef KTRAIL_CATALOGUE_H
#define KTRAIL_CATALOGUE_H

#include <linux/mutex.h>

#include <ktrail/source.h>

/*
 * Covers the catalogue, sessions, targets, rules and sinks. The event path
 * and streams never take it. The order of locks is:
 *
 *   the kernel's module notifiers -> a source's own lock -> ktrail_lock
 *   -> perf counters, kprobes, uprobes -> CPU hotplug
 *   -> a buffer's or the metadata's lock
 *
 * A page fault can take for ever, so user memory is touched under none of them.
 */
extern struct mutex ktrail_lock;

/* Of struct ktrail_event, in the order of their arrival. */
extern struct list_head ktrail_catalogue;

/* The number by which targets know an event, listed or not. It is never reused. */
void catalogue_give_serial(struct ktrail_event *event);

#endif
