// SPDX-License-Identifier: GPL-2.0
/*
 * A compressed dump has one block for its header, some for its sub-header and
 * notes, some for its bitmaps, and then the descriptors. The headers are C
 * structures of the machine that crashed, and do not say which kind that was.
 */
#include "tools/recover/kdump_header.h"

#include <errno.h>
#include <string.h>

#include "tools/command.h"

#define VERSION_AT 8
#define ORIGIN_AT 12
#define HEADER_SIZE 444
#define SUB_HEADER_SIZE 104
#define FRAMES_64_AT 96

struct shape {
	uint32_t status;
	uint32_t block_size;
	uint32_t sub_header_blocks;
	uint32_t bitmap_blocks;
	uint32_t nr_frames;
};

/*
 * In the order in which libkdumpfile tries them, since both must agree on where
 * the descriptors are. 32-bit machines differ in how they align 64-bit fields.
 */
static const struct layout {
	size_t word_size;
	size_t shape_at;
	/* The sizes of VMCOREINFO, of the notes and of the list of erasures. */
	size_t sizes_at[3];
} layouts[] = {
	{ 4, 412, { 28, 40, 52 } },
	{ 4, 412, { 32, 48, 64 } },
	{ 8, 424, { 40, 56, 72 } },
};

/* The version that added the first of those sizes. Each next one added one. */
#define FIRST_VERSION_WITH_SIZES 3

static uint64_t number_at(const struct kdump_header *header,
			  const uint8_t *bytes, size_t size)
{
	uint32_t narrow;
	uint64_t wide;

	if (size == sizeof(narrow)) {
		memcpy(&narrow, bytes, size);
		return order32(header->is_swapped, narrow);
	}
	memcpy(&wide, bytes, size);
	return order64(header->is_swapped, wide);
}

static bool decode_shape(struct kdump_header *header, const uint8_t *bytes,
			 struct shape *shape)
{
	uint32_t *const fields[] = {
		&shape->status,
		&shape->block_size,
		&shape->sub_header_blocks,
		&shape->bitmap_blocks,
		&shape->nr_frames,
	};

	for (int is_swapped = 0; is_swapped <= 1; is_swapped++) {
		header->is_swapped = is_swapped;
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			*fields[i] = number_at(header, bytes + 4 * i, 4);

		header->status = shape->status;
		header->block_size = shape->block_size;
		if (shape->block_size >= MIN_PAGE_SIZE &&
		    shape->block_size <= MAX_PAGE_SIZE &&
		    UINT64_C(8) * shape->bitmap_blocks * shape->block_size >=
			    shape->nr_frames)
			return true;
	}
	return false;
}

static bool decode_sub_header(struct kdump_header *header,
			      const struct layout *layout,
			      const struct shape *shape, uint32_t version,
			      const uint8_t *bytes)
{
	size_t word = layout->word_size;
	uint64_t nr_frames = shape->nr_frames, first = 0, end;

	/* The library would run out of memory on a size that is nonsense. */
	for (size_t i = 0; i < ARRAY_SIZE(layout->sizes_at); i++) {
		if (version >= FIRST_VERSION_WITH_SIZES + i &&
		    number_at(header, bytes + layout->sizes_at[i], word) >
			    header->file->size)
			return false;
	}

	if (version >= 6 && word == 8)
		nr_frames = number_at(header, bytes + FRAMES_64_AT, word);
	end = nr_frames;

	/* A word and the level of filtering come before the part's fields. */
	header->is_part = version >= 2 &&
			  number_at(header, bytes + word + 4, 4);
	if (header->is_part) {
		first = number_at(header, bytes + word + 8, word);
		end = number_at(header, bytes + 2 * word + 8, word);
	}

	header->first = first * shape->block_size;
	header->end = end * shape->block_size;
	header->memory_end = nr_frames * shape->block_size;
	return first <= end && end <= nr_frames &&
	       nr_frames < ADDRESS_LIMIT / shape->block_size;
}

/* On failure, errno is ENODATA if the file is at fault. */
static bool read_headers(struct kdump_header *header)
{
	const struct dump_file *file = header->file;
	uint8_t bytes[HEADER_SIZE], sub_header[SUB_HEADER_SIZE];
	size_t found_at = 0;

	if (!read_file(file->fd, 0, bytes, sizeof(bytes)))
		return false;
	memcpy(header->origin, bytes + ORIGIN_AT, sizeof(header->origin));

	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		const struct layout *layout = &layouts[i];
		struct shape shape;

		if ((found_at && found_at != layout->shape_at) ||
		    !decode_shape(header, bytes + layout->shape_at, &shape))
			continue;
		found_at = layout->shape_at;

		header->descriptors = (UINT64_C(1) + shape.sub_header_blocks +
				       shape.bitmap_blocks) *
				      shape.block_size;
		if (!powerof2(shape.block_size) ||
		    header->descriptors > file->size)
			break;
		if (!read_file(file->fd, shape.block_size, sub_header,
			       sizeof(sub_header)))
			return false;
		if (decode_sub_header(header, layout, &shape,
				      number_at(header, bytes + VERSION_AT, 4),
				      sub_header))
			return true;
	}
	errno = ENODATA;
	return false;
}

bool kdump_header_read(struct kdump_header *header,
		       const struct dump_file *file)
{
	*header = (struct kdump_header){ .file = file };
	if (read_headers(header))
		return true;

	if (errno == ENODATA)
		complain("%s is cut or damaged in its headers", file->name);
	else
		complain_of_read(file);
	return false;
}
