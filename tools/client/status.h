/* SPDX-License-Identifier: GPL-2.0 */
/* The recorder and the reserved memory, as the module tells of them. */
#ifndef KTRAIL_CLIENT_STATUS_H
#define KTRAIL_CLIENT_STATUS_H

#include <stdbool.h>

#include <ktrail/abi_recorder.h>
#include <ktrail/box.h>

/* A failure is explained, and exits. */
void read_status(int tracer, struct ktrail_abi_status *status);

/* For a request without an argument. While another caller has its object, it waits a while. */
int ioctl_patiently(int fd, unsigned long request);

/* @name is one word, for folders and programs. @words follow "ended in". */
struct ending {
	const char *name;
	const char *words;
};

const struct ending *ending_of(unsigned int ending);

#endif
