/* SPDX-License-Identifier: GPL-2.0 */
/* For programs that drive the tracer without a daemon. */
#ifndef KTRAIL_TESTS_CLIENT_H
#define KTRAIL_TESTS_CLIENT_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "include/uapi/ktrail/abi_record.h"

static inline int must_succeed(int result, const char *call)
{
	if (result < 0)
		err(1, "%s", call);
	return result;
}

#define MUST(call) must_succeed(call, #call)

#ifdef _GNU_SOURCE
/* Prints "what: errno's name", or "what: ok". */
static inline void show(const char *what, long result)
{
	printf("%s: %s\n", what, result < 0 ? strerrorname_np(errno) : "ok");
}
#endif

static inline struct ktrail_abi_channel mmap_channel(__u64 size, __u64 count,
						     __u32 overwrite)
{
	return (struct ktrail_abi_channel){
		.subbuf_size = size,
		.nr_subbufs = count,
		.output = KTRAIL_OUTPUT_MMAP,
		.overwrite = overwrite,
	};
}

static inline int open_channel(int session, unsigned int request,
			       struct ktrail_abi_channel settings)
{
	return ioctl(session, request, &settings);
}

static inline int enable_logger(int channel)
{
	struct ktrail_abi_event event = { .name = "lttng_logger" };
	int rule = MUST(ioctl(channel, KTRAIL_EVENT, &event));

	MUST(ioctl(rule, KTRAIL_ENABLE));
	return rule;
}

static inline unsigned long ask(int stream, unsigned int request)
{
	unsigned long value;

	MUST(ioctl(stream, request, &value));
	return value;
}

#endif
