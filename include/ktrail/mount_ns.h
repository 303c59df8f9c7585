/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel keeps struct mnt_namespace to itself. */
#ifndef KTRAIL_MOUNT_NS_H
#define KTRAIL_MOUNT_NS_H

#include <linux/ns_common.h>
#include <linux/nsproxy.h>

/* Of the ns_common in that struct, as found at load. -1 if unknown. */
extern long ktrail_mount_ns_offset;

/* May be NULL. Any context. */
static inline const struct ns_common *
ktrail_mount_ns(const struct nsproxy *proxy)
{
	if (!proxy->mnt_ns || ktrail_mount_ns_offset < 0)
		return NULL;
	return (void *)proxy->mnt_ns + ktrail_mount_ns_offset;
}

#endif
