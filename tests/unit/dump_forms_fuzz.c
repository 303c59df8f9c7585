// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target for flattened dumps, and for the headers of compressed
 * dumps and their parts. The first byte of an input says which.
 */
#include <assert.h>
#include <endian.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/recover/flattened.h"
#include "tools/recover/parts.h"

#define BLOCK MIN_PAGE_SIZE
#define MAX_PARTS 4

/* An input has these bytes of each file. tests/recover agrees. */
#define HEADER_SHARE 444
#define SUB_HEADER_SHARE 104

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

static void put(int fd, uint64_t offset, const void *bytes, size_t size)
{
	ssize_t written = pwrite(fd, bytes, size, offset);

	assert(written == (ssize_t)size);
}

/* Makes the same writes in an array, which stands for the dump's first block. */
static void replay(const uint8_t *input, size_t size, uint8_t *block)
{
	uint64_t record[2];

	while (size >= sizeof(record)) {
		uint64_t offset, length;

		memcpy(record, input, sizeof(record));
		input += sizeof(record);
		size -= sizeof(record);
		offset = be64toh(record[0]);
		length = MIN(be64toh(record[1]), size);
		if (offset < BLOCK)
			memcpy(block + offset, input,
			       MIN(length, BLOCK - offset));
		input += length;
		size -= length;
	}
}

static void try_flattened(const uint8_t *input, size_t size)
{
	const uint64_t header[] = { htobe64(1), htobe64(1) };
	const size_t start = BLOCK - FLATTENED_MAGIC_SIZE;
	uint8_t expected[BLOCK] = {}, found[BLOCK] = {};
	int source = memfd_create("source", 0);
	struct spool spool = {
		.source = fdopen(source, "r"),
		.name = "dump",
		.folder = "memory",
		.fd = memfd_create("copy", 0),
	};
	bool is_damaged = false;

	put(source, 0, header, sizeof(header));
	put(source, start, input, size);
	if (unflatten(&spool, &is_damaged) && !is_damaged) {
		bool is_read =
			spool_finish(&spool) &&
			read_file(spool.fd, 0, found, MIN(spool.size, BLOCK));

		replay(input, ftell(spool.source) - start, expected);
		assert(is_read && !memcmp(found, expected, BLOCK));
	}
	assert(spool.copied <= size);
	fclose(spool.source);
	close(spool.fd);
}

static void try_headers(const uint8_t *input, size_t size)
{
	const size_t share = HEADER_SHARE + SUB_HEADER_SHARE;
	struct kdump_header parts[MAX_PARTS];
	struct dump_file files[MAX_PARTS];
	int fd = memfd_create("part", 0);
	bool is_lacking = false;
	uint64_t end = 0, covered = 0;
	size_t count = 0;

	for (; size >= share && count < MAX_PARTS;
	     input += share, size -= share) {
		struct kdump_header *part = &parts[count];

		put(fd, 0, input, HEADER_SHARE);
		put(fd, BLOCK, input + HEADER_SHARE, SUB_HEADER_SHARE);
		put(fd, MAX_PAGE_SIZE * 4 - 1, "", 1);
		files[count] = (struct dump_file){ .name = "part",
						   .fd = fd,
						   .size = MAX_PAGE_SIZE * 4 };
		if (!kdump_header_read(part, &files[count]))
			continue;
		assert(part->descriptors <= files[count].size);
		assert(part->first <= part->end &&
		       part->end <= part->memory_end &&
		       part->memory_end < ADDRESS_LIMIT);
		count++;
	}
	close(fd);

	if (!count || !parts_arrange(parts, &count, &is_lacking))
		return;
	for (size_t i = 0; i < count; i++) {
		assert(parts[i].first >= end);
		end = parts[i].end;
		covered += end - parts[i].first;
	}
	assert(is_lacking == (covered != parts->memory_end));
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	if (size && *input & 1)
		try_headers(input + 1, size - 1);
	else if (size)
		try_flattened(input + 1, size - 1);
	return 0;
}
