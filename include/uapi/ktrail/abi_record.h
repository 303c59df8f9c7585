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

/*
 * As KTRAIL_FOLLOW, for whatever is in or below a cgroup of version 2. Takes the descriptor
 * of its folder, by value. A session follows one at most.
 */
#define KTRAIL_FOLLOW_CGROUP _IO(0xF7, 0x07)

/* On a session. Its metadata is to have the kernel's symbols, as it does with call stacks. */
#define KTRAIL_NAME_KERNEL _IO(0xF7, 0x08)

/*
 * On a session that has never started; it needs CAP_SYS_ADMIN. The session then keeps each
 * new file that its ktrail_mapping events name, and polls as readable while it has any.
 */
#define KTRAIL_COLLECT_FILES _IO(0xF7, 0x09)

/*
 * On such a session. Opens the oldest file for reading, and gives its build id or stamp.
 * It fails with EAGAIN if there is none, and with EIO if that one cannot be opened.
 */
#define KTRAIL_NEXT_FILE _IOR(0xF7, 0x0A, char[KTRAIL_ABI_NAME_SIZE])

/* In the order of enum ktrail_abi_context_kind. A perf counter brings its name. */
/* clang-format off */
#define KTRAIL_CONTEXT_NAMES \
	"pid", NULL, "procname", "prio", "nice", "vpid", "tid", "vtid", "ppid", \
	"vppid", "hostname", "cpu_id", "interruptible", "preemptible", \
	"need_reschedule", "migratable", "callstack_kernel", "callstack_user", \
	"cgroup_ns", "ipc_ns", "mnt_ns", "net_ns", "pid_ns", "user_ns", "uts_ns", \
	"uid", "euid", "suid", "gid", "egid", "sgid", \
	"vuid", "veuid", "vsuid", "vgid", "vegid", "vsgid", "time_ns",
/* clang-format on */

/* A raw perf counter of config 0 and this name stands for the context cgroup_id. */
#define KTRAIL_CGROUP_ID_COUNTER "perf_cpu_raw_r0_cgroup_id"

#endif
