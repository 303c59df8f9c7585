// SPDX-License-Identifier: GPL-2.0
#include "src/base/compat/slub_cache.h"

/* The header is there whichever allocator the kernel uses. */
static_assert(IS_ENABLED(CONFIG_SLUB));
