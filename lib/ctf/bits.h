/* SPDX-License-Identifier: GPL-2.0 */
/* Writing values as CTF's bits, and reading them back. Any context. */
#ifndef KTRAIL_LIB_CTF_BITS_H
#define KTRAIL_LIB_CTF_BITS_H

#include "lib/port.h"

/*
 * A write cursor. Alignment is counted from @data. Every byte reached so far is
 * fully defined, with zero padding; later bytes are untouched. A write that
 * does not fit sets @overflow, and nothing is written from then on, so one test
 * at the end is enough.
 */
struct ctf_writer {
	u8 *data;
	u64 offset; /* in bits */
	u64 limit; /* in bits */
	bool overflow;
};

static inline void ctf_writer_init(struct ctf_writer *writer, void *data,
				   size_t size)
{
	*writer = (struct ctf_writer){
		.data = data,
		.limit = (u64)size * BITS_PER_BYTE,
	};
}

/* The bytes written so far, a partly filled one included. */
static inline size_t ctf_writer_size(const struct ctf_writer *writer)
{
	return (writer->offset + BITS_PER_BYTE - 1) / BITS_PER_BYTE;
}

/* Pads to a multiple of @align bits, a power of two. */
void kt_ctf_write_padding(struct ctf_writer *writer, unsigned int align);

/* The low @bits of @value, 1 to 64 of them, at the cursor. */
void kt_ctf_write_bits(struct ctf_writer *writer, u64 value, unsigned int bits,
		       bool big_endian);

/* A number of any kind, aligned as @type asks. A float is its raw bits. */
void kt_ctf_write_number(struct ctf_writer *writer, const struct ctf_type *type,
			 u64 value);

/* Bytes and strings start on a byte boundary. A string includes its NUL. */
void kt_ctf_write_bytes(struct ctf_writer *writer, const void *from,
			size_t size);
void kt_ctf_write_string(struct ctf_writer *writer, const char *text);

/*
 * A read cursor. Alignment is counted from @data. A read that would pass @limit
 * fails, and never moves @offset beyond it.
 */
struct ctf_reader {
	const u8 *data;
	u64 offset; /* in bits */
	u64 limit; /* in bits */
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
