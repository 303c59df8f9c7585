/* SPDX-License-Identifier: GPL-2.0 */
/* A temporary file for a dump that cannot be read where it is. */
#ifndef KTRAIL_RECOVER_SPOOL_H
#define KTRAIL_RECOVER_SPOOL_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/**
 * struct spool - a sparse copy. It has no name, so no exit can leave it behind
 * @source: the dump, of which each byte is read once
 * @name: the dump's, for messages
 * @folder: where the copy is, for messages
 * @fd: the copy
 * @size: the end of the last byte that was put into the copy
 * @copied: how many bytes spool_copy() has taken from @source
 */
struct spool {
	FILE *source;
	const char *name;
	const char *folder;
	int fd;
	uint64_t size;
	uint64_t copied;
};

/*
 * Each of these complains when it fails. The end of @source is no failure:
 * feof() tells of it.
 */

/* Prefers $TMPDIR, then /var/tmp, then @last_resort, but a disk to memory. */
bool spool_create(struct spool *spool, const char *last_resort);
bool spool_put(struct spool *spool, uint64_t offset, const void *bytes,
	       size_t size);
/* Puts the next @size bytes of @source at @offset, or as many as it has. */
bool spool_copy(struct spool *spool, uint64_t offset, uint64_t size);
bool spool_finish(struct spool *spool);

/* Sets @size to the number of bytes that @source still had, if that is less. */
bool spool_read_source(struct spool *spool, void *to, size_t *size);

#endif
