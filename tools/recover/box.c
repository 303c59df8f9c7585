// SPDX-License-Identifier: GPL-2.0
/* The rings and the metadata are put into the form of a dump's regions, and recovered as those. */
#include "tools/recover/box.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include <ktrail/notes.h>

#include "tools/client/status.h"
#include "tools/recover/kernel_log.h"
#include "tools/recover/seals.h"
#include "tools/recover/session.h"

/**
 * struct salvage - of one half
 * @records: all that are sound
 * @memory: for the regions, which need none
 * @pages: one for each region
 * @regions: the rings, and then the metadata
 * @nr_regions: so far
 * @begin_time: of the oldest events, other than state dumps
 * @nr_unchecked: bytes
 * @is_incomplete: a complaint has told of a loss
 */
struct salvage {
	struct records records;
	struct memory memory;
	struct index_page *pages;
	struct region *regions;
	size_t nr_regions;
	uint64_t begin_time;
	uint64_t nr_unchecked;
	bool is_incomplete;
};

static const struct ktrail_box_cover *cover_of(const struct salvage *s)
{
	return (const void *)s->records.each[0]->body;
}

static void add_region(struct salvage *s, struct ktrail_dump_label label,
		       const void *bytes, size_t size)
{
	memcpy(label.trace_uuid, s->records.each[0]->uuid, ID_SIZE);
	label.nr_pages = size / KTRAIL_BOX_ALIGNMENT;
	s->pages[s->nr_regions] = (struct index_page){
		.label = label,
		.page_size = KTRAIL_BOX_ALIGNMENT,
		.version = KTRAIL_DUMP_VERSION,
	};
	s->regions[s->nr_regions] = (struct region){ &s->memory,
						     &s->pages[s->nr_regions],
						     1, bytes };
	s->nr_regions++;
}

static bool has_stream(const struct salvage *s, struct ktrail_dump_label label)
{
	for (size_t i = 0; i < s->nr_regions; i++) {
		if (s->pages[i].label.group == label.group &&
		    s->pages[i].label.member == label.member)
			return true;
	}
	return false;
}

/* They lie one after the other, so together they are no more work than the half is large. */
static void add_rings(struct salvage *s, struct records rings, uint8_t *half,
		      size_t size, bool drops_unchecked)
{
	uint64_t taken = 0;

	for (size_t i = 0; i < rings.count; i++) {
		const struct ktrail_box_ring *place =
			(void *)rings.each[i]->body;
		struct ktrail_dump_label label = { .kind = KTRAIL_DUMP_RING };
		struct verdict_on_ring verdict;

		if (rings.each[i]->size < sizeof(*place))
			continue;
		label.group = place->at_first.identity.stream_id;
		label.member = place->at_first.identity.cpu_id;
		if (place->offset < taken || has_stream(s, label) ||
		    !seals_apply(half, size, place, drops_unchecked, &verdict))
			continue;
		taken = place->offset + place->size;
		add_region(s, label, half + place->offset, place->size);

		if (verdict.has_lost_end)
			complain(
				"channel %u, CPU %u: left out the newest events, which may be damaged",
				label.group, label.member);
		s->is_incomplete |= verdict.has_lost_end;
		s->nr_unchecked += verdict.nr_unchecked;
		if (label.group != KTRAIL_STATE_STREAM_ID)
			s->begin_time = MIN(s->begin_time, verdict.begin_time);
	}
	if (s->nr_regions < cover_of(s)->nr_rings) {
		complain("lost whole rings, whose descriptions are damaged");
		s->is_incomplete = true;
	}
}

/* Returns how many are missing among them. */
static size_t copy_bodies(FILE *text, struct records records)
{
	for (size_t i = 0; i < records.count; i++)
		fwrite(records.each[i]->body, 1, records.each[i]->size, text);
	return records.count ? records.each[records.count - 1]->number + 1 -
				       records.count :
			       0;
}

