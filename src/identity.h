/* SPDX-License-Identifier: GPL-2.0 */
/* Whom lttng-tools and trace viewers take ktrail for. */
#ifndef KTRAIL_IDENTITY_H
#define KTRAIL_IDENTITY_H

/*
 * Trace Compass chooses its event names by these, and the session daemon
 * refuses rotation below 2.11.
 */
#define TRACER_NAME "lttng-modules"
#define TRACER_MAJOR 2
#define TRACER_MINOR 13
#define TRACER_PATCHLEVEL 0

/* The first with maps. */
#define ABI_MAJOR 2
#define ABI_MINOR 8

#endif
