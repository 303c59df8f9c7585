// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/mm_inline.h>
#include <linux/pagemap.h>

#include <trace/events/filemap.h>
#include <trace/events/mmap.h>
#include <trace/events/pagemap.h>

#if __has_include(<trace/events/maple_tree.h>)
#include <trace/events/maple_tree.h>
#endif
#if __has_include(<trace/events/mmap_lock.h>)
#include <trace/events/mmap_lock.h>
#endif
#if __has_include(<trace/events/readahead.h>)
#include <trace/events/readahead.h>
#endif

#include "probes/tracepoints/compiled/reader.h"
