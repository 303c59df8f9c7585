/* SPDX-License-Identifier: GPL-2.0 */
/* A session's metadata text in a dump, and the little that recovery needs of it. */
#ifndef KTRAIL_RECOVER_METADATA_H
#define KTRAIL_RECOVER_METADATA_H

#include <stdio.h>

#include "tools/output.h"
#include "tools/recover/region.h"

/* Leaves room for a suffix in a folder's name. */
#define NAME_SIZE 200

/**
 * struct metadata - a text that is whole
 * @chunks: its first region; the others follow
 * @size: in bytes, of the text as it is given out
 * @start: where in the chunks the stored text begins
 * @fresh_at: where they hold a preamble with a later date and host name
 * @fresh_size: its length, or 0
 * @replaced: the length of the stored preamble that it stands in for, or 0
 * @format: "CTF 1.8" or "CTF 2"
 * @name: the session's, safe to print and to name a folder with
 * @frequency: the clock's, in Hz; not 0
 * @origin_seconds: when the clock read 0, since the epoch
 * @origin_cycles: to be added to that
 */
struct metadata {
	const struct region *chunks;
	uint64_t size;
	uint64_t start;
	uint64_t fresh_at;
	uint32_t fresh_size;
	uint32_t replaced;
	const char *format;
	char name[NAME_SIZE];
	uint64_t frequency;
	int64_t origin_seconds;
	uint64_t origin_cycles;
};

/*
 * Finds the newest whole text among a session's metadata regions. Without one
 * it returns false, and sets only the name: "unnamed", if that is lost too.
 */
bool metadata_find(struct metadata *metadata, const struct region *regions,
		   size_t count);

/* False if the dump fails to give what it gave before. */
bool metadata_copy(const struct metadata *metadata, struct output *output);

/* A reading of the clock as seconds since the epoch, and nanoseconds. */
int64_t metadata_wall_time(const struct metadata *metadata, uint64_t cycles,
			   uint32_t *nanoseconds);

/* The same as a date and a time, in UTC. */
void metadata_print_time(FILE *file, const struct metadata *metadata,
			 uint64_t cycles);

#endif
