// SPDX-License-Identifier: GPL-2.0
#include "src/core/metadata/metadata.h"

#include <linux/dmi.h>
#include <linux/file.h>
#include <linux/poll.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include <ktrail/notes.h>
#include <ktrail/version.h>

#include "src/base/clock.h"
#include "src/base/host.h"

/* A module that is loaded over and over must not fill the memory with its symbols. */
#define NOTES_SIZE_MAX SZ_64M

/* Taken before a metadata's own lock. */
static DEFINE_MUTEX(all_metadata_lock);
static LIST_HEAD(all_metadata);

/* It runs at each tick, so it is on only while there is some metadata. */
static struct wall_watch date_watch;

/* The queue on which pollers of the host name's file wait, or NULL. */
static wait_queue_head_t *name_queue;
static wait_queue_entry_t name_watch;

static void unlock_and_wake(struct metadata *metadata)
{
	metadata->changed_at = jiffies;
	mutex_unlock(&metadata->lock);
	wake_up_all(&metadata->readers);
}

void kt_metadata_finalize(struct metadata *metadata)
{
	mutex_lock(&metadata->lock);
	kt_text_unmark(&metadata->text);
	metadata->is_final = true;
	unlock_and_wake(metadata);
}

int kt_metadata_copy_to(struct metadata *metadata, struct box *box)
{
	int error = -EINVAL;

	mutex_lock(&metadata->lock);
	if (metadata->language == &kt_ctf_tsdl) {
		metadata->box = box_get(box);
		error = 0;
	}
	mutex_unlock(&metadata->lock);
	return error;
}

int kt_metadata_set_language(struct metadata *metadata,
			     const struct ctf_language *language)
{
	int error = 0;

	mutex_lock(&metadata->lock);
	if (metadata->text.size || metadata->box)
		error = -EBUSY;
	else
		metadata->language = language;
	mutex_unlock(&metadata->lock);
	return error;
}

/* A suspend after the stop must not move the dates of the recorded events. */
static struct ctf_clock describe_clock(const struct metadata *metadata)
{
	s64 at_stop = metadata->asleep_at_stop;

	return kt_clock_describe(at_stop < 0 ? 0 : time_suspended() - at_stop);
}

static void write_preamble(struct ctf_output *output, void *data)
{
	const struct metadata *metadata = data;
	const struct trace_title *title = &metadata->title;
	const char *product_uuid = dmi_get_system_info(DMI_PRODUCT_UUID);
	const struct ctf_env_entry env[] = {
		/* These two are a recorder's only. */
		{ KTRAIL_ENV_STATE_STREAM, .number = KTRAIL_STATE_STREAM_ID },
		{ KTRAIL_ENV_FILTERED, .number = title->is_filtered },
		{ "hostname", metadata->hostname },
		{ "domain", "kernel" },
		{ "sysname", init_utsname()->sysname },
		{ "kernel_release", init_utsname()->release },
		{ "kernel_version", init_utsname()->version },
		{ "machine", init_utsname()->machine },
		{ "tracer_name", TRACER_NAME },
		{ "tracer_major", .number = TRACER_MAJOR },
		{ "tracer_minor", .number = TRACER_MINOR },
		{ "tracer_patchlevel", .number = TRACER_PATCHLEVEL },
		{ "trace_buffering_scheme", "global" },
		{ "trace_name", title->name },
		{ "trace_creation_datetime", title->creation_time },
		{ "producer_name", "ktrail" },
		{ "producer_version", KTRAIL_VERSION },
		/* Last, as it is left out where the machine has none. */
		{ "product_uuid", product_uuid },
	};
	size_t first = title->has_state_stream ? 0 : 2;
	const struct ctf_trace trace = {
		.uuid = metadata->text.trace_uuid.b,
		.clock = describe_clock(metadata),
		.env = env + first,
		.nr_env = ARRAY_SIZE(env) - first - !product_uuid,
	};

	metadata->language->trace(output, &trace);
}

/* The name's lock is not exported, so the preamble needs a copy that stays put. */
static void copy_hostname(struct metadata *metadata,
			  const struct new_utsname *names)
{
	strscpy(metadata->hostname, names->nodename,
		sizeof(metadata->hostname));
	metadata->is_of_host = names == &init_uts_ns.name;
}

static void override_preamble(struct metadata *metadata)
{
	const char *text = kt_text_override(&metadata->text,
					    metadata->preamble_size,
					    write_preamble, metadata);

	if (text && metadata->box)
		kt_box_store(metadata->box, KTRAIL_BOX_PREAMBLE, text,
			     strlen(text));
}

/*
 * Gives a crash dump the date and the host name as they are now. Streams keep
 * those of the start, by which readers line them up with lttng-ust's.
 */
static void refresh_dump(struct metadata *metadata)
{
	mutex_lock(&metadata->lock);
	if (metadata->is_of_host)
		copy_hostname(metadata, &init_uts_ns.name);
	if (metadata->preamble_size)
		override_preamble(metadata);
	mutex_unlock(&metadata->lock);
}

void kt_metadata_set_running(struct metadata *metadata, bool is_running)
{
	bool was_stopped;

	mutex_lock(&metadata->lock);
	was_stopped = metadata->asleep_at_stop >= 0;
	metadata->asleep_at_stop = is_running ? -1 : time_suspended();
	mutex_unlock(&metadata->lock);

	/* The machine may have slept since the stop. */
	if (was_stopped)
		refresh_dump(metadata);
}

