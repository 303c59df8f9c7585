/* SPDX-License-Identifier: GPL-2.0 */
/* The boot session: started from module parameters, with no daemon. */
#ifndef KTRAIL_BOOT_H
#define KTRAIL_BOOT_H

#include <ktrail/boot.h>

/**
 * struct boot_settings - what the parameters ask for
 * @events: patterns between commas, or NULL
 * @syscalls: likewise
 * @channel: valid sizes, unless there is not that much memory
 */
struct boot_settings {
	char *events;
	char *syscalls;
	struct ktrail_abi_channel channel;
};

/* Logs each bad value, and takes the default in its place. */
void boot_settings_read(struct boot_settings *settings);

/* Only logs a failure: the tracer is of use without this session. */
void boot_init(void);
void boot_exit(void);

/* Returns a descriptor or an error. */
int boot_open(void);

#endif
