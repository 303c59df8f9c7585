/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Files of code, on their way from a source to a session's client. A short-lived
 * container's programs would be out of the client's reach before it read of them.
 */
#ifndef KTRAIL_SRC_CORE_FILE_TRAY_H
#define KTRAIL_SRC_CORE_FILE_TRAY_H

#include <linux/fs.h>
#include <linux/kfifo.h>
#include <linux/wait.h>

#include "lib/build_id.h"

#define TRAY_FILES 1024
#define TRAY_MEMORY 4096

struct offered_file {
	struct path path;
	char id[BUILD_ID_TEXT_SIZE];
};

/**
 * struct file_tray - holds each file's path until it is taken, and so none of its locks
 * @lock: covers @files and @known
 * @readers: woken when a file is added
 * @files: the oldest first
 * @known: hashes of the ids that were added. One may push out another
 */
struct file_tray {
	spinlock_t lock;
	wait_queue_head_t readers;
	DECLARE_KFIFO(files, struct offered_file, TRAY_FILES);
	u64 known[TRAY_MEMORY];
};

/* NULL if memory is short. Destroying takes NULL. */
struct file_tray *kt_file_tray_create(void);
void kt_file_tray_destroy(struct file_tray *tray);

/* Takes a spinlock. A file that finds no room may be added again. */
void kt_file_tray_add(struct file_tray *tray, struct file *file,
		      const char *id);

/* Gives false if there is none. Else the caller has the reference. */
bool kt_file_tray_take(struct file_tray *tray, struct offered_file *taken);

#endif
