// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/mm_inline.h>
#include <linux/slab.h>
#include <linux/swap.h>

#include "src/base/compat/kmem_cache.h"

#include <trace/events/kmem.h>
#include <trace/events/percpu.h>
#include <trace/events/vmscan.h>

#if defined(CONFIG_MEMCG) && __has_include(<trace/events/memcg.h>)
#include <trace/events/memcg.h>
#endif
#if __has_include(<trace/events/vmalloc.h>)
#include <trace/events/vmalloc.h>
#endif

#include "probes/tracepoints/compiled/reader.h"
