// SPDX-License-Identifier: GPL-2.0
#include "src/metadata/metadata.h"

#include <linux/dmi.h>
#include <linux/slab.h>
#include <linux/utsname.h>
#include <linux/vmalloc.h>

#include <ktrail/version.h>

#include "src/identity.h"
#include "src/metadata/clock.h"

struct metadata *metadata_create(const uuid_t *trace_uuid)
{
	struct metadata *metadata = kzalloc(sizeof(*metadata), GFP_KERNEL);

	if (!metadata)
		return NULL;

	kref_init(&metadata->kref);
	mutex_init(&metadata->lock);
	init_waitqueue_head(&metadata->readers);
	metadata->language = &ctf_tsdl;
	text_init(&metadata->text, trace_uuid, 0);
	clock_hold();
	return metadata;
}

static void free_metadata(struct kref *kref)
{
	struct metadata *metadata = container_of(kref, struct metadata, kref);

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
		metadata->language = format == KTRAIL_FORMAT_CTF_2 ? &ctf_json :
								     &ctf_tsdl;
	mutex_unlock(&metadata->lock);
	return error;
}

static void write_preamble(struct text *text,
			   const struct ctf_language *language,
			   const struct trace_title *title)
{
	const char *product_uuid = dmi_get_system_info(DMI_PRODUCT_UUID);
	char hostname[__NEW_UTS_LEN + 1];
	const struct ctf_env_entry env[] = {
		{ "hostname", hostname },
		{ "domain", "kernel" },
		{ "sysname", utsname()->sysname },
		{ "kernel_release", utsname()->release },
		{ "kernel_version", utsname()->version },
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
		.uuid = text->trace_uuid.b,
		.clock = clock_describe(),
		.env = env,
		.nr_env = ARRAY_SIZE(env) - !product_uuid,
	};

	/* The name's lock is not exported, so work on a copy that stays put. */
	strscpy(hostname, utsname()->nodename, sizeof(hostname));
	language->trace(&text->output, &trace);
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
	write_preamble(&text, metadata->language, title);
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
