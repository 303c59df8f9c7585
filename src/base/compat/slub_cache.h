/* SPDX-License-Identifier: GPL-2.0 */
/* struct kmem_cache, where the headers package has it. The slab events read it. */
#ifndef KTRAIL_BASE_COMPAT_SLUB_CACHE_H
#define KTRAIL_BASE_COMPAT_SLUB_CACHE_H

#include <linux/mm.h>
#include <linux/slab.h>

/* These are private, and needed only by functions of that header which nothing calls. */
struct slab {
	unsigned int objects;
};

void *slab_address(const struct slab *slab);

#include <linux/slub_def.h>

#endif
