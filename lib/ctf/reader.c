// SPDX-License-Identifier: GPL-2.0
#include "lib/ctf/reader.h"
#include "lib/ctf/layout.h"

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

/* Returns how many bits of @value count, or 0 if there is no valid end. */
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
