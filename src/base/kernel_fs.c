// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/uio.h>

#include "src/base/compat/compat.h"
#include "src/base/host.h"

struct vfsmount *kt_mount(const char *fs_name)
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

struct file *kt_open_in(struct vfsmount *mount, const char *path)
{
	return file_open_root_mnt(mount, path, O_RDONLY, 0);
}

static struct file *open_private(const char *fs_name, const char *path)
{
	struct vfsmount *mount = kt_mount(fs_name);
	struct file *file;

	if (IS_ERR(mount))
		return ERR_CAST(mount);

	file = kt_open_in(mount, path);
	mntput(mount);
	return file;
}

struct file *kt_open_proc(const char *path)
{
	return open_private("proc", path);
}

void *kt_read_sysfs_file(const char *path, size_t *size)
{
	struct file *file = open_private("sysfs", path);
	ssize_t got = -ENOMEM;
	loff_t position = 0;
	void *bytes;

	if (IS_ERR(file))
		return file;
	*size = i_size_read(file_inode(file));
	bytes = kvmalloc(*size, GFP_KERNEL | __GFP_NOWARN);
	while (bytes && position < *size &&
	       (got = kernel_read(file, bytes + position, *size - position,
				  &position)) > 0)
		cond_resched();
	fput(file);
	if (bytes && position == *size)
		return bytes;
	kvfree(bytes);
	return ERR_PTR(got ?: -EIO);
}

/* kernel_read() refuses a seq_file that offers only the read() for user memory. */
static ssize_t read_seq_file(struct kiocb *reading, char *to, size_t size)
{
	struct kvec room = { to, size };
	struct iov_iter iterator;

	iov_iter_kvec(&iterator, READ, &room, 1, size);
	return seq_read_iter(reading, &iterator);
}

static int read_lines(struct file *file, void (*visit)(char *line, void *data),
		      void *data)
{
	ssize_t size = -ENOMEM;
	struct kiocb reading;
	char *text, *rest;
	size_t kept = 0;

	if (IS_ERR(file))
		return PTR_ERR(file) == -ENOENT ? 0 : PTR_ERR(file);

	init_sync_kiocb(&reading, file);
	text = kmalloc(PAGE_SIZE, GFP_KERNEL);
	while (text && (size = read_seq_file(&reading, text + kept,
					     PAGE_SIZE - 1 - kept)) > 0) {
		text[kept + size] = '\0';
		for (rest = text; strchr(rest, '\n');)
			visit(strsep(&rest, "\n"), data);
		kept = strlen(rest);
		/* Its middle is left out. */
		if (kept == PAGE_SIZE - 1)
			kept /= 2;
		memmove(text, rest, kept);
		cond_resched();
	}
	kfree(text);
	fput(file);
	return size;
}

int kt_read_lines(struct vfsmount *mount, const char *path,
		  void (*visit)(char *line, void *data), void *data)
{
	return read_lines(kt_open_in(mount, path), visit, data);
}

int kt_read_proc_lines(const char *path, void (*visit)(char *line, void *data),
		       void *data)
{
	return read_lines(kt_open_proc(path), visit, data);
}

/* Only a built-in ktrail looks at them again, while it still starts. */
static struct missing_sysctl {
	struct file **file;
	const char *path;
} missing[4];
static size_t nr_missing;

void kt_sysctl_open(struct file **file, const char *path)
{
	struct file *opened = kt_open_proc(path);

	if (!IS_ERR(opened))
		*file = opened;
	else if (nr_missing < ARRAY_SIZE(missing))
		missing[nr_missing++] = (struct missing_sysctl){ file, path };
}

void kt_sysctl_open_missing(void)
{
	size_t i, count = nr_missing;

	for (i = 0; i < count; i++)
		kt_sysctl_open(missing[i].file, missing[i].path);
}

bool kt_sysctl_is_off(struct file *file)
{
	char text[sizeof("0\n")];
	loff_t position = 0;

	return file && kernel_read(file, text, sizeof(text), &position) > 0 &&
	       text[0] == '0';
}

void kt_sysctl_close(struct file *file)
{
	if (file)
		fput(file);
}