static void write_text(struct salvage *s, FILE *text, struct records preambles)
{
	const struct records *all = &s->records;
	struct records declarations =
		records_of_kind(all, KTRAIL_BOX_DECLARATION);
	uint64_t notes_end = cover_of(s)->notes_end;

	copy_bodies(text, (struct records){
				  preambles.each + preambles.count - 1, 1 });
	if (copy_bodies(text, declarations) ||
	    declarations.count < cover_of(s)->nr_declarations) {
		complain(
			"both copies of a part of the metadata are damaged, so readers may stop early");
		s->is_incomplete = true;
	}
	if (copy_bodies(text, records_of_kind(all, KTRAIL_BOX_NOTE)) &&
	    !notes_end) {
		complain(
			"left out damaged symbols, so some frames get no names");
		s->is_incomplete = true;
	}
	if (notes_end)
		fprintf(text,
			KTRAIL_NOTE_IN_TSDL KTRAIL_NOTE_GONE " %" PRIu64
							     "  */\n",
			notes_end);
	kernel_log_declare(text);
}

/* Returns the region's bytes, for free(), or NULL. */
static char *add_metadata(struct salvage *s)
{
	static const struct ktrail_dump_text header;
	struct records preambles =
		records_of_kind(&s->records, KTRAIL_BOX_PREAMBLE);
	size_t size, length;
	char *bytes;
	FILE *text;

	if (!preambles.count)
		return NULL;
	text = allocated(open_memstream(&bytes, &size));
	fwrite(&header, sizeof(header), 1, text);
	write_text(s, text, preambles);
	length = ftell(text) - sizeof(header);
	fwrite(&header, KTRAIL_BOX_ALIGNMENT, 1, text);
	if (ferror(text) || fclose(text) || !bytes)
		allocated(NULL);

	((struct ktrail_dump_text *)bytes)->size = length;
	add_region(s,
		   (struct ktrail_dump_label){ .kind = KTRAIL_DUMP_METADATA },
		   bytes, size);
	return bytes;
}

static enum box_outcome write_trace(struct salvage *s, struct output *output,
				    FILE *summary)
{
	struct records lines = records_of_kind(&s->records, KTRAIL_BOX_LINE);
	struct session session = { .regions = s->regions,
				   .nr_rings = s->nr_regions };
	struct harvest harvest = { .output = output, .summary = summary };
	char *text = add_metadata(s);

	session.has_metadata = metadata_find(
		&session.metadata, s->regions + session.nr_rings, !!text);
	session_recover(&session, &harvest);
	if (session.has_metadata)
		kernel_log_write_stream(
			output, lines, session.metadata.name,
			s->begin_time < UINT64_MAX ? s->begin_time : 0);
	kernel_log_write_text(output, lines,
			      session.has_metadata ? &session.metadata : NULL);

	if (s->nr_unchecked)
		fprintf(summary,
			"  the last %" PRIu64 " bytes had no checksum yet\n",
			s->nr_unchecked);
	fprintf(summary,
		"That boot ended in %s. " KERNEL_LOG_FILE
		" has its last %zu line%s.\n",
		ending_of(cover_of(s)->ending)->words, lines.count,
		plural(lines.count));
	tdestroy(harvest.names, free);
	free(text);

	if (!harvest.nr_traces && !lines.count)
		return BOX_RUINED;
	return s->is_incomplete || harvest.is_incomplete ||
			       !session.has_metadata ?
		       BOX_PARTIAL :
		       BOX_WHOLE;
}

enum box_outcome box_recover(uint8_t *half, size_t size, bool drops_unchecked,
			     struct output *output, FILE *summary)
{
	struct salvage s = { .records = records_find(half, size),
			     .begin_time = UINT64_MAX };
	struct records rings = records_of_kind(&s.records, KTRAIL_BOX_RING);
	enum box_outcome outcome = s.records.count ? BOX_TOO_NEW : BOX_RUINED;

	if (s.records.count && cover_of(&s)->version <= KTRAIL_BOX_VERSION) {
		s.pages = allocated(calloc(rings.count + 1, sizeof(*s.pages)));
		s.regions =
			allocated(calloc(rings.count + 1, sizeof(*s.regions)));
		add_rings(&s, rings, half, size, drops_unchecked);
		outcome = write_trace(&s, output, summary);
	}
	free(s.regions);
	free(s.pages);
	records_free(&s.records);
	return outcome;
}
