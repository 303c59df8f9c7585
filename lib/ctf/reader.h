/* SPDX-License-Identifier: GPL-2.0 */
/* The bit reader: values out of CTF's bytes. Any context. */
#ifndef KTRAIL_LIB_CTF_READER_H
#define KTRAIL_LIB_CTF_READER_H

#include "lib/port.h"

/*
 * A cursor over a buffer, whose start alignment is counted from. A read that
 * would pass @limit returns false, and leaves the cursor within it.
 */
struct ctf_reader {
	const u8 *data;
	/* Both in bits. */
	u64 offset;
	u64 limit;
};

static inline void ctf_reader_init(struct ctf_reader *reader, const void *data,
				   size_t size)
{
	*reader = (struct ctf_reader){
		.data = data,
		.limit = (u64)size * BITS_PER_BYTE,
	};
}

static inline bool ctf_skip_bits(struct ctf_reader *reader, u64 bits)
{
	if (bits > reader->limit - reader->offset)
		return false;
	reader->offset += bits;
	return true;
}

/* Moves to a multiple of @align bits, a power of two. */
static inline bool ctf_skip_padding(struct ctf_reader *reader, u64 align)
{
	return ctf_skip_bits(reader, -reader->offset & (align - 1));
}

/*
 * A number of any kind, at the cursor: the caller skips padding. A sign is
 * extended, a boolean gives 0 or 1, and a float its raw bits.
 */
bool kt_ctf_read_number(struct ctf_reader *reader, const struct ctf_type *type,
			s64 *value);

/* Starts on a byte. Returns NULL if the string has no end. */
const char *kt_ctf_read_string(struct ctf_reader *reader);

#endif
