// SPDX-License-Identifier: GPL-2.0
#include "src/session.h"

#include <linux/slab.h>
#include <linux/uaccess.h>

#include "src/catalogue.h"
#include "src/channel.h"
#include "src/request.h"
#include "src/rules/routing.h"
#include "src/triggers/map.h"

/* The event path reads both flags without the lock. */
static void set_running(struct ktrail_session *session, bool is_running)
{
	WRITE_ONCE(session->is_running, is_running);
	WRITE_ONCE(session->takes_every_task,
		   is_running && !session->trackers.restricted);
}

#define for_each_target(target, session) \
	list_for_each_entry(target, &(session)->targets, session_node)

/* Takes back all that start() did to the targets, and waits for their hits. */
static void unroute(struct ktrail_session *session)
{
	struct target *target;

	set_running(session, false);
	for_each_target(target, session)
		route_stop(target);
	/* Hits keep preemption off, so this waits for the last of them. */
	synchronize_rcu();
}

static int declare(struct ktrail_session *session)
{
	struct target *target;
	int error;

	if (!session->has_started) {
		error = metadata_declare_trace(session->metadata,
					       &session->title);
		if (error)
			return error;
		session->has_started = true;
	}

	for_each_target(target, session) {
		error = target->ops->declare ? target->ops->declare(target) : 0;
		if (error)
			return error;
	}
	return 0;
}

static int start(struct ktrail_session *session)
{
	struct target *target;
	int error;

	if (session->is_running)
		return -EBUSY;

	error = declare(session);
	if (error)
		return error;

	for_each_target(target, session) {
		error = route_start(target);
		if (error) {
			unroute(session);
			return error;
		}
	}

	/* Attaching took a while. All events begin here, at one moment. */
	set_running(session, true);
	metadata_set_running(session->metadata, true);

	for_each_target(target, session) {
		if (target->ops->started)
			target->ops->started(target);
	}
	return 0;
}

static int stop(struct ktrail_session *session)
{
	struct target *target;

	if (!session->is_running)
		return -EBUSY;

	unroute(session);
	metadata_set_running(session->metadata, false);
	for_each_target(target, session) {
		if (target->ops->stopped)
			target->ops->stopped(target);
	}
	return 0;
}

static int regenerate_metadata(struct ktrail_session *session)
{
	if (!session->is_running)
		return -EBUSY;
	return metadata_declare_trace(session->metadata, &session->title);
}

static int locked(int (*change)(struct ktrail_session *session),
		  struct ktrail_session *session)
{
	int error;

	mutex_lock(&ktrail_lock);
	error = change(session);
	mutex_unlock(&ktrail_lock);
	return error;
}

static void release_probes(struct ktrail_session *session)
{
	struct target *target;

	for_each_target(target, session)
		route_release(target);
}

static int prepare_and_start(struct ktrail_session *session)
{
	struct target *target;
	int error = 0;

	mutex_lock(&session->setup_lock);
	for_each_target(target, session)
		error = error ?: route_prepare(target);
	error = error ?: locked(start, session);
	release_probes(session);
	mutex_unlock(&session->setup_lock);
	return error;
}

static int stop_and_release(struct ktrail_session *session)
{
	int error;

	mutex_lock(&session->setup_lock);
	error = locked(stop, session);
	release_probes(session);
	mutex_unlock(&session->setup_lock);
	return error;
}

static int dump_state(struct ktrail_session *session)
{
	const struct ktrail_source *const *source;
	int error = 0;

	for (source = ktrail_sources; *source && !error; source++) {
		if ((*source)->dump)
			error = (*source)->dump(session);
	}
	return error;
}

int session_start(struct ktrail_session *session)
{
	int error = prepare_and_start(session);

	if (error)
		return error;

	/* The session runs, and an error would tell the daemon otherwise. */
	error = dump_state(session);
	if (error)
		pr_warn("the state dump is incomplete (error %d)\n", error);
	return 0;
}

static int set_title(char *field, size_t size, const char __user *from)
{
	char *text = strndup_user(from, size);

	if (IS_ERR(text))
		return PTR_ERR(text);

	mutex_lock(&ktrail_lock);
	strscpy(field, text, size);
	mutex_unlock(&ktrail_lock);
	kfree(text);
	return 0;
}

