// SPDX-License-Identifier: GPL-2.0
/*
 * The memory of a compressed dump, which is one file or several parts. Each
 * file is read by itself, so that the loss of one does not cost the others.
 */
#include <stdlib.h>

#include "tools/command.h"
#include "tools/recover/kdump_file.h"
#include "tools/recover/parts.h"

struct kdump {
	/* First, so that a pointer to it is one to the whole. */
	struct memory memory;
	/* Both in rising order of address. */
	struct kdump_header *headers;
	struct kdump_file **files;
	size_t count;
};

static int locate(const void *key, const void *element)
{
	const uint64_t *address = key;
	const struct kdump_header *header = element;

	return *address < header->first ? -1 : *address >= header->end;
}

static bool read_memory(struct memory *memory, uint64_t address, void *to,
			size_t size)
{
	struct kdump *dump = (struct kdump *)memory;

	while (size) {
		const struct kdump_header *header =
			bsearch(&address, dump->headers, dump->count,
				sizeof(*header), locate);
		size_t piece;

		if (!header)
			return false;
		piece = MIN(size, header->end - address);
		if (!kdump_file_read(dump->files[header - dump->headers],
				     address, to, piece))
			return false;
		address += piece;
		to += piece;
		size -= piece;
	}
	return true;
}

static void scan_memory(struct memory *memory, visit_fn *visit, void *context)
{
	struct kdump *dump = (struct kdump *)memory;

	for (size_t i = 0; i < dump->count; i++)
		kdump_file_scan(dump->files[i], visit, context);
}

static void close_memory(struct memory *memory)
{
	struct kdump *dump = (struct kdump *)memory;

	for (size_t i = 0; i < dump->count; i++)
		kdump_file_close(dump->files[i]);
	free(dump->files);
	free(dump->headers);
	free(dump);
}

static bool open_files(struct kdump *dump, const struct dump_file *files)
{
	for (size_t i = 0; i < dump->count; i++) {
		if (!kdump_header_read(&dump->headers[i], &files[i]))
			return false;
	}
	if (!parts_arrange(dump->headers, &dump->count,
			   &dump->memory.lacks_parts))
		return false;

	for (size_t i = 0; i < dump->count; i++) {
		dump->files[i] =
			kdump_file_open(&dump->headers[i], &dump->memory);
		if (!dump->files[i])
			return false;
	}
	return true;
}

struct memory *kdump_open(const struct dump_file *files, size_t count)
{
	struct kdump *dump = allocated(malloc(sizeof(*dump)));

	*dump = (struct kdump){
		.memory = { .scan = scan_memory,
			    .read = read_memory,
			    .close = close_memory },
		.headers = allocated(calloc(count, sizeof(*dump->headers))),
		.files = allocated(calloc(count, sizeof(*dump->files))),
		.count = count,
	};
	if (open_files(dump, files))
		return &dump->memory;
	close_memory(&dump->memory);
	return NULL;
}
