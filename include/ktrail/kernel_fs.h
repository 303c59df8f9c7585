/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Private mounts of the kernel's own file systems. They tell what no exported
 * symbol does, whatever user space has mounted. All of this sleeps.
 */
#ifndef KTRAIL_KERNEL_FS_H
#define KTRAIL_KERNEL_FS_H

#include <linux/fs.h>
#include <linux/mount.h>

/* Returns a mount for mntput(), or an ERR_PTR(). */
struct vfsmount *ktrail_mount(const char *fs_name);

/* Both open for reading, and return a file for fput(), or an ERR_PTR(). */
struct file *ktrail_open_in(struct vfsmount *mount, const char *path);
struct file *ktrail_open_proc(const char *path);

/*
 * A setting of /proc that is 0 or 1. It is kept open, so that reading it takes no
 * lock that a mount would. NULL stands for one that the kernel lacks, or is on.
 */
struct file *ktrail_sysctl_open(const char *path);
bool ktrail_sysctl_is_off(struct file *file);
void ktrail_sysctl_close(struct file *file);

#endif
