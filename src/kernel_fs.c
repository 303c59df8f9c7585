// SPDX-License-Identifier: GPL-2.0
#include <ktrail/kernel_fs.h>

#include <linux/file.h>
#include <linux/module.h>

#include "src/compat/fs.h"

struct vfsmount *ktrail_mount(const char *fs_name)
{
	struct file_system_type *type = get_fs_type(fs_name);
	struct vfsmount *mount;

	if (!type)
		return ERR_PTR(-ENODEV);

	mount = vfs_kern_mount(type, SB_KERNMOUNT, fs_name, NULL);
	/* This is all that put_filesystem(), which is not exported, does. */
	module_put(type->owner);
	return mount;
}

struct file *ktrail_open_in(struct vfsmount *mount, const char *path)
{
	return file_open_root_mnt(mount, path, O_RDONLY, 0);
}

struct file *ktrail_open_proc(const char *path)
{
	struct vfsmount *mount = ktrail_mount("proc");
	struct file *file;

	if (IS_ERR(mount))
		return ERR_CAST(mount);

	file = ktrail_open_in(mount, path);
	mntput(mount);
	return file;
}

struct file *ktrail_sysctl_open(const char *path)
{
	struct file *file = ktrail_open_proc(path);

	return IS_ERR(file) ? NULL : file;
}

bool ktrail_sysctl_is_off(struct file *file)
{
	char text[sizeof("0\n")];
	loff_t position = 0;

	return file && kernel_read(file, text, sizeof(text), &position) > 0 &&
	       text[0] == '0';
}

void ktrail_sysctl_close(struct file *file)
{
	if (file)
		fput(file);
}
