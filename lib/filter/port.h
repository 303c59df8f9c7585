/* SPDX-License-Identifier: GPL-2.0 */
/* What filters ask of their surroundings beyond lib/port.h. */
#ifndef KTRAIL_LIB_FILTER_PORT_H
#define KTRAIL_LIB_FILTER_PORT_H

#include "lib/memory.h"

#ifdef __KERNEL__

#include <linux/sort.h>

#else

#define U16_MAX UINT16_MAX
#define U32_MAX UINT32_MAX
#define U64_MAX UINT64_MAX
#define S64_MIN INT64_MIN
#define S64_MAX INT64_MAX

#define noinline __attribute__((__noinline__))
#define sort(base, n, size, compare, swap) qsort(base, n, size, compare)

#endif

/* The kernel's get_unaligned() has no header that all versions share. */
#define load_unaligned(type, from)                  \
	(((const struct { type value; } __packed    \
	   __attribute__((__may_alias__)) *)(from)) \
		 ->value)

#endif
