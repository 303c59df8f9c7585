/* SPDX-License-Identifier: GPL-2.0 */
/* What people call the container that a cgroup belongs to. */
#ifndef KTRAIL_READ_CONTAINERS_H
#define KTRAIL_READ_CONTAINERS_H

/* Such as "docker:3f2a1b4c5d6e", or else the cgroup's own name. For g_free(); NULL for "/". */
char *container_name(const char *path);

#endif
