// SPDX-License-Identifier: GPL-2.0
#include "tools/recover/records.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "tools/command.h"
#include "tools/recover/numbers.h"

#define HEAD_SIZE sizeof(struct ktrail_box_record)

/* Sound records overlap only where declarations have been written over notes. */
#define SUMMED_PER_BYTE 4

struct scan {
	const uint8_t *half;
	size_t size;
	uint64_t budget;
};

static const struct ktrail_box_record *record_at(struct scan *scan, size_t at)
{
	const struct ktrail_box_record *record =
		(const void *)(scan->half + at);

	if (scan->size - at < HEAD_SIZE ||
	    memcmp(record->mark, KTRAIL_BOX_MARK, sizeof(record->mark)) ||
	    crc32(0, (const void *)record,
		  offsetof(struct ktrail_box_record, crc)) != record->crc ||
	    record->size > MIN(scan->size - at - HEAD_SIZE, scan->budget))
		return NULL;
	scan->budget -= record->size;
	return crc32(0, record->body, record->size) == record->body_crc ?
		       record :
		       NULL;
}

static const struct ktrail_box_record *find_cover(struct scan *scan)
{
	const size_t places[] = { 0, scan->size - KTRAIL_BOX_COVER_ROOM };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const struct ktrail_box_record *record =
			record_at(scan, places[i]);

		if (record && record->kind == KTRAIL_BOX_COVER &&
		    record->size >= sizeof(struct ktrail_box_cover))
			return record;
	}
	return NULL;
}

static int compare_records(const void *left, const void *right)
{
	const struct ktrail_box_record *a = *(void *const *)left;
	const struct ktrail_box_record *b = *(void *const *)right;

	return compare_numbers(a->kind, b->kind) ?:
		       compare_numbers(a->number, b->number);
}

static void keep(struct records *records,
		 const struct ktrail_box_record *record)
{
	size_t size = HEAD_SIZE + record->size;

	if (powerof2(records->count))
		records->each = allocated(reallocarray(records->each,
						       2 * records->count ?: 1,
						       sizeof(*records->each)));
	records->each[records->count++] =
		memcpy(allocated(malloc(size)), record, size);
}

static void drop_copies(struct records *records)
{
	size_t kept = 0;

	qsort(records->each, records->count, sizeof(*records->each),
	      compare_records);
	for (size_t i = 0; i < records->count; i++) {
		if (kept && !compare_records(&records->each[kept - 1],
					     &records->each[i]))
			free(records->each[i]);
		else
			records->each[kept++] = records->each[i];
	}
	records->count = kept;
}

struct records records_find(const uint8_t *half, size_t size)
{
	struct scan scan = { half, size - size % KTRAIL_BOX_ALIGNMENT,
			     (uint64_t)size * SUMMED_PER_BYTE };
	const struct ktrail_box_record *cover, *record;
	struct records records = {};

	if (scan.size < KTRAIL_BOX_COVER_ROOM || !(cover = find_cover(&scan)))
		return records;
	keep(&records, cover);
	for (size_t at = 0; at < scan.size; at += KTRAIL_BOX_ALIGNMENT) {
		record = record_at(&scan, at);
		if (record && record->kind > KTRAIL_BOX_COVER &&
		    !memcmp(record->uuid, cover->uuid, sizeof(cover->uuid)))
			keep(&records, record);
	}
	drop_copies(&records);
	return records;
}

void records_free(struct records *records)
{
	while (records->count)
		free(records->each[--records->count]);
	free(records->each);
}

struct records records_of_kind(const struct records *all,
			       enum ktrail_box_kind kind)
{
	struct records part = { all->each, 0 };

	for (size_t i = 0; i < all->count; i++) {
		part.each += all->each[i]->kind < kind;
		part.count += all->each[i]->kind == kind;
	}
	return part;
}
