/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_ROUTE_H
#define KTRAIL_ROUTE_H

/* How hits reach the tracer. docs/events.md tells them apart. */
enum ktrail_route {
	KTRAIL_ROUTE_OWN,
	KTRAIL_ROUTE_HAND_WRITTEN,
	KTRAIL_ROUTE_COMPILED,
	KTRAIL_ROUTE_RUN_TIME,
	KTRAIL_ROUTE_SYSCALL,
	KTRAIL_ROUTE_MODULE,
	KTRAIL_ROUTE_FUNCTION,
	KTRAIL_ROUTE_TRACEFS,
	KTRAIL_ROUTES,
};

#endif
