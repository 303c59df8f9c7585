/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_COMPAT_CRC32_H
#define KTRAIL_COMPAT_CRC32_H

#include <linux/crc32.h>
#include <linux/crc32poly.h>

/* A small kernel may lack it. Slow, but ktrail sums few pages, and each once. */
#if !IS_ENABLED(CONFIG_CRC32)
#define crc32_le crc32_by_bits

static inline u32 crc32_by_bits(u32 crc, const u8 *bytes, size_t size)
{
	int bit;

	while (size--) {
		crc ^= *bytes++;
		for (bit = 0; bit < 8; bit++)
			crc = (crc >> 1) ^ (crc & 1 ? CRC32_POLY_LE : 0);
	}
	return crc;
}
#endif

#endif
