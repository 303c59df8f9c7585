/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The requests that lttng-tools sends, and their arguments. lttng-tools fixes
 * all of it. Layouts are the same for 32- and 64-bit callers.
 */
#ifndef KTRAIL_ABI_H
#define KTRAIL_ABI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define KTRAIL_CONTROL_NAME "lttng"
#define KTRAIL_CONTROL_PATH "/proc/" KTRAIL_CONTROL_NAME

#define KTRAIL_ABI_NAME_SIZE 256
#define KTRAIL_ABI_TIME_SIZE 26

struct ktrail_abi_tracer_version {
	__u32 major;
	__u32 minor;
	__u32 patchlevel;
};

struct ktrail_abi_version {
	__u32 major;
	__u32 minor;
};

enum ktrail_abi_output {
	KTRAIL_OUTPUT_SPLICE,
	KTRAIL_OUTPUT_MMAP,
};

enum ktrail_abi_format {
	KTRAIL_FORMAT_CTF_1_8 = 1,
	KTRAIL_FORMAT_CTF_2,
};

struct ktrail_abi_channel {
	__u64 subbuf_size;
	__u64 nr_subbufs;
	__u32 switch_timer_us;
	__u32 read_timer_us;
	__u32 output;
	__u32 overwrite;
	__u8 reserved[288];
} __attribute__((packed));

enum ktrail_abi_instrumentation {
	KTRAIL_ABI_TRACEPOINT = 0,
	KTRAIL_ABI_KPROBE = 1,
	KTRAIL_ABI_KRETPROBE = 3,
	KTRAIL_ABI_SYSCALL = 5,
	KTRAIL_ABI_UPROBE = 6,
};

enum ktrail_abi_site {
	KTRAIL_SITE_BOTH,
	KTRAIL_SITE_ENTRY,
	KTRAIL_SITE_EXIT,
};

/* Either @address, or @symbol and @offset. @site is for a return probe. */
struct ktrail_abi_kprobe {
	__u64 address;
	__u64 offset;
	char symbol[KTRAIL_ABI_NAME_SIZE];
	__u8 site;
} __attribute__((packed));

struct ktrail_abi_event {
	char name[KTRAIL_ABI_NAME_SIZE];
	__u32 instrumentation;
	__u64 token;
	__u64 reserved;
	union {
		struct {
			__u8 site;
			__u8 abi;
			__u8 match_by_number;
		} syscall;
		struct ktrail_abi_kprobe kprobe;
		struct {
			__s32 fd;
		} uprobe;
		__u8 bytes[288];
	} details;
} __attribute__((packed));

enum ktrail_abi_context_kind {
	KTRAIL_CONTEXT_PID,
	KTRAIL_CONTEXT_PERF_COUNTER,
	KTRAIL_CONTEXT_PROCNAME,
	KTRAIL_CONTEXT_PRIO,
	KTRAIL_CONTEXT_NICE,
	KTRAIL_CONTEXT_VPID,
	KTRAIL_CONTEXT_TID,
	KTRAIL_CONTEXT_VTID,
	KTRAIL_CONTEXT_PPID,
	KTRAIL_CONTEXT_VPPID,
	KTRAIL_CONTEXT_HOSTNAME,
	KTRAIL_CONTEXT_CPU_ID,
	KTRAIL_CONTEXT_INTERRUPTIBLE,
	KTRAIL_CONTEXT_PREEMPTIBLE,
	KTRAIL_CONTEXT_NEED_RESCHEDULE,
	KTRAIL_CONTEXT_MIGRATABLE,
	KTRAIL_CONTEXT_CALLSTACK_KERNEL,
	KTRAIL_CONTEXT_CALLSTACK_USER,
	KTRAIL_CONTEXT_CGROUP_NS,
	KTRAIL_CONTEXT_IPC_NS,
	KTRAIL_CONTEXT_MNT_NS,
	KTRAIL_CONTEXT_NET_NS,
	KTRAIL_CONTEXT_PID_NS,
	KTRAIL_CONTEXT_USER_NS,
	KTRAIL_CONTEXT_UTS_NS,
	KTRAIL_CONTEXT_UID,
	KTRAIL_CONTEXT_EUID,
	KTRAIL_CONTEXT_SUID,
	KTRAIL_CONTEXT_GID,
	KTRAIL_CONTEXT_EGID,
	KTRAIL_CONTEXT_SGID,
	KTRAIL_CONTEXT_VUID,
	KTRAIL_CONTEXT_VEUID,
	KTRAIL_CONTEXT_VSUID,
	KTRAIL_CONTEXT_VGID,
	KTRAIL_CONTEXT_VEGID,
	KTRAIL_CONTEXT_VSGID,
	KTRAIL_CONTEXT_TIME_NS,
	KTRAIL_NR_CONTEXTS,
};

