/* SPDX-License-Identifier: GPL-2.0 */
/* Memory that the kernel leaves alone, and whose contents may therefore outlive a reset. */
#ifndef KTRAIL_SRC_BASE_RESERVED_H
#define KTRAIL_SRC_BASE_RESERVED_H

#include <linux/ioport.h>
#include <linux/types.h>

/* @name is one of reserve_mem= or of the device tree. Without it, the other two count. */
struct reserved_place {
	const char *name;
	phys_addr_t address;
	phys_addr_t size;
};

struct reserved_memory {
	void *base;
	phys_addr_t address;
	size_t size;
	struct resource *claim;
};

/* Returns NULL, or why the place is refused. Both sleep. */
const char *kt_reserved_map(struct reserved_memory *memory,
			    struct reserved_place place);
void kt_reserved_unmap(struct reserved_memory *memory);

/* A reset may drop what is only in a cache. Any context. */
void kt_reserved_write_back(void *start, size_t size);

#endif
