/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Dynamic probes: events that one rule makes for itself. They are in no
 * catalogue, but are attached and detached like any other. All of this sleeps.
 */
#ifndef KTRAIL_DYNAMIC_H
#define KTRAIL_DYNAMIC_H

#include <ktrail/abi.h>
#include <ktrail/source.h>

/**
 * struct ktrail_probe - a place in the kernel or in a program
 * @events: what it fires
 * @nr_events: one or two
 * @add_site: one more place, before it is first enabled
 * @prepare: its events are about to be attached. Does what may have to wait for
 *	a file or for another process
 * @release: undoes that, once they are detached
 * @destroy: it is detached and released. Waits for running hits
 *
 * All but the last may be NULL. They run one at a time, without the tracer's lock.
 */
struct ktrail_probe {
	struct ktrail_event *events;
	unsigned int nr_events;
	int (*add_site)(struct ktrail_probe *probe, u64 offset);
	int (*prepare)(struct ktrail_probe *probe);
	void (*release)(struct ktrail_probe *probe);
	void (*destroy)(struct ktrail_probe *probe);
};

/* The name has its NUL. Both log why they refuse, and return an ERR_PTR(). */
struct ktrail_probe *
ktrail_kprobe_create(const struct ktrail_abi_event *description);
struct ktrail_probe *
ktrail_uprobe_create(const struct ktrail_abi_event *description);

#endif
