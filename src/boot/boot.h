/* SPDX-License-Identifier: GPL-2.0 */
/* The boot session: started from module parameters, with no daemon. */
#ifndef KTRAIL_BOOT_H
#define KTRAIL_BOOT_H

#include <ktrail/boot.h>

#define BOOT_SUBBUFS_MIN 4
#define BOOT_SIZE_MIN (BOOT_SUBBUFS_MIN * PAGE_SIZE)

/**
 * struct boot_settings - what the parameters ask for
 * @events: patterns between commas, or NULL
 * @syscalls: likewise
 * @size: of each CPU's buffer
 * @channel: valid sizes, unless there is not that much memory
 */
struct boot_settings {
	char *events;
	char *syscalls;
	u64 size;
	struct ktrail_abi_channel channel;
};

/* Logs each bad value, and takes the default in its place. */
void boot_settings_read(struct boot_settings *settings);

/* @bytes is a power of two, from BOOT_SIZE_MIN up. */
void boot_settings_resize(struct boot_settings *settings, u64 bytes);

/* Only logs a failure: the tracer is of use without this session. */
void boot_init(void);
void boot_exit(void);

/* Returns a descriptor or an error. */
int boot_open(void);

#endif
