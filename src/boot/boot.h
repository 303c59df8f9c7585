/* SPDX-License-Identifier: GPL-2.0 */
/* The boot session: started from module parameters, with no daemon. */
#ifndef KTRAIL_BOOT_BOOT_H
#define KTRAIL_BOOT_BOOT_H

#include "src/core/channel.h"

#define BOOT_SUBBUFS_MIN 4
#define BOOT_SIZE_MIN (BOOT_SUBBUFS_MIN * PAGE_SIZE)

/**
 * struct boot_settings - what the parameters ask for
 * @events: patterns between commas, or NULL
 * @syscalls: likewise
 * @size: of each CPU's buffer: a power of two, from BOOT_SIZE_MIN up
 * @overwrite: a full buffer drops its oldest events, not the new ones
 */
struct boot_settings {
	char *events;
	char *syscalls;
	u64 size;
	bool overwrite;
};

/* Logs each bad value, and takes the default in its place. */
void kt_boot_settings_read(struct boot_settings *settings);

/* Only logs a failure: the tracer is of use without this session. */
int kt_boot_init(void);
void kt_boot_exit(void);

#endif
