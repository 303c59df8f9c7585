// SPDX-License-Identifier: GPL-2.0
/*
 * A writer that cannot seek sends the writes that it would have made: after a
 * header, each is an offset, a size and that many bytes. They come in any
 * order, and a later one may replace an earlier. Numbers are big-endian.
 */
#include "tools/recover/flattened.h"

#include <endian.h>
#include <inttypes.h>

#include "tools/command.h"
#include "tools/progress.h"

#define HEADER_SIZE 4096
#define END_MARK UINT64_MAX

/*
 * Writers skip only the room for tables that they fill in later. At 24 bytes
 * for each page, this is enough for a machine of 128 TiB.
 */
#define MAX_SKIPPED (UINT64_C(1) << 40)

struct header {
	uint64_t type;
	uint64_t version;
	char unused[HEADER_SIZE - FLATTENED_MAGIC_SIZE - 2 * sizeof(uint64_t)];
};

struct record {
	uint64_t offset;
	uint64_t size;
};

static bool read_header(struct spool *spool)
{
	struct header header;
	size_t size = sizeof(header);

	if (!spool_read_source(spool, &header, &size))
		return false;
	if (size < sizeof(header)) {
		complain("%s is cut short in its header", spool->name);
		return false;
	}
	if (be64toh(header.type) != 1 || be64toh(header.version) != 1) {
		complain("%s is a flattened dump of type %" PRIu64
			 " and version %" PRIu64
			 ", but ktrail knows only type 1, version 1",
			 spool->name, be64toh(header.type),
			 be64toh(header.version));
		return false;
	}
	return true;
}

bool unflatten(struct spool *spool, bool *is_damaged)
{
	const char *fault = "is cut short: it ends at byte";
	uint64_t position = HEADER_SIZE;

	if (!read_header(spool))
		return false;

	while (!feof(spool->source)) {
		uint64_t offset, size, before = spool->copied;
		struct record record;
		size_t length = sizeof(record);

		if (!spool_read_source(spool, &record, &length))
			return false;
		if (length < sizeof(record)) {
			position += length;
			break;
		}

		offset = be64toh(record.offset);
		size = be64toh(record.size);
		if (offset == END_MARK && size == END_MARK)
			return true;
		/* Else a run of zeros would pass for empty records. */
		if ((!offset && !size) || size > MAX_SKIPPED ||
		    offset > spool->copied + MAX_SKIPPED) {
			fault = "is damaged: nothing can be used from byte";
			break;
		}

		if (!spool_copy(spool, offset, size))
			return false;
		position += sizeof(record) + spool->copied - before;
	}

	progress_erase();
	complain("%s %s %" PRIu64, spool->name, fault, position);
	*is_damaged = true;
	return spool->size;
}
