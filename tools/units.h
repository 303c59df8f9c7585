/* SPDX-License-Identifier: GPL-2.0 */
/* Times, sizes and lists, as people type and read them. */
#ifndef KTRAIL_TOOLS_UNITS_H
#define KTRAIL_TOOLS_UNITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define MICROSECOND 1000LL
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

struct spelling {
	char text[32];
};

/* Such as "850 ns", "12 us", "3.25 ms" and "1.002 s". */
struct spelling spell_duration(int64_t nanoseconds);

/* Such as "512 B" and "1.5 MiB". */
struct spelling spell_size(uint64_t bytes);

/*
 * Reads "10ms", "1.5 s" and the like, into nanoseconds. Unless it @needs_unit, a bare
 * number is seconds. A mistake is a usage error, which names @option.
 */
int64_t parse_duration(const char *option, const char *text, bool needs_unit);

/* Reads "512K", "16 MiB" and the like, into bytes. Likewise. */
uint64_t parse_size(const char *option, const char *text);

/* All zero is an empty list. */
struct ids {
	pid_t *each;
	size_t count;
};

/* Adds those of a list such as "12,34". A mistake is a usage error. */
void parse_ids(struct ids *ids, const char *text);
bool ids_have(const struct ids *ids, pid_t id);

/* Adds those of a list such as "openat,sched_*", which it cuts up. Likewise. */
void parse_patterns(char ***patterns, size_t *count, char *text);

#endif
