// SPDX-License-Identifier: GPL-2.0
#include "src/metadata/metadata.h"

#include <linux/dmi.h>
#include <linux/slab.h>
#include <linux/utsname.h>
#include <linux/vmalloc.h>

#include <ktrail/version.h>
#include <ktrail/wall_clock.h>

#include "src/identity.h"
#include "src/metadata/clock.h"
#include "src/metadata/keeper.h"

struct metadata *metadata_create(const uuid_t *trace_uuid)
{
	struct metadata *metadata = kzalloc(sizeof(*metadata), GFP_KERNEL);

	if (!metadata)
		return NULL;

	kref_init(&metadata->kref);
	mutex_init(&metadata->lock);
	init_waitqueue_head(&metadata->readers);
	metadata->language = &kt_ctf_tsdl;
	text_init(&metadata->text, trace_uuid, 0);
	metadata->asleep_at_stop = -1;
	clock_hold();
	keeper_add(metadata);
	return metadata;
}

static void free_metadata(struct kref *kref)
{
	struct metadata *metadata = container_of(kref, struct metadata, kref);

	keeper_remove(metadata);
	clock_release();
	vfree(metadata->spare_window);
	text_free(&metadata->text);
	mutex_destroy(&metadata->lock);
	kfree(metadata);
}

void metadata_put(struct metadata *metadata)
{
	kref_put(&metadata->kref, free_metadata);
}

static void unlock_and_wake(struct metadata *metadata)
{
	metadata->changed_at = jiffies;
	mutex_unlock(&metadata->lock);
	wake_up_all(&metadata->readers);
}

void metadata_finalize(struct metadata *metadata)
{
	mutex_lock(&metadata->lock);
	text_unmark(&metadata->text);
	metadata->is_final = true;
	unlock_and_wake(metadata);
}

int metadata_set_format(struct metadata *metadata,
			enum ktrail_abi_format format)
{
	int error = 0;

	if (format != KTRAIL_FORMAT_CTF_1_8 && format != KTRAIL_FORMAT_CTF_2)
		return -EINVAL;

	mutex_lock(&metadata->lock);
	if (metadata->text.size)
		error = -EBUSY;
	else
		metadata->language = format == KTRAIL_FORMAT_CTF_2 ?
					     &kt_ctf_json :
					     &kt_ctf_tsdl;
	mutex_unlock(&metadata->lock);
	return error;
}

void metadata_set_running(struct metadata *metadata, bool is_running)
{
	bool was_stopped;

	mutex_lock(&metadata->lock);
	was_stopped = metadata->asleep_at_stop >= 0;
	metadata->asleep_at_stop = is_running ? -1 : ktrail_time_asleep();
	mutex_unlock(&metadata->lock);

	/* The machine may have slept since the stop. */
	if (was_stopped)
		metadata_refresh_dump(metadata);
}

/* A sleep after the stop makes no event later than it was. */
static struct ctf_clock describe_clock(const struct metadata *metadata)
{
	s64 at_stop = metadata->asleep_at_stop;

	return clock_describe(at_stop < 0 ? 0 : ktrail_time_asleep() - at_stop);
}

static void write_preamble(struct ctf_output *output, void *data)
{
	const struct metadata *metadata = data;
	const struct trace_title *title = &metadata->title;
	const char *product_uuid = dmi_get_system_info(DMI_PRODUCT_UUID);
	const struct ctf_env_entry env[] = {
		{ "hostname", metadata->hostname },
		{ "domain", "kernel" },
		{ "sysname", init_utsname()->sysname },
		{ "kernel_release", init_utsname()->release },
		{ "kernel_version", init_utsname()->version },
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
	const struct ctf_trace trace = {
		.uuid = metadata->text.trace_uuid.b,
		.clock = describe_clock(metadata),
		.env = env,
		.nr_env = ARRAY_SIZE(env) - !product_uuid,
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

void metadata_refresh_dump(struct metadata *metadata)
{
	mutex_lock(&metadata->lock);
	if (metadata->is_of_host)
		copy_hostname(metadata, &init_uts_ns.name);
	if (metadata->preamble_size)
		text_override(&metadata->text, metadata->preamble_size,
			      write_preamble, metadata);
	mutex_unlock(&metadata->lock);
}

int metadata_declare_trace(struct metadata *metadata,
			   const struct trace_title *title)
{
	struct text *current_text = &metadata->text;
	size_t preamble_size;
	struct text text;
	int error;

	mutex_lock(&metadata->lock);
	text_init(&text, &current_text->trace_uuid,
		  current_text->generation + !!metadata->preamble_size);
	text.is_replacement = metadata->preamble_size;
	metadata->title = *title;
	copy_hostname(metadata, utsname());
	write_preamble(&text.output, metadata);
	preamble_size = text.draft_size;
	text_append(&text, current_text, metadata->preamble_size);

	error = text_commit(&text);
	if (!error) {
		swap(*current_text, text);
		metadata->preamble_size = preamble_size;
	}
	unlock_and_wake(metadata);

	text_free(&text);
	return error;
}

int metadata_declare_stream(struct metadata *metadata, u32 stream_id,
			    enum ctf_header_form form,
			    const struct ctf_type *context)
{
	const struct ctf_stream stream = { stream_id, form, clock_name(),
					   context };
	int error;

	mutex_lock(&metadata->lock);
	metadata->language->stream(&metadata->text.output, &stream);
	error = text_commit(&metadata->text);
	unlock_and_wake(metadata);
	return error;
}

int metadata_declare_event(struct metadata *metadata, u32 stream_id, u32 id,
			   const char *name, const struct ctf_type *payload)
{
	int error;

	mutex_lock(&metadata->lock);
	metadata->language->event(&metadata->text.output, stream_id, id, name,
				  payload);
	error = text_commit(&metadata->text);
	unlock_and_wake(metadata);
	return error;
}
