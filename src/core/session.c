// SPDX-License-Identifier: GPL-2.0
#include "src/core/session.h"

#include <linux/slab.h>

#include "src/core/rules/rules.h"

#define for_each_target(target, session) \
	list_for_each_entry(target, &(session)->targets, session_node)

/* Hits skip the trackers only while those would pass them all. */
static void allow_skipping(struct ktrail_session *session, bool allow)
{
	struct trackers *trackers = &session->trackers;
	struct target *target;

	allow &= trackers->is_running && !trackers->restricted &&
		 !trackers->family;
	if (trackers->may_be_skipped == allow)
		return;
	trackers->may_be_skipped = allow;
	for_each_target(target, session)
		kt_target_update_direct_sinks(target);
}

/* Stops the hits of all targets, and waits for the last of them. */
static void deactivate(struct ktrail_session *session)
{
	struct target *target;

	allow_skipping(session, false);
	WRITE_ONCE(session->trackers.is_running, false);
	for_each_target(target, session)
		kt_target_deactivate(target);
	/* Hits keep preemption off, which makes them RCU readers. */
	synchronize_rcu();
}

static int declare(struct ktrail_session *session)
{
	struct target *target;
	int error;

	if (!session->has_started) {
		error = kt_metadata_declare_trace(session->metadata,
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

static int activate(struct ktrail_session *session, bool skips_failed)
{
	struct target *target;
	int error;

	for_each_target(target, session) {
		error = kt_target_activate(target, skips_failed);
		if (error) {
			deactivate(session);
			return error;
		}
	}

	/* Attaching took a while. All events begin here, at one moment. */
	WRITE_ONCE(session->trackers.is_running, true);
	allow_skipping(session, true);
	kt_metadata_set_running(session->metadata, true);

	for_each_target(target, session) {
		if (target->ops->started)
			target->ops->started(target);
	}
	return 0;
}

/* Needs the setup lock. */
static int start(struct ktrail_session *session, bool skips_failed)
{
	int error;

	mutex_lock(&kt_lock);
	error = session->trackers.is_running ? -EBUSY : declare(session);
	/* Too slow for under the lock, and the rings would fill if it came later. */
	if (!error && session->needs_kernel_names) {
		mutex_unlock(&kt_lock);
		kt_kernel_names_start(&session->kernel_names,
				      session->metadata);
		mutex_lock(&kt_lock);
	}
	error = error ?: activate(session, skips_failed);
	mutex_unlock(&kt_lock);

	if (!session->trackers.is_running)
		kt_kernel_names_stop(&session->kernel_names);
	return error;
}

static int stop_locked(struct ktrail_session *session)
{
	struct target *target;

	if (!session->trackers.is_running)
		return -EBUSY;

	deactivate(session);
	kt_metadata_set_running(session->metadata, false);
	for_each_target(target, session) {
		if (target->ops->stopped)
			target->ops->stopped(target);
	}
	return 0;
}

int kt_session_dump(struct ktrail_session *session)
{
	int error = mutex_lock_killable(&session->dump_lock);

	if (error)
		return error;
	error = kt_sources_dump(session);
	mutex_unlock(&session->dump_lock);
	return error;
}

int kt_session_start(struct ktrail_session *session, bool skips_failed)
{
	struct target *target;
	int error = 0;

	mutex_lock(&session->setup_lock);
	for_each_target(target, session)
		error = error ?: kt_target_prepare(target, skips_failed);
	error = error ?: start(session, skips_failed);
	for_each_target(target, session)
		kt_target_release(target);
	mutex_unlock(&session->setup_lock);
	if (error)
		return error;

	/* The session runs, and an error would tell the client otherwise. */
	error = kt_session_dump(session);
	if (error)
		pr_warn("the state dump is incomplete (error %d)\n", error);
	return 0;
}

int kt_session_stop(struct ktrail_session *session)
{
	struct target *target;
	int error;

	mutex_lock(&session->setup_lock);
	ktrail_catch_up();
	kt_kernel_names_stop(&session->kernel_names);
	mutex_lock(&kt_lock);
	error = stop_locked(session);
	mutex_unlock(&kt_lock);
	for_each_target(target, session)
		kt_target_release(target);
	mutex_unlock(&session->setup_lock);
	return error;
}

int kt_session_regenerate_metadata(struct ktrail_session *session)
{
	int error = -EBUSY;

	mutex_lock(&kt_lock);
	if (session->trackers.is_running)
		error = kt_metadata_declare_trace(session->metadata,
						  &session->title);
	mutex_unlock(&kt_lock);
	return error;
}

void kt_session_set_title(struct ktrail_session *session, const char *name,
			  const char *creation_time)
{
	struct trace_title *title = &session->title;

	mutex_lock(&kt_lock);
	if (name)
		strscpy(title->name, name, sizeof(title->name));
	if (creation_time)
		strscpy(title->creation_time, creation_time,
			sizeof(title->creation_time));
	mutex_unlock(&kt_lock);
}

int kt_session_track(struct ktrail_session *session, enum tracker_kind kind,
		     s32 id, bool track)
{
	int error;

	mutex_lock(&kt_lock);
	allow_skipping(session, false);
	error = kt_trackers_change(&session->trackers, kind, id, track);
	allow_skipping(session, true);
	mutex_unlock(&kt_lock);
	return error;
}

static int follow(struct trackers *trackers,
		  int (*add)(struct family *family, int which), int which)
{
	struct family *family = trackers->family ?: kt_family_create();
	int error = IS_ERR(family) ? PTR_ERR(family) : add(family, which);

	/* The release pairs with ktrail_session_may_know(). */
	if (!error)
		smp_store_release(&trackers->family, family);
	else if (!IS_ERR(family) && !trackers->family)
		kt_family_destroy(family);
	return error;
}

static int follow_unless_started(struct ktrail_session *session,
				 int (*add)(struct family *family, int which),
				 int which)
{
	int error = -EBUSY;

	mutex_lock(&session->setup_lock);
	/* Sinks, which are made at the first start, must know of the family. */
	if (!session->has_started)
		error = follow(&session->trackers, add, which);
	mutex_unlock(&session->setup_lock);
	return error;
}

int kt_session_follow(struct ktrail_session *session, pid_t id)
{
	return follow_unless_started(session, kt_family_add, id);
}

int kt_session_follow_cgroup(struct ktrail_session *session, int fd)
{
	return follow_unless_started(session, kt_family_set_cgroup, fd);
}

bool ktrail_session_may_know(const struct ktrail_session *session,
			     const struct task_struct *task)
{
	/* A dump may be asked for at any time. Pairs with follow(). */
	const struct family *family =
		smp_load_acquire(&session->trackers.family);
	bool may_know;

	rcu_read_lock();
	may_know = !family || family_has_task(family, task);
	rcu_read_unlock();
	return may_know;
}

void kt_session_name_kernel(struct ktrail_session *session)
{
	mutex_lock(&session->setup_lock);
	session->needs_kernel_names = true;
	if (session->trackers.is_running)
		kt_kernel_names_start(&session->kernel_names,
				      session->metadata);
	mutex_unlock(&session->setup_lock);
}

int kt_session_make_recorder(struct ktrail_session *session, struct box *box,
			     bool has_state, bool is_filtered)
{
	int error = -EBUSY;

	mutex_lock(&session->setup_lock);
	mutex_lock(&kt_lock);
	if (!session->has_started && !session->keeps_rules &&
	    list_empty(&session->targets))
		error = box ? kt_metadata_copy_to(session->metadata, box) : 0;
	if (!error) {
		WRITE_ONCE(session->keeps_rules, true);
		session->title.has_state_stream = has_state;
		session->title.is_filtered = is_filtered;
	}
	mutex_unlock(&kt_lock);
	mutex_unlock(&session->setup_lock);
	return error;
}

int kt_session_collect_files(struct ktrail_session *session)
{
	int error = -EBUSY;

	mutex_lock(&session->setup_lock);
	if (!session->has_started && !session->tray) {
		/* Pairs with the requests that read it, which take no lock. */
		smp_store_release(&session->tray, kt_file_tray_create());
		error = session->tray ? 0 : -ENOMEM;
	}
	mutex_unlock(&session->setup_lock);
	return error;
}

void ktrail_offer_file(struct ktrail_event *event, pid_t pid, struct file *file,
		       const char *id)
{
	const struct sink *sink;

	rcu_read_lock();
	hlist_for_each_entry_rcu(sink, &event->sinks, node) {
		const struct ktrail_session *session = sink->target->session;

		if (session && session->tray &&
		    (!session->trackers.family ||
		     kt_family_has_thread(session->trackers.family, pid)))
			kt_file_tray_add(session->tray, file, id);
	}
	rcu_read_unlock();
}

int kt_session_add_target(struct ktrail_session *session, struct target *target,
			  const struct target_ops *ops)
{
	int error = -EINVAL;

	target_init(target, ops, &session->setup_lock);
	target->session = session;
	target->trackers = &session->trackers;

	mutex_lock(&session->setup_lock);
	mutex_lock(&kt_lock);
	/* A target that has something to declare must be there for the first start. */
	if (!ops->declare || !session->has_started) {
		error = 0;
		kref_get(&session->kref);
		list_add_tail(&target->session_node, &session->targets);
		/* This cannot fail, since there is no rule yet. */
		if (session->trackers.is_running)
			kt_target_activate(target, false);
	}
	mutex_unlock(&kt_lock);
	mutex_unlock(&session->setup_lock);

	if (error)
		ops->destroy(target);
	return error;
}

static void destroy_session(struct kref *kref)
{
	struct ktrail_session *session =
		container_of(kref, struct ktrail_session, kref);
	struct target *target, *next;

	kt_session_stop(session);
	list_for_each_entry_safe(target, next, &session->targets,
				 session_node) {
		/* Nobody else can reach these rules, so the list needs no lock. */
		while (!list_empty(&target->rules))
			kt_rule_close(list_first_entry(&target->rules,
						       struct rule, node));
		kt_target_free_sinks(target);
		target->ops->destroy(target);
	}

	kt_file_tray_destroy(session->tray);
	kt_trackers_destroy(&session->trackers);
	kt_metadata_finalize(session->metadata);
	kt_metadata_put(session->metadata);
	mutex_destroy(&session->setup_lock);
	kfree(session);
}

void kt_session_put(struct ktrail_session *session)
{
	kref_put(&session->kref, destroy_session);
}

struct ktrail_session *kt_session_create(void)
{
	struct ktrail_session *session = kzalloc(sizeof(*session), GFP_KERNEL);

	if (!session)
		return ERR_PTR(-ENOMEM);

	kref_init(&session->kref);
	mutex_init(&session->setup_lock);
	mutex_init(&session->dump_lock);
	uuid_gen(&session->uuid);
	INIT_LIST_HEAD(&session->targets);
	kt_trackers_init(&session->trackers);
	session->metadata = kt_metadata_create(&session->uuid);
	if (session->metadata)
		return session;

	kfree(session);
	return ERR_PTR(-ENOMEM);
}