/* @perf has the type and config of a perf_event_attr, and the field's name. */
struct ktrail_abi_context {
	__u32 kind;
	__u8 reserved[16];
	struct {
		__u32 type;
		__u64 config;
		char name[KTRAIL_ABI_NAME_SIZE];
	} __attribute__((packed)) perf;
	__u8 more_reserved[20];
} __attribute__((packed));

/* @size bytes follow: the code, then the names that it uses. */
struct ktrail_abi_bytecode {
	__u32 size;
	__u32 code_size;
	__u64 order;
} __attribute__((packed));

struct ktrail_abi_notifier {
	struct ktrail_abi_event event;
	__u64 error_slot;
	__u8 reserved[32];
} __attribute__((packed));

/* A MessagePack array of @captures_size bytes follows. */
struct ktrail_abi_notification {
	__u64 token;
	__u16 captures_size;
	__u8 reserved[32];
} __attribute__((packed));

enum ktrail_abi_tracker_kind {
	KTRAIL_TRACKER_PID,
	KTRAIL_TRACKER_VPID,
	KTRAIL_TRACKER_UID,
	KTRAIL_TRACKER_VUID,
	KTRAIL_TRACKER_GID,
	KTRAIL_TRACKER_VGID,
	KTRAIL_NR_TRACKERS,
};

#define KTRAIL_ALL_IDS (-1)

struct ktrail_abi_tracker {
	__u32 kind;
	__s32 id;
};

/* Sizes are in bytes. Only @address, of a sub-buffer's worth of room, is read. */
struct ktrail_abi_end_packet {
	__u64 address;
	__u64 size;
	__u64 padded_size;
	__u8 is_flushed;
	__u8 is_populated;
} __attribute__((packed));

/* What a metadata stream holds. Sizes are in bits. */
struct ktrail_abi_metadata_packet {
	__u32 magic;
	__u8 uuid[16];
	__u32 checksum;
	__u32 content_size;
	__u32 packet_size;
	__u8 compression_scheme;
	__u8 encryption_scheme;
	__u8 checksum_scheme;
	__u8 major;
	__u8 minor;
	char text[];
} __attribute__((packed));

#define KTRAIL_IO(nr) _IO(0xF6, nr)
#define KTRAIL_IOR(nr, type) _IOR(0xF6, nr, type)
#define KTRAIL_IOW(nr, type) _IOW(0xF6, nr, type)
#define KTRAIL_IOWR(nr, type) _IOWR(0xF6, nr, type)

/* On the control file. */
#define KTRAIL_SESSION KTRAIL_IO(0x45)
#define KTRAIL_TRACER_VERSION KTRAIL_IOR(0x46, struct ktrail_abi_tracer_version)
#define KTRAIL_TRACEPOINT_LIST KTRAIL_IO(0x47)
#define KTRAIL_WAIT_QUIESCENT KTRAIL_IO(0x48)
#define KTRAIL_SYSCALL_LIST KTRAIL_IO(0x4A)
#define KTRAIL_ABI_VERSION KTRAIL_IOR(0x4B, struct ktrail_abi_version)
#define KTRAIL_NOTIFIER_GROUP KTRAIL_IO(0x4C)

/* On a session. The format and the pids are passed by value. */
#define KTRAIL_METADATA KTRAIL_IOW(0x54, struct ktrail_abi_channel)
#define KTRAIL_CHANNEL KTRAIL_IOW(0x55, struct ktrail_abi_channel)
#define KTRAIL_START KTRAIL_IO(0x56)
#define KTRAIL_STOP KTRAIL_IO(0x57)
#define KTRAIL_TRACK_PID KTRAIL_IOW(0x58, __s32)
#define KTRAIL_UNTRACK_PID KTRAIL_IOW(0x59, __s32)
#define KTRAIL_REGENERATE_METADATA KTRAIL_IO(0x59)
#define KTRAIL_STATEDUMP KTRAIL_IO(0x5C)
#define KTRAIL_SET_NAME KTRAIL_IOW(0x5D, char[KTRAIL_ABI_NAME_SIZE])
#define KTRAIL_SET_CREATION_TIME KTRAIL_IOW(0x5E, char[KTRAIL_ABI_TIME_SIZE])
#define KTRAIL_SET_OUTPUT_FORMAT KTRAIL_IOW(0x5F, __u32)
#define KTRAIL_TRACK_ID KTRAIL_IOW(0xA1, struct ktrail_abi_tracker)
#define KTRAIL_UNTRACK_ID KTRAIL_IOW(0xA2, struct ktrail_abi_tracker)

