/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Metadata text that grows without moving, in regions that crash recovery can
 * find (see KTRAIL_DUMP_METADATA). The caller locks. All of this sleeps.
 */
#ifndef KTRAIL_TEXT_H
#define KTRAIL_TEXT_H

#include <linux/uuid.h>

#include "lib/ctf/output.h"
#include "src/region.h"

/**
 * struct text - committed bytes, and a draft after them
 * @output: adds to the draft
 * @trace_uuid: for the regions' labels
 * @generation: likewise
 * @chunks: the regions, in order
 * @nr_chunks: how many
 * @size: the committed bytes
 * @draft_size: those, and the draft
 * @error: why the draft is incomplete, or 0
 * @is_replacement: another text goes once this is whole, so it may use the reserve
 */
struct text {
	struct ctf_output output;
	uuid_t trace_uuid;
	u32 generation;
	struct region *chunks;
	size_t nr_chunks;
	size_t size;
	size_t draft_size;
	int error;
	bool is_replacement;
};

void text_init(struct text *text, const uuid_t *trace_uuid, u32 generation);
void text_free(struct text *text);
void text_unmark(struct text *text);

/* Adds to the draft all that @source has committed from @offset on. */
void text_append(struct text *text, const struct text *source, size_t offset);

/* Keeps the draft or, if it is incomplete, drops it and returns the error. */
int text_commit(struct text *text);

/*
 * Gives a crash dump, and nobody else, another text for the first @size of the
 * committed bytes. @write puts it out.
 */
void text_override(struct text *text, size_t size,
		   void (*write)(struct ctf_output *output, void *data),
		   void *data);

/* The range lies within the committed bytes. */
void text_read(const struct text *text, size_t offset, void *to, size_t size);

#endif
