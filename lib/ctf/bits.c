// SPDX-License-Identifier: GPL-2.0
/*
 * Little-endian fields fill a byte from its low bit up, and give their low bits
 * first. Big-endian fields fill it from the high bit down, high bits first.
 *
 * The first write to a byte clears the rest of it. Later ones only set bits,
 * and padding inside a byte needs no write at all.
 */
#include "lib/ctf/bits.h"
#include "lib/ctf/layout.h"

static bool has_room(struct ctf_writer *writer, u64 bits)
{
	if (bits > writer->limit - writer->offset)
		writer->overflow = true;
	return !writer->overflow;
}

void kt_ctf_write_padding(struct ctf_writer *writer, unsigned int align)
{
	u64 bits = -writer->offset & (align - 1);
	size_t start = ctf_writer_size(writer);

	if (!bits || !has_room(writer, bits))
		return;
	writer->offset += bits;
	memset(writer->data + start, 0, ctf_writer_size(writer) - start);
}

void kt_ctf_write_bits(struct ctf_writer *writer, u64 value, unsigned int bits,
		       bool big_endian)
{
	u8 *byte = writer->data + writer->offset / BITS_PER_BYTE;
	unsigned int taken = writer->offset % BITS_PER_BYTE;

	if (!has_room(writer, bits))
		return;
	writer->offset += bits;

	for (; bits; byte++, taken = 0) {
		unsigned int room = BITS_PER_BYTE - taken;
		unsigned int count = min(bits, room);
		unsigned int mask = (1U << count) - 1;
		u8 part;

		bits -= count;
		if (big_endian) {
			part = (value >> bits & mask) << (room - count);
		} else {
			part = (value & mask) << taken;
			value >>= count;
		}
		*byte = taken ? *byte | part : part;
	}
}

static void write_leb128(struct ctf_writer *writer, u64 value, bool is_signed)
{
	bool is_negative = is_signed && (s64)value < 0;
	u64 rest = is_negative ? ~value : value;
	u8 bytes[CTF_VARINT_MAX];
	size_t size = 0;

	/* The last byte of a signed value needs room for the sign. */
	for (;; rest >>= 7) {
		bytes[size] = (is_negative ? ~rest : rest) & 0x7f;
		if (rest < (is_signed ? 0x40 : 0x80))
			break;
		bytes[size++] |= 0x80;
	}
	kt_ctf_write_bytes(writer, bytes, size + 1);
}

void kt_ctf_write_number(struct ctf_writer *writer, const struct ctf_type *type,
			 u64 value)
{
	kt_ctf_write_padding(writer, kt_ctf_align(type));
	if (type->kind == CTF_VARINT)
		write_leb128(writer, value, type->is_signed);
	else
		kt_ctf_write_bits(writer, value, type->bits,
				  ctf_is_big_endian(type));
}

void kt_ctf_write_bytes(struct ctf_writer *writer, const void *from,
			size_t size)
{
	size_t start = ctf_writer_size(writer);

	/* Compare in bytes: @size converted to bits could overflow. */
	if (size > writer->limit / BITS_PER_BYTE - start)
		writer->overflow = true;
	if (writer->overflow)
		return;
	memcpy(writer->data + start, from, size);
	writer->offset = (u64)(start + size) * BITS_PER_BYTE;
}

void kt_ctf_write_string(struct ctf_writer *writer, const char *text)
{
	kt_ctf_write_bytes(writer, text, strlen(text) + 1);
}

/* Returns @bits, or 0 if there are not that many. */
static unsigned int read_bits(struct ctf_reader *reader, unsigned int bits,
			      bool big_endian, u64 *value)
{
	const u8 *byte = reader->data + reader->offset / BITS_PER_BYTE;
	unsigned int taken = reader->offset % BITS_PER_BYTE, done = 0;
	u64 number = 0;

	if (!ctf_skip_bits(reader, bits))
		return 0;
	for (; done < bits; byte++, taken = 0) {
		unsigned int left = BITS_PER_BYTE - taken;
		unsigned int count = min(bits - done, left);
		u64 mask = (1U << count) - 1;

		if (big_endian)
			number = number << count |
				 (*byte >> (left - count) & mask);
		else
			number |= (*byte >> taken & mask) << done;
		done += count;
	}
	*value = number;
	return bits;
}

/* Returns the width of @value in bits, or 0 if it is cut short or too long. */
static unsigned int read_leb128(struct ctf_reader *reader, u64 *value)
{
	unsigned int bits = 0;
	u64 byte;

	*value = 0;
	do {
		if (bits >= 64 ||
		    !read_bits(reader, BITS_PER_BYTE, false, &byte))
			return 0;
		*value |= (byte & 0x7f) << bits;
		bits += 7;
	} while (byte & 0x80);
	return min(bits, 64U);
}

bool kt_ctf_read_number(struct ctf_reader *reader, const struct ctf_type *type,
			s64 *value)
{
	unsigned int bits;
	u64 raw;

	if (type->kind == CTF_VARINT)
		bits = read_leb128(reader, &raw);
	else
		bits = read_bits(reader, type->bits, ctf_is_big_endian(type),
				 &raw);
	if (!bits)
		return false;

	if (type->kind == CTF_BOOL)
		*value = raw != 0;
	else if (type->is_signed)
		*value = (s64)(raw << (64 - bits)) >> (64 - bits);
	else
		*value = raw;
	return true;
}

const char *kt_ctf_read_string(struct ctf_reader *reader)
{
	const char *text =
		(const char *)reader->data + reader->offset / BITS_PER_BYTE;
	u64 length =
		strnlen(text, (reader->limit - reader->offset) / BITS_PER_BYTE);

	return ctf_skip_bits(reader, (length + 1) * BITS_PER_BYTE) ? text :
								     NULL;
}
