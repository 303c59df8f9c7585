/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the trace in a folder. */
#ifndef KTRAIL_READ_FIND_H
#define KTRAIL_READ_FIND_H

#include <glib.h>

/*
 * Returns the folders at or below @path that make up one kernel trace: a session has one
 * for each snapshot or chunk. If there is none, or a choice, it says why and exits.
 */
GPtrArray *find_trace(const char *path);

/* Whether the stream in this file lacks its first packets. */
gboolean stream_starts_late(const char *path);

#endif
