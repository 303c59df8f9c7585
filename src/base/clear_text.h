/* SPDX-License-Identifier: GPL-2.0 */
/* What follows the NUL in an array of text is stale, and must not be traced. */
#ifndef KTRAIL_BASE_CLEAR_TEXT_H
#define KTRAIL_BASE_CLEAR_TEXT_H

#include <asm/byteorder.h>
#include <linux/types.h>

/* Clears eight bytes of @text from their first NUL on. Was there one? */
static __always_inline bool ktrail_clear_word_after_nul(char *text)
{
	const u64 ones = 0x0101010101010101;
	u64 word, nuls;
	__le64 bytes;

	__builtin_memcpy(&bytes, text, sizeof(bytes));
	word = le64_to_cpu(bytes);
	/* The lowest bit set, if any, is the top bit of the first NUL. */
	nuls = (word - ones) & ~word & (ones << 7);
	if (!nuls)
		return false;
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
			has_ended = ktrail_clear_word_after_nul(text + at);
	}
	for (; at < size; at++) {
		if (has_ended)
			text[at] = '\0';
		has_ended = !text[at];
	}
}

#endif
