/* SPDX-License-Identifier: GPL-2.0 */
/* Takes a running session's bytes to a folder, a viewer or both. */
#ifndef KTRAIL_RECORD_RECORDING_H
#define KTRAIL_RECORD_RECORDING_H

#include <stdio.h>

#include "tools/record/collector.h"
#include "tools/record/record.h"

/**
 * struct recording - a session and where it goes
 * @reader: what the session is read with
 * @session: its descriptors
 * @folder: it has a @path if the trace is kept
 * @collector: of symbols, for the folder
 * @viewer: or NULL
 * @environment: lines for the first metadata, then NULL
 * @unfinished_at: where in the metadata the value of ENV_UNFINISHED lies
 * @text: metadata that has been read but not yet passed on, as it may end mid-way
 * @text_size: its length
 * @discarded: the latest count of each stream
 * @nr_counts: how many of those there are
 */
struct recording {
	struct reader reader;
	struct session session;
	struct folder folder;
	struct collector collector;
	struct viewer *viewer;
	char *environment;
	off_t unfinished_at;
	char *text;
	size_t text_size;
	uint64_t *discarded;
	size_t nr_counts;
};

/*
 * Starts the session, and writes its description. @command is its process, or 0.
 * These all give false after a complaint.
 */
bool recording_start(struct recording *recording, int tracer,
		     const struct record_options *options, pid_t command);
bool recording_read(struct recording *recording, size_t index);

/* Has the viewer show all that has happened so far. */
bool recording_update(struct recording *recording);

/* Stops the session and reads the rest, if it @is_whole so far. Says what there is. */
bool recording_finish(struct recording *recording, bool is_whole,
		      const char *next_command);

#endif
