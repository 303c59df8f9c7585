/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The folder of saved traces. Each lies in one of its own, with a tag that has that folder's
 * name. Only the files of a trace in such a folder count, and only they are ever deleted.
 */
#ifndef KTRAIL_RECORDER_SHELF_H
#define KTRAIL_RECORDER_SHELF_H

#include "tools/recorder/config.h"

/* Writes a trace into the new @folder, or complains and leaves none. */
typedef bool trace_writer(const char *folder);

/*
 * Makes room for @size bytes, and has @write save a trace there. The oldest go first, but
 * one that @is_of_failure only when no other is left. The disk limit must be settled. Gives
 * false after a complaint.
 */
bool shelf_add(const struct config *config, const char *reason,
	       bool is_of_failure, uint64_t size, trace_writer *write);

#endif
