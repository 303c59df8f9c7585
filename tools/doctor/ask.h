/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Questions to the machine. An answer is a text without its last newline, and
 * is empty if there is none. The doctor asks few, so none is ever freed.
 */
#ifndef KTRAIL_TOOLS_DOCTOR_ASK_H
#define KTRAIL_TOOLS_DOCTOR_ASK_H

#include <stdbool.h>

#include "tools/command.h"
#include "tools/text.h"

char *ask_file(const char *path);

/* What a shell command prints. It also finds programs in the sbin folders. */
char *ask_command(const char *command);

/* The files that a shell pattern matches, in order. Ends with NULL. */
char **ask_files(const char *pattern);

bool exists(const char *pattern);

/* As "uname -r". */
const char *kernel_release(void);

#endif
