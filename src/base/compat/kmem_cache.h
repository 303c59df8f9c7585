/* SPDX-License-Identifier: GPL-2.0 */
/* struct kmem_cache, which the slab events read, if it can be known. */
#ifndef KTRAIL_BASE_COMPAT_KMEM_CACHE_H
#define KTRAIL_BASE_COMPAT_KMEM_CACHE_H

#include <linux/slab.h>

#include "generated/features.h"

#ifdef KTRAIL_HAVE_SLUB_CACHE
#include "src/base/compat/slub_cache.h"
#else
#include "generated/kmem_cache.h"
#endif

#endif