static int change_tracker(struct ktrail_session *session, unsigned int request,
			  unsigned long argument)
{
	struct ktrail_abi_tracker change = { KTRAIL_TRACKER_PID, argument };
	bool track = request == KTRAIL_TRACK_PID || request == KTRAIL_TRACK_ID;
	int error;

	if ((request == KTRAIL_TRACK_ID || request == KTRAIL_UNTRACK_ID) &&
	    copy_from_user(&change, (const void __user *)argument,
			   sizeof(change)))
		return -EFAULT;

	mutex_lock(&ktrail_lock);
	error = trackers_change(&session->trackers, change, track);
	set_running(session, session->is_running);
	mutex_unlock(&ktrail_lock);
	return error;
}

static int add_channel(struct ktrail_session *session, unsigned int request,
		       const void __user *from)
{
	struct ktrail_abi_channel settings;

	if (copy_from_user(&settings, from, sizeof(settings)))
		return -EFAULT;
	if (request == KTRAIL_CHANNEL)
		return channel_open(session, &settings);

	/* Metadata needs no ring, and its stream reports sizes of its own. */
	if (settings.output != KTRAIL_OUTPUT_MMAP)
		return -EINVAL;
	return metadata_channel_open(session);
}

static long session_ioctl(struct file *file, unsigned int request,
			  unsigned long argument)
{
	struct ktrail_session *session = file->private_data;
	struct trace_title *title = &session->title;
	void __user *pointer = (void __user *)argument;

	switch (request) {
	case KTRAIL_METADATA:
	case KTRAIL_CHANNEL:
		return add_channel(session, request, pointer);
	case KTRAIL_COUNTER:
		return map_open(session, pointer);
	case KTRAIL_START:
	case KTRAIL_ENABLE:
		return session_start(session);
	case KTRAIL_STOP:
	case KTRAIL_DISABLE:
		return stop_and_release(session);
	case KTRAIL_REGENERATE_METADATA:
		return locked(regenerate_metadata, session);
	case KTRAIL_STATEDUMP:
		return dump_state(session);
	case KTRAIL_SET_NAME:
		return set_title(title->name, sizeof(title->name), pointer);
	case KTRAIL_SET_CREATION_TIME:
		return set_title(title->creation_time,
				 sizeof(title->creation_time), pointer);
	case KTRAIL_SET_OUTPUT_FORMAT:
		return metadata_set_format(session->metadata, (u32)argument);
	case KTRAIL_TRACK_PID:
	case KTRAIL_UNTRACK_PID:
	case KTRAIL_TRACK_ID:
	case KTRAIL_UNTRACK_ID:
		return change_tracker(session, request, argument);
	default:
		return -ENOTTY;
	}
}

/* No descriptor is left but streams, and so no rule either. */
static void destroy_session(struct kref *kref)
{
	struct ktrail_session *session =
		container_of(kref, struct ktrail_session, kref);
	struct target *target, *next;

	stop_and_release(session);
	list_for_each_entry_safe(target, next, &session->targets,
				 session_node) {
		route_free_sinks(target);
		target->ops->destroy(target);
	}

	trackers_destroy(&session->trackers);
	metadata_finalize(session->metadata);
	metadata_put(session->metadata);
	mutex_destroy(&session->setup_lock);
	kfree(session);
}

void session_put(struct ktrail_session *session)
{
	kref_put(&session->kref, destroy_session);
}

void session_put_target(struct target *target)
{
	session_put(target->session);
}

static int session_release(struct inode *inode, struct file *file)
{
	session_put(file->private_data);
	return 0;
}

static const struct file_operations session_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = session_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.release = session_release,
};

struct ktrail_session *session_create(void)
{
	struct ktrail_session *session = kzalloc(sizeof(*session), GFP_KERNEL);

	if (!session)
		return NULL;

	kref_init(&session->kref);
	mutex_init(&session->setup_lock);
	uuid_gen(&session->uuid);
	INIT_LIST_HEAD(&session->targets);
	trackers_init(&session->trackers);
	session->metadata = metadata_create(&session->uuid);
	if (session->metadata)
		return session;

	kfree(session);
	return NULL;
}

int session_open(void)
{
	struct ktrail_session *session = session_create();
	int fd;

	if (!session)
		return -ENOMEM;

	fd = request_new_fd("[ktrail session]", &session_fops, session);
	if (fd < 0)
		session_put(session);
	return fd;
}
