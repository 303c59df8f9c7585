/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the records of <ktrail/box.h>. It trusts none of the bytes. */
#ifndef KTRAIL_RECOVER_RECORDS_H
#define KTRAIL_RECOVER_RECORDS_H

#include <stddef.h>
#include <stdint.h>

#include <ktrail/box.h>

/* By kind and then number, each once. They are copies, so the half may change. */
struct records {
	struct ktrail_box_record **each;
	size_t count;
};

/* Those of the cover's trace. There are none without a cover. @half is aligned for them. */
struct records records_find(const uint8_t *half, size_t size);
void records_free(struct records *records);

/* A part of @all, which is not to be freed. */
struct records records_of_kind(const struct records *all,
			       enum ktrail_box_kind kind);

#endif
