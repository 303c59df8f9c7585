/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fresh folder of trace files, which is written whole or not at all.
 *
 * The first error is reported with its path and cause. The calls after it do
 * nothing and return false, so it is enough to check output_commit().
 */
#ifndef KTRAIL_TOOLS_OUTPUT_H
#define KTRAIL_TOOLS_OUTPUT_H

#include <stdbool.h>

#include "tools/command.h"

/* A kernel trace tells what every user did. */
#define FOLDER_MODE 0750
#define FILE_MODE 0640

struct output;

/*
 * Makes the folder and its parents. One that exists must be empty. Complains
 * and returns NULL on failure.
 */
struct output *output_create(const char *path);

/* Ends the current file and begins a new one. Its name may have folders. */
PRINTF_LIKE(2, 3)
bool output_begin_file(struct output *output, const char *format, ...);

bool output_write(struct output *output, const void *bytes, size_t size);

/*
 * Each of these frees @output. A commit returns true once all is on the disk,
 * and otherwise abandons: that removes every file and folder that was made.
 */
bool output_commit(struct output *output);
void output_abandon(struct output *output);

#endif
