// SPDX-License-Identifier: GPL-2.0
/* The descriptors of a session and of its metadata channel. */
#include "src/abi/descriptors.h"

#include <linux/file.h>
#include <linux/nospec.h>

/* Nothing but the way to one metadata stream. */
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

	fd = kt_metadata_stream_open(channel->session->metadata);
	if (fd < 0)
		atomic_set(&channel->has_stream, 0);
	return fd;
}

static struct metadata_channel *
make_metadata_channel(struct ktrail_session *session)
{
	struct metadata_channel *channel =
		kzalloc(sizeof(*channel), GFP_KERNEL);

	if (!channel)
		return ERR_PTR(-ENOMEM);
	kref_get(&session->kref);
	channel->session = session;
	return channel;
}

static void close_metadata_channel(void *object)
{
	struct metadata_channel *channel = object;

	kt_session_put(channel->session);
	kfree(channel);
}

static const struct descriptor_kind metadata_channel_kind =
	DESCRIPTOR_KIND("metadata", close_metadata_channel,
			.unlocked_ioctl = metadata_channel_ioctl);

static int add_channel(struct ktrail_session *session, unsigned int request,
		       const void __user *from)
{
	struct ktrail_abi_channel settings;

	if (copy_from_user(&settings, from, sizeof(settings)))
		return -EFAULT;
	if (request == KTRAIL_CHANNEL)
		return kt_channel_open(session, &settings);

	/* Metadata needs no ring, and its stream reports sizes of its own. */
	if (settings.output != KTRAIL_OUTPUT_MMAP)
		return -EINVAL;
	return NEW_FD(&metadata_channel_kind, make_metadata_channel(session));
}

static_assert(sizeof_field(struct trace_title, name) == KTRAIL_ABI_NAME_SIZE);
static_assert(sizeof_field(struct trace_title, creation_time) ==
	      KTRAIL_ABI_TIME_SIZE);

static int set_title(struct ktrail_session *session, unsigned int request,
		     const char __user *from)
{
	char *text = strndup_user(from, _IOC_SIZE(request));

	if (IS_ERR(text))
		return PTR_ERR(text);
	if (request == KTRAIL_SET_NAME)
		kt_session_set_title(session, text, NULL);
	else
		kt_session_set_title(session, NULL, text);
	kfree(text);
	return 0;
}

static int set_format(struct ktrail_session *session, u32 format)
{
	if (format == KTRAIL_FORMAT_CTF_1_8)
		return kt_metadata_set_language(session->metadata,
						&kt_ctf_tsdl);
	if (format == KTRAIL_FORMAT_CTF_2)
		return kt_metadata_set_language(session->metadata,
						&kt_ctf_json);
	return -EINVAL;
}

static int change_tracker(struct ktrail_session *session, bool track,
			  const void __user *from)
{
	static const u8 kinds[KTRAIL_NR_TRACKERS] = {
		[KTRAIL_TRACKER_PID] = TRACKER_PID,
		[KTRAIL_TRACKER_VPID] = TRACKER_VPID,
		[KTRAIL_TRACKER_UID] = TRACKER_UID,
		[KTRAIL_TRACKER_VUID] = TRACKER_VUID,
		[KTRAIL_TRACKER_GID] = TRACKER_GID,
		[KTRAIL_TRACKER_VGID] = TRACKER_VGID,
	};
	struct ktrail_abi_tracker change;

	BUILD_BUG_ON(KTRAIL_ALL_IDS != TRACKER_ALL_IDS);
	if (copy_from_user(&change, from, sizeof(change)))
		return -EFAULT;
	if (change.kind >= KTRAIL_NR_TRACKERS)
		return -EINVAL;
	change.kind = array_index_nospec(change.kind, KTRAIL_NR_TRACKERS);
	return kt_session_track(session, kinds[change.kind], change.id, track);
}

/* Pairs with kt_session_collect_files(). */
static struct file_tray *tray_of(struct ktrail_session *session)
{
	return smp_load_acquire(&session->tray);
}

