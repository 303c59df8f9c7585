/* SPDX-License-Identifier: GPL-2.0 */
/* Sorts regions into sessions, and writes a trace for each session. */
#ifndef KTRAIL_RECOVER_SESSION_H
#define KTRAIL_RECOVER_SESSION_H

#include <stdio.h>

#include "tools/recover/metadata.h"

/**
 * struct session - the regions that have one boot id and one trace UUID
 * @regions: the rings, then the metadata
 * @nr_rings: how many of the first
 * @nr_texts: and of the second
 * @has_metadata: @metadata is whole
 * @metadata: has a name in any case
 */
struct session {
	const struct region *regions;
	size_t nr_rings;
	size_t nr_texts;
	bool has_metadata;
	struct metadata metadata;
};

struct sessions {
	struct session *list;
	size_t count;
};

/* In the order of @survey, which they point into. Free @list afterwards. */
struct sessions sessions_find(const struct survey *survey);

/**
 * struct harvest - what recovery has written so far
 * @output: the folder
 * @summary: gets each session's lines
 * @names: the folder names that are taken, as a tree for tsearch()
 * @nr_traces: sessions that got a folder
 * @is_incomplete: a complaint has told of a loss
 */
struct harvest {
	struct output *output;
	FILE *summary;
	void *names;
	size_t nr_traces;
	bool is_incomplete;
};

void session_recover(const struct session *session, struct harvest *harvest);

#endif
