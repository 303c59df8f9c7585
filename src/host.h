/* SPDX-License-Identifier: GPL-2.0 */
/* Facts about the machine, found at load. */
#ifndef KTRAIL_HOST_H
#define KTRAIL_HOST_H

#include <linux/uuid.h>

/* The null UUID if the kernel does not tell. */
extern uuid_t ktrail_boot_id;

void ktrail_host_init(void);

#endif
