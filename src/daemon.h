/* SPDX-License-Identifier: GPL-2.0 */
/*
 * lttng-sessiond 2.16.0 has two faults that a tracer can keep it from meeting. It
 * aborts if a started channel offers another stream. And after a start that has
 * failed, it reports the next as a success without asking for it. A third can only
 * be explained to the user: it takes a rule that was refused for enabled.
 *
 * A daemon does not tell its version. But as it starts it asks for its error
 * counter, and only from 2.16 on with KTRAIL_COUNTER.
 */
#ifndef KTRAIL_DAEMON_H
#define KTRAIL_DAEMON_H

#include <linux/atomic.h>

/* The notifier groups that have been given their counter that way. */
extern atomic_t nr_fragile_daemons;

static inline bool daemon_is_fragile(void)
{
	return atomic_read(&nr_fragile_daemons);
}

#endif
