/* SPDX-License-Identifier: GPL-2.0 */
/* A module can replace the clock that stamps events. See docs/module-api.md. */
#ifndef KTRAIL_CLOCK_H
#define KTRAIL_CLOCK_H

#include <linux/module.h>
#include <linux/types.h>
#include <linux/uuid.h>

/* Both count the NUL. */
#define KTRAIL_CLOCK_NAME_SIZE 64
#define KTRAIL_CLOCK_DESCRIPTION_SIZE 256

/**
 * struct ktrail_clock - a source of time
 * @owner: THIS_MODULE. Sessions pin it
 * @name: a C identifier, and no keyword of CTF 1.8's metadata
 * @description: any text, or NULL
 * @uuid: equal wherever readings can be compared. Null if there is none
 * @frequency: cycles per second, up to 10 GHz
 * @offset: returns the nanoseconds from the Unix epoch to the reading 0, which
 *	may be negative. Called when a session first starts and when its metadata
 *	is regenerated or refreshed. May sleep. If NULL, the clock is set against the time of
 *	day at those moments
 * @read: returns the cycles now: 64 bits that do not wrap, and that agree
 *	between CPUs. Called with preemption off from any context, NMIs
 *	included. It takes no lock and hits no tracepoint or probe
 */
struct ktrail_clock {
	struct module *owner;
	const char *name;
	const char *description;
	uuid_t uuid;
	u64 frequency;
	s64 (*offset)(void);
	u64 (*read)(void);
};

/*
 * Makes @clock that of every session created from now on. Gives -EINVAL for a
 * bad value, and -EBUSY while another clock is registered or a session exists.
 * The kernel log says which. Sleeps.
 */
int ktrail_clock_register(const struct ktrail_clock *clock);

/*
 * No function of @clock runs once this returns. If sessions still use it, which
 * cannot be at a module's exit, their time stands still from here. Sleeps.
 */
void ktrail_clock_unregister(const struct ktrail_clock *clock);

#endif
