// SPDX-License-Identifier: GPL-2.0
/* What the handlers of all kinds of descriptor share. */
#include "src/abi/descriptors.h"

#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/vmalloc.h>

#include "src/base/compat/compat.h"

int kt_descriptor_release(struct inode *inode, struct file *file)
{
	const struct descriptor_kind *kind =
		container_of(file->f_op, struct descriptor_kind, fops);

	/* A file whose object could not be made has none. */
	if (file->private_data)
		kind->close(file->private_data);
	return 0;
}

int kt_fd_reserve(struct reserved_fd *reserved,
		  const struct descriptor_kind *kind)
{
	reserved->fd = get_unused_fd_flags(O_CLOEXEC);
	if (reserved->fd < 0)
		return reserved->fd;

	reserved->file =
		anon_inode_getfile(kind->name, &kind->fops, NULL, O_RDONLY);
	if (IS_ERR(reserved->file))
		put_unused_fd(reserved->fd);
	return PTR_ERR_OR_ZERO(reserved->file);
}

int kt_fd_install(struct reserved_fd *reserved, void *object)
{
	if (IS_ERR(object)) {
		fput(reserved->file);
		put_unused_fd(reserved->fd);
		return PTR_ERR(object);
	}

	reserved->file->private_data = object;
	/* The consumer splices from explicit offsets. */
	reserved->file->f_mode |= FMODE_PREAD;
	fd_install(reserved->fd, reserved->file);
	return reserved->fd;
}

int kt_request_reply(void __user *to, const void *reply, size_t size)
{
	return copy_to_user(to, reply, size) ? -EFAULT : 0;
}

int kt_request_copy_sized(void *to, size_t size, const void __user *from)
{
	u32 given;

	if (copy_from_user(&given, from, sizeof(given)))
		return -EFAULT;
	if (given < size || given > PAGE_SIZE)
		return -EINVAL;
	return copy_struct_from_user(to, size, from, given) ?: given;
}

unsigned int kt_request_as_native(unsigned int request)
{
	unsigned int native = _IOC(_IOC_DIR(request), _IOC_TYPE(request),
				   _IOC_NR(request), sizeof(unsigned long));
	bool takes_long = _IOC_NR(request) < _IOC_NR(KTRAIL_FLUSH);

	return takes_long && _IOC_SIZE(request) == sizeof(u32) ? native :
								 request;
}

int kt_request_put_number(unsigned int request, unsigned long argument,
			  u64 value)
{
	if (_IOC_SIZE(request) == sizeof(u32))
		return put_user((u32)value, (u32 __user *)argument);
	return put_user(value, (u64 __user *)argument);
}

int kt_request_map(struct vm_area_struct *vma, void *memory, size_t size)
{
	unsigned long length = vma->vm_end - vma->vm_start;
	unsigned long offset;
	int error = 0;

	if (vma->vm_pgoff || length > size)
		return -EINVAL;
	if (vma->vm_flags & VM_WRITE)
		return -EACCES;

	/* Nor may mprotect() or mremap() give more later. */
	vm_flags_mod(vma, VM_DONTEXPAND | VM_DONTDUMP, VM_MAYWRITE);

	for (offset = 0; offset < length && !error; offset += PAGE_SIZE) {
		error = vm_insert_page(vma, vma->vm_start + offset,
				       vmalloc_to_page(memory + offset));
		cond_resched();
	}
	return error;
}
