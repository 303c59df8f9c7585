/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel tells about the machine, though no exported symbol does. */
#ifndef KTRAIL_BASE_HOST_H
#define KTRAIL_BASE_HOST_H

#include <linux/fs.h>
#include <linux/mount.h>
#include <linux/ns_common.h>
#include <linux/nsproxy.h>
#include <linux/uuid.h>

/*
 * Private mounts of the kernel's own file systems, which work whatever user space
 * has mounted. All of these sleep.
 */

/* Returns a mount for mntput(), or an ERR_PTR(). */
struct vfsmount *kt_mount(const char *fs_name);

/* Both open for reading, and return a file for fput(), or an ERR_PTR(). */
struct file *kt_open_in(struct vfsmount *mount, const char *path);
struct file *kt_open_proc(const char *path);

/* Visits each line of a seq_file, which is cut if it exceeds a page. A missing file has none. */
int kt_read_lines(struct vfsmount *mount, const char *path,
		  void (*visit)(char *line, void *data), void *data);
int kt_read_proc_lines(const char *path, void (*visit)(char *line, void *data),
		       void *data);

/* Returns all of a binary file, for kvfree(), or an ERR_PTR(). */
void *kt_read_sysfs_file(const char *path, size_t *size);

/*
 * A setting of /proc that is 0 or 1. It is kept open, so that reading it takes no
 * lock that a mount would. NULL stands for one that the kernel lacks, or is on.
 */
void kt_sysctl_open(struct file **file, const char *path);
void kt_sysctl_open_missing(void);
bool kt_sysctl_is_off(struct file *file);
void kt_sysctl_close(struct file *file);

/* NULL if the kernel proper has no such tracepoint. */
struct tracepoint *kt_find_tracepoint(const char *name);

#define IS_BUILT_IN (!__is_defined(MODULE))

/* Finds the values below, and only logs a failure. Built in, that is too early for the boot id. */
int kt_host_init(void);
void kt_host_read_boot_id(void);

/* The null UUID if the kernel does not tell. */
extern uuid_t kt_boot_id;

/* Tells this boot's memory from an earlier one's. It is that id or, built in, a random one. */
extern uuid_t kt_boot_mark;

/* Of the ns_common in the kernel's private struct mnt_namespace, or -1. */
extern long kt_mount_ns_offset;

/* In the unified hierarchy. It needs <linux/cgroup.h>, and RCU or preemption off. */
#define cgroup_of_task(task) (rcu_dereference_raw((task)->cgroups)->dfl_cgrp)

/* May be NULL. Any context. */
static inline const struct ns_common *mount_ns_of(const struct nsproxy *proxy)
{
	if (!proxy->mnt_ns || kt_mount_ns_offset < 0)
		return NULL;
	return (void *)proxy->mnt_ns + kt_mount_ns_offset;
}

#endif
