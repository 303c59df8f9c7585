/* SPDX-License-Identifier: GPL-2.0 */
/* The boot session: started from module parameters, with no daemon. */
#ifndef KTRAIL_BOOT_BOOT_H
#define KTRAIL_BOOT_BOOT_H

#include "src/core/recorder.h"

/**
 * struct boot_settings - what the parameters ask for
 * @events: patterns between commas, or NULL
 * @syscalls: likewise
 * @contexts: names, likewise
 * @recorder: its size is 0, or a power of two within the limits
 * @has_reserve: the next is given
 * @reserve: where the recorder is to lie
 */
struct boot_settings {
	const char *events;
	const char *syscalls;
	const char *contexts;
	struct recorder_config recorder;
	bool has_reserve;
	struct reserved_place reserve;
};

/* Logs each bad value, and takes the default in its place. */
void kt_boot_settings_read(struct boot_settings *settings);

/* Only logs a failure: the tracer is of use without this session. */
int kt_boot_init(void);
void kt_boot_exit(void);

#endif
