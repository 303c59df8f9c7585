/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation, for the parts of lib/ that may sleep. */
#ifndef KTRAIL_LIB_MEMORY_H
#define KTRAIL_LIB_MEMORY_H

#include "lib/port.h"

#ifdef __KERNEL__

#include <linux/mm.h>
#include <linux/overflow.h>
#include <linux/slab.h>

#else

#include <stdlib.h>

#define struct_size(p, member, n) (sizeof(*(p)) + (n) * sizeof(*(p)->member))
#define kvzalloc(size, flags) calloc(1, size)
#define kvcalloc(n, size, flags) calloc(n, size)
#define kvfree(p) free(p)

#endif

#endif
