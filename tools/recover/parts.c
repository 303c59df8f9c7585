// SPDX-License-Identifier: GPL-2.0
#include "tools/recover/parts.h"

#include <stdlib.h>
#include <string.h>

#include "tools/command.h"

static bool are_of_one_dump(const struct kdump_header *parts, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct kdump_header *part = &parts[i];

		if (!part->is_part) {
			complain(NOT_A_PART, part->file->name);
			return false;
		}
		if (memcmp(part->origin, parts->origin, sizeof(part->origin)) ||
		    part->memory_end != parts->memory_end ||
		    part->block_size != parts->block_size) {
			complain("%s and %s are parts of different dumps",
				 parts->file->name, part->file->name);
			return false;
		}
	}
	return true;
}

/* Of two copies of a part, the longer comes first: the other may be cut. */
static int compare_parts(const void *left, const void *right)
{
	const struct kdump_header *a = left, *b = right;
	int order = compare_numbers(a->first, b->first);

	order = order ?: compare_numbers(a->end, b->end);
	return order ?: compare_numbers(b->file->size, a->file->size);
}

static void report_lack(const struct kdump_header *parts, size_t count,
			uint64_t covered)
{
	complain("%s%s of a split dump, for %" PRIu64 " of its %" PRIu64
		 " MiB of addresses. Name all the parts together",
		 count == 1 ? parts->file->name : "these files",
		 count == 1 ? " is only one part" : " are only some parts",
		 covered >> 20, howmany(parts->memory_end, 1 << 20));
}

bool parts_arrange(struct kdump_header *parts, size_t *count, bool *is_lacking)
{
	const struct kdump_header *last = NULL;
	uint64_t covered = 0;
	size_t kept = 0;

	if (*count == 1 && !parts->is_part)
		return true;
	if (!are_of_one_dump(parts, *count))
		return false;

	qsort(parts, *count, sizeof(*parts), compare_parts);
	for (size_t i = 0; i < *count; i++) {
		const struct kdump_header *part = &parts[i];

		if (part->first == part->end ||
		    (last && part->first == last->first &&
		     part->end == last->end))
			continue;
		if (last && part->first < last->end) {
			complain(
				"%s and %s overlap, so they are from different runs of makedumpfile --split",
				last->file->name, part->file->name);
			return false;
		}
		covered += part->end - part->first;
		parts[kept] = *part;
		last = &parts[kept++];
	}

	*is_lacking = covered < parts->memory_end;
	if (*is_lacking)
		report_lack(parts, *count, covered);
	*count = kept;
	return true;
}
