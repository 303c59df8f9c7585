/* SPDX-License-Identifier: GPL-2.0 */
/* Sums up many durations in little memory. */
#ifndef KTRAIL_REPORT_TIMES_H
#define KTRAIL_REPORT_TIMES_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* All zero is an empty one. @octaves count the durations by their highest bits. */
struct times {
	uint64_t count;
	uint64_t total;
	int64_t least;
	int64_t most;
	uint64_t *octaves[64];
};

void times_add(struct times *times, int64_t duration);

/* Adds count, total_ns, p50_ns, p90_ns, p99_ns and max_ns to @row, and returns it. */
json_t *times_to_json(const struct times *times, json_t *row);

/* A list of from_ns, to_ns and count, by powers of two. */
json_t *times_to_histogram(const struct times *times);

/* Would a row of this duration be among the longest, of which a table has so many? */
bool is_among_worst(const json_t *worst, int64_t duration);

/* Takes over @row, and gives it duration_ns. */
void add_to_worst(json_t *worst, int64_t duration, json_t *row);

#endif
