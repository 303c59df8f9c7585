// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/mm_inline.h>
#include <linux/slab.h>
#include <linux/swap.h>

#include "generated/features.h"

#ifdef KTRAIL_HAVE_SLUB_CACHE
#include "src/base/compat/slub_cache.h"
#endif

#include <trace/events/kmem.h>
#include <trace/events/percpu.h>
#include <trace/events/vmscan.h>

#if __has_include(<trace/events/vmalloc.h>)
#include <trace/events/vmalloc.h>
#endif

#include "probes/tracepoints/compiled/reader.h"
