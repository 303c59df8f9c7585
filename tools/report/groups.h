/* SPDX-License-Identifier: GPL-2.0 */
/* Durations, grouped by a key. */
#ifndef KTRAIL_REPORT_GROUPS_H
#define KTRAIL_REPORT_GROUPS_H

#include <glib.h>

#include "tools/report/times.h"

/**
 * struct group - those of one key
 * @times: their durations
 * @row: what the report says of the group, to which the times are added in the end
 */
struct group {
	struct times times;
	json_t *row;
	/* For the report's own use. */
	uint64_t count;
	uint64_t errors;
	uint64_t bytes;
};

/* All zero is empty. Keys are compared as bytes, so they must have no padding. */
struct groups {
	GHashTable *by_key;
	GPtrArray *in_order;
};

/* A new group has no @row yet. */
struct group *find_group(struct groups *groups, const void *key, size_t size);

/* The rows, with their times, by falling total. @finish may add to each before, or be NULL. */
json_t *groups_to_json(struct groups *groups,
		       void (*finish)(struct group *group));

#endif
