/* SPDX-License-Identifier: GPL-2.0 */
/* A line that rewrites itself, if standard error is a terminal. */
#ifndef KTRAIL_TOOLS_PROGRESS_H
#define KTRAIL_TOOLS_PROGRESS_H

#include <stdint.h>

/* Sizes are in bytes. A @total of 0 is unknown. Cheap to call often. */
void progress_show(const char *verb, uint64_t done, uint64_t total);

/* For work whose end is not known. */
void progress_count(const char *verb, uint64_t done, const char *things);

/* Keeps errno, for the complaint that may follow. */
void progress_erase(void);

#endif
