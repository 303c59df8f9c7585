/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A trace that grows on the disk. Each write is whole or is taken back, so the folder
 * can be read whenever the recorder stops. A function that gives false has complained.
 */
#ifndef KTRAIL_RECORD_FOLDER_H
#define KTRAIL_RECORD_FOLDER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <ktrail/dump.h>

#include "tools/output.h"

struct growing_file {
	int fd;
	off_t size;
};

/**
 * struct folder - all zero is none
 * @path: its name
 * @draft: until it has its first metadata. If we exit before, nothing is left of it
 * @fd: of the folder
 * @metadata: that file
 * @streams: the others, by their streams' index.
 * @nr_streams: how many
 * @size: of all files
 */
struct folder {
	const char *path;
	struct output *draft;
	int fd;
	struct growing_file metadata;
	struct growing_file *streams;
	size_t nr_streams;
	uint64_t size;
};

/* @path must be new or empty. For NULL, it makes up a name. */
bool folder_create(struct folder *folder, const char *path);

/* The first text must be a whole description. */
bool folder_add_text(struct folder *folder, const char *text, size_t size);
bool folder_change_text(struct folder *folder, off_t place, char letter);
bool folder_add_packet(struct folder *folder, size_t index,
		       const struct ktrail_dump_packet *packet, size_t size);
bool folder_close(struct folder *folder);

#endif
