/* SPDX-License-Identifier: GPL-2.0 */
/* What "ktrail record" asks beyond the requests of lttng-tools. */
#ifndef KTRAIL_ABI_RECORD_H
#define KTRAIL_ABI_RECORD_H

#include "abi.h"

/*
 * On the control file. Takes a thread's id in the caller's pid namespace, by value.
 * Returns the id that its process has in traces.
 */
#define KTRAIL_HOST_PID _IO(0xF7, 0x03)

/*
 * On a session that has never started. Takes such an id. The session then takes only that
 * process, any other that is so named, and their descendants. It also takes the events
 * that wake or run them, and the completions of block I/O, which belong to no task.
 */
#define KTRAIL_FOLLOW _IO(0xF7, 0x04)

/* On a channel that has contexts. How many events it has put into its buffers. */
#define KTRAIL_GET_RECORDED _IOR(0xF7, 0x05, __u64)

/**
 * struct ktrail_abi_filter_test - whether a rule's filter can ever be true
 * @nr_events: those that the rule selects, and for which it can
 * @name: if there are none, the field or context at fault, or ""
 * @reason: what is wrong with it
 */
struct ktrail_abi_filter_test {
	__u32 nr_events;
	char name[KTRAIL_ABI_NAME_SIZE];
	char reason[KTRAIL_ABI_NAME_SIZE];
};

/* On a rule that has a filter. */
#define KTRAIL_TEST_FILTER _IOR(0xF7, 0x06, struct ktrail_abi_filter_test)

#endif
