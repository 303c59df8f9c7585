// SPDX-License-Identifier: GPL-2.0
/* A metadata channel: nothing but the way to one metadata stream. */
#include <linux/slab.h>

#include "src/metadata/stream.h"
#include "src/request.h"
#include "src/session.h"

struct metadata_channel {
	struct ktrail_session *session;
	atomic_t has_stream;
};

static long metadata_channel_ioctl(struct file *file, unsigned int request,
				   unsigned long argument)
{
	struct metadata_channel *channel = file->private_data;
	int fd;

	if (request != KTRAIL_STREAM)
		return -ENOTTY;
	if (atomic_xchg(&channel->has_stream, 1))
		return -ENOENT;

	fd = metadata_stream_open(channel->session->metadata);
	if (fd < 0)
		atomic_set(&channel->has_stream, 0);
	return fd;
}

static void close_channel(struct metadata_channel *channel)
{
	session_put(channel->session);
	kfree(channel);
}

static int metadata_channel_release(struct inode *inode, struct file *file)
{
	close_channel(file->private_data);
	return 0;
}

static const struct file_operations metadata_channel_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = metadata_channel_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.release = metadata_channel_release,
};

int metadata_channel_open(struct ktrail_session *session)
{
	struct metadata_channel *channel;
	int fd;

	channel = kzalloc(sizeof(*channel), GFP_KERNEL);
	if (!channel)
		return -ENOMEM;

	kref_get(&session->kref);
	channel->session = session;
	fd = request_new_fd("[ktrail metadata]", &metadata_channel_fops,
			    channel);
	if (fd < 0)
		close_channel(channel);
	return fd;
}
