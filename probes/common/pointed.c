// SPDX-License-Identifier: GPL-2.0
/* Reads strings through pointers that may be anything. */
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "probes/common/common.h"

/* Most strings are read in one piece of this size. */
#define PIECE 32

/* Sets *@is_whole to whether it has met the NUL. */
static size_t read_text(char *to, unsigned long address, size_t limit,
			bool is_user, bool *is_whole)
{
	size_t length = 0, piece, found;

	for (*is_whole = false; length < limit && !*is_whole; length += found) {
		unsigned long from = address + length;

		/* The next page may be unreadable, though the string is whole. */
		piece = min3(limit - length, (size_t)PIECE,
			     (size_t)(PAGE_SIZE - offset_in_page(from)));
		if (is_user ? copy_from_user_nofault(
				      to + length, (void __user *)from, piece) :
			      copy_from_kernel_nofault(to + length,
						       (void *)from, piece))
			break;
		found = text_length(to + length, piece);
		*is_whole = found < piece;
	}
	return length;
}

size_t kt_read_text(char *to, unsigned long address, size_t limit)
{
	bool is_whole;

	return read_text(to, address, limit, is_surely_user_address(address),
			 &is_whole);
}

/* Ends the @length bytes at @text, or as many as leave room for @marker. */
static char *end_text(char *text, size_t length, size_t room,
		      const char *marker)
{
	size_t size = strlen(marker) + 1;

	return memcpy(text + min(length, room - size), marker, size) + size;
}

char *kt_put_text(char *to, const char *text, size_t room)
{
	/* Not a size_t, for which GCC imagines a copy of all memory. */
	unsigned int length = strnlen(text, room);

	memcpy(to, text, length);
	return end_text(to, length, room, length == room ? CUT_MARKER : "");
}

char *kt_put_pointed_text(char *to, unsigned long address, size_t length,
			  size_t room, bool is_user)
{
	bool is_whole;
	size_t got;

	if (!address)
		return end_text(to, 0, room, NULL_MARKER);
	got = read_text(to, address, min(length, room),
			is_user || is_surely_user_address(address), &is_whole);
	if (got == room)
		return end_text(to, got, room, CUT_MARKER);
	return end_text(to, got, room,
			is_whole || got == length ? "" : UNREADABLE_MARKER);
}