static int open_next_file(struct file_tray *tray, char __user *to)
{
	char id[KTRAIL_ABI_NAME_SIZE];
	struct offered_file taken;
	int fd, error = -EAGAIN;
	struct file *file;

	if (!tray)
		return -EINVAL;
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return fd;
	if (kt_file_tray_take(tray, &taken)) {
		file = dentry_open(&taken.path,
				   O_RDONLY | O_LARGEFILE | O_NONBLOCK,
				   current_cred());
		path_put(&taken.path);
		strscpy_pad(id, taken.id, sizeof(id));
		error = IS_ERR(file) ? -EIO :
				       kt_request_reply(to, id, sizeof(id));
		if (!error) {
			fd_install(fd, file);
			return fd;
		}
		if (!IS_ERR(file))
			fput(file);
	}
	put_unused_fd(fd);
	return error;
}

static __poll_t session_poll(struct file *file, poll_table *table)
{
	struct file_tray *tray = tray_of(file->private_data);

	if (!tray)
		return DEFAULT_POLLMASK;
	poll_wait(file, &tray->readers, table);
	return kfifo_is_empty(&tray->files) ? 0 : EPOLLIN | EPOLLRDNORM;
}

static long session_ioctl(struct file *file, unsigned int request,
			  unsigned long argument)
{
	struct ktrail_session *session = file->private_data;
	void __user *pointer = (void __user *)argument;

	switch (request) {
	case KTRAIL_METADATA:
	case KTRAIL_CHANNEL:
		return add_channel(session, request, pointer);
	case KTRAIL_COUNTER:
		return kt_map_open(session, pointer);
	case KTRAIL_START:
	case KTRAIL_ENABLE:
		return kt_session_start(session, kt_daemon_is_2_16());
	case KTRAIL_STOP:
	case KTRAIL_DISABLE:
		return kt_session_stop(session);
	case KTRAIL_REGENERATE_METADATA:
		return kt_session_regenerate_metadata(session);
	case KTRAIL_STATEDUMP:
		return kt_session_dump(session);
	case KTRAIL_SET_NAME:
	case KTRAIL_SET_CREATION_TIME:
		return set_title(session, request, pointer);
	case KTRAIL_SET_OUTPUT_FORMAT:
		return set_format(session, argument);
	case KTRAIL_TRACK_PID:
	case KTRAIL_UNTRACK_PID:
		return kt_session_track(session, TRACKER_PID, argument,
					request == KTRAIL_TRACK_PID);
	case KTRAIL_TRACK_ID:
	case KTRAIL_UNTRACK_ID:
		return change_tracker(session, request == KTRAIL_TRACK_ID,
				      pointer);
	case KTRAIL_FOLLOW:
		return argument > INT_MAX ?
			       -ESRCH :
			       kt_session_follow(session, argument);
	case KTRAIL_FOLLOW_CGROUP:
		return argument > INT_MAX ?
			       -EBADF :
			       kt_session_follow_cgroup(session, argument);
	case KTRAIL_RECORDER_CHANNEL:
		return kt_recorder_channel_open(session, pointer);
	case KTRAIL_NAME_KERNEL:
		kt_session_name_kernel(session);
		return 0;
	case KTRAIL_COLLECT_FILES:
		/* As for /proc/PID/map_files. */
		return capable(CAP_SYS_ADMIN) ?
			       kt_session_collect_files(session) :
			       -EPERM;
	case KTRAIL_NEXT_FILE:
		return open_next_file(tray_of(session), pointer);
	default:
		return -ENOTTY;
	}
}

static void close_session(void *session)
{
	kt_session_put(session);
}

static const struct descriptor_kind session_kind =
	DESCRIPTOR_KIND("session", close_session,
			.unlocked_ioctl = session_ioctl, .poll = session_poll);

int kt_session_open(void)
{
	return NEW_FD(&session_kind, kt_session_create());
}
