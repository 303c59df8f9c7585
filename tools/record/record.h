/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a session from its start to its end, for "ktrail record" and "ktrail trace". */
#ifndef KTRAIL_RECORD_RECORD_H
#define KTRAIL_RECORD_RECORD_H

#include <ktrail/notes.h>

#include "tools/client/session.h"
#include "tools/command.h"
#include "tools/record/options.h"

/* What the recorder adds to a trace's environment. docs/formats.md describes them. */
#define ENV_FOLLOWS "ktrail_follows"
#define ENV_FILTERED KTRAIL_ENV_FILTERED
#define ENV_UNFINISHED "ktrail_unfinished"
#define ENV_SUBJECT "ktrail_subject_pid"
#define ENV_SUBJECT_FOLDER "ktrail_subject_cwd"
#define ENV_COMMAND "ktrail_command_pid"
#define ENV_RECORDER "ktrail_recorder_pid"

/**
 * struct viewer - what shows a trace while it is recorded
 * @reader: gets whole descriptions, and every packet
 * @update: each stream has been read up to now. @is_last: the session has stopped.
 *	Gives false if it can show no more
 */
struct viewer {
	struct reader reader;
	bool (*update)(struct viewer *viewer, bool is_last);
};

/*
 * With a @viewer, it writes a folder only if the options name one. Returns the command's
 * status, unless that is 0 and the trace is cut short.
 */
enum status record(const struct record_options *options, struct viewer *viewer);

extern const struct command record_command;

#endif