/* On a channel. A metadata channel takes only the first. */
#define KTRAIL_STREAM KTRAIL_IO(0x62)
#define KTRAIL_EVENT KTRAIL_IOW(0x63, struct ktrail_abi_event)
#define KTRAIL_CONTEXT KTRAIL_IOW(0x71, struct ktrail_abi_context)

/* On a notifier group. */
#define KTRAIL_NOTIFIER KTRAIL_IOW(0xB0, struct ktrail_abi_notifier)
#define KTRAIL_NOTIFICATION_FD KTRAIL_IO(0xB1)

/* On a session, a channel, a map or a rule. */
#define KTRAIL_ENABLE KTRAIL_IO(0x82)
#define KTRAIL_DISABLE KTRAIL_IO(0x83)

/* On a rule. Each takes a pointer: to bytecode, or to a __u64 offset. */
#define KTRAIL_FILTER KTRAIL_IO(0x90)
#define KTRAIL_ADD_CALLSITE KTRAIL_IO(0x91)
#define KTRAIL_CAPTURE KTRAIL_IO(0xB8)

/* On a stream. These have the size of the caller's long. */
#define KTRAIL_GET_CONSUMED KTRAIL_IOR(0x01, unsigned long)
#define KTRAIL_GET_PRODUCED KTRAIL_IOR(0x02, unsigned long)
#define KTRAIL_GET_SUBBUF KTRAIL_IOW(0x03, unsigned long)
#define KTRAIL_GET_SUBBUF_SIZE KTRAIL_IOR(0x07, unsigned long)
#define KTRAIL_GET_PADDED_SUBBUF_SIZE KTRAIL_IOR(0x08, unsigned long)
#define KTRAIL_GET_MAX_SUBBUF_SIZE KTRAIL_IOR(0x09, unsigned long)
#define KTRAIL_GET_MMAP_LEN KTRAIL_IOR(0x0A, unsigned long)
#define KTRAIL_GET_MMAP_READ_OFFSET KTRAIL_IOR(0x0B, unsigned long)

/* On a stream. */
#define KTRAIL_SNAPSHOT KTRAIL_IO(0x00)
#define KTRAIL_PUT_SUBBUF KTRAIL_IO(0x04)
#define KTRAIL_GET_NEXT KTRAIL_IO(0x05)
#define KTRAIL_PUT_NEXT KTRAIL_IO(0x06)
#define KTRAIL_FLUSH KTRAIL_IO(0x0C)

/* On a metadata stream. The last is handed one byte, whatever it declares. */
#define KTRAIL_GET_METADATA_VERSION KTRAIL_IOR(0x0D, __u64)
#define KTRAIL_METADATA_REWIND KTRAIL_IO(0x10)
#define KTRAIL_GET_NEXT_METADATA_CHECK KTRAIL_IOR(0x12, __u32)

/* On a data stream. */
#define KTRAIL_SAMPLE_POSITIONS KTRAIL_IO(0x0E)
#define KTRAIL_FLUSH_EMPTY KTRAIL_IO(0x0F)
#define KTRAIL_CLEAR KTRAIL_IO(0x11)
#define KTRAIL_FLUSH_OR_POPULATE _IOWR(0xF6, 0x13, struct ktrail_abi_end_packet)
#define KTRAIL_GET_TIMESTAMP_BEGIN KTRAIL_IOR(0x20, __u64)
#define KTRAIL_GET_TIMESTAMP_END KTRAIL_IOR(0x21, __u64)
#define KTRAIL_GET_EVENTS_DISCARDED KTRAIL_IOR(0x22, __u64)
#define KTRAIL_GET_CONTENT_SIZE KTRAIL_IOR(0x23, __u64)
#define KTRAIL_GET_PACKET_SIZE KTRAIL_IOR(0x24, __u64)
#define KTRAIL_GET_STREAM_ID KTRAIL_IOR(0x25, __u64)
#define KTRAIL_GET_CURRENT_TIMESTAMP KTRAIL_IOR(0x26, __u64)
#define KTRAIL_GET_SEQ_NUM KTRAIL_IOR(0x27, __u64)
#define KTRAIL_GET_INSTANCE_ID KTRAIL_IOR(0x28, __u64)

#endif
