/* SPDX-License-Identifier: GPL-2.0 */
/* What the handlers of all kinds of descriptor share. */
#ifndef KTRAIL_REQUEST_H
#define KTRAIL_REQUEST_H

#include <linux/fs.h>
#include <linux/module.h>

/*
 * Returns a new descriptor, whose release() then owns @private, or an error.
 * Another thread may close it at once.
 */
int request_new_fd(const char *name, const struct file_operations *fops,
		   void *private);

/* As copy_to_user(), but returns 0 or -EFAULT. */
int request_reply(void __user *to, const void *reply, size_t size);

/*
 * Copies an argument that starts with its own size, as a __u32. It may be longer
 * than @size if the rest is zero. Returns the caller's size, or an error.
 */
int request_copy_sized(void *to, size_t size, const void __user *from);

/* A stream request as it would be if its caller's long were the kernel's. */
unsigned int request_as_native(unsigned int request);

/* Stores a stream request's result, cut to the width that it declares. */
int request_put_number(unsigned int request, unsigned long argument, u64 value);

/* Maps the start of @memory, which is from vmap() or vmalloc(), for reading only. */
int request_map(struct vm_area_struct *vma, void *memory, size_t size);

#endif
