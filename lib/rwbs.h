/* SPDX-License-Identifier: GPL-2.0 */
/* The letters by which block events describe a request, as LTTng's flags. */
#ifndef KTRAIL_LIB_RWBS_H
#define KTRAIL_LIB_RWBS_H

#include "lib/port.h"

enum rwbs_flag {
	RWBS_WRITE = 1 << 0,
	RWBS_DISCARD = 1 << 1,
	RWBS_READ = 1 << 2,
	RWBS_READ_AHEAD = 1 << 3,
	RWBS_SYNC = 1 << 5,
	RWBS_META = 1 << 6,
	RWBS_SECURE = 1 << 7,
	RWBS_FLUSH = 1 << 8,
	RWBS_FUA = 1 << 9,
	RWBS_PREFLUSH = 1 << 10,
};

/* @letters end at a NUL or after @size. Any context. */
u32 kt_rwbs_flags(const char *letters, size_t size);

#endif
