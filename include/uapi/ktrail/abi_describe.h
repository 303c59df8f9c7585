/* SPDX-License-Identifier: GPL-2.0 */
/* How the ktrail command asks what events there are. LTTng has no such request. */
#ifndef KTRAIL_ABI_DESCRIBE_H
#define KTRAIL_ABI_DESCRIBE_H

#include "abi.h"
#include "route.h"

/* What an item is, and what the two texts after it hold. */
enum ktrail_item_kind {
	/* Its name in traces; the kernel's name, or "" if that is the same. */
	KTRAIL_ITEM_EVENT,
	/* Of the last event, or of the last field above it: name; type. */
	KTRAIL_ITEM_FIELD,
	/* Of the last field: label; value, or range of values. */
	KTRAIL_ITEM_LABEL,
	/* Before all events: the pattern; why it is refused, or what it leaves out. */
	KTRAIL_ITEM_REMARK,
};

/**
 * struct ktrail_abi_item - a part of a description. Two texts follow, each
 *	with its NUL
 * @kind: an enum ktrail_item_kind
 * @route: event: an enum ktrail_route
 * @depth: 0 for an event, else one more than what the item belongs to
 */
struct ktrail_abi_item {
	__u8 kind;
	__u8 route;
	__u8 depth;
};

/*
 * On the control file. Takes a rule's pattern, or "" for every event. Returns a
 * descriptor that reads as the items of the events that match. All the requests
 * of lttng-tools are of type 0xF6.
 */
#define KTRAIL_DESCRIBE _IOW(0xF7, 0x01, char[KTRAIL_ABI_NAME_SIZE])

/* Likewise. Replaces a pattern with the nearest name that selects an event. */
#define KTRAIL_NEAREST _IOWR(0xF7, 0x02, char[KTRAIL_ABI_NAME_SIZE])

#endif
