/* SPDX-License-Identifier: GPL-2.0 */
/* The last lines of the kernel's log, from a black box: as a text, and as a stream. */
#ifndef KTRAIL_RECOVER_KERNEL_LOG_H
#define KTRAIL_RECOVER_KERNEL_LOG_H

#include "tools/recover/metadata.h"
#include "tools/recover/records.h"

#define KERNEL_LOG_FILE "kernel.log"
#define KERNEL_LOG_STREAM "kernel_log"

/* Adds what describes the stream to a trace's metadata. */
void kernel_log_declare(FILE *metadata);

/* With their dates, unless @metadata is NULL. */
void kernel_log_write_text(struct output *output, struct records lines,
			   const struct metadata *metadata);

/* Into the trace's @folder. Lines before @since would only make its time seem longer. */
void kernel_log_write_stream(struct output *output, struct records lines,
			     const char *folder, uint64_t since);

#endif
