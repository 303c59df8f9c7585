// SPDX-License-Identifier: GPL-2.0
#include "tools/recover/session.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "tools/recover/ring.h"

static bool same_session(const struct region *a, const struct region *b)
{
	return !memcmp(a->index->boot_id, b->index->boot_id, ID_SIZE) &&
	       !memcmp(a->index->label.trace_uuid, b->index->label.trace_uuid,
		       ID_SIZE);
}

struct sessions sessions_find(const struct survey *survey)
{
	struct sessions found = {};
	struct session *session = NULL;

	for (size_t i = 0; i < survey->nr_regions; i++) {
		const struct region *region = &survey->regions[i];
		uint32_t kind = region->index->label.kind;

		if (kind != KTRAIL_DUMP_RING && kind != KTRAIL_DUMP_METADATA)
			continue;

		if (!session || !same_session(session->regions, region)) {
			if (powerof2(found.count))
				found.list = allocated(reallocarray(
					found.list, 2 * found.count ?: 1,
					sizeof(*session)));
			session = &found.list[found.count++];
			*session = (struct session){ .regions = region };
		}
		session->nr_rings += kind == KTRAIL_DUMP_RING;
		session->nr_texts += kind == KTRAIL_DUMP_METADATA;
	}

	for (size_t i = 0; i < found.count; i++) {
		session = &found.list[i];
		session->has_metadata =
			metadata_find(&session->metadata,
				      session->regions + session->nr_rings,
				      session->nr_texts);
	}
	return found;
}

/* One session on its way into a folder. */
struct trace {
	/* The current ring's. First, so that its writer finds the rest. */
	struct stream stream;
	const struct ktrail_dump_label *label;
	bool has_file;

	const struct session *session;
	struct harvest *harvest;
	/* Made with the first file, so that a session without any has none. */
	char folder[NAME_SIZE + 48];
	size_t nr_streams;
	struct stream total;
};

static int compare_names(const void *a, const void *b)
{
	return strcasecmp(a, b);
}

/* babeltrace2 would take a folder called "metadata" for a trace's file. */
static bool is_free(const struct harvest *harvest, const char *name)
{
	return strcasecmp(name, "metadata") &&
	       !tfind(name, &harvest->names, compare_names);
}

static void choose_folder(struct trace *trace)
{
	struct harvest *harvest = trace->harvest;
	char *end = stpcpy(trace->folder, trace->session->metadata.name);
	size_t number = ++harvest->nr_traces;

	if (!trace->session->has_metadata)
		end = stpcpy(end, ".without-metadata");
	while (!is_free(harvest, trace->folder))
		sprintf(end, "-%zu", number++);
	allocated(tsearch(allocated(strdup(trace->folder)), &harvest->names,
			  compare_names));
}

static void write_packet(struct stream *stream, const void *packet, size_t size)
{
	struct trace *trace = (struct trace *)stream;
	struct output *output = trace->harvest->output;

	if (!trace->has_file) {
		if (!trace->nr_streams++)
			choose_folder(trace);
		/* Only the session daemon knew the channels' names. */
		output_begin_file(output, "%s/channel%u_%u", trace->folder,
				  trace->label->group, trace->label->member);
		trace->has_file = true;
	}
	output_write(output, packet, size);
}

static void add_up(struct stream *total, const struct stream *stream)
{
	total->begin_time = MIN(total->begin_time, stream->begin_time);
	total->end_time = MAX(total->end_time, stream->end_time);
	total->nr_packets += stream->nr_packets;
	total->nr_bytes += stream->nr_bytes;
	total->nr_discarded += stream->nr_discarded;
}

static void recover_ring(struct trace *trace, const struct region *region)
{
	const struct ktrail_dump_label *label = &region->index->label;
	struct stream *stream = &trace->stream;
	char where[NAME_SIZE + 48];
	bool is_readable;

	*stream = (struct stream){ .write = write_packet };
	trace->label = label;
	trace->has_file = false;
	is_readable = ring_recover(region, stream);
	if (trace->has_file)
		add_up(&trace->total, stream);

	sprintf(where, "%s, channel %u, CPU %u", trace->session->metadata.name,
		label->group, label->member);
	if (!is_readable)
		complain("%s: lost the whole ring, whose first page is %s",
			 where, loss_words(region->memory));
	if (stream->nr_lost)
		complain("%s: lost %" PRIu64 " packet%s to %s pages", where,
			 stream->nr_lost, plural(stream->nr_lost),
			 loss_words(region->memory));
	if (stream->nr_unfinished)
		complain(
			"%s: left out %" PRIu64
			" bytes of unfinished records, and perhaps of events that interrupted them",
			where, stream->nr_unfinished);
	trace->harvest->is_incomplete |= !is_readable || stream->nr_lost;
}

static void summarize(const struct trace *trace, FILE *file)
{
	const struct metadata *metadata = &trace->session->metadata;
	const struct stream *total = &trace->total;

	if (!trace->nr_streams) {
		fprintf(file, "%s: no events, %s\n", trace->folder,
			metadata->format);
		return;
	}

	fprintf(file,
		"%s: %" PRIu64 " packet%s, %" PRIu64
		" bytes of events, %zu stream%s, %s\n  from ",
		trace->folder, total->nr_packets, plural(total->nr_packets),
		total->nr_bytes, trace->nr_streams, plural(trace->nr_streams),
		metadata->format);
	metadata_print_time(file, metadata, total->begin_time);
	fputs(" to ", file);
	metadata_print_time(file, metadata, total->end_time);
	fputs(" UTC\n", file);
	if (total->nr_discarded)
		fprintf(file, "  %" PRIu64 " event%s discarded while it ran\n",
			total->nr_discarded, plural(total->nr_discarded));
}

static bool write_metadata(struct trace *trace)
{
	struct output *output = trace->harvest->output;

	if (!trace->nr_streams)
		choose_folder(trace);
	output_begin_file(output, "%s/metadata", trace->folder);
	return metadata_copy(&trace->session->metadata, output);
}

void session_recover(const struct session *session, struct harvest *harvest)
{
	struct trace trace = {
		.session = session,
		.harvest = harvest,
		.total.begin_time = UINT64_MAX,
	};

	for (size_t i = 0; i < session->nr_rings; i++)
		recover_ring(&trace, &session->regions[i]);

	if (session->has_metadata && write_metadata(&trace)) {
		summarize(&trace, harvest->summary);
	} else if (trace.nr_streams) {
		complain(
			"%s: the metadata is %s. To read the streams in %s, add the file \"metadata\" from another trace of that session",
			session->metadata.name,
			loss_words(session->regions->memory), trace.folder);
		fprintf(harvest->summary,
			"%s: %" PRIu64 " packet%s, at unknown times\n",
			trace.folder, trace.total.nr_packets,
			plural(trace.total.nr_packets));
		harvest->is_incomplete = true;
	} else {
		/* Metadata is first written, and the name first told, at the start. */
		fputs("(a session with no events, and no metadata to name it)\n",
		      harvest->summary);
	}
}
