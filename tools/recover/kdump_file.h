/* SPDX-License-Identifier: GPL-2.0 */
/* One file of a compressed dump: all of it, or a part. */
#ifndef KTRAIL_RECOVER_KDUMP_FILE_H
#define KTRAIL_RECOVER_KDUMP_FILE_H

#include "tools/recover/kdump_header.h"

struct kdump_file;

/*
 * Complains and returns NULL when it fails. The file notes its losses in
 * @memory. It and @header must outlast the result.
 */
struct kdump_file *kdump_file_open(const struct kdump_header *header,
				   struct memory *memory);
void kdump_file_close(struct kdump_file *file);

/* As in struct memory. They exit if the library lacks memory or a compression. */
void kdump_file_scan(struct kdump_file *file, visit_fn *visit, void *context);
bool kdump_file_read(struct kdump_file *file, uint64_t address, void *to,
		     size_t size);

#endif
