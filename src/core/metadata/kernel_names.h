/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's symbols, as notes in a session's metadata. Unlike events, those reach every
 * snapshot, chunk and crash dump. docs/formats.md has their form. All of this sleeps.
 */
#ifndef KTRAIL_SRC_CORE_METADATA_KERNEL_NAMES_H
#define KTRAIL_SRC_CORE_METADATA_KERNEL_NAMES_H

#include "src/core/metadata/metadata.h"

/**
 * struct kernel_names - what one metadata has of them. It starts as zeros
 * @metadata: where they go
 * @has_kernel: it has those of the kernel proper
 * @is_following: @node is in the list of those that hear of modules
 * @node: under that list's lock
 * @changes_seen: the count of modules' changes, when it was last up to date
 */
struct kernel_names {
	struct metadata *metadata;
	bool has_kernel;
	bool is_following;
	struct list_head node;
	unsigned long changes_seen;
};

/*
 * Adds what the metadata lacks, and goes on doing so until the stop. A failure is only
 * logged. The caller serialises these two, and either may be repeated.
 */
void kt_kernel_names_start(struct kernel_names *names,
			   struct metadata *metadata);
void kt_kernel_names_stop(struct kernel_names *names);

int kt_kernel_names_init(void);
void kt_kernel_names_exit(void);

#endif
