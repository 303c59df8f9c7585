/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recorder: the one session that runs with no client, be it the boot session or its
 * successor. <ktrail/boot.h> has the requests that save it.
 */
#ifndef KTRAIL_ABI_RECORDER_H
#define KTRAIL_ABI_RECORDER_H

#include "abi.h"

/* Of each CPU's buffer, unless memory is reserved. */
#define KTRAIL_RECORDER_USUAL_SIZE (8 << 20)

/**
 * struct ktrail_abi_recorder - what a recorder is to be
 * @size: of each CPU's buffer, or 0 for the default. It is set to what it gets
 * @is_filtered: 1 if a filter hides some system calls, for the trace to say so
 * @unused: 0
 */
struct ktrail_abi_recorder {
	__u64 size;
	__u32 is_filtered;
	__u32 unused;
};

/*
 * On a session that has never started; it needs CAP_SYS_ADMIN. Returns a channel that
 * overwrites, in the reserved memory if there is any. ENOSPC if both its halves are taken.
 * The session's rules then outlast their descriptors.
 */
#define KTRAIL_RECORDER_CHANNEL _IOWR(0xF7, 0x0B, struct ktrail_abi_recorder)

/*
 * On that channel, while it runs. It becomes the recorder, and ends the one before.
 * EBUSY while that one is being saved.
 */
#define KTRAIL_BECOME_RECORDER _IO(0xF7, 0x0C)

/* On the descriptor of KTRAIL_BOOT_SESSION: a new state dump, and the stream that has those. */
#define KTRAIL_BOOT_DUMP_STATE _IO(0xF7, 0x0D)
#define KTRAIL_BOOT_STATE_STREAM _IO(0xF7, 0x0E)

/**
 * struct ktrail_abi_status - of the recorder and the reserved memory
 * @reserved_size: 0 if there is none
 * @size: of each CPU's buffer
 * @total_size: of all buffers
 * @frequency: of the clock that the next two count in
 * @age: since the start
 * @history: for how long back no CPU's events have been overwritten
 * @discarded: events that it has had to drop
 * @is_running: else all that describes it is 0
 * @is_reserved: it lies in the reserved memory
 * @overwrites: when full, it drops the oldest events
 * @has_previous: an earlier boot's trace waits
 * @previous_ending: an enum ktrail_box_ending
 * @name: its session's
 * @refusal: why the memory that reserve= names is not used, or ""
 * @patterns: of its rules, each with a newline; as many as fit
 */
struct ktrail_abi_status {
	__u64 reserved_size;
	__u64 size;
	__u64 total_size;
	__u64 frequency;
	__u64 age;
	__u64 history;
	__u64 discarded;
	__u8 is_running;
	__u8 is_reserved;
	__u8 overwrites;
	__u8 has_previous;
	__u32 previous_ending;
	char name[KTRAIL_ABI_NAME_SIZE];
	char refusal[KTRAIL_ABI_NAME_SIZE];
	char patterns[4096];
};

/* On the control file. */
#define KTRAIL_STATUS _IOR(0xF7, 0x0F, struct ktrail_abi_status)

/*
 * Likewise; it needs CAP_SYS_ADMIN. Returns a descriptor from which the half that holds an
 * earlier boot's trace can be read: see <ktrail/box.h>. ENOENT if there is none, and EBUSY
 * if another caller has it.
 */
#define KTRAIL_PREVIOUS _IO(0xF7, 0x10)

/* On that descriptor. The half is given up when it is closed. */
#define KTRAIL_PREVIOUS_END _IO(0xF7, 0x11)

#endif
