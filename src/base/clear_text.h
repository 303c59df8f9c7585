/* SPDX-License-Identifier: GPL-2.0 */
/* What follows the NUL in an array of text is stale, and must not be traced. */
#ifndef KTRAIL_BASE_CLEAR_TEXT_H
#define KTRAIL_BASE_CLEAR_TEXT_H

#include <asm/byteorder.h>
#include <linux/types.h>

/* Eight bytes of @text, with the first in the lowest bits. */
static __always_inline u64 ktrail_text_word(const char *text)
{
	__le64 bytes;

	__builtin_memcpy(&bytes, text, sizeof(bytes));
	return le64_to_cpu(bytes);
}

/* The lowest bit set, if any, is the top bit of the first NUL. */
static __always_inline u64 ktrail_nuls_in(u64 word)
{
	const u64 ones = 0x0101010101010101;

	return (word - ones) & ~word & (ones << 7);
}

/* Clears eight bytes of @text from their first NUL on. Was there one, or @is_last? */
static __always_inline bool ktrail_clear_word_after_nul(char *text,
							bool is_last)
{
	u64 word = ktrail_text_word(text), nuls = ktrail_nuls_in(word);
	__le64 bytes;

	if (!is_last && !nuls)
		return false;
	/* Without a NUL, the mask is all ones. */
	bytes = cpu_to_le64(word & (nuls ^ (nuls - 1)));
	__builtin_memcpy(text, &bytes, sizeof(bytes));
	return true;
}

/* Clears @text from its first NUL on. For a task's name, this has no loop. */
static __always_inline void ktrail_clear_after_nul(char *text, size_t size)
{
	bool has_ended = false;
	size_t at;

#pragma GCC unroll 2
	for (at = 0; at + sizeof(u64) <= size; at += sizeof(u64)) {
		if (has_ended)
			__builtin_memset(text + at, 0, sizeof(u64));
		else
			has_ended = ktrail_clear_word_after_nul(
				text + at, __builtin_constant_p(size) &&
						   at + sizeof(u64) == size);
	}
	for (; at < size; at++) {
		if (has_ended)
			text[at] = '\0';
		has_ended = !text[at];
	}
}

#endif
