/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the cgroup that a user has named. */
#ifndef KTRAIL_RECORD_CGROUP_H
#define KTRAIL_RECORD_CGROUP_H

#include <stdbool.h>

/*
 * @typed is its folder, or its path as /proc/PID/cgroup or systemctl shows it. Returns a
 * descriptor of the folder. A mistake is a usage error.
 */
int open_cgroup(const char *typed, bool *is_root);

#endif