int kt_metadata_declare_trace(struct metadata *metadata,
			      const struct trace_title *title)
{
	struct text *current_text = &metadata->text;
	size_t preamble_size;
	struct text text;
	int error;

	mutex_lock(&metadata->lock);
	kt_text_init(&text, &current_text->trace_uuid,
		     current_text->generation + !!metadata->preamble_size);
	text.is_replacement = metadata->preamble_size;
	metadata->title = *title;
	copy_hostname(metadata, utsname());
	write_preamble(&text.output, metadata);
	preamble_size = text.draft_size;
	kt_text_append(&text, current_text, metadata->preamble_size);

	error = kt_text_commit(&text);
	if (!error) {
		swap(*current_text, text);
		metadata->preamble_size = preamble_size;
		if (metadata->box)
			override_preamble(metadata);
	}
	unlock_and_wake(metadata);

	kt_text_free(&text);
	return error;
}

static int commit(struct metadata *metadata, enum ktrail_box_kind kind)
{
	struct text *text = &metadata->text;
	size_t size = text->draft_size - text->size;
	void *draft;

	if (metadata->box && !text->error) {
		draft = kvmalloc(size, GFP_KERNEL);
		if (draft)
			kt_text_read(text, text->size, draft, size);
		text->error =
			draft ? kt_box_store(metadata->box, kind, draft, size) :
				-ENOMEM;
		kvfree(draft);
	}
	return kt_text_commit(text);
}

int kt_metadata_declare_stream(struct metadata *metadata, u32 stream_id,
			       enum ctf_header_form form,
			       const struct ctf_type *context)
{
	const struct ctf_stream stream = { stream_id, form, kt_clock_name(),
					   context };
	int error;

	mutex_lock(&metadata->lock);
	metadata->language->stream(&metadata->text.output, &stream);
	error = commit(metadata, KTRAIL_BOX_DECLARATION);
	unlock_and_wake(metadata);
	return error;
}

int kt_metadata_declare_event(struct metadata *metadata, u32 stream_id, u32 id,
			      const char *name, const struct ctf_type *payload)
{
	int error;

	mutex_lock(&metadata->lock);
	metadata->language->event(&metadata->text.output, stream_id, id, name,
				  payload);
	error = commit(metadata, KTRAIL_BOX_DECLARATION);
	unlock_and_wake(metadata);
	return error;
}

int kt_metadata_add_note(struct metadata *metadata, const char *text)
{
	int error = -EFBIG;

	mutex_lock(&metadata->lock);
	if (metadata->notes_size < NOTES_SIZE_MAX) {
		metadata->notes_size += strlen(text);
		metadata->language->note(&metadata->text.output,
					 metadata->nr_notes++, text);
		error = commit(metadata, KTRAIL_BOX_NOTE);
	}
	unlock_and_wake(metadata);
	return error;
}

static void refresh_all(struct work_struct *work)
{
	struct metadata *metadata;

	mutex_lock(&all_metadata_lock);
	list_for_each_entry(metadata, &all_metadata, node)
		refresh_dump(metadata);
	mutex_unlock(&all_metadata_lock);
}

static DECLARE_WORK(refresh_work, refresh_all);

static void date_changed(struct work_struct *work)
{
	queue_work(kt_workqueue, &refresh_work);
}

static int name_changed(wait_queue_entry_t *entry, unsigned int mode, int flags,
			void *key)
{
	queue_work(kt_workqueue, &refresh_work);
	return 0;
}

static void join_name_queue(struct file *file, wait_queue_head_t *queue,
			    poll_table *table)
{
	name_queue = queue;
	init_waitqueue_func_entry(&name_watch, name_changed);
	add_wait_queue(queue, &name_watch);
}

/* Built in, it is called again once there is a boot id, and a host name to watch. */
int kt_metadata_init(void)
{
	struct file *file;
	poll_table table;

	queue_work(kt_workqueue, &refresh_work);
	if (name_queue)
		return 0;
	file = kt_open_proc("sys/kernel/hostname");
	if (IS_ERR(file))
		return 0;

	/* The queue is a variable of the kernel proper, and outlasts the file. */
	init_poll_funcptr(&table, join_name_queue);
	vfs_poll(file, &table);
	fput(file);
	return 0;
}

void kt_metadata_exit(void)
{
	if (name_queue)
		remove_wait_queue(name_queue, &name_watch);
	cancel_work_sync(&refresh_work);
}

struct metadata *kt_metadata_create(const uuid_t *trace_uuid)
{
	struct metadata *metadata = kzalloc(sizeof(*metadata), GFP_KERNEL);

	if (!metadata)
		return NULL;

	kref_init(&metadata->kref);
	mutex_init(&metadata->lock);
	init_waitqueue_head(&metadata->readers);
	init_completion(&metadata->progress);
	metadata->language = &kt_ctf_tsdl;
	kt_text_init(&metadata->text, trace_uuid, 0);
	metadata->asleep_at_stop = -1;
	kt_clock_get();

	mutex_lock(&all_metadata_lock);
	if (list_empty(&all_metadata))
		kt_wall_watch_start(&date_watch, date_changed);
	list_add(&metadata->node, &all_metadata);
	mutex_unlock(&all_metadata_lock);
	return metadata;
}

static void free_metadata(struct kref *kref)
{
	struct metadata *metadata = container_of(kref, struct metadata, kref);

	mutex_lock(&all_metadata_lock);
	list_del(&metadata->node);
	if (list_empty(&all_metadata))
		kt_wall_watch_stop(&date_watch);
	mutex_unlock(&all_metadata_lock);

	kt_box_put(metadata->box);
	kt_clock_put();
	vfree(metadata->spare_window);
	kt_text_free(&metadata->text);
	mutex_destroy(&metadata->lock);
	kfree(metadata);
}

void kt_metadata_put(struct metadata *metadata)
{
	kref_put(&metadata->kref, free_metadata);
}
