/* SPDX-License-Identifier: GPL-2.0 */
/* Which file each process runs at which addresses. */
#ifndef KTRAIL_READ_MAPPINGS_H
#define KTRAIL_READ_MAPPINGS_H

#include "tools/read/events.h"
#include "tools/read/programs.h"

struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	struct program *program;
	/* Of the event that told of it. */
	int64_t time;
};

struct mappings;

struct mappings *mappings_create(void);
void mappings_free(struct mappings *mappings);

/*
 * Both take the events of ROLE_MAPPING and ROLE_MAPPING_FORK. A mapping may be described
 * only after a stack that needs it, so a first pass may look ahead.
 */
void mappings_look_ahead(struct mappings *mappings, const struct event *event);
void mappings_take(struct mappings *mappings, const struct event *event);

/* NULL if none is known. */
const struct mapping *mappings_find(struct mappings *mappings, int pid,
				    uint64_t address);

/* The process has ended. */
void mappings_forget(struct mappings *mappings, int pid);

#endif
