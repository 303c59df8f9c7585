// SPDX-License-Identifier: GPL-2.0
/*
 * Another thread may change or unmap user memory at any time. So each byte is
 * read once, and lengths come from the copy, never from the original.
 */
#include "probes/syscalls/decoders.h"

#include <linux/limits.h>
#include <linux/mm.h>
#include <linux/uaccess.h>

static const char null_marker[] = NULL_MARKER;
static const char unreadable_marker[] = UNREADABLE_MARKER;
static const char cut_marker[] = CUT_MARKER;

static_assert(sizeof(unreadable_marker) <= CURSOR_TEXT_MIN);

/* As much of @size as lies in the page of @address. */
static size_t within_page(unsigned long address, size_t size)
{
	return min_t(size_t, size, PAGE_SIZE - offset_in_page(address));
}

static noinline bool read_by_pages(void *to, unsigned long address, size_t size)
{
	size_t piece;

	for (; size; to += piece, address += piece, size -= piece) {
		piece = within_page(address, size);
		if (copy_from_user_nofault(to, (void __user *)address, piece) &&
		    !kt_syscall_read_page_cache(to, address, piece))
			return false;
	}
	return true;
}

bool kt_cursor_read(struct cursor *cursor, void *to, unsigned long address,
		    size_t size)
{
	if (!size)
		return true;
	if (address) {
		if (!copy_from_user_nofault(to, (void __user *)address, size) ||
		    read_by_pages(to, address, size))
			return true;
		cursor->has_missed = true;
	}
	memset(to, 0, size);
	return false;
}

static long read_text(void *to, unsigned long address, size_t size)
{
	long length;

	pagefault_disable();
	length = strncpy_from_user(to, (const char __user *)address, size);
	pagefault_enable();
	return length;
}

/* Returns the text's length, or -1 - the length of the part that was readable. */
static noinline long read_text_by_pages(char *to, unsigned long address,
					size_t size)
{
	size_t done = 0, piece;
	long length;

	do {
		piece = within_page(address + done, size - done);
		length = read_text(to + done, address + done, piece);
		if (length < 0 && kt_syscall_read_page_cache(
					  to + done, address + done, piece))
			length = strnlen(to + done, piece);
		if (length < 0)
			return -1 - done;
		done += length;
	} while (length == piece && done < size);
	return done;
}

/* The string may have begun on a readable page: that part is worth keeping. */
static noinline void put_unreadable(struct cursor *cursor, size_t readable,
				    size_t room)
{
	cursor->has_missed = true;
	cursor->at += min(readable, room - sizeof(unreadable_marker));
	cursor_put(cursor, unreadable_marker, sizeof(unreadable_marker));
}

bool kt_cursor_put_text(struct cursor *cursor, unsigned long address,
			size_t length, size_t room)
{
	size_t size;
	long copied;

	if (unlikely(!address)) {
		cursor_put(cursor, null_marker, sizeof(null_marker));
		return true;
	}

	room = min_t(size_t, room, PATH_MAX);
	size = min(length, room);
	copied = read_text(cursor->at, address, size);
	if (unlikely(copied < 0)) {
		copied = read_text_by_pages(cursor->at, address, size);
		if (copied < 0) {
			put_unreadable(cursor, -1 - copied, room);
			return true;
		}
	}
	if (unlikely(copied == room)) {
		cursor->at += room - sizeof(cut_marker);
		cursor_put(cursor, cut_marker, sizeof(cut_marker));
		return false;
	}
	cursor->at += copied;
	*cursor->at++ = '\0';
	return true;
}
