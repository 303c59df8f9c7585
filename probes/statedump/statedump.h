/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state dump: what was already so when tracing began. It runs in the
 * caller's context, sleeps between items, and holds no lock for long.
 */
#ifndef KTRAIL_PROBES_STATEDUMP_H
#define KTRAIL_PROBES_STATEDUMP_H

#include "probes/common/common.h"

enum dump_event {
	DUMP_START,
	DUMP_PROCESS_STATE,
	DUMP_PID_NS,
	DUMP_USER_NS,
	DUMP_CGROUP_NS,
	DUMP_IPC_NS,
	DUMP_MNT_NS,
	DUMP_NET_NS,
	DUMP_TIME_NS,
	DUMP_UTS_NS,
	DUMP_FILE_DESCRIPTOR,
	DUMP_INTERRUPT,
	DUMP_NETWORK_INTERFACE,
	DUMP_BLOCK_DEVICE,
	DUMP_CPU_TOPOLOGY,
	DUMP_END,
	NR_DUMP_EVENTS,
};

/* One for each field of the event, in order. A NULL text reads as empty. */
union dump_value {
	u64 number;
	const char *text;
};

bool kt_dump_is_wanted(enum dump_event event);

/* Any context. */
void kt_dump_values(struct ktrail_session *session, enum dump_event event,
		    const union dump_value *values);

#define dump_record(session, event, ...) \
	kt_dump_values(session, event,   \
		       (const union dump_value[]){ __VA_ARGS__ })

int kt_dump_tasks(struct ktrail_session *session);
int kt_dump_machine(struct ktrail_session *session);

void kt_dump_namespaces(struct ktrail_session *session,
			struct task_struct *task);

#endif
