/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The descriptors through which user space drives the tracer. Each checks and copies
 * what a request brings, and then calls the core with the core's own types.
 */
#ifndef KTRAIL_ABI_DESCRIPTORS_H
#define KTRAIL_ABI_DESCRIPTORS_H

#include <linux/fs.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include <ktrail/abi_counter.h>
#include <ktrail/abi_record.h>
#include <ktrail/abi_recorder.h>

#include "src/core/recorder.h"
#include "src/core/rules/rules.h"
#include "src/core/triggers/triggers.h"

/* A descriptor's private data is an object, which it hands to @close in the end. */
struct descriptor_kind {
	const char *name;
	void (*close)(void *object);
	struct file_operations fops;
};

/* The trailing arguments set members of its file_operations. */
#define DESCRIPTOR_KIND(title, closer, ...)                              \
	{                                                                \
		.name = "[ktrail " title "]", .close = closer, .fops = { \
			.owner = THIS_MODULE,                            \
			.release = kt_descriptor_release,                \
			.compat_ioctl = compat_ptr_ioctl,                \
			__VA_ARGS__                                      \
		}                                                        \
	}

struct reserved_fd {
	int fd;
	struct file *file;
};

int kt_descriptor_release(struct inode *inode, struct file *file);
int kt_fd_reserve(struct reserved_fd *reserved,
		  const struct descriptor_kind *kind);
int kt_fd_install(struct reserved_fd *reserved, void *object);

/*
 * Returns a new descriptor, which another thread may close at once, or an error.
 * @make gives the object or an ERR_PTR(). It is evaluated only once nothing else can
 * fail, so it never has to be undone.
 */
#define NEW_FD(kind, make)                                      \
	({                                                      \
		struct reserved_fd __reserved;                  \
		int __error = kt_fd_reserve(&__reserved, kind); \
                                                                \
		__error ?: kt_fd_install(&__reserved, make);    \
	})

/* As copy_to_user(), but returns 0 or -EFAULT. */
int kt_request_reply(void __user *to, const void *reply, size_t size);

/*
 * Copies an argument that starts with its own size, as a __u32. It may be longer
 * than @size if the rest is zero. Returns the caller's size, or an error.
 */
int kt_request_copy_sized(void *to, size_t size, const void __user *from);

/* A stream request as it would be if its caller's long were the kernel's. */
unsigned int kt_request_as_native(unsigned int request);

/* Stores a stream request's result, cut to the width that it declares. */
int kt_request_put_number(unsigned int request, unsigned long argument,
			  u64 value);

/* Maps the start of @memory, which is from vmap() or vmalloc(), for reading only. */
int kt_request_map(struct vm_area_struct *vma, void *memory, size_t size);

/* Each *_open() returns a descriptor or an error. */
int kt_session_open(void);
int kt_channel_open(struct ktrail_session *session,
		    const struct ktrail_abi_channel *settings);
int kt_map_open(struct ktrail_session *session, const void __user *from);
int kt_notifier_group_open(void);
int kt_recorder_channel_open(struct ktrail_session *session, void __user *both);
int kt_boot_open(void);
int kt_previous_open(void);

/* Answers KTRAIL_STATUS. */
int kt_status_reply(void __user *to);

/* For a channel or a map. See struct rule_config for the key. */
int kt_rule_open(struct target *target, const struct ktrail_abi_event *event,
		 const char *key, size_t key_length);

/*
 * The parts of that, for notifiers, which close their rules in their own way. A new
 * rule holds a reference to its target's session, if there is one.
 */
struct rule *kt_rule_make(struct target *target,
			  const struct ktrail_abi_event *event, const char *key,
			  size_t key_length);
long kt_rule_ioctl(struct file *file, unsigned int request,
		   unsigned long argument);

/*
 * -EBUSY if @buffer has a stream. With @leaves_packet_open, a snapshot copies the
 * open packet without closing it, and so uses up no room in the ring.
 */
int kt_stream_open(struct buffer *buffer, struct metadata *metadata,
		   bool leaves_packet_open);
int kt_metadata_stream_open(struct metadata *metadata);

/*
 * Waits until the consumer has read all the metadata. If that makes no progress
 * for two minutes, or has given the stream up, it logs so and returns.
 *
 * A rotation ends the old chunk's metadata wherever the consumer has got to, and
 * keeps the consumer from reading while it does. But it rotates the data streams
 * first, so they wait here.
 */
void kt_metadata_stream_catch_up(struct metadata *metadata);

/* Answers the control file's requests about which events there are. */
int kt_listing_ioctl(unsigned int request, void __user *argument);

/* @request is KTRAIL_COUNTER or KTRAIL_COUNTER_FIXED. Returns an ERR_PTR() on failure. */
struct counter *kt_counter_make(unsigned int request, const void __user *from);
int kt_counter_ioctl(struct counter *counter, unsigned int request,
		     void __user *argument);

/*
 * lttng-sessiond 2.16.0 has two faults that a tracer can keep it from meeting. It
 * aborts if a started channel offers another stream. And after a start that has
 * failed, it reports the next as a success without asking for it. A third can only
 * be explained to the user: it takes a rule that was refused for enabled.
 *
 * A daemon does not tell its version. But as it starts it asks for its error
 * counter, and only from 2.16 on with KTRAIL_COUNTER.
 */
bool kt_daemon_is_2_16(void);

/* For src/main.c. The check fails, and says why, if the control file's name is taken. */
int kt_control_check_name(void);
int kt_control_init(void);
void kt_control_exit(void);
int kt_notifications_init(void);
void kt_notifications_exit(void);

#endif
